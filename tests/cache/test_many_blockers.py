"""A user whom more accounts block than are loaded at once."""

import pytest

from jobs.verify import Verifier

pytestmark = pytest.mark.distributed


@pytest.fixture
def outcast(site, ann, bob, cat):
    """Ann follows Bob, who has retweeted Cat and Dan. Cat blocks her, and so do 1,500 others."""
    site.cypher(
        """
        MATCH (ann:User {handle: 'ann'}) UNWIND range(1, 1500) AS id
        CREATE (:User {id: id, username: 'u' + id, version: 0, followers_count: 0, following_count: 0, tweets_count: 0})
          -[:BLOCKS {id: id}]->(ann)
        """
    )
    ann.follow(bob)
    ann.dan = site.user("dan")
    for author in (cat, ann.dan):
        bob.retweet(author.tweet(f"by {author.username}"))
    cat.put("/v1/me/blocks/@ann")
    site.drain()
    return ann


def shared(client):
    return [tweet["retweet_of"]["text"] for tweet in client.items("/v1/timelines/home")]


def test_their_cached_state_holds_only_those_whom_they_come_across(site, outcast):
    assert shared(outcast) == ["by dan"]
    with site.queries() as sent:
        assert shared(outcast) == ["by dan"]

    assert sent == []
    assert max(map(site.valkey.hlen, site.keys("ties"))) < 10
    outcast.get("/v1/users/77", expect=404)


def test_a_block_and_its_lifting_hold_on_their_next_read(site, outcast, cat):
    shared(outcast)
    outcast.dan.put("/v1/me/blocks/@ann")
    assert shared(outcast) == []
    cat.delete("/v1/me/blocks/@ann")
    assert shared(outcast) == ["by cat"]

    site.run_job("reindex")
    site.drain()
    assert Verifier(site.graph, site.cache, site.wrenfeed.search).everything(repair=False)["cached_ties"] == []


def test_a_slow_look_up_does_not_undo_a_change(site, outcast, cat, monkeypatch):
    look_up = site.graph.viewer_state.blockers_among

    def overtaken(viewer_id, users):
        blockers = look_up(viewer_id, users)
        if blockers:
            cat.delete("/v1/me/blocks/@ann")
        return blockers

    monkeypatch.setattr(site.graph.viewer_state, "blockers_among", overtaken)
    shared(outcast)
    assert shared(outcast) == ["by dan", "by cat"]
