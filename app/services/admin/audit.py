"""The trail of what admins do."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from app.services.accounts.access import Caller
from core.clock import to_iso
from core.errors import Unavailable, WrenfeedError
from core.ids import time_of
from core.paging import Bounds, Page, page_of
from graph.admin.audit import AuditEntry
from graph.store import Graph

MAX_TARGET_LENGTH = 300


class AuditView(Struct):
    id: str
    created_at: str
    actor: str
    actor_id: str | None
    action: str
    target: str | None
    details: Mapping[str, Any]
    confirmed: bool


@dataclass
class Outcome:
    # The action sets this to False if things already were as it would have made them.
    changed: bool = True


class AuditTrail:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @contextmanager
    def recording(self, caller: Caller, action: str, target: object = None, **details: Any) -> Iterator[Outcome]:
        """Record the action that the block carries out.

        The entry comes first, so no crash can leave an action without one. It is taken back if the action is refused
        or changes nothing.
        """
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

    def entries(self, bounds: Bounds, count: int) -> Page[AuditView]:
        entries, rest = page_of(self._graph.audit.latest(bounds, count + 1), bounds, count, lambda entry: entry.id)
        return Page(list(map(_view, entries)), rest)


def _view(entry: AuditEntry) -> AuditView:
    id_, actor_id = entry.id, str(entry.actor_id) if entry.actor_id else None
    return AuditView(
        str(id_),
        to_iso(time_of(id_)),
        entry.actor,
        actor_id,
        entry.action,
        entry.target,
        entry.details,
        entry.confirmed,
    )
