"""Records which suggestions are served and followed. A record that cannot be made never fails its request."""

from collections.abc import Mapping
from contextlib import suppress

from core.clock import Clock
from core.errors import Unavailable
from core.suggestions import ReasonKind
from graph.store import Graph


class AcceptanceLog:
    def __init__(self, graph: Graph, clock: Clock) -> None:
        self._graph = graph
        self._clock = clock

    def served(self, reasons: Mapping[int, Mapping[int, ReasonKind]]) -> None:
        with suppress(Unavailable):
            self._graph.acceptance.served(reasons, self._clock())

    def followed(self, user_id: int, followee_id: int) -> None:
        with suppress(Unavailable):
            self._graph.acceptance.followed(user_id, followee_id, self._clock())
