import json
import logging
import re

import pytest

from app.api.application import MAX_BODY_BYTES


@pytest.fixture
def document(site):
    return site.anonymous.get("/openapi.json")


def operations(document):
    for path, item in document["paths"].items():
        yield from ((method.upper(), path, operation) for method, operation in item.items() if method != "parameters")


def test_three_routes_of_v1_are_open_and_the_document_says_which(site, document):
    open_routes = set()
    for method, path, operation in operations(document):
        if path.startswith("/v1/"):
            answer = site.anonymous.request(method, re.sub(r"{\w+}", "1", path), expect=range(500))
            assert (answer.status_code == 401) == ("security" in operation)
            if answer.status_code != 401:
                open_routes.add(f"{method} {path}")
    assert open_routes == {"POST /v1/accounts", "POST /v1/tokens", "GET /v1/instance"}


def test_every_admin_route_refuses_other_users(site, document):
    analyst = site.user("analyst", "analyst")
    routes = [(method, path) for method, path, _ in operations(document) if path.startswith("/v1/admin/")]
    assert routes
    for method, path in routes:
        assert analyst.request(method, re.sub(r"{\w+}", "1", path), expect=403).json["reason"] == "scope_required"


def test_every_operation_has_a_summary_and_its_own_id(document):
    described = [(operation["operationId"], operation["summary"]) for _, _, operation in operations(document)]
    assert len(dict(described)) == len(described)
    assert document["components"]["schemas"]["Tweet"]["properties"]["text"]["example"]


def test_the_docs_page_needs_no_other_host(site):
    page = site.anonymous.request("GET", "/docs").text
    assets = re.findall(r'(?:src|href)="(docs/[^"]+)"', page)
    assert len(assets) == 2
    assert "//" not in page
    for asset in assets:
        with site.anonymous.request("GET", f"/{asset}") as response:
            assert len(response.data) > 10_000


@pytest.mark.parametrize(
    ("body", "content_type", "status", "cause"),
    [
        (b'{"text": ', "application/json", 400, "not valid JSON"),
        (b"\xff\xfe{", "application/json", 400, "not valid JSON"),
        (b"[" * 50_000, "application/json", 400, "not valid JSON"),
        (b"text=hello", "application/x-www-form-urlencoded", 415, "Content-Type: application/json"),
        (b"[]", "application/json", 422, "Invalid input type"),
        (b"null", "application/json", 422, "Invalid input type"),
        (b'{"text": 5}', "application/json", 422, "text: Not a valid string"),
        (b'{"text": "hi", "txet\\ud800": 1}', "application/json", 422, "txet?: Unknown field"),
        (b" " * (MAX_BODY_BYTES + 1), "application/json", 413, "131,072 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_gets_an_error_that_names_the_cause(ann, body, content_type, status, cause):
    assert cause in ann.post("/v1/tweets", data=body, content_type=content_type, expect=status)["message"]


@pytest.mark.parametrize(
    "query", ["count=0", "count=101", "max_id=-1", "min_id=1e5", "since_id=" + "9" * 19, "order=x"]
)
def test_a_bad_query_names_its_parameter(ann, query):
    assert ann.get(f"/v1/timelines/home?{query}", expect=422)["message"].startswith(query.partition("=")[0])


def test_a_request_id_is_in_the_answer_and_the_log(ann, caplog, capsys):
    caplog.set_level(logging.INFO, "wrenfeed.access")

    kept = ann.request("GET", "/v1/me?secret=1", headers={"X-Request-Id": "from-proxy.1"})
    replaced = ann.request("GET", "/v1/a%0Ab", headers={"X-Request-Id": '"} {"'}, expect=404)

    first, second = map(json.loads, capsys.readouterr().err.splitlines())
    assert first["request_id"] == kept.headers["X-Request-Id"] == "from-proxy.1"
    assert (first["method"], first["path"], first["status"]) == ("GET", "/v1/me", 200)
    assert second["request_id"] == replaced.headers["X-Request-Id"] != '"} {"'


def test_health_and_readiness(site):
    assert site.anonymous.get("/healthz") == {"status": "ok"}
    assert site.anonymous.get("/readyz") == {
        "status": "ok",
        "stores": dict.fromkeys(("neo4j", "valkey", "search"), "up"),
    }


def test_an_admin_changes_a_setting_for_every_process(site):
    admin = site.key("admin")
    with site.with_settings(timeline_length=500) as other:
        assert admin.on(other).get("/v1/admin/settings")["timeline_length"] == 500
        for stored, in_force in ((10, 10), (None, 500)):
            admin.patch("/v1/admin/settings", {"timeline_length": stored})
            other.advance(1000)
            assert admin.on(other).get("/v1/admin/settings")["timeline_length"] == in_force
    assert "timeline_length" in admin.patch("/v1/admin/settings", {"timeline_length": 0}, expect=422)["message"]
