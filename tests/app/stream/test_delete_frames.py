"""A delete frame goes only to those whose home timeline would have shown the tweet."""

import pytest

from core.clock import MINUTE
from tests.support.gateway import told
from tests.support.stalls import stall_next_commit


@pytest.mark.parametrize("relation", [None, "mutes", "blocks"])
def test_no_frame_names_a_tweet_that_a_mute_or_block_kept_out(site, live, ann, bob, cat, relation):
    ann.follow(bob)
    if relation:
        ann.put(f"/v1/me/{relation}/@cat")
    first, second = cat.tweet("first"), cat.tweet("second")
    quote = site.user("dan").tweet("look", quote_id=first)
    for shared in (first, second, quote):
        bob.retweet(shared)
    own_quote, reply = bob.tweet("see", quote_id=first), bob.tweet("to a stranger", reply_to_id=first)
    site.advance(MINUTE)
    site.drain()
    shown = [f"delete {tweet['id']}" for tweet in ann.items("/v1/timelines/home")]
    listener = live.open(ann)
    cursor = listener.cursor

    bob.delete(f"/v1/tweets/{first}/retweet")
    for author, tweet in ((cat, second), (site.as_user("dan"), quote), (bob, own_quote), (bob, reply)):
        author.delete(f"/v1/tweets/{tweet}")
    site.run_job("purge")

    assert len(shown) == {None: 4, "mutes": 0, "blocks": 2}[relation]
    assert sorted(told(*live.heard(listener))) == sorted(shown)
    assert sorted(told(live.open(ann, cursor).missed)) == sorted([*shown, "mark"])


def test_a_stream_catches_up_on_a_delete_that_committed_behind_its_cursor(site, live, ann, bob, monkeypatch):
    ann.follow(bob)
    removed, cursors = bob.tweet("removed"), []
    site.drain()
    listener = live.open(ann)

    def meanwhile():
        site.advance(MINUTE)
        live.heard(listener)
        cursors.append(listener.cursor)

    stall_next_commit(monkeypatch, meanwhile)
    bob.delete(f"/v1/tweets/{removed}")
    site.drain()

    assert f"delete {removed}" in told(live.open(ann, cursors[0]).missed)
