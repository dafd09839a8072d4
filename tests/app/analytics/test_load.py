import pytest
from prometheus_client.parser import text_string_to_metric_families

from core.clock import DAY, HOUR, MINUTE
from core.errors import CacheUnavailable
from core.traffic import LATENCY_MS, percentile
from core.work import CONSUMERS, JOBS

HOME = "GET /v1/timelines/home"


@pytest.fixture
def analyst(site):
    return site.user("analyst", "analyst")


def report(client, name, query=""):
    return client.get(f"/v1/analytics/{name}?{query}")["items"]


def metrics(client):
    families = text_string_to_metric_families(client.request("GET", "/metrics").text)
    return {(s.name, *(s.labels[k] for k in sorted(s.labels))): s.value for family in families for s in family.samples}


def test_only_analysts_and_admins_get_figures(site, ann, analyst):
    for path in ["/metrics", *(f"/v1/analytics/{name}" for name in analyst.get("/v1/analytics")["reports"])]:
        site.anonymous.get(path, expect=401)
        ann.get(path, expect=403)
        site.as_user("analyst").get(path, expect=403)
        analyst.get(path)
    analyst.get("/v1/admin/audit", expect=403)


def test_requests_add_up_over_processes_and_watching_is_not_load(site, ann, analyst):
    with site.with_settings() as other:
        for process in (site, site, other):
            ann.on(process).home()
        ann.on(other).get("/v1/tweets/1", expect=404)
        report(analyst, "stores")
        for process in (site, other):
            process.wrenfeed.reporter.flush()

    rows = report(analyst, "routes")
    assert [(row["route"], row["requests"], row["refused"]) for row in rows] == [
        (HOME, 3, 0),
        ("GET /v1/tweets/{id}", 1, 1),
    ]
    assert 0 < rows[0]["p50_ms"] <= rows[0]["p99_ms"]
    now = report(analyst, "load")[-1]
    assert (now["requests"], now["refused"], now["timeline_hit_rate"]) == (4, 1, 0.6667)
    seen = metrics(analyst)
    assert seen["wrenfeed_http_requests_total", HOME, "200"] == 3
    assert seen["wrenfeed_http_request_duration_seconds_bucket", "+Inf", HOME] == 3


def test_a_range_picks_its_requests_in_steps_that_suit_it(site, ann, analyst):
    for pause in (5 * DAY, 3 * HOUR, MINUTE):
        ann.home()
        site.wrenfeed.reporter.flush()
        site.advance(pause)
    for last, requests in {"15m": 1, "24h": 2, "30d": 3, "365d": 3}.items():
        rows = report(analyst, "load", f"last={last}")
        assert sum(row["requests"] for row in rows) == requests
        assert 60 <= len(rows) <= 101


def test_a_report_whose_answer_is_lost_counts_once(site, ann, analyst, monkeypatch):
    add = site.cache.traffic.add

    def add_and_time_out(counts):
        add(counts)
        raise CacheUnavailable

    ann.home()
    with monkeypatch.context() as patch:
        patch.setattr(site.cache.traffic, "add", add_and_time_out)
        site.wrenfeed.reporter.flush()
    ann.home()
    site.wrenfeed.reporter.flush()
    assert report(analyst, "routes")[0]["requests"] == 2


def test_no_request_can_make_up_a_label(site, ann, analyst):
    for number in range(3):
        ann.get(f"/nowhere/{number}", expect=404)
        ann.request(f"VERB{number}", "/v1/me", expect=405)
        ann.get(f"/v1/hashtags/tag{number}/tweets")
    site.wrenfeed.reporter.flush()
    routes = {key[1] for key in metrics(analyst) if key[0] == "wrenfeed_http_requests_total"}
    assert routes == {"other", "GET /v1/hashtags/{tag}/tweets"}


def test_a_percentile_is_read_off_its_bucket():
    buckets = [0] * (len(LATENCY_MS) + 1)
    assert percentile(buckets, 0.5) is None
    buckets[LATENCY_MS.index(100)], buckets[-1] = 98, 2
    assert [percentile(buckets, share) for share in (0.49, 0.99)] == [80, 10_000]


def test_the_outbox_shows_depth_lag_and_parked_events(site, ann, analyst):
    site.drain()
    first = ann.tweet("one")
    site.graph.outbox.park("search", int(first), 5, "broken")
    site.advance(MINUTE)
    ann.tweet("two")
    rows = {row.pop("consumer"): row for row in report(analyst, "outbox")}
    assert rows["fanout"] == {"depth": 2, "lag_seconds": 60, "parked": 0}
    assert rows["search"] == {"depth": 1, "lag_seconds": 0, "parked": 1}


def test_every_consumer_and_job_of_the_worker_is_shown(site):
    worker = site.worker
    assert {*worker.outbox.consumers, *(delivery.name for delivery in worker.deliveries)} == set(CONSUMERS)
    assert set(worker.batch.jobs) == set(JOBS)


@pytest.mark.parametrize(
    ("store", "address", "lost", "kept"),
    [("neo4j", "bolt://127.0.0.1:1", "outbox", "load"), ("valkey", "redis://127.0.0.1:1", "load", "outbox")],
)
def test_with_a_store_down_the_other_figures_stand(site, analyst, store, address, lost, kept):
    report(analyst, "stores")
    with site.with_settings(**{f"{store}_url": address}) as cut_off:
        watcher = analyst.on(cut_off)
        assert {"store": store, "up": False} in report(watcher, "stores")
        assert report(watcher, kept)
        watcher.get(f"/v1/analytics/{lost}", expect=503)
        assert metrics(watcher)["wrenfeed_store_up", store] == 0
