"""What each process counts about its own work. The counts of all processes add up in Valkey."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from core.clock import DAY, HOUR, MINUTE, SECOND

# What a home timeline may take.
BUDGET_MS = 500

# The upper ends of the latency buckets. One more bucket takes the rest.
LATENCY_MS = (1, 2, 3, 5, 7.5, 10, 15, 25, 40, 60, 100, 150, 250, BUDGET_MS, 1000, 2500, 5000, 10_000)

# The first part names the measure, and the others are its labels, each from a small, fixed set.
Measure = tuple[str | int, ...]


class Resolution(NamedTuple):
    step: int
    kept: int


RESOLUTIONS = (Resolution(10 * SECOND, 3 * HOUR), Resolution(5 * MINUTE, 3 * DAY), Resolution(HOUR, 31 * DAY))


class Heartbeat(Struct, frozen=True):
    """A process's latest sign of life."""

    kind: str
    at: int
    open_streams: int = 0
    # The latest schema that its release knows. Release 0.1.0 does not say.
    schema: int = 6


class Meter:
    """Counts one process's traffic.

    It takes no lock, since the interpreter does not switch threads within an addition.
    """

    def __init__(self) -> None:
        self.counts: defaultdict[Measure, int] = defaultdict(int)
        # The users who have made a request since this was last emptied.
        self.visitors: set[int] = set()

    def request(self, route: str, status: int, ms: float) -> None:
        counts = self.counts
        counts["requests", route, status] += 1
        counts["latency", route, bisect_left(LATENCY_MS, ms)] += 1
        counts["microseconds", route] += int(1000 * ms)

    def lookups(self, kind: str, hits: int, misses: int) -> None:
        self.counts["cache", kind, "hit"] += hits
        self.counts["cache", kind, "miss"] += misses


def is_monitoring(route: str) -> bool:
    """Say whether a route only watches the instance, which is not using it. A route is a method and a path."""
    path = route.partition(" ")[2]
    return path.startswith(("/v1/analytics", "/v1/admin/", "/dashboard", "/metrics", "/healthz", "/readyz"))


def percentile(buckets: Sequence[int], share: float) -> float | None:
    """Estimate a percentile in milliseconds, on a straight line through its bucket, as Prometheus does."""
    rank = share * sum(buckets)
    for count, low, high in zip(buckets, (0, *LATENCY_MS), (*LATENCY_MS, LATENCY_MS[-1]), strict=True):
        if count and rank <= count:
            return round(low + (high - low) * rank / count, 1)
        rank -= count
    return None
