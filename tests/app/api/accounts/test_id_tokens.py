import json
import re
from base64 import urlsafe_b64encode
from urllib.parse import parse_qs, urlsplit

import oidc_provider_mock
import pytest
import requests
from joserfc.jwk import OctKey, OKPKey, RSAKey

from app.services.accounts import provider_keys
from app.services.accounts.provider_keys import FETCH_WINDOW, FRESH, MAX_FETCHES, PAUSE_AFTER_FAILURE, STALE
from core.setting_lists import DISCOVERY_PATH
from tests.support.provider import AUDIENCE, Provider, new_key
from tests.support.site import at_once


@pytest.fixture
def provider(site):
    with Provider(site.now) as provider:
        yield provider


@pytest.fixture
def other(site):
    with Provider(site.now) as provider:
        yield provider


@pytest.fixture
def app(site, provider):
    with site.with_settings(oidc_issuers=(provider.issuer,), oidc_audiences=(AUDIENCE, "wren-android")) as app:
        yield app


def sign_in(app, id_token, expect=201, **more):
    return app.anonymous.post("/v1/tokens", {"id_token": id_token, **more}, expect=expect)


def unsigned(header, claims):
    parts = (
        urlsafe_b64encode(part if isinstance(part, bytes) else json.dumps(part).encode()) for part in (header, claims)
    )
    return ".".join(part.decode().rstrip("=") for part in parts) + "."


def test_the_id_token_of_a_whole_authorization_code_flow_signs_in(site):
    with oidc_provider_mock.run_server_in_thread() as server:
        issuer = f"http://localhost:{server.server_port}"
        client = {"client_id": AUDIENCE, "redirect_uri": f"{issuer}/back"}
        requests.put(f"{issuer}/users/248", json={"name": "Zoë Finch", "email": "z@example.com"}).raise_for_status()
        query = {**client, "response_type": "code", "scope": "openid profile email"}
        back = requests.post(f"{issuer}/oauth2/authorize", {"sub": "248"}, params=query, allow_redirects=False)
        code = parse_qs(urlsplit(back.headers["Location"]).query)["code"][0]
        grant = {**client, "grant_type": "authorization_code", "code": code, "client_secret": "unchecked"}
        id_token = requests.post(f"{issuer}/oauth2/token", grant).json()["id_token"]

        with site.with_settings(oidc_issuers=(issuer,), oidc_audiences=(AUDIENCE,)) as app:
            session = sign_in(app, id_token)

    assert site.client(session["token"]).profile() == session["user"]
    assert (session["user"]["username"], session["user"]["display_name"]) == ("Zoe_Finch", "Zoë Finch")


def test_identity_is_issuer_and_subject_and_never_the_email(site, provider, other):
    with site.with_settings(oidc_issuers=(provider.issuer, other.issuer), oidc_audiences=(AUDIENCE,)) as app:
        ann = sign_in(app, provider.token(email="ann@example.com"), username="ann")["user"]

        assert sign_in(app, provider.token(email="new@example.com"), username="ignored")["user"] == ann
        assert sign_in(app, provider.token(sub="2", email="ann@example.com"))["user"]["id"] != ann["id"]
        assert sign_in(app, other.token(email="ann@example.com"))["user"]["id"] != ann["id"]
        assert site.count("(:User)") == 3
        sign_in(app, other.token(iss=provider.issuer), 401)


def test_an_audience_can_be_bound_to_one_issuer(site, provider, other):
    audiences = (f"{provider.issuer}/={AUDIENCE}", "elsewhere")
    with site.with_settings(oidc_issuers=(provider.issuer, other.issuer), oidc_audiences=audiences) as app:
        sign_in(app, provider.token())
        assert "audience" in sign_in(app, other.token(), 401)["message"]


def test_after_deletion_the_identity_gets_an_empty_account_and_the_name_stays_reserved(app, provider):
    id_token = provider.token(preferred_username="ann")
    old = sign_in(app, id_token)
    app.client(old["token"]).tweet("hello")
    app.client(old["token"]).delete("/v1/me")

    new = sign_in(app, id_token)["user"]

    assert (new["id"] != old["user"]["id"], new["tweets_count"]) == (True, 0)
    assert re.fullmatch(r"ann_\d+", new["username"])
    assert sign_in(app, provider.token(sub="stranger"), 409, username="ANN")["reason"] == "username_taken"
    app.anonymous.post("/v1/accounts", {"username": "ANN", "password": "correct horse"}, expect=409)


