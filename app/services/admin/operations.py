"""What operators ask of a running instance."""

from collections.abc import Mapping
from typing import Any

from app.services.admin.audit import AuditTrail
from app.services.admin.runtime_settings import LiveSettings
from cache.store import Cache
from core.callers import Caller
from core.errors import NotFound
from core.events import ParkedEvent
from core.paging import Bounds, Page, page_of
from core.runtime_settings import RuntimeSettings
from core.work import JOBS
from graph.store import Graph
from search.client import SearchServer


class Operations:
    def __init__(
        self, graph: Graph, cache: Cache, search: SearchServer, runtime_settings: LiveSettings, audit: AuditTrail
    ) -> None:
        self._graph = graph
        self._cache = cache
        self._search = search
        self._runtime_settings = runtime_settings
        self._audit = audit

    def stores_up(self) -> dict[str, bool]:
        return {"neo4j": self._graph.db.is_up(), "valkey": self._cache.valkey.is_up(), "search": self._search.is_up()}

    def settings(self, caller: Caller) -> RuntimeSettings:
        caller.require("admin")
        return self._runtime_settings.get()

    def change_settings(self, caller: Caller, changes: Mapping[str, Any]) -> RuntimeSettings:
        """Store an admin's values, where None gives a setting its configured value again."""
        before = self.settings(caller).model_dump(include=set(changes))
        if changes:
            with self._audit.recording(caller, "change_settings", before=before, after=changes) as outcome:
                outcome.changed = self._runtime_settings.change(changes)
        return self._runtime_settings.get()

    def parked_events(self, caller: Caller, bounds: Bounds, count: int) -> Page[ParkedEvent]:
        caller.require("admin")
        events, rest = page_of(self._graph.outbox.parked(bounds, count + 1), bounds, count, lambda copies: copies[0].id)
        return Page([copy for copies in events for copy in copies], rest)

    def request_job(self, caller: Caller, name: str) -> None:
        with self._audit.recording(caller, "run_job", name):
            if name not in JOBS:
                raise NotFound("job_not_found", f"There is no such job. There are: {', '.join(JOBS)}.")
            self._graph.instance.request_job(name)

    def retry_event(self, caller: Caller, event_id: int) -> None:
        with self._audit.recording(caller, "retry_event", event_id):
            if not self._graph.outbox.retry(event_id):
                raise NotFound("event_not_found", "No event with this id is parked.")
