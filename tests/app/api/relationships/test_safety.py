import pytest

from tests.support.flood import flood
from tests.support.site import at_once


def counts(*clients):
    return [(me["following_count"], me["followers_count"]) for me in (client.profile() for client in clients)]


def test_a_mute_hides_tweets_retweets_and_quotes_from_home_only(site, ann, bob, cat):
    ann.follow(bob, cat)
    noise = cat.tweet("noise")
    bob.retweet(noise)
    bob.tweet("quoting noise", quote_id=noise)
    bob.tweet("plain")
    assert len(ann.home()) == 3

    ann.put("/v1/me/mutes/@cat", expect=204)

    assert ann.home() == ["plain"]
    assert ann.texts("/v1/users/@cat/tweets") == ["noise"]
    assert ann.usernames("/v1/me/mutes") == ["cat"]
    assert ann.get("/v1/users/@cat")["relationship"]["muting"] is True
    ann.delete("/v1/me/mutes/@cat")
    assert len(ann.home()) == 3


def test_paging_reaches_the_tweets_behind_a_muted_flood(site, ann, bob, cat):
    ann.follow(bob, cat)
    ann.put("/v1/me/mutes/@cat")
    older = bob.tweet_many(5)
    flood(site, cat.tweet("noise"), 100)
    assert [len(page["items"]) for page in ann.pages("/v1/timelines/home")] == [5]

    flood(site, cat.tweet("more noise"), 2500)
    site.flush()
    pages = ann.pages("/v1/timelines/home")
    assert pages[0]["items"] == []
    assert [tweet["text"] for page in pages for tweet in page["items"]] == older


def test_a_block_ends_follows_and_hides_both_from_each_other(ann, bob, cat):
    ann.follow(bob, cat)
    bob.follow(ann, cat)
    tweets = {ann: ann.tweet("by ann"), bob: bob.tweet("by bob")}
    shared = cat.tweet("by cat")
    for fan in (ann, bob):
        fan.favorite(shared)
        fan.retweet(shared)

    ann.put("/v1/me/blocks/@bob", expect=204)

    assert counts(ann, bob) == [(1, 0), (1, 0)]
    for one, other in ((ann, bob), (bob, ann)):
        for path in ("/tweets", "/favorites", "/followers", "/following"):
            one.get(f"/v1/users/{other.id}{path}", expect=404)
        one.put(f"/v1/me/following/{other.id}", expect=404)
        one.put(f"/v1/tweets/{tweets[other]}/favorite", expect=404)
        one.post("/v1/tweets", {"text": "hey", "reply_to_id": tweets[other]}, expect=404)
        for url in ("/v1/users/@cat/followers", f"/v1/tweets/{shared}/favorites", f"/v1/tweets/{shared}/retweets"):
            assert one.usernames(url) == [one.username]
    bob.get("/v1/users/@ann", expect=404)
    assert ann.get("/v1/users/@bob")["relationship"]["blocking"]
    assert (ann.usernames("/v1/me/blocks"), bob.usernames("/v1/me/blocks")) == (["bob"], [])


def test_one_can_always_list_and_lift_ones_own_blocks(site, ann, bob):
    ann.put("/v1/me/blocks/@bob")
    bob.put("/v1/me/blocks/@ann")
    site.key("admin").put("/v1/admin/suspensions/@bob")
    assert ann.usernames("/v1/me/blocks") == ["bob"]
    ann.delete("/v1/me/blocks/@bob", expect=204)
    assert ann.usernames("/v1/me/blocks") == []


def test_a_follow_that_races_a_block_never_survives_it(ann, bob):
    for _ in range(5):
        at_once([lambda: bob.put("/v1/me/following/@ann", expect=(204, 404)), lambda: ann.put("/v1/me/blocks/@bob")])
        assert counts(ann, bob) == [(0, 0), (0, 0)]
        ann.delete("/v1/me/blocks/@bob")


def test_favorites_and_retweets_can_be_taken_back_from_a_tweet_that_is_now_hidden(ann, bob):
    tweet = ann.tweet("hello")
    bob.favorite(tweet)
    bob.retweet(tweet)
    ann.put("/v1/me/blocks/@bob")
    for mark in ("favorite", "retweet"):
        bob.delete(f"/v1/tweets/{tweet}/{mark}", expect=204)
        bob.delete(f"/v1/tweets/{tweet}/{mark}", expect=404)
    seen = ann.get(f"/v1/tweets/{tweet}")
    assert (seen["favorites_count"], seen["retweets_count"]) == (0, 0)


