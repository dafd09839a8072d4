"""Walks over all tweets or all users, and tells which of some ids still stand."""

from collections.abc import Collection, Iterator
from typing import Literal

from graph.database import Database, Query

Kind = Literal["tweets", "users"]

_LABELS: dict[Kind, str] = {"tweets": "Tweet", "users": "User"}

_IDS = {
    kind: Query(
        f"inventory.{kind}",
        f"MATCH (n:{label}) WHERE n.id > $after WITH n.id AS id ORDER BY id LIMIT $limit RETURN collect(id)",
    )
    for kind, label in _LABELS.items()
}

_COUNT = {
    kind: Query(f"inventory.count_{kind}", f"MATCH (n:{label}) RETURN count(n)") for kind, label in _LABELS.items()
}

_EXISTING_TWEETS = Query("inventory.existing_tweets", "UNWIND $ids AS id MATCH (t:Tweet {id: id}) RETURN collect(id)")


class Inventory:
    def __init__(self, db: Database) -> None:
        self._db = db

    def count(self, kind: Kind) -> int:
        return int(self._db.run(_COUNT[kind])[0][0])

    def ids(self, kind: Kind, size: int, after: int = 0) -> Iterator[list[int]]:
        """In rising batches. Whatever exists from the start of the walk to its end is among them."""
        while batch := self._db.run(_IDS[kind], after=after, limit=size)[0][0]:
            yield batch
            after = batch[-1]

    def existing_tweets(self, ids: Collection[int]) -> set[int]:
        return set(self._db.run(_EXISTING_TWEETS, ids=list(ids))[0][0])
