import random
from functools import partial

from tests.support.site import at_once


def test_parallel_follows_by_one_user_count_once(ann, bob):
    for action, count in ((ann.follow, 1), (ann.unfollow, 0)):
        at_once([partial(action, bob)] * 20)
        assert (ann.profile()["following_count"], bob.profile()["followers_count"]) == (count, count)
        assert len(ann.usernames("/v1/users/@bob/followers")) == count


def test_parallel_favorites_by_one_user_count_once(ann, bob):
    tweet = bob.tweet("hello")
    for action, count in ((ann.put, 1), (ann.delete, 0)):
        at_once([partial(action, f"/v1/tweets/{tweet}/favorite")] * 20)
        seen = ann.get(f"/v1/tweets/{tweet}")
        assert (seen["favorites_count"], seen["favorited"]) == (count, bool(count))


def test_parallel_deletes_of_one_tweet_count_once(ann):
    ann.tweet("stays")
    url = f"/v1/tweets/{ann.tweet('goes')}"
    statuses = at_once([lambda: ann.request("DELETE", url, expect=(204, 404)).status_code] * 10)
    assert statuses.count(204) == ann.profile()["tweets_count"] == 1


def test_counters_and_the_cache_equal_the_edges_after_a_scramble(site):
    people = [site.user(f"user{number}") for number in range(4)]
    tweet = people[0].tweet("popular")

    def scramble(seed):
        rng = random.Random(seed)
        for _ in range(15):
            one, other = rng.sample(people, 2)
            method = rng.choice([one.put, one.delete])
            method(rng.choice([f"/v1/me/following/{other.id}", f"/v1/tweets/{tweet}/favorite"]))
            one.tweet(f"@{other.username} #scramble")
            one.get(f"/v1/tweets/{tweet}")

    at_once([partial(scramble, seed) for seed in range(8)])

    fans = people[0].usernames(f"/v1/tweets/{tweet}/favorites")
    for person in people:
        me, seen = person.profile(), person.get(f"/v1/tweets/{tweet}")
        for kind in ("followers", "following", "tweets"):
            assert me[f"{kind}_count"] == len(person.items(f"/v1/users/{person.id}/{kind}"))
        assert (seen["favorites_count"], seen["favorited"]) == (len(fans), person.username in fans)


def test_an_id_that_another_process_took_is_replaced(site, ann, bob):
    first = int(ann.tweet("first"))
    site.graph.db.ids._next = first
    assert int(bob.tweet("second")) > first
    assert bob.profile()["tweets_count"] == 1
