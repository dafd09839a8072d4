"""What operators ask of a running instance."""

from cache.store import Cache
from core.errors import NotFound
from core.events import ParkedEvent
from core.paging import Bounds, Page, page_of
from core.work import JOBS
from graph.store import Graph
from search.client import SearchServer


class Operations:
    def __init__(self, graph: Graph, cache: Cache, search: SearchServer) -> None:
        self._graph = graph
        self._cache = cache
        self._search = search

    def stores_up(self) -> dict[str, bool]:
        return {"neo4j": self._graph.db.is_up(), "valkey": self._cache.valkey.is_up(), "search": self._search.is_up()}

    def parked_events(self, bounds: Bounds, count: int) -> Page[ParkedEvent]:
        events, rest = page_of(self._graph.outbox.parked(bounds, count + 1), bounds, count, lambda copies: copies[0].id)
        return Page([copy for copies in events for copy in copies], rest)

    def request_job(self, name: str) -> None:
        if name not in JOBS:
            raise NotFound("job_not_found", f"There is no such job. There are: {', '.join(JOBS)}.")
        self._graph.instance.request_job(name)

    def retry_event(self, event_id: int) -> None:
        if not self._graph.outbox.retry(event_id):
            raise NotFound("event_not_found", "No event with this id is parked.")
