"""The lists that the suggestions job stores, and the accounts that users have dismissed.

A run writes one `Advice` node per user, apart from the `User`, so that it locks no one. Readers see only the run that
the instance points to, and the pointer moves once a run is whole. Runs are numbered, and only the last to begin may
move it: one that stalled past its lease has lost its nodes to the next one's sweep.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import msgpack

from core.errors import Conflict, Invalid, no_such_user
from core.paging import Bounds
from core.suggestions import MAX_DISMISSED, Advice, Topic
from graph.database import BATCH_SECONDS, Database, Query, Transaction
from graph.locks import lock

_BEGIN = Query(
    "suggestions.begin",
    """
    MERGE (i:Instance {name: 'wrenfeed'}) SET i._lock = true REMOVE i._lock
    WITH i SET i.advice_begun = coalesce(i.advice_begun, i.advice_run, 0) + 1
    RETURN i.advice_begun
    """,
)

_ADD = Query(
    "suggestions.add",
    """
    UNWIND $rows AS row MATCH (u:User {id: row[0]}) WHERE u.status IS NULL
    CREATE (:Advice {user_id: u.id, run: $run, lists: row[1], topics: row[2]})
    """,
)

_PUBLISH = Query(
    "suggestions.publish",
    """
    MATCH (i:Instance {name: 'wrenfeed'}) SET i._lock = true REMOVE i._lock
    WITH i WHERE i.advice_begun = $run
    SET i.advice_run = $run, i.advice_at = $at
    RETURN true
    """,
)

# A run below the last begun can no longer be published, so this never takes what a reader is about to see.
_SWEEP = Query(
    "suggestions.sweep",
    """
    MATCH (i:Instance {name: 'wrenfeed'}) WITH i.advice_begun AS begun, coalesce(i.advice_run, 0) AS published
    MATCH (a:Advice) WHERE a.run < begun AND a.run <> published
    CALL (a) { DELETE a } IN TRANSACTIONS OF 1000 ROWS
    """,
)

_STORED = {
    part: Query(
        f"suggestions.{part}",
        f"""
        MATCH (i:Instance {{name: 'wrenfeed'}}) WITH i.advice_run AS run, i.advice_at AS at
        UNWIND $ids AS id MATCH (a:Advice {{user_id: id}}) WHERE a.run = run AND a.{part} IS NOT NULL
        RETURN collect(id), collect(at), collect(a.{part})
        """,
    )
    for part in ("lists", "topics")
}

_DISMISSAL = Query(
    "suggestions.dismissal",
    """
    MATCH (me:User {id: $user_id}), (other:User {id: $other_id})
    WHERE me.status IS NULL AND coalesce(other.status, '') <> 'deleted'
    RETURN EXISTS { (me)-[:DISMISSED]->(other) } AS held, COUNT { (me)-[:DISMISSED]->() } AS total
    """,
)

_DISMISS = Query(
    "suggestions.dismiss",
    "MATCH (me:User {id: $user_id}), (other:User {id: $other_id}) CREATE (me)-[:DISMISSED {id: $id}]->(other)",
)

_DISMISSED = Query(
    "suggestions.dismissed",
    """
    MATCH (:User {id: $user_id})-[r:DISMISSED]->(u) WHERE r.id < $before
    WITH r, u ORDER BY r.id DESC LIMIT $limit
    RETURN collect(r.id), collect(u.id)
    """,
)

_decode_advice = msgpack.Decoder(Advice).decode
_decode_topics = msgpack.Decoder(tuple[Topic, ...]).decode


class Stored(NamedTuple):
    # The time as of which the job ran.
    at: int
    advice: Advice


class Suggestions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def begin(self) -> int:
        """Return the number of a new run, after clearing away what a crashed one left."""
        run: int = self._db.run(_BEGIN)[0][0]
        self._db.run(_SWEEP)
        return run

    def add(self, run: int, users: Sequence[tuple[int, Advice, Sequence[Topic]]]) -> None:
        encode = msgpack.encode
        rows = [(id_, encode(advice), encode(topics) if topics else None) for id_, advice, topics in users]
        self._db.write(lambda tx: tx.run(_ADD, run=run, rows=rows), BATCH_SECONDS)

    def publish(self, run: int, at: int) -> None:
        published = self._db.run(_PUBLISH, run=run, at=at)
        self._db.run(_SWEEP)
        if not published:
            raise Conflict("job_overtaken", "A later run of this job has begun, so this one's lists were dropped.")

    def stored(self, ids: Collection[int]) -> dict[int, Stored]:
        rows = self._db.columns(_STORED["lists"], ids=list(ids))
        return {id_: Stored(at, _decode_advice(packed)) for id_, at, packed in rows}

    def topics(self, ids: Collection[int]) -> dict[int, tuple[Topic, ...]]:
        return {id_: _decode_topics(packed) for id_, _, packed in self._db.columns(_STORED["topics"], ids=list(ids))}

    def dismissed(self, user_id: int, bounds: Bounds, limit: int) -> list[tuple[int, int]]:
        """List a user's dismissals as pairs of edge id and user id, newest first."""
        return self._db.columns(_DISMISSED, user_id=user_id, before=bounds.before, limit=limit)

    def dismiss(self, user_id: int, other_id: int) -> None:
        def work(tx: Transaction) -> None:
            lock(tx, users=[user_id, other_id])
            rows = tx.run(_DISMISSAL, user_id=user_id, other_id=other_id)
            if not rows:
                raise no_such_user()
            if rows[0]["held"]:
                return
            if rows[0]["total"] >= MAX_DISMISSED:
                raise Invalid("too_many_dismissals", f"An account can dismiss {MAX_DISMISSED:,} suggestions at most.")
            tx.run(_DISMISS, user_id=user_id, other_id=other_id, id=tx.new_id())

        self._db.write(work)