def test_a_first_sign_in_gets_a_free_username_that_shows_no_email(app, provider, ann):
    cases = [
        ({"preferred_username": "bob.smith", "name": "Robert"}, "bob_smith"),
        ({"preferred_username": "ANN"}, r"ANN_\d+"),
        ({"preferred_username": "cat@example.com", "name": "cat@example.com", "email": "cat@example.com"}, r"user_\d+"),
        ({"name": "山田 太郎"}, r"user_\d+"),
        ({"name": "x" * 45}, "x{20}"),
        ({"preferred_username": ["dan"], "name": "a\0b"}, r"user_\d+"),
    ]
    for number, (claims, expected) in enumerate(cases):
        user = sign_in(app, provider.token(sub=str(number), **claims))["user"]
        assert re.fullmatch(expected, user["username"])
        assert "@" not in user["display_name"]


def test_a_refused_username_leaves_nothing_behind(app, provider, ann):
    assert sign_in(app, provider.token(), 422, username="ann lee")["reason"] == "invalid_username"
    assert sign_in(app, provider.token(), 409, username="Ann")["reason"] == "username_taken"
    assert app.count("(:Identity)") == 0


@pytest.mark.parametrize("more", [{}, {"username": "ann"}])
def test_parallel_first_sign_ins_make_one_account(app, provider, more):
    sessions = at_once(8 * [lambda: sign_in(app, provider.token(), **more)])
    assert len({session["user"]["id"] for session in sessions}) == 1
    assert app.count("(:User)") == app.count("(:Identity)") == provider.fetches == 1


def test_closed_registration_stops_only_a_first_sign_in(app, provider):
    sign_in(app, provider.token())
    app.configure(registration_open=False)
    sign_in(app, provider.token())
    assert sign_in(app, provider.token(sub="2"), 403)["reason"] == "registration_closed"


def test_a_suspended_account_gets_no_token_either_way(app, provider):
    password = {"username": "bob", "password": "correct horse"}
    sign_in(app, provider.token(), username="ann")
    app.anonymous.post("/v1/accounts", password)
    for name in ("ann", "bob"):
        app.key("admin").put(f"/v1/admin/suspensions/@{name}")

    assert sign_in(app, provider.token(), 403)["reason"] == "account_suspended"
    assert app.anonymous.post("/v1/tokens", password, expect=403)["reason"] == "account_suspended"
    assert app.count("(:Token)") == 2


def test_an_account_from_an_id_token_has_no_password(app, provider):
    sign_in(app, provider.token(), username="ann")
    app.anonymous.post("/v1/tokens", {"username": "ann", "password": ""}, expect=401)


@pytest.mark.filterwarnings("ignore:EdDSA")
def test_tokens_are_accepted_in_the_forms_that_providers_give_them(app, provider):
    rsa, edwards = RSAKey.generate_key(2048, auto_kid=True), OKPKey.generate_key("Ed25519", auto_kid=True)
    provider.keys += rsa, edwards
    for id_token in (
        provider.token(rsa, {"alg": "RS256", "typ": "JWT", "x5t": "abc", "vendor": 1}),
        provider.token(rsa, {"alg": "PS512", "kid": None}),
        provider.token(edwards, {"alg": "EdDSA"}),
        provider.token(iss=provider.issuer + "/"),
        provider.token(aud=[AUDIENCE]),
        provider.token(aud=[AUDIENCE, "another"], azp=AUDIENCE),
        provider.token(azp="wren-android"),
        provider.token(iat=provider.now + 30, exp=provider.now + 600.5),
        provider.token() + "\n",
    ):
        sign_in(app, id_token)
    assert app.count("(:User)") == provider.fetches == 1


