"""Sends this process's counts to Valkey. While that is down they wait here, and none is lost or counted twice."""

import atexit
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress

from cache.traffic import Report, TrafficCounts
from core.clock import SECOND, Clock
from core.errors import CacheUnavailable
from core.traffic import Heartbeat, Measure, Meter
from graph.store import Graph
from migrations.runner import LATEST

EVERY = 2 * SECOND


class Reporter:
    def __init__(self, meter: Meter, figures: TrafficCounts, graph: Graph, clock: Clock) -> None:
        self._meter = meter
        self._figures = figures
        self._queries = graph.db.sent
        self._clock = clock
        self._process = secrets.token_hex(8)
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._reported: dict[Measure, int] = {}
        self._unconfirmed: Report | None = None

    def start(self, kind: str, open_streams: Callable[[], int] = lambda: 0) -> None:
        def run() -> None:
            while not self._stopped.is_set():
                streams = open_streams()
                self._meter.counts["stream_ms",] += streams * EVERY
                self.flush()
                with suppress(CacheUnavailable):
                    self._figures.beat(self._process, Heartbeat(kind, self._clock(), streams, LATEST))
                self._stopped.wait(EVERY / SECOND)

        threading.Thread(target=run, name="reporter", daemon=True).start()
        atexit.register(self.flush)

    def stop(self) -> None:
        self._stopped.set()

    def flush(self) -> None:
        with self._lock, suppress(CacheUnavailable):
            if self._unconfirmed:
                self._figures.add(self._unconfirmed)
            self._unconfirmed = report = self._next_report()
            if report.counts or report.visitors:
                self._figures.add(report)
            self._unconfirmed = None

    def _next_report(self) -> Report:
        totals = dict(self._meter.counts.copy())
        totals.update((("queries", name), count) for name, count in dict.copy(self._queries).items())
        added = {measure: more for measure, total in totals.items() if (more := total - self._reported.get(measure, 0))}
        self._reported = totals
        visitors = self._meter.visitors.copy()
        self._meter.visitors -= visitors
        return Report(secrets.token_hex(8), self._clock(), added, visitors)
