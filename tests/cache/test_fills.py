"""Readers who miss one key at the same moment."""

from threading import Barrier

import pytest

from cache import leases
from cache.changes import Evictions
from core.errors import GraphUnavailable
from tests.support.site import at_once

READERS = 6
# The kind of key, the graph's subject and method that fill it, and the module that waits for another's fill.
FILLS = {
    "tweet": ("tweet", "tweets", "by_id", "cache.objects"),
    "viewer's state": ("ties", "viewer_state", "all", "cache.viewer_state"),
    "home timeline": ("home", "timelines", "home_to_cache", "cache.timelines"),
}


@pytest.fixture
def reader(site, ann, bob):
    bob.follow(ann)
    ann.tweet("hello")
    site.drain()
    assert bob.home() == ["hello"]
    site.cache.memory.evict(Evictions(everything=True))
    return bob


@pytest.mark.parametrize(("kind", "subject", "method", "module"), FILLS.values(), ids=FILLS)
def test_an_expired_key_is_filled_once(site, reader, monkeypatch, kind, subject, method, module):
    site.valkey.delete(*site.keys(kind))
    all_have_missed = Barrier(READERS, timeout=30)

    def once_all_have_missed(action):
        return lambda *arguments: (all_have_missed.wait(), action(*arguments))[1]

    store = getattr(site.graph, subject)
    monkeypatch.setattr(store, method, once_all_have_missed(getattr(store, method)))
    monkeypatch.setattr(f"{module}.wait_while", once_all_have_missed(leases.wait_while))
    monkeypatch.setattr(leases, "WAIT_SECONDS", 30)

    with site.queries() as sent:
        assert at_once([reader.home] * READERS) == READERS * [["hello"]]
    assert sent.count(f"{'ties' if kind == 'ties' else subject}.{method}") == 1


@pytest.mark.parametrize(("kind", "subject", "method"), [fill[:3] for fill in FILLS.values()], ids=FILLS)
def test_a_fill_that_fails_leaves_no_lease_to_wait_for(site, reader, monkeypatch, kind, subject, method):
    def fail(*_):
        raise GraphUnavailable

    site.valkey.delete(*site.keys(kind))
    monkeypatch.setattr(getattr(site.graph, subject), method, fail)
    reader.get("/v1/timelines/home", expect=503)
    assert site.keys(kind) == []
