"""The settings in force: the configured ones, under whatever an admin has stored."""

from collections.abc import Mapping
from typing import Any

from cache.store import POLICY, Cache
from core.clock import Clock, Recent
from core.runtime_settings import Policy
from graph.store import Graph


class LivePolicy:
    """A change reaches every process within a second."""

    def __init__(self, graph: Graph, cache: Cache, configured: Policy, clock: Clock) -> None:
        self._graph = graph
        self._cache = cache
        self._configured = configured.model_dump(include=set(Policy.model_fields))
        self._recent = Recent(clock, self._read)
        self.get = self._recent.get

    def change(self, changes: Mapping[str, Any]) -> bool:
        """Store an admin's values, and return whether any differs from what was stored."""
        self._cache.after_commit(change := self._graph.instance.change_policy(changes))
        self._recent.forget()
        return change.policy is not None

    def _read(self) -> Policy:
        stored = self._cache.policy.get([POLICY], lambda _: {POLICY: self._graph.instance.policy()})[POLICY]
        return Policy(**{**self._configured, **(stored.values if stored else {})})
