"""These have a Valkey of their own, which they stop and start."""

import pytest

from app.local.stores import LocalStores
from cache.calls import Call, as_is
from cache.namespace import CommandRefused
from core.errors import CacheUnavailable
from tests.support.waiting import eventually


@pytest.fixture
def own(site, tmp_path):
    stores = LocalStores(site.settings.model_copy(update={"home": tmp_path, "valkey_url": None}))
    with stores, site.with_settings(valkey_url=stores.settings.valkey_url) as own:
        own.server = stores.servers["valkey"]
        yield own


def restart(own):
    own.server.start()
    own.server.wait_ready()
    eventually(own.cache.valkey.is_up)


def test_an_old_snapshot_hides_nothing_and_revives_nothing(own):
    ann, bob, cat, dan = map(own.user, ("ann", "bob", "cat", "dan"))
    bob.follow(ann, cat, dan)
    dan.tweet("blocked")
    removed = ann.tweet("deleted")
    cat.tweet("unfollowed")
    own.drain()
    assert len(bob.home()) == 3
    own.valkey.save()

    ann.delete(f"/v1/tweets/{removed}")
    ann.tweet("new")
    bob.unfollow(cat)
    dan.put("/v1/me/blocks/@bob")
    cat.delete("/v1/tokens/current")
    own.drain()
    own.server.kill()
    restart(own)

    assert own.keys("home"), "the snapshot was loaded"
    assert bob.home() == ["new"]
    cat.get("/v1/me", expect=401)


def test_without_valkey_everything_works_from_the_graph_and_delivery_waits(own):
    ann, bob = own.user("ann"), own.user("bob")
    bob.home()
    own.server.kill()

    bob.follow(ann)
    bob.favorite(ann.tweet("hello"))
    assert [(tweet["text"], tweet["favorited"]) for tweet in bob.items("/v1/timelines/home")] == [("hello", True)]
    assert own.anonymous.get("/readyz")["status"] == "degraded"
    with pytest.raises(CacheUnavailable):
        own.drain()

    restart(own)
    own.drain()
    assert own.count("(:Event)") == 0
    assert bob.home() == ["hello"]


def test_the_worker_repairs_writes_that_valkey_missed(site, ann, bob, cat):
    bob.follow(ann, cat)
    removed = ann.tweet("deleted")
    cat.tweet("unfollowed")
    site.drain()
    bob.home()
    with site.with_settings(valkey_url="redis://127.0.0.1:1") as cut_off:
        ann.on(cut_off).delete(f"/v1/tweets/{removed}")
        bob.on(cut_off).unfollow(cat)
        cat.on(cut_off).delete("/v1/tokens/current")
    assert len(bob.home()) == 2

    site.drain()

    assert bob.home() == []
    cat.get("/v1/me", expect=401)


def test_without_neo4j_a_cached_home_is_served_and_the_rest_is_a_503(site, ann, bob):
    site.configure(timeline_length=3)
    bob.follow(ann)
    texts = ann.tweet_many(5)
    site.drain()
    bob.home()
    with site.with_settings(neo4j_url="bolt://127.0.0.1:1") as cut_off:
        reader = bob.on(cut_off)
        assert [tweet["text"] for tweet in reader.get("/v1/timelines/home?count=3")["items"]] == texts[:3]
        assert reader.request("GET", "/v1/timelines/home?count=4", expect=503).headers["Retry-After"]
        assert reader.post("/v1/tweets", {"text": "hi"}, expect=503)["reason"] == "graph_unavailable"


def test_a_refused_command_leaves_no_reply_for_the_next_caller(site):
    valkey = site.cache.valkey
    refused = Call((b"INCRBY",), [b"count"], [b"someone's words"], as_is)
    late = Call((b"BLPOP",), [b"empty"], [b"0.2"], as_is)
    with pytest.raises(CommandRefused, match="not an integer") as refusal:
        valkey.many([refused, late])
    assert "words" not in str(refusal.value)
    assert valkey.one(Call((b"ECHO",), (), [b"mine"], as_is)) == b"mine"
