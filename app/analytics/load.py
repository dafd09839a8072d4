"""Requests, summed over all processes."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from app.analytics.period import Period
from app.wiring import Wrenfeed
from cache.traffic import Counts
from core.clock import SECOND, to_iso
from core.traffic import BUDGET_MS, LATENCY_MS, RESOLUTIONS, is_monitoring, percentile

MOST_PERIODS, MOST_POINTS = 400, 100
HOME = "GET /v1/timelines/home"


class LoadRow(Struct):
    time: str
    requests: int
    refused: int
    errors: int
    requests_per_second: float
    refused_per_second: float
    errors_per_second: float
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None
    home_p99_ms: float | None
    timeline_hit_rate: float | None
    object_hit_rate: float | None
    open_streams: float


class RouteRow(Struct):
    route: str
    requests: int
    refused: int
    errors: int
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None
    over_budget: int


def load(wrenfeed: Wrenfeed, period: Period) -> list[LoadRow]:
    """Requests, errors, latency, cache hits and open streams over time"""
    starts, now, rows = _starts(wrenfeed, period), wrenfeed.clock(), []
    step = starts.step * next((joined for joined in (1, 3, 6) if len(starts) <= joined * MOST_POINTS), 12)
    points: dict[int, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for start, counted in zip(starts, wrenfeed.cache.traffic.periods(starts), strict=True):
        points[max(start // step * step, starts.start)].update(counted)
    for start, counts in points.items():
        routes, ms = (
            _by_route([counts]),
            max(min(start // step * step + step, starts[-1] + starts.step, now) - start, SECOND),
        )
        total = _row("", routes.values())
        amounts = (total.requests, total.refused, total.errors)
        per_second, refused_per_second, errors_per_second = (round(amount * SECOND / ms, 3) for amount in amounts)
        rows.append(
            LoadRow(
                to_iso(start),
                *amounts,
                per_second,
                refused_per_second,
                errors_per_second,
                total.p50_ms,
                total.p95_ms,
                total.p99_ms,
                _row(HOME, [routes[HOME]]).p99_ms,
                _hit_rate(counts, "timeline"),
                _hit_rate(counts, "object"),
                round(counts.get(("stream_ms",), 0) / ms, 1),
            )
        )
    return rows


def routes(wrenfeed: Wrenfeed, period: Period) -> list[RouteRow]:
    """Requests, errors and latency by route, busiest first"""
    by_route = _by_route(wrenfeed.cache.traffic.periods(_starts(wrenfeed, period)))
    return sorted((_row(route, [tally]) for route, tally in by_route.items()), key=lambda row: -row.requests)


class _Tally:
    def __init__(self) -> None:
        self.by_class = [0] * 6
        self.buckets = [0] * (len(LATENCY_MS) + 1)


def _starts(wrenfeed: Wrenfeed, period: Period) -> range:
    """Return the start of each step, in the finest steps that are kept for that long and are not too many."""
    now = wrenfeed.clock()
    for step, kept in RESOLUTIONS:
        if period.start >= now - kept and period.end - period.start <= MOST_PERIODS * step:
            break
    return range(max(period.start, now - kept) // step * step, period.end, step)


def _by_route(periods: Iterable[Counts]) -> defaultdict[str, _Tally]:
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for counts in periods:
        for measure, amount in counts.items():
            match measure:
                case ("requests", route, status) if status == "500" or not is_monitoring(route):
                    tallies[route].by_class[int(status) // 100] += amount
                case ("latency", route, bucket) if not is_monitoring(route):
                    tallies[route].buckets[int(bucket)] += amount
    return tallies


def _row(route: str, tallies: Iterable[_Tally]) -> RouteRow:
    parts = [_Tally(), *tallies]
    by_class = [sum(column) for column in zip(*(part.by_class for part in parts), strict=True)]
    buckets = [sum(column) for column in zip(*(part.buckets for part in parts), strict=True)]
    p50, p95, p99 = (percentile(buckets, share) for share in (0.5, 0.95, 0.99))
    over_budget = sum(buckets[LATENCY_MS.index(BUDGET_MS) + 1 :])
    return RouteRow(route, sum(by_class), by_class[4], by_class[5], p50, p95, p99, over_budget)


def _hit_rate(counts: Counts, kind: str) -> float | None:
    hits, misses = (counts.get(("cache", kind, result), 0) for result in ("hit", "miss"))
    return round(hits / (hits + misses), 4) if hits + misses else None
