"""The trail of what admins do."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from core.callers import Caller
from core.errors import Unavailable, WrenfeedError
from core.paging import Bounds, Page, page_of
from graph.admin.audit import AuditEntry
from graph.store import Graph

MAX_TARGET_LENGTH = 300


@dataclass
class Outcome:
    # The action sets this to False if things already were as it would have made them.
    changed: bool = True


class AuditTrail:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @contextmanager
    def recording(self, caller: Caller, action: str, target: object = None, **details: Any) -> Iterator[Outcome]:
        """Check that the caller is an admin, and record the action that the block carries out.

        The entry comes first, so no crash can leave an action without one. It is taken back if the action is refused
        or changes nothing.
        """
        caller.require("admin")
        audit, named = self._graph.audit, None if target is None else str(target)[:MAX_TARGET_LENGTH]
        entry_id = audit.begin(
            AuditEntry(0, caller.name, action, named, None if caller.key else caller.user.id, details)
        )
        outcome = Outcome()
        try:
            yield outcome
        except WrenfeedError as error:
            if not isinstance(error, Unavailable):
                audit.discard(entry_id)
            raise
        with suppress(Unavailable):
            (audit.confirm if outcome.changed else audit.discard)(entry_id)

    def entries(self, caller: Caller, bounds: Bounds, count: int) -> Page[AuditEntry]:
        caller.require("admin")
        return page_of(self._graph.audit.latest(bounds, count + 1), bounds, count, lambda entry: entry.id)
