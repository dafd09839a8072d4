"""Recent deletes, for streams that catch up."""

from collections.abc import Collection, Sequence

import msgspec

from core.events import Deleted
from core.live import husk_of
from core.tweets import Tweet
from graph.database import BATCH_SECONDS, Database, Query, Transaction
from graph.outbox import ADD_EVENTS, event_rows

_ADD = Query("deletions.add", f"FOREACH (row IN $rows | CREATE (d:Deletion) SET d = row) {ADD_EVENTS}")

_SINCE = Query(
    "deletions.since",
    """
    UNWIND $authors AS author_id
    MATCH (d:Deletion) USING INDEX d:Deletion(author_id, id) WHERE d.author_id = author_id AND d.id > $after
    WITH d ORDER BY d.id LIMIT $limit
    RETURN collect(d.id), collect(d.husk)
    """,
)

_PRUNE = Query(
    "deletions.prune", "MATCH (d:Deletion) WHERE d.id < $before WITH d LIMIT $limit DELETE d RETURN count(*)"
)


def record_deletions(tx: Transaction, tweets: Sequence[Tweet]) -> None:
    husks, first_id = tuple(map(husk_of, tweets)), tx.new_id(len(tweets))
    rows = [
        {"id": id_, "author_id": husk.author_id, "husk": msgspec.json.encode(husk).decode()}
        for id_, husk in enumerate(husks, first_id)
    ]
    tx.run(_ADD, rows=rows, events=event_rows(first_id, Deleted(husks)))


class Deletions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def since(self, authors: Collection[int], after: int, limit: int) -> list[tuple[int, Tweet]]:
        """Pairs of the deletion's id and what is left of the tweet, oldest first."""
        rows = self._db.columns(_SINCE, authors=list(authors), after=after, limit=limit)
        return [(id_, msgspec.json.decode(husk, type=Tweet)) for id_, husk in rows]

    def prune(self, before: int, limit: int) -> int:
        return int(self._db.write(lambda tx: tx.run(_PRUNE, before=before, limit=limit), BATCH_SECONDS)[0][0])
