"""What admins did. Entries are kept for good."""

from typing import Any

import msgspec

from core.paging import Bounds
from graph.database import Database, Query, Transaction

_BEGIN = Query("audit.begin", "CREATE (e:AuditEntry) SET e = $entry")

_CONFIRM = Query("audit.confirm", "MATCH (e:AuditEntry {id: $id}) SET e.confirmed = true")

_DISCARD = Query("audit.discard", "MATCH (e:AuditEntry {id: $id}) DELETE e")

_LATEST = Query(
    "audit.latest",
    "MATCH (e:AuditEntry) WHERE e.id < $before WITH e ORDER BY e.id DESC LIMIT $limit RETURN collect(properties(e))",
)


class AuditEntry(msgspec.Struct, frozen=True):
    id: int
    actor: str
    action: str
    target: str | None = None
    actor_id: int | None = None
    details: dict[str, Any] = {}
    confirmed: bool = False


class Audit:
    def __init__(self, db: Database) -> None:
        self._db = db

    def begin(self, draft: AuditEntry) -> int:
        def work(tx: Transaction) -> int:
            stored = {"id": (id_ := tx.new_id()), "details": msgspec.json.encode(draft.details).decode()}
            tx.run(_BEGIN, entry=msgspec.structs.asdict(draft) | stored)
            return id_

        return self._db.write(work)

    def confirm(self, entry_id: int) -> None:
        self._db.run(_CONFIRM, id=entry_id)

    def discard(self, entry_id: int) -> None:
        self._db.run(_DISCARD, id=entry_id)

    def latest(self, bounds: Bounds, limit: int) -> list[AuditEntry]:
        rows = self._db.run(_LATEST, before=bounds.before, limit=limit)[0][0]
        return [AuditEntry(**row | {"details": msgspec.json.decode(row["details"])}) for row in rows]
