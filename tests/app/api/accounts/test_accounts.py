import pytest

from core.users import MAX_TOKENS
from tests.support.site import at_once

PASSWORD = "correct horse"


def register(site, username="Ann", password=PASSWORD, **options):
    return site.anonymous.post("/v1/accounts", {"username": username, "password": password}, **options)


def sign_in(site, username="ann", password=PASSWORD, **options):
    return site.anonymous.post("/v1/tokens", {"username": username, "password": password}, **options)


def test_register_sign_in_and_sign_out(site):
    first = register(site, expect=201)
    phone, laptop = site.client(first["token"]), site.client(sign_in(site, "ANN", expect=201)["token"])
    assert phone.profile() == laptop.profile() == first["user"]
    assert first["user"]["username"] == "Ann"

    phone.delete("/v1/tokens/current")

    assert phone.get("/v1/me", expect=401)["reason"] == "invalid_token"
    assert laptop.profile()["username"] == "Ann"


def test_no_secret_is_stored_as_it_is(site):
    token = register(site)["token"]
    key = site.key("users").token
    stored = str(site.cypher("MATCH (n) RETURN properties(n)")) + str(list(site.valkey.scan_iter()))
    assert "$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, token[-43:], key[-43:]) if secret in stored]


def test_a_wrong_password_and_an_unknown_user_look_the_same(site):
    register(site)
    site.user("imported")
    answers = [sign_in(site, name, "not the password", expect=401) for name in ("ann", "nobody", "imported")]
    assert answers[0]["reason"] == "invalid_credentials"
    assert answers[0] == answers[1] == answers[2]


def test_a_password_is_the_same_however_its_accents_are_composed(site):
    register(site, password="caf\u00e9 au lait")
    assert sign_in(site, password="cafe\u0301 au lait")["user"]["username"] == "Ann"


def test_of_many_who_ask_for_one_name_at_once_one_gets_it(site):
    answers = at_once([lambda name=name: register(site, name, expect=(201, 409)) for name in ("ann", "Ann", "ANN") * 2])
    assert sorted(answer.get("reason", "ok") for answer in answers) == ["ok"] + 5 * ["username_taken"]


@pytest.mark.parametrize(
    ("username", "password", "reason"),
    [
        ("ann lee", PASSWORD, "invalid_username"),
        ("a" * 31, PASSWORD, "invalid_username"),
        ("ann\n", PASSWORD, "invalid_username"),
        ("ann", "short", "invalid_password"),
        ("ann", "x" * 257, "invalid_password"),
        ("ann", "half a pair \ud83d", "invalid_request"),
    ],
)
def test_bad_registrations_are_refused(site, username, password, reason):
    assert register(site, username, password, expect=422)["reason"] == reason


def test_a_new_password_revokes_the_other_tokens(site):
    phone, laptop = site.client(register(site)["token"]), site.client(sign_in(site)["token"])
    laptop.profile()
    change = {"current_password": PASSWORD, "new_password": "battery staple"}
    assert phone.put("/v1/me/password", {**change, "current_password": "x"}, expect=403)["reason"] == "wrong_password"

    phone.put("/v1/me/password", change, expect=204)

    laptop.get("/v1/me", expect=401)
    sign_in(site, expect=401)
    assert phone.profile() == sign_in(site, password="battery staple")["user"]


def test_the_oldest_token_goes_when_there_are_too_many(site, ann):
    ann.profile()
    tokens = [site.wrenfeed.access.issue_token(int(ann.id)) for _ in range(MAX_TOKENS)]
    ann.get("/v1/me", expect=401)
    assert site.client(tokens[0]).profile()["id"] == ann.id


def test_a_token_cannot_be_moved_to_another_user(site, ann, bob):
    ann.profile()
    forged = f"wf_{int(bob.id):016x}_{ann.token[-43:]}"
    assert site.client(forged).get("/v1/me", expect=401)["reason"] == "invalid_token"


def test_a_new_display_name_shows_on_cached_tweets_at_once(ann, bob):
    tweet = ann.tweet("hello")
    assert bob.get(f"/v1/tweets/{tweet}")["author"]["display_name"] == "ann"

    ann.patch("/v1/me", {"display_name": " Ann <b>L</b> ", "bio": "line\r\nline"})

    assert bob.get(f"/v1/tweets/{tweet}")["author"]["display_name"] == "Ann <b>L</b>"
    assert bob.get("/v1/users/@ANN")["bio"] == "line\nline"
    assert ann.patch("/v1/me", {"bio": "x" * 161}, expect=422)["reason"] == "bio_too_long"


def test_registration_can_be_closed(site):
    site.configure(registration_open=False)
    assert register(site, expect=403)["reason"] == "registration_closed"
    assert site.anonymous.get("/v1/instance")["registration_open"] is False


def test_a_server_key_acts_as_the_user_it_names(site, ann):
    for name in ("@ANN", ann.id):
        site.key("users", acting_as=name).tweet(f"as {name}")
    assert ann.profile()["tweets_count"] == 2


def test_a_server_key_without_a_user_reads_but_does_not_write(site, ann):
    ann.tweet("hello")
    key = site.key("users")
    assert key.texts("/v1/users/@ann/tweets") == ["hello"]
    assert key.post("/v1/tweets", {"text": "hi"}, expect=403)["reason"] == "user_required"
    assert key.get("/v1/me", headers={"Wrenfeed-User": "@zed"}, expect=401)["reason"] == "acting_user_not_found"
    assert key.get("/v1/me", headers={"Wrenfeed-User": "ann"}, expect=422)["reason"] == "invalid_acting_user"


def test_only_the_scope_users_acts_as_a_user(site, ann):
    admin = site.user("root", "admin")
    assert site.key("admin", acting_as="@ann").get("/v1/me", expect=403)["reason"] == "scope_required"
    assert admin.get("/v1/me", headers={"Wrenfeed-User": "@ann"}, expect=403)["reason"] == "scope_required"


def test_acting_as_an_admin_grants_neither_the_role_nor_the_password(site):
    admin = site.user("root", "admin")
    assert admin.get("/v1/admin/settings")["timeline_length"] == 1000
    key = site.as_user("root")
    key.get("/v1/admin/settings", expect=403)
    change = {"current_password": "", "new_password": "battery staple"}
    assert key.put("/v1/me/password", change, expect=403)["reason"] == "user_token_required"
