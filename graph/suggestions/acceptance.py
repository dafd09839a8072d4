"""Which suggestions each user was served lately, and daily counts of those served and then followed."""

from collections import Counter
from collections.abc import Callable, Mapping

from msgspec import msgpack

from core.clock import DAY
from core.suggestions import Acceptance, ReasonKind
from core.usage import day_of
from graph.database import Database, Query, Transaction

# A suggestion counts once in this long, however often it is served, and a follow within it is credited to it.
WINDOW = 7 * DAY
REMEMBERED = 500
# Each count is spread over this many nodes, so that readers seldom wait for each other.
SHARDS = 16

_READ = Query(
    "acceptance.read", "UNWIND $ids AS id MATCH (s:Served {user_id: id}) RETURN collect(id), collect(s.accounts)"
)

_LOCK = Query(
    "acceptance.lock",
    """
    UNWIND $ids AS id MATCH (u:User {id: id}) WHERE u.status IS NULL
    MERGE (s:Served {user_id: id}) ON CREATE SET s.accounts = $empty
    SET s._lock = true REMOVE s._lock
    RETURN collect(id), collect(s.accounts)
    """,
)

_WRITE = Query(
    "acceptance.write",
    """
    CALL () { UNWIND $users AS row MATCH (s:Served {user_id: row[0]}) SET s.accounts = row[1] }
    UNWIND $counts AS row
    MERGE (c:SuggestionCount {day: row[0], reason: row[1], shard: $shard}) ON CREATE SET c.served = 0, c.followed = 0
    SET c.served = c.served + row[2], c.followed = c.followed + row[3]
    """,
)

_COUNTS = Query(
    "acceptance.counts",
    """
    MATCH (c:SuggestionCount) WHERE c.day >= $start AND c.day < $end
    RETURN c.day AS day, c.reason AS reason, sum(c.served), sum(c.followed) ORDER BY day, reason
    """,
)

# By account, oldest first: the day on which it was served, the reason given, and whether it has been followed.
Served = dict[int, tuple[int, ReasonKind, bool]]
_decode = msgpack.Decoder(Served).decode


class Acceptances:
    def __init__(self, db: Database) -> None:
        self._db = db

    def served(self, reasons: Mapping[int, Mapping[int, ReasonKind]], now: int) -> None:
        """Record that suggestions were served. `reasons` is by user, and then by suggested account."""
        today = day_of(now)

        def additions(user_id: int, old: Served) -> Served:
            fresh = (id_ for id_ in reasons[user_id] if id_ not in old or old[id_][0] <= today - WINDOW)
            return {id_: (today, reasons[user_id][id_], False) for id_ in fresh}

        self._record(sorted(reasons), additions)

    def followed(self, user_id: int, followee_id: int, now: int) -> None:
        def additions(_: int, old: Served) -> Served:
            if followee_id not in old:
                return {}
            day, reason, followed = old[followee_id]
            return {} if followed or day + WINDOW <= now else {followee_id: (day, reason, True)}

        self._record([user_id], additions)

    def counts(self, start: int, end: int) -> list[Acceptance]:
        """Return the counts of the days that overlap the time from `start` until just before `end`, oldest first."""
        return [Acceptance(*row) for row in self._db.run(_COUNTS, start=day_of(start), end=end)]

    def _record(self, ids: list[int], additions: Callable[[int, Served], Served]) -> None:
        # Most calls have nothing new to tell, and end after this one read.
        known = {id_: _decode(packed) for id_, packed in self._db.columns(_READ, ids=ids)}
        ids = [id_ for id_ in ids if additions(id_, known.get(id_, {}))]

        def work(tx: Transaction) -> None:
            users, counts = [], Counter[tuple[int, ReasonKind, bool]]()
            for user_id, packed in zip(*tx.run(_LOCK, ids=ids, empty=msgpack.encode({}))[0], strict=True):
                old = _decode(packed)
                new = additions(user_id, old)
                counts.update(new.values())
                kept = [entry for entry in old.items() if entry[0] not in new] + list(new.items())
                users.append((user_id, msgpack.encode(dict(kept[-REMEMBERED:]))))
            rows = [(day, why, *((0, n) if taken else (n, 0))) for (day, why, taken), n in sorted(counts.items())]
            tx.run(_WRITE, users=users, counts=rows, shard=ids[0] % SHARDS)

        if ids:
            self._db.write(work, seconds=1)
