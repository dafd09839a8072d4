import pytest

from core.viewer_state import FOLLOWING, REQUESTED


def test_follow_and_unfollow_are_repeatable(ann, bob):
    for _ in range(2):
        ann.put("/v1/me/following/@BOB", expect=204)
    assert (ann.profile()["following_count"], bob.profile()["followers_count"]) == (1, 1)
    assert ann.get("/v1/users/@bob")["relationship"].items() >= {"following": True, "followed_by": False}.items()
    assert bob.get(f"/v1/users/{ann.id}")["relationship"].items() >= {"following": False, "followed_by": True}.items()

    for _ in range(2):
        ann.delete("/v1/me/following/@bob", expect=204)
    assert (ann.profile()["following_count"], bob.profile()["followers_count"]) == (0, 0)


def test_lists_of_people_page_from_the_latest_follow(site, ann):
    fans = [site.user(f"fan{number}") for number in range(5)]
    for fan in reversed(fans):
        fan.follow(ann)
    ann.follow(*fans)
    names = [fan.username for fan in fans]

    assert [len(page["items"]) for page in ann.pages("/v1/users/@ann/followers?count=2")] == [2, 2, 1]
    assert ann.usernames("/v1/users/@ann/followers?count=2") == names
    assert ann.usernames("/v1/users/@ann/following?count=2") == names[::-1]


@pytest.mark.parametrize("user", ["@nobody", "12345", "bob", "99999999999999999999", "@bo%00b", "٣"])
def test_an_unknown_user_is_a_404(ann, bob, user):
    assert ann.get(f"/v1/users/{user}", expect=404)["reason"] == "user_not_found"
    assert ann.put(f"/v1/me/following/{user}", expect=404)["reason"] == "user_not_found"


def test_following_has_limits(ann, bob, cat, monkeypatch):
    monkeypatch.setattr("graph.relationships.relations._LIMITS", [(FOLLOWING | REQUESTED, "follows", 1)])
    assert ann.put("/v1/me/following/@ann", expect=422)["reason"] == "self_relation"
    ann.follow(bob, bob)
    assert ann.put("/v1/me/following/@cat", expect=422)["reason"] == "too_many_follows"
