import random

import pytest

from core.clock import DAY, MINUTE
from core.ids import MAX_ID

pytestmark = pytest.mark.distributed


def page(client, query):
    return [tweet["text"] for tweet in client.get(f"/v1/timelines/home?{query}")["items"]]


def test_a_tweet_reaches_its_author_at_once_and_followers_by_fan_out(site, ann, bob, cat):
    bob.follow(ann)
    assert ann.home() == bob.home() == cat.home() == []

    ann.tweet("hello")
    assert (ann.home(), bob.home()) == (["hello"], [])

    site.drain()
    assert (ann.home(), bob.home(), cat.home()) == (["hello"], ["hello"], [])


def test_a_warm_read_sends_neo4j_no_query(site, ann, bob, cat):
    site.configure(celebrity_followers=1)
    bob.follow(ann, cat)
    ann.follow(cat)
    cat.tweet("from a celebrity")
    gone = ann.tweet("deleted")
    site.drain()
    bob.home()
    bob.favorite(ann.tweet("new"))
    cat.tweet("again")
    ann.delete(f"/v1/tweets/{gone}")
    site.drain()
    site.advance(MINUTE)

    with site.queries() as sent:
        items = bob.get("/v1/timelines/home")["items"]

    assert sent == []
    assert [(tweet["text"], tweet["favorited"]) for tweet in items] == [
        ("again", False), ("new", True), ("from a celebrity", False),
    ]  # fmt: skip


def test_a_follow_backfills_and_an_unfollow_clears_with_the_worker_stopped(ann, bob):
    ann.tweet("first")
    bob.tweet("mine")
    ann.tweet("third")
    assert bob.home() == ["mine"]
    bob.follow(ann)
    assert bob.home() == ["third", "mine", "first"]
    bob.unfollow(ann)
    assert bob.home() == ["mine"]


def test_an_unfollow_while_a_fan_out_is_queued(site, ann, bob):
    ann.follow(bob)
    ann.home()
    bob.tweet("queued")
    ann.unfollow(bob)
    assert ann.home() == []
    site.drain()
    assert ann.home() == []


def test_after_a_flush_a_new_tweet_does_not_become_the_whole_timeline(site, ann, bob):
    bob.follow(ann)
    history = ann.tweet_many(3)
    site.drain()
    bob.home()
    site.flush()
    ann.tweet("after")
    site.drain()
    assert site.keys("home") == []
    assert bob.home() == ["after", *history]


def test_the_list_is_capped_and_scrolling_goes_past_it(site, ann, bob):
    site.configure(timeline_length=10)
    bob.follow(ann)
    bob.home()
    texts = ann.tweet_many(25)
    site.drain()

    assert [site.valkey.llen(key) - 1 for key in site.keys("home")] == [10]
    assert bob.home(count=7) == bob.texts("/v1/users/@ann/tweets?count=7") == texts
    site.configure(timeline_length=1000)
    assert bob.home(count=7) == texts


def test_a_list_lives_for_the_idle_days_after_its_last_read(site, ann, bob):
    site.configure(inactive_days=3)
    bob.follow(ann)
    bob.home()
    (key,) = site.keys("home")
    site.valkey.expire(key, 100)
    ann.tweet("a delivery is no sign of life")
    site.drain()
    assert site.valkey.ttl(key) <= 100
    bob.home()
    assert site.valkey.pttl(key) == pytest.approx(3 * DAY, abs=MINUTE)


def test_crossing_the_celebrity_threshold_loses_and_repeats_nothing(site, ann, bob, cat):
    site.configure(celebrity_followers=1)
    bob.follow(ann)
    expected = []
    for phase, change in (("under", bob.follow), ("over", cat.follow), ("under again", cat.unfollow)):
        change(ann)
        bob.home()
        expected = ann.tweet_many(5, phase) + expected
        site.drain()
        assert bob.home(count=4) == expected
    assert [site.valkey.llen(key) - 1 for key in site.keys("home")] == [0], "the tweets are merged in, not pushed"


def test_ids_that_differ_by_one_page_one_at_a_time(site, ann):
    ids = [ann.tweet(text) for text in "abc"]
    assert [int(id_) - int(ids[0]) for id_ in ids] == [0, 1, 2]
    for _ in ("cold", "warm"):
        assert [[tweet["id"] for tweet in page["items"]] for page in ann.pages("/v1/timelines/home?count=1")] == [
            [id_] for id_ in reversed(ids)
        ]


@pytest.mark.parametrize("length", [3, 1000])
@pytest.mark.parametrize("path", ["/v1/timelines/home", "/v1/users/@ann/tweets"])
def test_the_three_bounds_work_even_on_deleted_ids(site, ann, path, length):
    site.configure(timeline_length=length)
    ann.get(path)
    ids = [ann.tweet(str(number)) for number in range(10)]
    ann.delete(f"/v1/tweets/{ids[2]}")
    ann.delete(f"/v1/tweets/{ids[8]}")

    def pages(query):
        return ["".join(tweet["text"] for tweet in page["items"]) for page in ann.pages(f"{path}?count=3&{query}")]

    assert pages(f"max_id={ids[8]}") == ["765", "431", "0"]
    assert pages(f"since_id={ids[2]}") == ["976", "543"]
    assert pages(f"min_id={ids[2]}") == ["543", "976"]
    assert pages(f"min_id={ids[2]}&max_id={ids[7]}") == ["543", "6"]
    assert pages("min_id=0&count=3")[0] == "310"
    assert pages(f"since_id={ids[7]}&max_id={ids[3]}") == pages("max_id=0") == pages(f"min_id={MAX_ID}") == [""]


def test_a_page_is_refilled_past_hidden_entries(site, ann, bob):
    bob.follow(ann)
    bob.home()
    kept = ann.tweet_many(5)
    removed = [ann.tweet("removed") for _ in range(60)]
    site.drain()
    for tweet in removed:
        ann.delete(f"/v1/tweets/{tweet}")
    assert page(bob, "count=5") == kept


def test_warm_and_cold_reads_give_the_same_pages(site):
    site.configure(timeline_length=8, celebrity_followers=2)
    rng = random.Random(3)
    people = [site.user(f"user{number}") for number in range(5)]
    follows, tweets = set(), []
    for step in range(120):
        one, other = rng.sample(people, 2)
        match rng.choice(["tweet"] * 5 + ["follow"] * 2 + ["unfollow", "delete", "read", "drain"]):
            case "tweet":
                tweets.append((one.tweet(str(step)), one, str(step)))
            case "follow":
                one.follow(other)
                follows.add((one, other))
            case "unfollow":
                one.unfollow(other)
                follows.discard((one, other))
            case "delete" if tweets:
                tweet, author, _ = tweets.pop(rng.randrange(len(tweets)))
                author.delete(f"/v1/tweets/{tweet}")
            case "read":
                for person in people:
                    page(person, "count=1")
            case "drain":
                site.drain()
    site.drain()

    expected = [[text for _, by, text in reversed(tweets) if by is me or (me, by) in follows] for me in people]
    assert [person.home(count=5) for person in people] == expected
    site.flush()
    assert [person.home(count=5) for person in people] == expected
