"""The settings in force: the configured ones, under whatever an admin has stored."""

from collections.abc import Mapping
from typing import Any

from cache.store import RUNTIME_SETTINGS, Cache
from core.clock import Clock, Recent
from core.runtime_settings import RuntimeSettings
from graph.store import Graph


class LiveSettings:
    """A change reaches every process within a second."""

    def __init__(self, graph: Graph, cache: Cache, configured: RuntimeSettings, clock: Clock) -> None:
        self._graph = graph
        self._cache = cache
        self._configured = configured.model_dump(include=set(RuntimeSettings.model_fields))
        self._recent = Recent(clock, self._read)
        self.get = self._recent.get

    def change(self, changes: Mapping[str, Any]) -> bool:
        """Store an admin's values, and return whether any differs from what was stored."""
        self._cache.after_commit(change := self._graph.instance.change_settings(changes))
        self._recent.forget()
        return change.runtime_settings is not None

    def _read(self) -> RuntimeSettings:
        stored = self._cache.runtime_settings.get(
            [RUNTIME_SETTINGS], lambda _: {RUNTIME_SETTINGS: self._graph.instance.runtime_settings()}
        )[RUNTIME_SETTINGS]
        return RuntimeSettings(**{**self._configured, **(stored.values if stored else {})})