def test_a_bad_token_is_refused_with_its_cause(app, provider, other):
    now, good = provider.now, provider.token()
    claims = {"iss": provider.issuer, "sub": "1", "aud": AUDIENCE, "iat": now, "exp": now + 600}
    public_key_as_secret = OctKey.import_key(json.dumps(provider.keys[0].as_dict(private=False)))
    own_keys = {"jku": f"{other.issuer}/keys", "jwk": other.keys[0].as_dict(private=False), "kid": None}
    cases = [
        (provider.token(exp=now - 61), "expired"),
        (provider.token(nbf=now + 120), "not valid yet"),
        (provider.token(iat=now + 120), "not valid yet"),
        (provider.token(exp=None), "`exp`"),
        (provider.token(exp="never"), "$.exp"),
        (provider.token(exp=float("nan")), "not a signed"),
        (provider.token(sub=None), "`sub`"),
        (provider.token(sub=""), "$.sub"),
        (provider.token(sub="x" * 256), "$.sub"),
        (provider.token(sub="\ud800"), "not a signed"),
        (provider.token(aud="another"), "audience"),
        (provider.token(aud=[]), "audience"),
        (provider.token(aud=[AUDIENCE, "another"]), "azp"),
        (provider.token(aud=[AUDIENCE, "another"], azp="another"), "azp"),
        (provider.token(header={"typ": "at+JWT"}), "access token"),
        (provider.token(events={}), "logout token"),
        (other.token(), "issuer"),
        (provider.token(iss=provider.issuer + "/tenant"), "issuer"),
        (provider.token(other.keys[0], {"kid": provider.keys[0].kid}), "not signed by"),
        (provider.token(other.keys[0], own_keys | {"jwk": None}), "not signed by"),
        (provider.token(other.keys[0], own_keys), "not signed by"),
        (provider.token(sub="2").rpartition(".")[0] + "." + good.rpartition(".")[2], "not signed by"),
        (provider.token(public_key_as_secret, {"alg": "HS256"}), "'HS256'"),
        (unsigned({"alg": "none"}, claims), "'none'"),
        (unsigned({"alg": "\ud800"}, claims), "is signed with"),
        (unsigned({"alg": "ES256"}, claims), "not signed by"),
        (unsigned({"alg": "ES256"}, claims) + "!", "not signed by"),
        (unsigned({"alg": "RS256", "crit": [{}]}, claims), "not signed by"),
        (unsigned({"alg": "ES256", "crit": ["x"], "x": 1}, claims), "not signed by"),
        (unsigned({"alg": ["ES256"]}, claims), "$.alg"),
        (unsigned({"alg": "ES256"}, []), "wrong field"),
        (unsigned(["alg"], claims), "ID token"),
        (unsigned("alg", claims), "ID token"),
        (unsigned(b"[" * 20_000, claims), "not a signed"),
        (unsigned({"alg": "ES256"}, b'{"name":' + b"[" * 20_000), "not a signed"),
        *((text, "not a signed") for text in ("", "..", "a.b.c", "é.é.é", good + ".x.y")),
    ]
    for id_token, cause in cases:
        refusal = sign_in(app, id_token, 401)
        assert cause in refusal["message"], id_token[:300]
        assert refusal["reason"] == ("id_token_expired" if cause == "expired" else "invalid_id_token")
    assert (app.count("(:User)"), other.requests) == (0, [])


def test_a_sign_in_takes_a_password_or_an_id_token(site, provider):
    for body, field in (({"username": "a"}, "password"), ({"id_token": "a", "password": "b"}, "password")):
        assert site.anonymous.post("/v1/tokens", body, expect=422)["message"].startswith(field)
    assert "issuer" in sign_in(site, provider.token(), 401)["message"]
    assert provider.requests == []


def test_a_new_key_works_at_once_and_a_withdrawn_one_stops(app, provider):
    first = provider.token()
    sign_in(app, first)
    provider.keys = [new_key()]
    second = provider.token(exp=provider.now + 86_400)

    sign_in(app, second)
    sign_in(app, first, 401)

    provider.keys = [new_key()]
    sign_in(app, second)
    app.advance(FRESH)
    sign_in(app, second, 401)


def test_unknown_keys_cause_a_bounded_number_of_fetches(app, provider):
    for _ in range(4 * MAX_FETCHES):
        sign_in(app, provider.token(new_key()), 401)
    sign_in(app, provider.token())
    assert provider.fetches == MAX_FETCHES

    provider.keys = [new_key()]
    app.advance(FETCH_WINDOW)
    sign_in(app, provider.token())


def test_a_broken_provider_gives_a_503_and_is_left_alone_for_a_while(app, provider, other):
    for path, *answer in (
        (DISCOVERY_PATH, 500, {}, b""),
        (DISCOVERY_PATH, 200, {}, b"<html>"),
        (DISCOVERY_PATH, 302, {"Location": other.issuer + DISCOVERY_PATH}, b""),
        (DISCOVERY_PATH, 200, {}, other.document(DISCOVERY_PATH)),
        (DISCOVERY_PATH, 200, {}, {"issuer": provider.issuer, "jwks_uri": "keys"}),
        ("/keys", 200, {}, {"keys": []}),
        ("/keys", 200, {}, provider.document("/keys") | {"padding": " " * provider_keys.MAX_DOCUMENT_BYTES}),
    ):
        provider.answers = {path: answer}
        assert sign_in(app, provider.token(), 503)["reason"] == "provider_unavailable"
        provider.answers, asked = {}, len(provider.requests)
        sign_in(app, provider.token(), 503)
        assert len(provider.requests) == asked
        app.advance(PAUSE_AFTER_FAILURE)
    sign_in(app, provider.token())
    assert other.requests == []


def test_a_frozen_provider_is_asked_once_for_all_who_wait(app, provider, monkeypatch):
    monkeypatch.setattr(provider_keys, "TIMEOUT_SECONDS", 0.2)
    provider.awake.clear()
    at_once(4 * [lambda: sign_in(app, provider.token(), 503)])
    assert len(provider.requests) == 1


def test_known_keys_outlast_an_outage_by_a_day(app, provider):
    id_token = provider.token(exp=provider.now + 10**6)
    sign_in(app, id_token)
    provider.answers[DISCOVERY_PATH] = 503, {}, b""

    app.advance(FRESH)
    sign_in(app, id_token)
    app.advance(STALE)
    sign_in(app, id_token, 503)
