import pytest

APP = "https://app.example.com"
ALLOWED = "Access-Control-Allow-Origin"


@pytest.fixture
def web(site):
    with site.with_settings(cors_origins=(APP, "https://*.preview.example.com", "http://[::1]:3000")) as web:
        yield web


def allowed(site, origin):
    return site.anonymous.request("GET", "/v1/instance", headers={"Origin": origin}).headers.get(ALLOWED)


def test_a_preflight_needs_no_token_and_allows_our_headers(web):
    asked = "authorization, content-type, idempotency-key, wrenfeed-user, x-request-id"
    for method, path in (
        ("GET", "/v1/timelines/home"),
        ("PATCH", "/v1/admin/settings"),
        ("PUT", "/v1/external-users/1"),
    ):
        preflight = {"Origin": APP, "Access-Control-Request-Method": method, "Access-Control-Request-Headers": asked}
        headers = web.anonymous.request("OPTIONS", path, headers=preflight).headers
        assert (headers[ALLOWED], headers["Access-Control-Allow-Headers"]) == (APP, asked)
        assert method in headers["Access-Control-Allow-Methods"]


def test_a_page_can_read_an_error_and_its_headers(web):
    headers = web.anonymous.request("GET", "/v1/me", headers={"Origin": APP}, expect=401).headers
    assert (headers[ALLOWED], headers["Vary"]) == (APP, "Origin")
    assert {"Retry-After", "X-Request-Id"} <= set(headers["Access-Control-Expose-Headers"].split(", "))
    assert "Access-Control-Allow-Credentials" not in headers


def test_only_the_configured_origins_are_allowed(site, web):
    for origin in (APP, "https://pr-7.preview.example.com", "http://[::1]:3000"):
        assert allowed(web, origin) == origin
    for origin in (APP + ".example.net", APP + ":8443", "http://app.example.com", "https://appxexample.com", "null"):
        assert allowed(web, origin) is None
    assert allowed(site, APP) is None
    with site.with_settings(cors_origins=("*",)) as public:
        assert allowed(public, APP) == "*"
