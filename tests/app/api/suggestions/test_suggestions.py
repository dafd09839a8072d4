import pytest

from core.clock import DAY, HOUR, to_iso
from core.errors import GraphUnavailable
from core.paging import Bounds
from core.suggestions import Acceptance

OWN = "/v1/me/suggestions"


def users(site, names):
    return [site.user(name) for name in names.split()]


def reasons(client, url=OWN):
    """By username, in the order of the list."""
    return {item["user"]["username"]: item["reason"] for item in client.items(url)}


def kinds(client):
    return {name: reason["kind"] for name, reason in reasons(client).items()}


def witnesses(reason):
    return {user["username"] for user in reason.get("users", ())}


def test_those_whom_more_of_ones_followees_follow_come_first(site, ann, bob, cat):
    dan, eve = users(site, "dan eve")
    ann.follow(bob, cat)
    bob.follow(dan, eve, ann)
    cat.follow(eve)
    site.run_job("suggestions")
    ran = site.now
    site.advance(HOUR)

    page = ann.get(OWN)
    assert [item["user"]["username"] for item in page["items"]] == ["eve", "dan"]
    assert 1 > page["items"][0]["score"] > page["items"][1]["score"] > 0
    assert page["generated_at"] == to_iso(ran)
    assert witnesses(page["items"][0]["reason"]) == {"bob", "cat"}
    assert page["items"][1]["reason"]["text"] == "Followed by @bob"


def test_no_one_is_suggested_who_was_ruled_out_after_the_run_even_among_2500_follows(site, ann, bob):
    names = "followed asked muted blocked blocker dismissed suspended deleted kept"
    followed, asked, _, _, blocker, _, _, deleted, _ = candidates = users(site, names)
    _, crowd = site.graph.importing.ensure_users({f"u{number}": f"u{number}" for number in range(2500)})
    site.graph.importing.add_follows([(int(ann.id), id_) for id_ in crowd])
    ann.follow(bob)
    bob.follow(*candidates)
    site.drain()
    site.run_job("suggestions")
    assert set(reasons(ann)) == set(names.split())

    asked.patch("/v1/me", {"protected": True})
    ann.follow(followed, asked)
    ann.put("/v1/me/mutes/@muted")
    ann.put("/v1/me/blocks/@blocked")
    blocker.put("/v1/me/blocks/@ann")
    ann.delete(f"{OWN}/@dismissed", expect=204)
    site.key("admin").put("/v1/admin/suspensions/@suspended")
    deleted.delete("/v1/me")

    for _ in ("warm", "cold"):
        assert list(reasons(ann)) == ["kept"]
        [bulk] = site.key("suggestions").items("/v1/suggestions?users=@ann")
        assert [item["user"]["username"] for item in bulk["suggestions"]] == ["kept"]
        site.flush()
    site.run_job("suggestions")
    assert len(site.graph.suggestions.stored([int(ann.id)])[int(ann.id)].advice.suggested.ids) == 1


def test_followers_favorites_replies_and_hashtags_each_give_their_reason(site, ann, bob, cat):
    dan, eve = users(site, "dan eve")
    bob.follow(ann)
    ann.favorite(cat.tweet("a heron"))
    ann.tweet("so it is", reply_to_id=dan.tweet("an egret"))
    ann.tweet("#Owls at dusk")
    eve.tweet("#owls at dawn")
    site.run_job("suggestions")

    assert kinds(ann) == {"bob": "follows_you", "cat": "engaged", "dan": "engaged", "eve": "hashtag"}
    assert reasons(ann)["eve"]["hashtag"] == "owls"


def test_a_hashtag_is_evidence_only_while_its_tweet_is_public(site, ann, bob, cat):
    dan, eve = users(site, "dan eve")
    ann.tweet("#owls")
    bob.tweet("#owls", audience="followers")
    cat.tweet("#owls", hidden_from=["@dan"])
    tweet = dan.tweet("#owls")
    eve.tweet("#owls", audience="public", hidden_from=[])
    site.run_job("suggestions")
    assert {name for name, kind in kinds(ann).items() if kind == "hashtag"} == {"dan", "eve"}

    dan.delete(f"/v1/tweets/{tweet}")
    eve.patch("/v1/me", {"protected": True})
    assert "owls" not in str(ann.get(OWN))


