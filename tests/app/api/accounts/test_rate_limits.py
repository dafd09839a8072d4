import socket
from ipaddress import ip_network

import pytest

from core.clock import HOUR, MINUTE, SECOND
from tests.support.provider import AUDIENCE, Provider
from tests.support.site import at_once

PASSWORD = "correct horse"
PROXY = "10.0.0.1"


@pytest.fixture
def site(site):
    """With limits on, at the start of an hour."""
    site.advance(-site.now % HOUR)
    with site.with_settings(rate_limits=True, trusted_proxies=(ip_network("10.0.0.0/8"),)) as limited:
        yield limited


def post_from(site, peer, path, body, forwarded_for=None):
    headers = {"X-Forwarded-For": forwarded_for} if forwarded_for else {}
    answer = site.anonymous.post(path, body, environ_base={"REMOTE_ADDR": peer}, headers=headers, expect=range(500))
    return answer.get("reason", "ok")


def sign_in(site, peer, password=PASSWORD, username="ann", **options):
    return post_from(site, peer, "/v1/tokens", {"username": username, "password": password}, **options)


def test_reads_are_limited_per_account_across_tokens_and_processes(site, ann, bob):
    site.configure(reads_per_minute=3)
    site.advance(20 * SECOND)
    laptop = site.client(site.wrenfeed.access.issue_token(int(ann.id)))
    with site.with_settings() as other:
        ann.profile()
        ann.on(other).home()
    laptop.profile()

    refused = ann.request("GET", "/v1/timelines/home", expect=429)

    assert (refused.json["reason"], refused.headers["Retry-After"]) == ("too_many_reads", "40")
    bob.profile()
    ann.tweet("writes have their own rate limit")
    site.advance(40 * SECOND)
    ann.profile()
    assert all(0 < site.valkey.ttl(key) <= 60 for key in site.keys("rate"))


def test_parallel_writes_get_exactly_the_limit(site, ann):
    site.configure(writes_per_minute=5)
    answers = at_once(12 * [lambda: ann.post("/v1/tweets", {"text": "hi"}, expect=(201, 429))])
    assert [answer.get("reason") for answer in answers].count("too_many_writes") == 7
    assert ann.profile()["tweets_count"] == 5
    ann.delete("/v1/tokens/current")


@pytest.mark.parametrize(
    ("method", "path", "kind"), [("POST", "/v1/media", "uploads"), ("GET", "/v1/me/export", "exports")]
)
def test_costly_routes_have_an_hourly_limit_of_their_own(site, ann, method, path, kind):
    site.configure(**{f"{kind}_per_hour": 1})
    ann.request(method, path, expect=(200, 400, 415, 422)).close()
    site.advance(MINUTE)

    refused = ann.request(method, path, expect=429)

    assert (refused.json["reason"], refused.headers["Retry-After"]) == (f"too_many_{kind}", "3540")
    ann.request(method, path, environ_overrides={"PATH_INFO": "/" + path}, expect=429)
    ann.tweet(ann.profile()["username"])


def test_a_forged_token_does_not_spend_its_victims_limit(site, ann):
    site.configure(reads_per_minute=2)
    ann.profile()
    forger = site.client(ann.token[:-43] + "A" * 43)
    for path in 3 * ["/v1/me", "/v1/timelines/home"]:
        forger.get(path, expect=401)
    ann.profile()
    ann.get("/v1/me", expect=429)


def test_counting_adds_no_round_trip_to_a_warm_home_read(site, ann, monkeypatch):
    site.configure(reads_per_minute=4)
    ann.tweet("hello")
    assert ann.home() == ann.home()
    trips, send = [], site.cache.valkey.many
    monkeypatch.setattr(site.cache.valkey, "many", lambda calls: trips.append(calls) or send(calls))

    with site.queries() as queries:
        assert ann.home() == ann.home() == ["hello"]

    assert (sum(map(bool, trips)), queries) == (2, [])
    ann.get("/v1/timelines/home", expect=429)


def test_a_server_key_spends_the_limit_of_the_user_it_acts_as(site, ann, bob):
    site.configure(reads_per_minute=1)
    site.as_user("ann").profile()
    ann.get("/v1/me", expect=429)
    site.as_user("ann").get("/v1/me", expect=429)
    site.as_user("bob").profile()
    own = site.key("users")
    assert own.get("/v1/users/@ann") == own.get("/v1/users/@ann")


