"""The highest watermark that readers were given for each consumer, and the events that committed below it.

A watermark promises that nothing more will turn up with a lower id. It assumes that a write commits soon after taking
its id, but Neo4j can stall in the middle of a commit for any time. So each promise is stored before it is made, and a
consumer that finds one broken records a late commit, which sends the cursors concerned back.
"""

from collections.abc import Sequence

from core.watermarks import LateCommit
from graph.database import WRITE_SECONDS, Database, Query

# A stall leaves one or two, so these reach far back.
KEPT = 50

_LOCK = "MERGE (i:Instance {name: 'wrenfeed'}) SET i._lock = true REMOVE i._lock"
_RAISE = Query(
    "watermarks.raise",
    f"""
    {_LOCK}
    SET i.watermark_fanout = CASE WHEN i.watermark_fanout > $fanout THEN i.watermark_fanout ELSE $fanout END,
        i.watermark_live = CASE WHEN i.watermark_live > $live THEN i.watermark_live ELSE $live END
    RETURN i.late_ids, i.late_watermarks
    """,
    WRITE_SECONDS,
)
# An event that an admin has retried is old, not late. Sending every reader back to it would cost more than it is worth.
_NOTE_LATE = Query(
    "watermarks.note_late",
    f"""
    UNWIND $ids AS id MATCH (e:Event {{consumer: $consumer, id: id}}) WHERE e.retried IS NULL
    WITH min(e.id) AS oldest
    {_LOCK}
    WITH i, oldest, i['watermark_' + $consumer] AS watermark WHERE oldest <= watermark
    SET i.late_ids = ([oldest] + coalesce(i.late_ids, []))[..{KEPT}],
        i.late_watermarks = ([watermark] + coalesce(i.late_watermarks, []))[..{KEPT}]
    """,
    WRITE_SECONDS,
)
_LATE = Query("watermarks.late", "MATCH (i:Instance {name: 'wrenfeed'}) RETURN i.late_ids, i.late_watermarks")


class Watermarks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def raise_to(self, fanout: int, live: int) -> list[LateCommit]:
        """Store the watermarks that are about to be published, and return the late commits to publish with them."""
        return _late_commits(*self._db.run(_RAISE, fanout=fanout, live=live)[0])

    def note_late(self, consumer: str, event_ids: Sequence[int]) -> None:
        """Record a late commit if any of these events is below a watermark that was published."""
        self._db.run(_NOTE_LATE, consumer=consumer, ids=list(event_ids))

    def late_commits(self) -> list[LateCommit]:
        return [late for row in self._db.run(_LATE) for late in _late_commits(*row)]


def _late_commits(ids: list[int] | None, watermarks: list[int] | None) -> list[LateCommit]:
    return list(map(LateCommit, ids or (), watermarks or ()))
