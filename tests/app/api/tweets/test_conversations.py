import pytest

from tests.support.site import at_once


def home(client):
    """Who put each tweet there, and its text."""
    return [(t["author"]["username"], (t["retweet_of"] or t)["text"]) for t in client.items("/v1/timelines/home")]


def test_a_retweet_is_a_tweet_of_its_own_until_it_is_undone(site, ann, bob, cat):
    cat.follow(bob)
    cat.home()
    original = ann.tweet("hello")
    bob.retweet(original)
    site.drain()

    (retweet,) = cat.items("/v1/timelines/home")
    assert (retweet["author"]["id"], retweet["retweet_of"]["id"]) == (bob.id, original)
    assert (retweet["retweet_of"]["retweets_count"], retweet["retweet_of"]["retweeted"]) == (1, False)
    assert bob.get(f"/v1/tweets/{original}")["retweeted"] is True
    assert cat.usernames(f"/v1/tweets/{original}/retweets") == ["bob"]

    bob.delete(f"/v1/tweets/{original}/retweet", expect=204)

    seen = bob.get(f"/v1/tweets/{original}")
    assert (cat.home(), seen["retweets_count"], seen["retweeted"], bob.profile()["tweets_count"]) == ([], 0, False, 0)


def test_what_is_done_to_a_retweet_is_done_to_its_original(ann, bob, cat):
    original = ann.tweet("hello")
    bob.retweet(original)
    retweet = bob.items("/v1/users/@bob/tweets")[0]["id"]
    cat.retweet(retweet)
    cat.favorite(retweet)
    reply = cat.post("/v1/tweets", {"text": "hi", "reply_to_id": retweet, "quote_id": retweet})

    assert (reply["reply_to_id"], reply["reply_to_user_id"], reply["quoted"]["id"]) == (original, ann.id, original)
    assert [reply["quoted"][f"{name}_count"] for name in ("retweets", "favorites", "replies")] == [2, 1, 1]

    cat.delete(f"/v1/tweets/{retweet}/retweet")
    cat.delete(f"/v1/tweets/{retweet}/favorite")
    bob.delete(f"/v1/tweets/{retweet}")
    seen = bob.get(f"/v1/tweets/{original}")
    assert (seen["retweets_count"], seen["favorites_count"], seen["retweeted"]) == (0, 0, False)


def test_a_tweet_shows_once_and_stays_while_any_reason_remains(site, ann, bob, cat):
    reader = site.user("reader")
    reader.follow(ann, bob, cat)
    tweet = ann.tweet("hello")
    bob.retweet(tweet)
    cat.retweet(tweet)
    assert home(reader) == [("cat", "hello")]
    cat.delete(f"/v1/tweets/{tweet}/retweet")
    assert home(reader) == [("bob", "hello")]
    reader.put("/v1/me/mutes/@bob")
    assert home(reader) == [("ann", "hello")]


def test_parallel_retweets_by_one_user_count_once(ann, bob):
    tweet = ann.tweet("hello")
    for action, count in ((bob.put, 1), (bob.delete, 0)):
        at_once([lambda action=action: action(f"/v1/tweets/{tweet}/retweet")] * 20)
        seen = bob.get(f"/v1/tweets/{tweet}")
        assert (seen["retweets_count"], seen["retweeted"], bob.profile()["tweets_count"]) == (count, bool(count), count)


def test_retweets_race_the_delete_of_their_original(site, ann):
    fans = [site.user(f"fan{number}") for number in range(6)]
    ann.follow(*fans)
    tweet = ann.tweet("removed")
    url = f"/v1/tweets/{tweet}"
    fans[0].retweet(tweet)

    at_once([lambda: ann.delete(url), *(lambda fan=fan: fan.put(f"{url}/retweet", expect=(204, 404)) for fan in fans)])

    site.drain()
    assert ann.home() == []
    fans[1].put(f"{url}/retweet", expect=404)
    site.run_job("purge")
    assert [fan.profile()["tweets_count"] for fan in fans] == [0] * 6
    assert site.count("(:Tweet|DeletedTweet)") == 0


