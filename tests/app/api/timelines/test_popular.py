from base64 import urlsafe_b64encode

import pytest

from core.clock import DAY, HOUR

POPULAR, RANKED = "/v1/timelines/home?order=popular", "/v1/timelines/home?order=ranked"


@pytest.fixture
def cheer(site):
    fans = [site.user(f"fan{number}") for number in range(6)]

    def cheer(tweet, count=6):
        for fan in fans[:count]:
            fan.favorite(tweet)
        return tweet

    return cheer


def why(client, tweet, **options):
    return client.get(f"/v1/timelines/home/why/{tweet}", **options)


def test_a_much_favorited_tweet_makes_the_page_and_an_ignored_one_does_not(site, ann, bob, cheer):
    ann.follow(bob)
    cheer(bob.tweet("best"))
    cheer(bob.tweet("good"), 4)
    bob.tweet("ignored")
    cheer(ann.tweet("own"))
    assert ann.texts(POPULAR) == ["good", "best"]
    assert ann.texts(RANKED) == ["own", "best", "good", "ignored"]


def test_engagement_counts_against_the_authors_usual(site, ann, bob, cat, cheer):
    ann.follow(bob, cat)
    for number in range(8):
        cheer(bob.tweet(f"star {number}"), 3)
        cat.tweet(f"quiet {number}")
    cheer(cat.tweet("breakthrough"), 2)
    assert ann.texts(POPULAR) == ["breakthrough"]


def test_affinity_lifts_an_author_and_age_sinks_a_tweet(site, ann, bob, cat, cheer):
    ann.follow(bob, cat)
    cheer(cat.tweet("last week's hit"))
    site.advance(7 * DAY)
    ann.tweet("Well said", reply_to_id=(old := bob.tweet("answered")))
    bob.delete(f"/v1/tweets/{old}")
    bob.tweet("friend")
    site.advance(HOUR)
    site.user("dan").tweet("stranger")
    ann.put("/v1/me/following/@dan")
    assert [text for text in ann.texts(RANKED) if text != "Well said"] == ["friend", "stranger", "last week's hit"]


def test_no_author_floods_a_page(site, ann, bob):
    for number in range(8):
        ann.follow(other := site.user(f"other{number}"))
        other.tweet("one")
    ann.follow(bob)
    bob.tweet_many(10)
    authors = [tweet["author"]["username"] for tweet in ann.items(RANKED + "&count=10")]
    assert (authors[:10].count("bob"), len(authors)) == (2, 18)


def test_paging_neither_repeats_nor_skips_while_scores_move(site, ann, bob, cheer):
    ann.follow(bob)
    ids = [bob.tweet(str(number)) for number in range(7)]
    first = ann.get(RANKED + "&count=2")
    cheer(ids[0])
    bob.delete(f"/v1/tweets/{ids[3]}")
    bob.tweet("new")
    site.drain()
    rest = ann.pages(first["next"])
    assert [[tweet["text"] for tweet in page["items"]] for page in (first, *rest)] == [
        ["6", "5"],
        ["4", "2"],
        ["1", "0"],
    ]

    ann.put("/v1/me/mutes/@bob")
    assert ann.texts(first["next"]) == []


def test_a_setting_makes_another_order_the_default(site, ann, bob, cheer):
    ann.follow(bob)
    cheer(bob.tweet("hit"))
    bob.tweet("ignored")
    site.key("admin").patch("/v1/admin/settings", {"home_order": "popular"})
    page = ann.get("/v1/timelines/home")
    assert [tweet["text"] for tweet in page["items"]] == ["hit"]
    assert ann.texts(page["newer"]) == ann.texts("/v1/timelines/home?order=latest&count=1") == ["ignored", "hit"]


def test_wrong_paging_is_refused(site, ann):
    assert ann.get(RANKED + "&max_id=5", expect=422)["reason"] == "wrong_paging"
    for cursor in ("x", "é", "A" * 3000):
        assert ann.get(f"{RANKED}&cursor={cursor}", expect=422)["reason"] == "invalid_request"


def test_why_gives_the_verdict_of_the_timeline_itself(site, ann, bob, cat, cheer):
    dan = site.user("dan")
    ann.follow(bob, dan)
    ann.put("/v1/me/mutes/@dan")
    stray, shared, muted = cat.tweet("stray"), cheer(cat.tweet("shared")), dan.tweet("muted")
    bob.retweet(shared)
    bob.retweet(muted)
    dan.retweet(stray)
    reasons = {
        ann.tweet("own"): "own",
        bob.tweet("plain"): "following",
        shared: "retweeted",
        stray: "not_following",
        muted: "muted",
        bob.tweet("reply", reply_to_id=stray): "reply_to_stranger",
    }
    answers = {tweet: why(ann, tweet) for tweet in reasons}
    assert {tweet: answer["reason"] for tweet, answer in answers.items()} == reasons

    order = [(tweet["retweet_of"] or tweet)["id"] for tweet in ann.items(RANKED)]
    assert {tweet for tweet, answer in answers.items() if answer["in_timeline"]} == set(order)
    assert [answers[tweet]["ranking"]["rank"] for tweet in order] == [1, 2, 3]
    assert (answers[shared]["retweeted_by"]["username"], answers[shared]["ranking"]["popular"]) == ("bob", True)


def test_why_does_not_confirm_that_a_hidden_tweet_exists(site, ann, bob):
    assert why(ann, bob.tweet("secret", audience="followers"), expect=404) == why(ann, 12345, expect=404)


@pytest.mark.parametrize("order", ["popular", "ranked"])
def test_a_made_up_cursor_costs_two_look_ups_at_most(site, ann, order):
    cursor = urlsafe_b64encode(b"".join(number.to_bytes(8) for number in range(1, 201))).decode().rstrip("=")
    with site.queries() as sent:
        page = ann.get(f"/v1/timelines/home?order={order}&count=1&cursor={cursor}")
    assert (page["items"], page["next"], sent.count("tweets.by_id")) == ([], None, 2)


def test_tweets_that_are_hidden_from_the_reader_move_no_score(site, ann, bob, cat, cheer):
    ann.follow(bob)
    for fan in range(6):
        site.as_user(f"fan{fan}").follow(bob, cat)
    bob.retweet(shared := cheer(cat.tweet("shared"), 2))
    own = cheer(bob.tweet("own"), 2)
    before = why(ann, shared), why(ann, own)

    cheer(cat.tweet("for followers", audience="followers"))
    cheer(bob.tweet("not for ann", hidden_from=["@ann"]))
    site.flush()

    assert (why(ann, shared), why(ann, own)) == before