def test_an_admin_changes_a_limit_live_and_is_never_locked_out(site):
    admin = site.user("root", "admin")
    admin.patch("/v1/admin/settings", {"writes_per_minute": 1})
    admin.tweet("one")
    admin.post("/v1/tweets", {"text": "two"}, expect=429)
    admin.patch("/v1/admin/settings", {"writes_per_minute": None})
    admin.tweet("two")


def test_nothing_is_limited_when_limits_are_off_or_valkey_is_down(site):
    site.configure(reads_per_minute=1, sign_ins_per_minute=1)
    site.wrenfeed.accounts.create("ann", PASSWORD)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for change in ({"rate_limits": False}, {"valkey_url": f"redis://127.0.0.1:{deaf.getsockname()[1]}"}):
            with site.with_settings(**change) as free:
                for _ in range(2):
                    session = free.anonymous.post("/v1/tokens", {"username": "ann", "password": PASSWORD})
                    assert free.client(session["token"]).home() == []
    assert site.keys("rate") == []


def test_clients_behind_a_proxy_have_separate_limits_and_others_cannot_pose_as_one(site):
    site.configure(sign_ups_per_hour=1)
    names = (f"user{number}" for number in range(10))

    def register(peer, forwarded_for):
        return post_from(site, peer, "/v1/accounts", {"username": next(names), "password": PASSWORD}, forwarded_for)

    assert register(PROXY, "192.0.2.1") == register(PROXY, "192.0.2.2") == "ok"
    assert register(PROXY, "192.0.2.3, 192.0.2.1") == "too_many_sign_ups"
    assert register("198.51.100.1", "192.0.2.4") == "ok"
    assert register("198.51.100.1", "192.0.2.5") == "too_many_sign_ups"


def test_sign_ins_are_limited_per_address_and_ipv6_per_64(site):
    site.configure(sign_ins_per_minute=1)
    assert sign_in(site, "2001:db8:0:1::1") == sign_in(site, "2001:db8:0:2::1") == "invalid_credentials"
    assert sign_in(site, "2001:db8:0:1::2", username="bob") == "too_many_sign_ins"
    assert post_from(site, "2001:db8:0:1::3", "/v1/tokens", {"id_token": "x"}) == "too_many_sign_ins"


def test_a_first_sign_in_with_an_id_token_counts_as_a_sign_up(site):
    site.configure(sign_ups_per_hour=1)
    with (
        Provider(site.now) as provider,
        site.with_settings(oidc_issuers=(provider.issuer,), oidc_audiences=(AUDIENCE,)) as app,
    ):
        answers = [post_from(app, "192.0.2.1", "/v1/tokens", {"id_token": provider.token(sub=sub)}) for sub in "112"]
    assert answers == ["ok", "ok", "too_many_sign_ups"]


def test_wrong_passwords_are_bounded_and_one_address_cannot_lock_the_owner_out(site):
    site.configure(wrong_passwords_per_hour=5)
    site.wrenfeed.accounts.create("ann", PASSWORD)

    guesses = at_once(6 * [lambda: sign_in(site, "192.0.2.1", "a guess")])
    assert sorted(guesses) == ["invalid_credentials"] + 5 * ["too_many_wrong_passwords"]
    assert sign_in(site, "192.0.2.1") == "too_many_wrong_passwords"
    assert sign_in(site, "198.51.100.1") == sign_in(site, "198.51.100.1") == "ok"

    guesses = [sign_in(site, f"192.0.2.{host}", "a guess", "@ANN") for host in range(2, 7)]
    assert guesses == 4 * ["invalid_credentials"] + ["too_many_wrong_passwords"]
    site.advance(HOUR)
    assert sign_in(site, "192.0.2.1") == "ok"


def test_a_stolen_token_cannot_guess_the_password_either(site, ann):
    site.configure(wrong_passwords_per_hour=5)
    change = {"current_password": "a guess", "new_password": PASSWORD}
    ann.put("/v1/me/password", change, expect=403)
    assert ann.put("/v1/me/password", change, expect=429)["reason"] == "too_many_wrong_passwords"
