"""The `upgrade` job, which finishes an upgrade once every process of the older release has gone."""

from cache.traffic import TrafficCounts
from core.clock import SECOND, Clock
from core.errors import CacheUnavailable
from graph.store import Graph
from migrations.runner import LATEST, finish_upgrade

# Longer than an older process takes to restart, or to report to a Valkey that has lost its data.
QUIET_PERIOD = 30 * SECOND


class Upgrade:
    """The `upgrade` job.

    It knows of older processes by their heartbeats, each of which names the schema of its release.
    """

    def __init__(self, graph: Graph, heartbeats: TrafficCounts, clock: Clock) -> None:
        self._graph = graph
        self._heartbeats = heartbeats
        self._clock = clock
        self._quiet_since: int | None = None

    def is_due(self) -> bool:
        """Say whether an upgrade is unfinished, and no older process has been seen for the quiet period."""
        if self._graph.instance.is_upgraded(LATEST):
            return False
        try:
            quiet = not self._older_processes()
        except CacheUnavailable:
            quiet = False
        self._quiet_since = (self._quiet_since or self._clock()) if quiet else None
        return self._quiet_since is not None and self._clock() - self._quiet_since >= QUIET_PERIOD

    def run(self, _at: int) -> str:
        if self._older_processes() or not finish_upgrade(self._graph, lambda: not self._older_processes()):
            return "is waiting for the processes of an older release to stop"
        return f"finished the upgrade to schema {LATEST}"

    def _older_processes(self) -> int:
        return sum(heartbeat.schema < LATEST for heartbeat in self._heartbeats.heartbeats(self._clock()))
