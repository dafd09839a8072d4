"""What is done through one process holds on another's very next read, whatever that one remembers. No worker runs."""

from types import SimpleNamespace

import pytest

from cache import changes
from cache.changes import Evictions
from migrations.runner import LATEST
from tests.support.waiting import eventually

# Each act, and what it leaves a stranger, a follower and the author of three answers that were all 200.
ACTS = {
    "delete": (lambda it: it.author.delete(it.url), (404, 404, 404)),
    "block": (lambda it: it.author.put("/v1/me/blocks/@follower"), (200, 404, 200)),
    "sign-out": (lambda it: it.follower.delete("/v1/tokens/current"), (200, 401, 200)),
    "suspension": (lambda it: it.admin.put("/v1/admin/suspensions/@author"), (404, 404, 403)),
    "protection": (lambda it: it.author.patch("/v1/me", {"protected": True}), (404, 200, 200)),
}
each_act = pytest.mark.parametrize(("act", "statuses"), ACTS.values(), ids=ACTS)


@pytest.fixture
def it(site):
    """Return a tweet and its readers, all of which the process `other` remembers."""
    stranger, follower, author = map(site.user, ("stranger", "follower", "author"))
    follower.follow(author)
    tweet = author.tweet("Now you see me")
    site.drain()
    with site.with_settings() as other:
        it = SimpleNamespace(stranger=stranger, follower=follower, author=author, admin=site.key("admin"), other=other)
        it.url = f"/v1/tweets/{tweet}"
        for _ in range(3):
            assert read(it) == (200, 200, 200)
            assert follower.on(other).home() == ["Now you see me"]
        assert int(tweet) in other.cache.memory.tweets.held
        assert len(other.cache.memory.viewers.held) == 3
        yield it


def read(it):
    readers = (one.on(it.other) for one in (it.stranger, it.follower, it.author))
    return tuple(one.request("GET", it.url, expect=range(200, 500)).status_code for one in readers)


@each_act
@pytest.mark.distributed
def test_an_act_holds_on_the_next_read(it, act, statuses):
    act(it)
    home = it.follower.on(it.other).get("/v1/timelines/home", expect=[200, 401])
    assert len(home.get("items", ())) == (statuses[1] == 200)
    assert read(it) == statuses


@each_act
def test_it_holds_when_the_log_of_changes_has_overflowed(site, it, act, statuses):
    act(it)
    site.cache.send(
        [call for id_ in range(2 * changes.LOG_LENGTH) for call in changes.append(Evictions(tweets=(id_,)))]
    )
    [log] = site.keys("changes")
    assert site.valkey.xlen(log) < 2 * changes.LOG_LENGTH
    assert read(it) == statuses


@each_act
@pytest.mark.parametrize("flushes_first", [True, False])
def test_it_holds_when_valkey_is_flushed(site, it, act, statuses, flushes_first):
    steps = [site.flush, lambda: act(it)]
    for step in steps if flushes_first else steps[::-1]:
        step()
    assert read(it) == statuses


def test_counters_followers_and_notifications_are_new_on_the_next_read(site, it):
    author = it.author.on(it.other)

    def seen():
        profile, inbox = author.profile(), author.get("/v1/notifications")["items"]
        counts = profile["followers_count"], profile["tweets_count"], author.get(it.url)["favorites_count"]
        return counts, author.usernames("/v1/users/@author/followers"), [item["read"] for item in inbox]

    assert seen() == seen() == ((1, 1, 0), ["follower"], [False])
    it.stranger.follow(it.author)
    it.stranger.put(f"{it.url}/favorite")
    it.author.tweet("Another")
    assert seen() == ((2, 2, 1), ["stranger", "follower"], [False])
    site.drain()
    assert seen()[2] == [False, False]
    it.author.put("/v1/notifications/read", {"up_to_id": it.author.get("/v1/notifications")["items"][0]["id"]})
    assert seen()[2] == [True, True]


def test_a_revoked_server_key_ends_on_the_next_read(site, it):
    backend = site.as_user("author").on(it.other)
    assert backend.profile()["id"] == backend.profile()["id"] == it.author.id
    site.wrenfeed.access.revoke_key(site.graph.credentials.server_keys()[-1].name)
    backend.get("/v1/me", expect=401)


@pytest.mark.parametrize("as_backend", [False, True], ids=["token", "server key"])
def test_a_warm_home_page_takes_one_round_trip(site, it, monkeypatch, as_backend):
    reader, valkey, trips = (
        (site.as_user("follower") if as_backend else it.follower).on(it.other),
        it.other.cache.valkey,
        [],
    )
    for _ in range(3):
        reader.home()
    send = valkey.many
    monkeypatch.setattr(valkey, "many", lambda calls: trips.append(calls) or send(calls))
    with it.other.queries() as queries:
        assert reader.home() == ["Now you see me"]
    assert (len(trips), queries) == (1, [])


def test_nothing_is_remembered_while_an_older_release_may_run(site, ann):
    ann.tweet("hello")
    site.graph.instance.put(schema_version=6)
    try:
        with site.with_settings() as other:
            assert [ann.on(other).home() for _ in range(3)] == 3 * [["hello"]]
            assert not any(table.held for table in other.cache.memory.tables)
    finally:
        site.graph.instance.put(schema_version=LATEST)


@pytest.mark.thorough
@each_act
@pytest.mark.parametrize("topology", ["distributed"])
def test_it_holds_when_valkey_fails_over_between_the_act_and_the_read(it, distributed, act, statuses):
    act(it)
    distributed.swap_roles()
    eventually(it.other.cache.valkey.is_up)
    assert read(it) == statuses
