import pytest

from core.clock import HOUR, MINUTE
from core.errors import GraphBusy, SetupError
from jobs.consumer import MAX_ATTEMPTS, Consumer, OutboxRunner
from tests.support.site import at_once
from tests.support.waiting import eventually


def test_replaying_every_event_changes_nothing(site, ann, bob, cat):
    bob.follow(ann, cat)
    bob.home()
    kept, removed = ann.tweet("kept"), ann.tweet("removed")
    cat.tweet("unfollowed")
    bob.favorite(kept)
    bob.favorite(removed)
    cat.favorite(kept)
    cat.retweet(kept)
    cat.tweet("a reply", reply_to_id=kept)
    ann.patch("/v1/me", {"display_name": "Old"})
    replay = site.save_outbox()
    site.drain()
    ann.delete(f"/v1/tweets/{removed}")
    ann.patch("/v1/me", {"display_name": "New"})
    bob.delete(f"/v1/tweets/{kept}/favorite")
    bob.unfollow(cat)
    site.drain()
    before = bob.items("/v1/timelines/home"), ann.profile(), bob.profile()
    fields = ("text", "favorited", "favorites_count", "retweets_count", "replies_count")
    assert [[tweet[field] for field in fields] for tweet in before[0]] == [["kept", False, 1, 1, 1]]

    replay()
    site.drain()

    assert (bob.items("/v1/timelines/home"), ann.profile(), bob.profile()) == before


def test_workers_never_lease_the_same_event(site, ann):
    ann.tweet_many(20)

    def lease_all():
        ids = []
        while leased := site.graph.outbox.lease("fanout", 3, site.now, site.now + MINUTE):
            ids += [event.id for event in leased]
        return ids

    ids = [id_ for share in at_once([lease_all] * 6) for id_ in share]
    assert len(ids) == len(set(ids)) == 20


def test_the_events_of_a_dead_worker_are_taken_over(site, ann, bob):
    bob.follow(ann)
    bob.home()
    ann.tweet("hello")
    site.graph.outbox.lease("fanout", 10, site.now, site.now + MINUTE)
    site.drain()
    assert bob.home() == []
    site.advance(MINUTE)
    site.drain()
    assert bob.home() == ["hello"]


def test_an_event_that_keeps_failing_is_parked_alone_and_can_be_retried(site, ann, bob):
    admin = site.key("admin")
    bob.follow(ann)
    bob.home()
    ids = [ann.tweet(text) for text in "abc"]
    site.cypher("MATCH (e:Event {consumer: 'fanout', id: $id}) SET e.payload = '!' + e.payload", id=int(ids[1]))
    for _ in range(MAX_ATTEMPTS):
        assert admin.items("/v1/admin/parked-events") == []
        site.drain()
        assert bob.home() == ["c", "a"]
        site.advance(HOUR)
    (parked,) = admin.items("/v1/admin/parked-events")
    assert (parked["id"], parked["consumer"], parked["attempts"]) == (ids[1], "fanout", MAX_ATTEMPTS)

    site.cypher("MATCH (e:ParkedEvent) SET e.payload = substring(e.payload, 1)")
    admin.post(f"/v1/admin/parked-events/{ids[1]}/retry", expect=204)
    site.drain()

    assert bob.home() == ["c", "b", "a"]
    admin.post(f"/v1/admin/parked-events/{ids[1]}/retry", expect=404)


def test_a_large_audience_is_delivered_to_in_chunks(site, ann, bob, monkeypatch):
    monkeypatch.setattr("graph.relationships.followers.CHUNK", 2)
    fans = [site.user(f"fan{number}") for number in range(5)]
    for fan in fans:
        fan.follow(ann)
    fans[0].follow(bob)
    assert [fan.home() for fan in fans] == 5 * [[]]
    ann.tweet("to many")
    bob.tweet("to one")
    site.drain()
    assert [fan.home() for fan in fans] == [["to one", "to many"]] + 4 * [["to many"]]


def test_an_event_that_takes_neo4j_too_long_holds_up_no_other(site, ann):
    ids, handled = [int(ann.tweet(text)) for text in "abcde"], []

    def handle(posts):
        if any(post.tweet_id == ids[0] for post in posts):
            raise GraphBusy
        handled.extend(post.tweet_id for post in posts)

    OutboxRunner(site.graph, site.wrenfeed.clock, [Consumer("fanout", handle, every=1)]).drain()
    assert handled == ids[1:]
    assert site.cypher("MATCH (e:Event {consumer: 'fanout'}) RETURN e.id, e.attempts") == [(ids[0], 0)]


def test_a_wrong_password_for_a_store_is_not_held_against_the_events(site, ann):
    def handle(_):
        raise SetupError("search_credentials", "Refused.")

    ann.tweet("waits")
    with pytest.raises(SetupError):
        OutboxRunner(site.graph, site.wrenfeed.clock, [Consumer("search", handle, every=1)]).step("search")
    # One event is for the account, and one for the tweet.
    assert site.cypher("MATCH (e:Event {consumer: 'search'}) RETURN e.attempts, e.due") == 2 * [(0, 0)]


def test_paging_skips_no_parked_copy_of_an_event(site, ann):
    ann.tweet_many(2)
    site.cypher("MATCH (e:Event {kind: 'Posted'}) REMOVE e:Event SET e:ParkedEvent, e.error = 'x'")
    parked = site.key("admin").items("/v1/admin/parked-events?count=1")
    assert len({(event["id"], event["consumer"]) for event in parked}) == len(parked) == site.count("(:ParkedEvent)")


def test_work_that_outlasts_its_lease_is_not_taken_over(site, ann):
    ann.tweet("to very many")
    taken_over = []

    def slow_fan_out(_):
        site.advance(MINUTE)
        renewed = "MATCH (e:Event {consumer: 'fanout'}) WHERE e.due > $now RETURN e.id"
        eventually(lambda: site.cypher(renewed, now=site.now), 20)
        taken_over.append(site.graph.outbox.lease("fanout", 10, site.now, site.now + MINUTE))

    OutboxRunner(site.graph, site.wrenfeed.clock, [Consumer("fanout", slow_fan_out, every=1, lease=200)]).step("fanout")

    assert taken_over == [[]]
    assert site.count("(:Event {consumer: 'fanout'})") == 0


def test_an_event_of_a_later_release_waits_for_a_worker_that_knows_it(site, ann):
    ann.tweet("hello")
    site.cypher("MATCH (e:Event {consumer: 'fanout'}) SET e.kind = 'Later', e.payload = '{\"type\": \"Later\"}'")
    for _ in range(MAX_ATTEMPTS):
        site.drain()
        site.advance(HOUR)

    assert site.cypher("MATCH (e:Event) RETURN e.kind, e.attempts") == [("Later", 0)]