def test_a_dormant_account_ranks_below_an_active_one(site, ann, bob, cat):
    dan, eve = users(site, "dan eve")
    ann.follow(bob, cat)
    bob.follow(dan, eve)
    cat.follow(dan)
    dan.tweet("off to hibernate")
    site.run_job("suggestions", site.now - DAY)
    assert list(reasons(ann)) == ["dan", "eve"]

    site.advance(40 * DAY)
    eve.tweet("wide awake")
    site.run_job("suggestions")
    assert list(reasons(ann)) == ["eve", "dan"]


def test_a_followee_is_evidence_only_while_the_viewer_may_see_their_follows(site, ann, bob, cat):
    ann.follow(bob)
    bob.follow(cat)
    bob.patch("/v1/me", {"protected": True})
    site.run_job("suggestions")
    assert witnesses(reasons(ann)["cat"]) == {"bob"}

    bob.delete("/v1/me/followers/@ann")
    assert reasons(ann)["cat"] == {"kind": "near_you", "text": "Close to people you know"}


def test_a_protected_strangers_follows_lead_to_no_suggestion(site, ann, bob, cat):
    dan = site.user("dan")
    ann.follow(cat)
    bob.follow(ann, cat, dan)
    site.run_job("suggestions")
    assert kinds(ann)["dan"] == "near_you"

    bob.patch("/v1/me", {"protected": True})
    site.run_job("suggestions")
    assert kinds(ann)["dan"] == "well_known"


def test_a_much_followed_account_has_its_evidence_too(site, ann, bob, cat):
    _, crowd = site.graph.importing.ensure_users({f"u{number}": f"u{number}" for number in range(1001)})
    site.graph.importing.add_follows([(id_, int(cat.id)) for id_ in crowd])
    ann.follow(bob)
    bob.follow(cat)
    assert witnesses(reasons(ann)["cat"]) == {"bob"}


def test_a_newcomer_gets_the_best_known_and_after_a_first_follow_a_live_list(site, ann, bob, cat):
    assert ann.items(OWN) == []
    dan = site.user("dan")
    ann.follow(bob)
    cat.follow(bob)
    ann.follow(dan)
    assert list(kinds(site.user("early")).items()) == [("bob", "well_known"), ("dan", "well_known")]

    cat.unfollow(bob)
    cat.follow(dan)
    site.run_job("suggestions")
    late = site.user("late")
    late.follow(cat)
    assert list(kinds(late).items()) == [("dan", "followed_by"), ("bob", "well_known")]


def test_pages_neither_repeat_nor_skip_while_the_user_follows_from_them(site, ann, bob):
    bob.follow(*users(site, "c d e f g"))
    ann.follow(bob)
    site.run_job("suggestions")
    whole, seen, url = list(reasons(ann)), [], f"{OWN}?count=2"
    while url:
        page = ann.get(url)
        seen += [item["user"]["username"] for item in page["items"]]
        ann.put(f"/v1/me/following/@{seen[-1]}")
        url = page["next"]
    assert seen == whole
    assert len(whole) == 5


@pytest.mark.parametrize("after_a_run", [False, True])
def test_similar_accounts_share_followers_whom_the_viewer_may_see(site, ann, bob, cat, after_a_run):
    owl, hawk, kite = users(site, "owl hawk kite")
    bob.follow(owl, hawk, kite)
    cat.follow(owl, hawk)
    ann.follow(hawk)
    if after_a_run:
        site.run_job("suggestions")
    url = "/v1/users/@owl/similar"
    assert {name: witnesses(why) for name, why in reasons(ann, url).items()} == {
        "hawk": {"bob", "cat"},
        "kite": {"bob"},
    }
    assert list(reasons(site.key("suggestions"), url)) == ["hawk", "kite"]

    bob.patch("/v1/me", {"protected": True})
    assert {name: witnesses(why) for name, why in reasons(ann, url).items()} == {"hawk": {"cat"}}
    hawk.put("/v1/me/blocks/@ann")
    assert ann.items(url) == []
    owl.patch("/v1/me", {"protected": True})
    assert ann.get(url, expect=404)["reason"] == "account_protected"