def test_a_quote_outlives_what_it_quotes_and_nests_one_deep(ann, bob, cat):
    first = ann.tweet("first")
    second = bob.tweet("second", quote_id=first)
    third = cat.tweet("third", quote_id=second)
    ann.retweet(third)

    shown = ann.items("/v1/users/@ann/tweets")[0]["retweet_of"]
    assert (shown["quoted"]["text"], shown["quoted"]["quote_id"], shown["quoted"]["quoted"]) == ("second", first, None)

    ann.delete(f"/v1/tweets/{first}")
    seen = cat.get(f"/v1/tweets/{second}")
    assert (seen["quote_id"], seen["quoted"]) == (first, None)


@pytest.mark.parametrize(
    ("options", "protected"),
    [
        ({"audience": "followers"}, False),
        ({"audience": "chosen"}, False),
        ({"hidden_from": ["@cat"]}, False),
        ({}, True),
    ],
)
def test_what_is_not_public_cannot_be_shared(ann, bob, cat, options, protected):
    bob.follow(ann)
    ann.patch("/v1/me", {"protected": protected})
    tweet = ann.tweet("for @bob", **options)
    for client, status in ((ann, 403), (bob, 403), (cat, 404)):
        client.put(f"/v1/tweets/{tweet}/retweet", expect=status)
        client.post("/v1/tweets", {"text": "look", "quote_id": tweet}, expect=status)


def test_replies_make_a_thread(ann, bob, cat):
    root = ann.tweet("root")
    first = bob.tweet("first", reply_to_id=root)
    deep = ann.tweet("deep", reply_to_id=first)
    cat.tweet("second", reply_to_id=root)
    cat.favorite(deep)

    assert cat.texts(f"/v1/tweets/{root}/replies?count=1") == ["second", "first"]
    assert cat.texts(f"/v1/tweets/{deep}/thread?count=1") == ["second", "deep", "first", "root"]
    assert cat.texts(f"/v1/tweets/{root}/thread?count=1&min_id=0") == ["root", "first", "deep", "second"]
    seen = cat.get(f"/v1/tweets/{deep}")
    assert (seen["conversation_id"], seen["reply_to_user_id"], seen["favorites_count"]) == (root, bob.id, 1)
    assert cat.get(f"/v1/tweets/{root}")["replies_count"] == 2

    bob.delete(f"/v1/tweets/{first}")
    assert cat.get(f"/v1/tweets/{root}")["replies_count"] == 1
    assert cat.texts(f"/v1/tweets/{deep}/thread") == ["second", "deep", "root"]
    cat.post("/v1/tweets", {"text": "late", "reply_to_id": first}, expect=404)


def test_a_repeated_reply_gets_its_tweet_even_after_the_parent_is_gone(ann, bob):
    parent = ann.tweet("parent")
    request = {"json": {"text": "reply", "reply_to_id": parent}, "headers": {"Idempotency-Key": "k"}}
    first = bob.post("/v1/tweets", **request)
    ann.delete(f"/v1/tweets/{parent}")
    assert bob.post("/v1/tweets", **request) == first


def test_home_shows_a_reply_to_oneself_or_to_a_followee(site, ann, bob, cat):
    stranger = site.user("stranger")
    ann.follow(bob, cat)
    for other in (ann, bob, cat, stranger):
        bob.tweet(f"to {other.username}", reply_to_id=other.tweet("."))
    ann.tweet("mine", reply_to_id=stranger.tweet("."))
    assert [text for text in ann.home() if text != "."] == ["mine", "to cat", "to bob", "to ann"]


def test_replies_retweets_and_mutes_page_the_same_warm_and_cold(site, ann, bob, cat):
    site.configure(timeline_length=10)
    stranger, muted = site.user("stranger"), site.user("muted")
    ann.follow(bob, cat, muted)
    ann.put("/v1/me/mutes/@muted")
    ann.home()
    for number in range(4):
        outside, noise = stranger.tweet(f"outside {number}"), muted.tweet("noise")
        bob.retweet(noise)
        bob.tweet("to a stranger", reply_to_id=outside)
        cat.retweet(outside)
        cat.tweet(f"to bob {number}", reply_to_id=bob.tweet(f"plain {number}"))
    site.drain()

    def pages():
        return [page["items"] for page in ann.pages("/v1/timelines/home?count=5")]

    ann.home()
    with site.queries() as sent:
        ann.get("/v1/timelines/home?count=3")
    warm = pages()
    site.flush()
    assert (pages(), sent) == (warm, [])
    assert [text for _, text in home(ann)] == [f"{kind} {n}" for n in "3210" for kind in ("to bob", "plain", "outside")]


