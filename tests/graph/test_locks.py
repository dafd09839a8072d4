from concurrent.futures import ThreadPoolExecutor

import pytest

from graph.locks import lock
from tests.support.waiting import eventually


@pytest.mark.parametrize("as_reply", [False, True])
def test_a_post_locks_the_users_that_it_mentions_in_order(site, ann, bob, as_reply):
    """Another write holds Ann, who has the lower id, and then asks for Bob, who is mentioning her."""
    more, posts = {"reply_to_id": bob.tweet("first")} if as_reply else {}, []

    def is_waiting():
        return site.cypher("SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status")

    def other_write(tx):
        lock(tx, users=[int(ann.id)])
        posts.append(pool.submit(bob.tweet, "hi @ann", **more))
        eventually(is_waiting)
        lock(tx, users=[int(bob.id)])

    with site.queries() as sent, ThreadPoolExecutor(1) as pool:
        site.graph.db.write(other_write, 60)

    assert len(posts) == 1, "the other write lost a deadlock, and ran again"
    assert posts[0].result()
    assert sent.count("tweets.post") + sent.count("tweets.post_at_once") == 1, "the post ran again"