def test_the_bulk_endpoint_gives_each_users_own_list_to_a_key_with_its_scope(site, ann, bob, cat):
    ann.follow(bob)
    bob.follow(cat)
    site.run_job("suggestions")
    key = site.key("suggestions")

    lists = key.items(f"/v1/suggestions?users={cat.id},@ANN,@nobody,1,{ann.id}")
    assert [one["user_id"] for one in lists] == [cat.id, ann.id]
    assert [one["suggestions"] for one in lists] == [cat.items(OWN), ann.items(OWN)]
    assert lists[0]["generated_at"] == to_iso(site.now)
    assert key.items("/v1/suggestions?users=@nobody") == []
    for client in (ann, site.key("users", "admin")):
        client.get("/v1/suggestions?users=@ann", expect=403)
    key.get("/v1/suggestions?users=" + ",".join(["@ann"] * 100), expect=200)
    for query in ("", "users=", "users=ann", "users=@ann,", "users=" + ",".join(["@ann"] * 101)):
        key.get(f"/v1/suggestions?{query}", expect=422)


def test_dismissing_is_repeatable_and_has_a_limit(site, ann, bob, cat, monkeypatch):
    monkeypatch.setattr("graph.suggestions.suggestions.MAX_DISMISSED", 1)
    for _ in range(2):
        ann.delete(f"{OWN}/@bob", expect=204)
    assert ann.delete(f"{OWN}/@cat", expect=422)["reason"] == "too_many_dismissals"
    assert ann.delete(f"{OWN}/@ann", expect=422)["reason"] == "self_relation"
    ann.delete(f"{OWN}/@nobody", expect=404)
    assert [id_ for _, id_ in site.graph.suggestions.dismissed(int(ann.id), Bounds(), 10)] == [int(bob.id)]


def test_a_suggestion_counts_once_as_served_and_once_as_followed(site, ann, bob, cat):
    dan, eve, unseen = users(site, "dan eve unseen")
    ann.follow(bob)
    bob.follow(cat, dan)
    eve.follow(ann)
    day = site.now // DAY * DAY
    for _ in range(2):
        ann.get(OWN)
    site.advance(DAY)
    ann.follow(cat, unseen)
    ann.unfollow(cat)
    ann.follow(cat)
    site.advance(8 * DAY)
    ann.follow(dan)
    site.key("suggestions").get("/v1/suggestions?users=@ann")

    first = [Acceptance(day, "followed_by", 2, 1), Acceptance(day, "follows_you", 1, 0)]
    assert site.graph.acceptance.counts(day, day + DAY) == first
    assert site.graph.acceptance.counts(day, site.now + 1) == [*first, Acceptance(day + 9 * DAY, "follows_you", 1, 0)]


def test_a_record_that_cannot_be_made_fails_neither_the_read_nor_the_follow(site, ann, bob, monkeypatch):
    def busy(*_):
        raise GraphUnavailable

    monkeypatch.setattr(site.graph.acceptance, "_record", busy)
    bob.follow(ann)
    assert kinds(ann) == {"bob": "follows_you"}


def test_a_deleted_accounts_lists_and_dismissals_are_purged(site, ann, bob, cat):
    bob.follow(ann)
    site.run_job("suggestions")
    ann.get(OWN)
    ann.delete(f"{OWN}/@cat")
    cat.delete(f"{OWN}/@ann")
    assert site.count(f"(n:Advice|Served {{user_id: {ann.id}}})") == 2

    ann.delete("/v1/me")
    site.run_job("purge")
    assert site.count(f"(n:Advice|Served {{user_id: {ann.id}}})") == site.count("()-[:DISMISSED]->()") == 0


def test_a_newcomer_who_follows_from_each_page_gets_every_account_once(site, ann):
    stars = users(site, "a b c d e f")
    for place, star in enumerate(stars):
        star.follow(*stars[:place])
    stars[0].follow(stars[-1])
    seen, url = [], f"{OWN}?count=2"
    while url:
        page = ann.get(url)
        seen += [item["user"]["username"] for item in page["items"]]
        ann.put(f"/v1/me/following/@{page['items'][0]['user']['username']}")
        url = page["next"]
    assert sorted(seen) == list("abcdef")