def test_a_hashtag_timeline_folds_case_and_width_but_not_accents(ann):
    for text in ("#Café one", "#cafe other", "#ＣＡＦÉ two"):
        ann.tweet(text)
    ann.delete(f"/v1/tweets/{ann.tweet('#café deleted')}")
    assert ann.texts("/v1/hashtags/CAFÉ/tweets?count=1") == ["#ＣＡＦÉ two", "#Café one"]
    assert ann.texts("/v1/hashtags/%23cafe/tweets") == ["#cafe other"]


def test_a_short_url_leads_to_the_host_app_or_else_to_the_api(site, ann):
    tweet = ann.post("/v1/tweets", {"text": "hello"})
    path = tweet["short_url"].removeprefix("http://127.0.0.1:8000")
    assert site.anonymous.request("GET", path, expect=302).location.endswith(f"/v1/tweets/{tweet['id']}")
    with site.with_settings(tweet_page_url="https://app.example/p/{id}", public_url="https://feed.example/") as hosted:
        assert hosted.anonymous.request("GET", path, expect=302).location == f"https://app.example/p/{tweet['id']}"
        assert ann.on(hosted).get(f"/v1/tweets/{tweet['id']}")["short_url"] == f"https://feed.example{path}"
    for code in ("short", "___________"):
        site.anonymous.get(f"/t/{code}", expect=404)


def test_an_answer_to_ones_own_tweet_reaches_the_same_people(site, ann, bob, cat):
    dan = site.user("dan")
    first = ann.tweet("first", hidden_from=["@bob"])
    second = ann.tweet("second", reply_to_id=first, hidden_from=["@cat"])
    for viewer, status in ((bob, 404), (cat, 404), (dan, 200)):
        viewer.get(f"/v1/tweets/{second}", expect=status)

    aside = ann.tweet("and more", reply_to_id=ann.tweet("psst @bob", audience="chosen"))
    for viewer, status in ((bob, 200), (cat, 404)):
        viewer.get(f"/v1/tweets/{aside}", expect=status)


@pytest.mark.parametrize("protected", [False, True])
def test_a_reply_to_a_followers_only_tweet_reaches_the_one_it_answers(site, ann, bob, cat, protected):
    for follower in (bob, cat):
        follower.follow(ann)
    cat.patch("/v1/me", {"protected": protected})
    first = ann.tweet("for my followers", audience="followers")
    reply = cat.tweet("an answer", reply_to_id=first)
    cat.tweet("and more", reply_to_id=reply)
    site.drain()

    assert ann.get(f"/v1/tweets/{reply}")["audience"] == "followers"
    assert ann.texts(f"/v1/tweets/{first}/replies") == ["an answer"]
    assert ann.texts(f"/v1/tweets/{first}/thread") == ["and more", "an answer", "for my followers"]
    assert [item["tweet"]["id"] for item in ann.items("/v1/notifications") if item["kind"] == "reply"] == [reply]
    assert bob.texts(f"/v1/tweets/{first}/thread") == ["for my followers"]


@pytest.mark.parametrize("choice", [{"audience": "followers"}, {"hidden_from": ["@ann"]}])
def test_a_reply_keeps_the_audience_that_its_author_chose(ann, cat, choice):
    cat.follow(ann)
    reply = cat.tweet("aside", reply_to_id=ann.tweet("for my followers", audience="followers"), **choice)
    ann.get(f"/v1/tweets/{reply}", expect=404)


def test_the_longest_audience_is_looked_up_at_once(site, ann):
    names = [site.user(f"friend{number}").username for number in range(10)]
    with site.queries() as sent:
        ann.tweet("psst", audience="chosen", visible_to=[f"@{name}" for name in names])
    assert sent.count("users.ids_by_handle") == 1
