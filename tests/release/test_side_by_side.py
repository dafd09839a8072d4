"""A rolling upgrade: the API, the worker and the gateway of a release and of HEAD run on one set of stores.

The tests share one deployment, each with accounts of its own. The last one finishes the upgrade.
"""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.release.answers import differences
from tests.release.community import import_file
from tests.release.hosts import Host, webhook_settings
from tests.release.releases import HEAD
from tests.release.stores import empty_stores
from tests.release.upgrading import assert_old_tweets_are_folded, finish_upgrade, wait_for_new_index
from tests.support.receiver import Receiver

pytestmark = pytest.mark.thorough

HOME = "/v1/timelines/home"
_numbers = itertools.count()


@pytest.fixture(scope="module")
def both(release, settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    with empty_stores(settings) as stores, Receiver() as webhook:
        given = stores.addresses | webhook_settings(webhook)
        stores.drop_schema()
        with Host(release, folder, given) as old, Host(HEAD, folder, given) as new:
            it = SimpleNamespace(stores=stores, webhook=webhook, folder=folder, old=old, new=new)
            # Two processes of 0.1.0 that set up an empty store at once can wait for each other for ever.
            old.run("migrate")
            old.start("serve", "stream")
            it.admin = old.client(old.run("keys", "create", "admin", "--scope", "admin", "analytics").stdout.strip())
            it.author = sign_up(old)
            it.landmark = it.author.tweet("A lighthouse")
            it.spellings = [it.author.tweet(f"In {tag}") for tag in ("#izmir", "#İzmir", "#İZMİR")]
            it.greek = it.author.tweet("Στην Αθήνα")
            old.run("reindex")
            it.schema_version, it.indexes = stores.schema_version(), stores.search_indexes()
            new.start("serve", "stream")
            it.idle_streams = [it.author.on(host).listen() for host in (old, new)]
            with searching_throughout(it, old, new):
                yield it


@pytest.fixture(params=["old to new", "new to old"])
def hosts(both, request):
    """Return the host through which something is done, and the one on which it must hold."""
    return (both.old, both.new) if request.param == "old to new" else (both.new, both.old)


@contextmanager
def searching_throughout(it, *hosts):
    """Keep searching on each host that is in `it.searched`, and note every wrong answer in `it.bad_searches`."""
    it.searched, it.bad_searches, it.searching, stop = list(hosts), [], threading.Lock(), threading.Event()
    it.search_pause = 0.5

    def search():
        while not stop.wait(it.search_pause):
            with it.searching:
                for host in it.searched:
                    answer = it.author.on(host).send("GET", "/v1/search/tweets?q=lighthouses")
                    if answer.status != 200 or ids(answer.json["items"]) != [it.landmark]:
                        it.bad_searches.append((str(host), answer.json))

    with ThreadPoolExecutor(1) as thread:
        searches = thread.submit(search)
        try:
            yield
        finally:
            stop.set()
        searches.result()


def sign_up(host):
    return host.anonymous.sign_up(f"user{next(_numbers)}")


def ids(items):
    return [item["id"] for item in items]


def run_workers(both, *hosts):
    for host in (both.old, both.new):
        (host.start if host in hosts else host.stop)("worker")


def drain(both, host):
    host.wait_for(lambda: not both.stores.waiting(), "the outbox to drain")
    assert both.stores.parked() == []


@pytest.fixture
def warm(both, hosts):
    """Make a tweet that a follower and a stranger have read on both hosts.

    No worker runs, so nothing repairs the cache.
    """
    run_workers(both)
    writing, reading = hosts
    author, follower, stranger = sign_up(writing), sign_up(reading), sign_up(reading)
    follower.follow(author)
    tweet = author.tweet("Now you see me")
    for host in (writing, reading, reading):
        assert ids(follower.on(host).items(HOME)) == [tweet]
        for reader in (author, follower, stranger):
            reader.on(host).get(f"/v1/tweets/{tweet}")
    return SimpleNamespace(author=author, follower=follower, stranger=stranger, url=f"/v1/tweets/{tweet}")


def test_a_delete_holds_on_the_next_read(warm):
    warm.author.delete(warm.url)
    assert warm.follower.items(HOME) == []
    assert warm.stranger.status(warm.url) == 404


def test_a_block_holds_on_the_next_read(warm):
    warm.author.put(f"/v1/me/blocks/{warm.follower.id}")
    assert warm.follower.status(warm.url) == 404
    assert warm.follower.items(HOME) == []
    warm.author.delete(f"/v1/me/blocks/{warm.follower.id}")
    assert warm.follower.status(warm.url) == 200


def test_a_sign_out_holds_on_the_next_read(warm, hosts):
    warm.follower.on(hosts[0]).delete("/v1/tokens/current")
    assert warm.follower.status(HOME) == 401


def test_a_suspension_holds_on_the_next_read(warm, both, hosts):
    both.admin.on(hosts[0]).put(f"/v1/admin/suspensions/{warm.author.id}")
    assert warm.follower.items(HOME) == []
    assert warm.author.on(hosts[1]).status(HOME) == 403


def test_protection_holds_on_the_next_read(warm):
    warm.author.patch("/v1/me", {"protected": True})
    assert warm.stranger.status(warm.url) == 404
    assert warm.follower.status(warm.url) == 200


def test_an_unfollow_holds_on_the_next_read(warm, hosts):
    warm.follower.on(hosts[0]).unfollow(warm.author)
    assert warm.follower.items(HOME) == []


def test_neither_release_shows_an_outsider_what_the_other_hides(warm, hosts):
    author, follower = warm.author, warm.follower.on(hosts[0])
    parent = author.tweet("For followers", audience="followers")
    hidden = [parent, follower.tweet("An answer", reply_to_id=parent)]
    hidden += [author.tweet("For one", audience="chosen", visible_to=[follower.id])]
    hidden += [author.tweet("For all but one", hidden_from=[warm.stranger.id])]
    assert [warm.follower.status(f"/v1/tweets/{tweet}") for tweet in hidden] == [200] * 4
    assert [warm.stranger.status(f"/v1/tweets/{tweet}") for tweet in hidden] == [404] * 4


def test_a_worker_and_a_gateway_handle_the_other_releases_events(both, hosts):
    """The API and the commands of one release write. The other's worker delivers, to the gateways of both."""
    writing, working = hosts
    run_workers(both, working)
    drain(both, working)
    author, reader, leaver = sign_up(writing), sign_up(writing), sign_up(writing)
    reader.put(f"/v1/me/following/{author.id}", {"notify": True})
    leaver.follow(author)
    word = f"kestrel{next(_numbers)}"
    assert [reader.on(host).items(HOME) for host in hosts] == [[], []]
    streams = [reader.on(host).listen() for host in hosts]

    with Receiver() as device:
        reader.post("/v1/me/push-subscriptions", device.subscription())
        kept, deleted = author.tweet(f"A #{word}"), author.tweet(f"A {word} for @{reader.username}")
        for stream, tweet, kind in itertools.product(streams, (kept, deleted), ("tweet", "notification")):
            stream.hears(kind, tweet)
        drain(both, working)
        assert {push["tweet_id"] for push in device.payloads()} == {kept, deleted}
        assert any(kept.encode() in request.body for request in both.webhook.requests)

        leaver.retweet(kept)
        leaver.favorite(kept)
        leaver.delete("/v1/me")
        author.delete(f"/v1/tweets/{deleted}")
        import_file(writing, both.folder, "tweets", f"author,created_at,text\nold_{word},2021-01-01T00:00:00Z,{word}\n")
        for stream in streams:
            stream.hears("delete", deleted)
        working.wait_for(lambda: author.get(f"/v1/users/{author.id}")["followers_count"] == 1, "the purge")
        drain(both, working)

    for there in (reader.on(host) for host in hosts):
        assert ids(there.items(HOME)) == ids(there.items(f"/v1/hashtags/{word}/tweets")) == [kept]
        working.wait_for(lambda there=there: len(there.items(f"/v1/search/tweets?q={word}")) == 2, "the index")
    reader.delete("/v1/tokens/current")
    assert [stream.close_code() for stream in streams] == [4401, 4401]


def test_a_worker_takes_over_the_events_that_the_other_releases_worker_made(both, hosts):
    first, second = hosts
    run_workers(both, first)
    author, reader = sign_up(first), sign_up(first)
    reader.put(f"/v1/me/following/{author.id}", {"notify": True})
    drain(both, first)
    streams = [reader.on(host).listen() for host in hosts]
    with Receiver() as device:
        reader.post("/v1/me/push-subscriptions", device.subscription())
        with both.stores.stalled("announce", "live", "push", "webhook"):
            tweets = author.tweet("For those who watch me"), author.tweet(f"For @{reader.username}", audience="chosen")
            made = {"Announce", "Notified", "Push", "Handoff"}
            first.wait_for(lambda: made <= both.stores.waiting("kind"), "the worker's own events")
            first.stop("worker")
        second.start("worker")
        for stream, tweet in itertools.product(streams, tweets):
            stream.hears("notification", tweet)
        drain(both, second)
        assert {push["tweet_id"] for push in device.payloads()} == set(tweets)


def test_each_releases_cursors_work_on_the_other(both, hosts):
    giving, taking = hosts
    run_workers(both, both.old, both.new)
    word = f"plover{next(_numbers)}"
    reader, authors = sign_up(giving), [sign_up(giving) for _ in range(3)]
    start = reader.get(HOME)["newer"], reader.listen().cursor
    tweets = []
    for author in authors:
        author.patch("/v1/me", {"display_name": word})
        author.follow(reader, sign_up(giving))
        reader.follow(author)
        tweets.append(author.tweet(f"A #{word} for @{reader.username}"))
    drain(both, giving)
    searches = [f"/v1/search/{what}&q={word}" for what in ("tweets?order=latest", "tweets?order=relevance", "users?")]
    giving.wait_for(lambda: all(len(reader.items(url)) == 3 for url in searches), "the index")
    # A batch job could change the suggestions between two reads.
    run_workers(both)

    lists = [f"{HOME}?", f"{HOME}?order=ranked", f"/v1/hashtags/{word}/tweets?", f"/v1/users/{reader.id}/followers?"]
    for url in (*lists, "/v1/notifications?", "/v1/me/suggestions?", *searches):
        cursor = reader.get(f"{url}&count=1")["next"]
        assert cursor, url
        expected = ids_of(reader.items(cursor))
        assert expected, url
        assert ids_of(reader.on(taking).items(cursor)) == expected, url
        # A balancer sends each page to another host.
        alternating = []
        for host in itertools.cycle((taking, giving)):
            page = reader.on(host).get(cursor)
            alternating += ids_of(page["items"])
            if not (cursor := page["next"]):
                break
        assert alternating == expected, url

    polled = reader.on(taking).get(start[0])
    assert set(tweets) <= set(ids(polled["items"]))
    reader.get(polled["newer"])
    missed = reader.on(taking).listen(start[1]).missed
    assert set(tweets) <= {frame["tweet"]["id"] for frame in missed if frame["kind"] == "tweet"}


def ids_of(items):
    return [item.get("user", item)["id"] for item in items]


def test_heartbeats_have_the_fields_that_they_had(both):
    old, new = (stream.hears("heartbeat") | {"cursor": None} for stream in both.idle_streams)
    assert list(differences("heartbeat", old, new)) == []
    assert all(stream.cursor.isdigit() for stream in both.idle_streams)


def test_the_workers_leave_the_search_index_alone_and_search_has_always_answered(both):
    run_workers(both, both.old, both.new)
    drain(both, both.new)
    assert both.stores.search_indexes() == both.indexes
    assert both.bad_searches == []


@pytest.mark.parametrize("last", ["serve", "stream", "worker"])
def test_the_upgrade_waits_for_any_old_process_and_those_can_start_again(both, last):
    run_workers(both, both.new)
    with both.searching:
        both.searched = [both.new]
    both.old.start(last)
    both.old.stop(*{"serve", "stream", "worker"} - {last})
    # That drops the heartbeats of the stopped processes at once. HEAD's three and the old one beat again.
    both.stores.flush_cache()
    admin = both.admin.on(both.new)
    both.new.wait_for(lambda: sum(row["running"] for row in admin.items("/v1/analytics/processes")) == 4, "heartbeats")
    both.new.wait_for(lambda: both.new.run("jobs", "run", "upgrade", expect=None).returncode == 0, "the job's turn")
    assert both.stores.schema_version() == both.schema_version
    assert both.stores.search_indexes() == both.indexes


def test_the_upgrade_finishes_once_the_last_old_process_has_gone(both):
    with both.searching:
        both.searched = [both.new]
    both.old.stop()
    both.new.start("worker")
    finish_upgrade(both.new, both.stores)
    # The rebuild of so small an index is soon over.
    both.search_pause = 0.02
    wait_for_new_index(both.new, both.stores, both.indexes)
    both.search_pause = 0.5

    assert_old_tweets_are_folded(both.author.on(both.new), both.spellings, both.greek)
    assert both.bad_searches == []
    drain(both, both.new)
    both.new.run("verify")
    assert "written by a newer Wrenfeed" in both.old.run("serve", expect=1).stderr
