"""Schedules the jobs that read the whole social graph: often while that is cheap, and soon after an import."""

import pkgutil
from collections.abc import Callable

from core.clock import HOUR, MINUTE, SECOND, Clock
from graph.store import Graph
from jobs.batch import RETRY, BatchJob

SHORTEST_PAUSE, LONGEST_PAUSE = 10 * MINUTE, 6 * HOUR
# Between those, the pause is this many times as long as the last run.
REST = 120
# A graph that has grown by this factor does not wait for the pause to end.
GROWTH = 1.25
# Growth by this many users, follows and tweets within this time is taken for an import, and its end is awaited.
SURGE, CALM = 5000, 15 * SECOND


class GraphJob:
    """A batch job that works on the whole graph.

    `function` is imported only when it runs, since scipy, scikit-learn and networkx are slow to load.
    """

    def __init__(self, graph: Graph, clock: Clock, name: str, function: str, progress: Callable[[str], None]) -> None:
        self._graph = graph
        self._clock = clock
        self._name = name
        self._function = function
        self._progress = progress
        self._surged_at = self._marked_at = self._marked_size = 0

    def batch_job(self) -> BatchJob:
        return BatchJob(self._name, MINUTE, self._run, in_subprocess=True, needed=self._needed)

    def _run(self, at: int) -> str:
        size = self._graph.snapshots.size()
        result: str = pkgutil.resolve_name(self._function)(self._graph, at, self._progress)
        self._graph.instance.put(**{f"{self._name}_size": size})
        return result

    def _needed(self) -> bool:
        now, size = self._clock(), self._graph.snapshots.size()
        last = self._graph.instance.job_runs().get(self._name)
        surging = self._is_surging(now, size)
        if last is None:
            return size > 0 and not surging
        waited = now - last.started - last.duration
        if waited >= LONGEST_PAUSE:
            return True
        if last.error:
            return waited >= RETRY
        grown = size > GROWTH * (self._graph.instance.get(f"{self._name}_size") or 0)
        return not surging and (grown or waited >= max(SHORTEST_PAUSE, REST * last.duration))

    def _is_surging(self, now: int, size: int) -> bool:
        if size > self._marked_size + SURGE:
            self._surged_at = now
        if self._surged_at == now or now - self._marked_at >= CALM:
            self._marked_at, self._marked_size = now, size
        return now - self._surged_at < CALM