def test_a_protected_account_approves_refuses_and_removes_followers(ann, bob, cat):
    ann.patch("/v1/me", {"protected": True})
    ann.tweet("private")
    for fan in (bob, cat, bob):
        fan.put("/v1/me/following/@ann", expect=202)
    assert ann.usernames("/v1/me/follow-requests?count=1") == ["cat", "bob"]
    assert (bob.get("/v1/users/@ann")["relationship"]["requested"], bob.home(), counts(ann)) == (True, [], [(0, 0)])

    for _ in range(2):
        ann.put("/v1/me/followers/@bob", expect=204)
        ann.delete("/v1/me/followers/@cat", expect=204)

    assert (bob.home(), cat.home(), counts(ann)) == (["private"], [], [(0, 1)])
    assert ann.usernames("/v1/me/follow-requests") == []
    bob.put("/v1/me/following/@ann", expect=204)
    assert ann.put("/v1/me/followers/@cat", expect=404)["reason"] == "request_not_found"

    ann.delete("/v1/me/followers/@bob")
    assert (bob.home(), counts(ann, bob)) == ([], [(0, 0), (0, 0)])


def test_a_request_can_be_withdrawn_or_repeated_once_the_account_is_open(ann, bob, cat):
    ann.patch("/v1/me", {"protected": True})
    bob.follow(ann)
    cat.follow(ann)
    bob.unfollow(ann)
    assert ann.usernames("/v1/me/follow-requests") == ["cat"]
    ann.patch("/v1/me", {"protected": False})
    cat.put("/v1/me/following/@ann", expect=204)
    assert (ann.usernames("/v1/me/follow-requests"), counts(ann)) == ([], [(0, 1)])


def test_a_protected_profile_is_visible_and_its_activity_is_not(ann, bob, cat):
    tweet = cat.tweet("public")
    ann.favorite(tweet)
    ann.retweet(tweet)
    retweet = ann.items("/v1/users/@ann/tweets")[0]["id"]
    bob.follow(ann)
    ann.patch("/v1/me", {"protected": True})

    assert cat.get("/v1/users/@ann")["protected"] is True
    cat.get(f"/v1/tweets/{retweet}", expect=404)
    for path in ("tweets", "favorites", "followers", "following"):
        assert cat.get(f"/v1/users/@ann/{path}", expect=404)["reason"] == "account_protected"
        bob.get(f"/v1/users/@ann/{path}")
    for path in ("favorites", "retweets"):
        assert [viewer.usernames(f"/v1/tweets/{tweet}/{path}") for viewer in (bob, cat)] == [["ann"], []]


def test_only_the_author_sees_a_tweets_lists(ann, bob, cat):
    posted = ann.post(
        "/v1/tweets", {"text": "hi", "audience": "chosen", "visible_to": ["@BOB"], "hidden_from": [cat.id]}
    )
    assert (posted["visible_to"], posted["hidden_from"]) == ([bob.id], [cat.id])
    assert not {"visible_to", "hidden_from"} & bob.get(f"/v1/tweets/{posted['id']}").keys()


def test_a_reply_takes_its_parents_audience_without_revealing_its_lists(ann, bob, cat):
    def reply(client, parent, **options):
        posted = client.post("/v1/tweets", {"text": "reply", "reply_to_id": parent, **options})
        return posted["audience"], posted["visible_to"], posted["hidden_from"]

    bob.follow(ann)
    chosen = ann.tweet("hi", audience="chosen", visible_to=["@bob", "@cat"])
    for_followers = ann.tweet("hi", audience="followers", hidden_from=["@cat"])

    assert reply(bob, chosen) == ("chosen", [ann.id], [])
    assert reply(ann, chosen) == ("chosen", [bob.id, cat.id], [])
    assert reply(bob, for_followers) == ("followers", [ann.id], [])
    assert reply(ann, for_followers) == ("followers", [], [cat.id])
    assert reply(bob, chosen, audience="public") == ("public", [], [])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"hidden_from": ["@typo"]}, "unknown_user"),
        ({"visible_to": ["@ann"]}, "audience_not_chosen"),
        ({"hidden_from": ["@ann"] * 201}, "invalid_request"),
        ({"audience": "friends"}, "invalid_request"),
    ],
)
def test_a_doubtful_audience_is_refused(ann, options, reason):
    assert ann.post("/v1/tweets", {"text": "hi", **options}, expect=422)["reason"] == reason


def test_an_admin_suspends_an_account_and_removes_a_tweet(site, bob):
    admin, login = site.key("admin"), {"username": "ann", "password": "correct horse"}
    ann = site.client(site.anonymous.post("/v1/accounts", login)["token"])
    ann.follow(bob)
    tweet = ann.tweet("spam", audience="followers")

    admin.put("/v1/admin/suspensions/@ann", expect=204)

    refusals = [
        ann.get("/v1/me", expect=403),
        site.as_user("ann").get("/v1/me", expect=403),
        site.anonymous.post("/v1/tokens", login, expect=403),
    ]
    assert {refusal["reason"] for refusal in refusals} == {"account_suspended"}
    assert (bob.usernames("/v1/users/@bob/followers"), admin.usernames("/v1/admin/suspensions")) == ([], ["ann"])

    admin.delete(f"/v1/admin/tweets/{tweet}", expect=204)
    admin.delete(f"/v1/admin/tweets/{tweet}", expect=404)
    admin.delete("/v1/admin/suspensions/@ann", expect=204)
    assert (ann.home(), bob.usernames("/v1/users/@bob/followers")) == ([], ["ann"])
    assert admin.usernames("/v1/admin/suspensions") == []
