from core.clock import HOUR, MINUTE
from jobs.consumer import MAX_ATTEMPTS
from tests.support.site import at_once


def test_replaying_every_event_changes_nothing(site, ann, bob, cat):
    bob.follow(ann, cat)
    bob.home()
    kept, doomed = ann.tweet("kept"), ann.tweet("doomed")
    cat.tweet("unfollowed")
    bob.favorite(kept)
    bob.favorite(doomed)
    cat.favorite(kept)
    ann.patch("/v1/me", {"display_name": "Old"})
    replay = site.save_outbox()
    site.drain()
    ann.delete(f"/v1/tweets/{doomed}")
    ann.patch("/v1/me", {"display_name": "New"})
    bob.delete(f"/v1/tweets/{kept}/favorite")
    bob.unfollow(cat)
    site.drain()
    before = bob.items("/v1/timelines/home"), ann.profile(), bob.profile()
    assert [(tweet["text"], tweet["favorites_count"], tweet["favorited"]) for tweet in before[0]] == [
        ("kept", 1, False)
    ]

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
    monkeypatch.setattr("graph.audiences.CHUNK", 2)
    fans = [site.user(f"fan{number}") for number in range(5)]
    for fan in fans:
        fan.follow(ann)
    fans[0].follow(bob)
    assert [fan.home() for fan in fans] == 5 * [[]]
    ann.tweet("to many")
    bob.tweet("to one")
    site.drain()
    assert [fan.home() for fan in fans] == [["to one", "to many"]] + 4 * [["to many"]]
