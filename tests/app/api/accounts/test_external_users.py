from urllib.parse import quote

import pytest

from tests.support.site import at_once

URL = "/v1/external-users/"


@pytest.fixture
def host(site):
    return site.key("users")


def test_an_upsert_creates_then_changes_only_what_it_names(site, host):
    body = {"username": "Ann", "display_name": "Ann Lee", "bio": "Birder", "protected": True}
    created = host.put(URL + "7", body, expect=201)
    assert body.items() <= created.items()
    site.drain()

    assert host.put(URL + "7", body, expect=200) == created
    assert site.count("(:Event)") == 0
    assert host.put(URL + "7", {"bio": "", "protected": False}) == created | {"bio": "", "protected": False}
    assert site.as_user("ann").profile()["protected"] is False


def test_it_finds_an_imported_user(site, host, tmp_path):
    (tmp_path / "users.csv").write_text("username,external_id\nann,auth0|a/b ü\n")
    site.cli("import", "users", tmp_path / "users.csv")
    user = host.put(URL + quote("auth0|a/b ü", safe=""), {"username": "ann", "bio": "Birder"}, expect=200)
    assert user["id"] == host.get("/v1/users/@ann")["id"]
    assert site.count("(:User)") == 1


def test_it_never_takes_over_another_account(host, ann):
    assert host.put(URL + "7", {"username": "ANN"}, expect=409)["reason"] == "username_taken"
    host.put(URL + "7", {"username": "bob"})
    assert host.put(URL + "7", {"username": "ANN"}, expect=409)["reason"] == "username_taken"


def test_a_rename_shows_at_once_and_frees_the_old_name(site, host):
    user_id = host.put(URL + "7", {"username": "ann"})["id"]
    tweet_id = site.as_user("ann").tweet("hello")
    host.get(f"/v1/tweets/{tweet_id}")

    host.put(URL + "7", {"username": "Anna"}, expect=200)

    assert host.get(f"/v1/tweets/{tweet_id}")["author"]["username"] == "Anna"
    assert host.get("/v1/users/@anna")["id"] == user_id
    host.get("/v1/users/@ann", expect=404)
    heir = host.put(URL + "8", {"username": "ann"})
    assert site.as_user("ann").profile() == heir
    assert host.put(URL + "7", {"username": "ANNA"})["username"] == "ANNA"


def test_parallel_upserts_make_one_user(site, host):
    answers = at_once(8 * [lambda: host.request("PUT", URL + "7", {"username": "ann"})])
    assert sorted(answer.status_code for answer in answers) == 7 * [200] + [201]
    assert site.count("(:User)") == 1


def test_a_deleted_users_external_id_starts_afresh(site, host):
    old = host.put(URL + "7", {"username": "ann"})
    site.as_user("ann").delete("/v1/me")
    host.put(URL + "7", {"username": "ann"}, expect=409)
    assert host.put(URL + "7", {"username": "ann2"}, expect=201)["id"] != old["id"]


def test_it_needs_the_scope_users_and_ignores_closed_registration(site, host):
    site.configure(registration_open=False)
    for caller in (site.user("root", "admin"), site.key("admin")):
        assert caller.put(URL + "7", {"username": "ann"}, expect=403)["reason"] == "scope_required"
    host.put(URL + "7", {"username": "ann"}, expect=201)


def test_bad_input_is_refused(site, host):
    for external_id, body, reason in (
        ("7", {"bio": "Birder"}, "username_required"),
        ("7", {"username": "ann lee"}, "invalid_username"),
        ("7", {"username": "ann", "bio": "x" * 161}, "bio_too_long"),
        ("7", {"username": "ann", "roles": ["admin"]}, "invalid_request"),
        *((bad, {"username": "ann"}, "invalid_external_id") for bad in ("x" * 256, "a%00", "%FF")),
    ):
        assert host.put(URL + external_id, body, expect=422)["reason"] == reason
    assert site.count("(:User)") == 0
