"""A viewer's ties to users and tweets, as the gate needs them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from core.clock import MINUTE
from core.ids import first_id_at
from core.ties import FAVORITED, FOLLOWING, BitChange, Ties, TiesChange
from graph.database import Database, Query, Transaction

RECENT_MARKS = 2000

_STEP = Query(
    "ties.step", "MATCH (u:User {id: $user_id}) SET u.ties_version = u.ties_version + 1 RETURN u.ties_version"
)

_VERSION = Query("ties.version", "MATCH (u:User {id: $user_id}) RETURN u.ties_version")

ALL_TIES = Query(
    "ties.all",
    """
    MATCH (me:User {id: $user_id})
    RETURN
      [(me)-[:FOLLOWS]->(u) | u.id] AS following,
      COLLECT {
        MATCH ()-[f:FAVORITED]->() USING INDEX f:FAVORITED(user_id, id)
        WHERE f.user_id = $user_id AND f.id > 0
        RETURN [f.id, f.tweet_id] ORDER BY f.user_id DESC, f.id DESC LIMIT $recent
      } AS favorites
    """,
)

SOME_TIES = Query(
    "ties.some",
    """
    MATCH (me:User {id: $user_id})
    CALL (me) {
      UNWIND $users AS id MATCH (u:User {id: id})
      RETURN collect(CASE WHEN EXISTS { (me)-[:FOLLOWS]->(u) } THEN id END) AS following
    }
    CALL (me) {
      UNWIND $tweets AS id MATCH (t:Tweet {id: id})
      RETURN collect(CASE WHEN EXISTS { (me)-[:FAVORITED]->(t) } THEN id END) AS favorited
    }
    RETURN following, favorited
    """,
)


def step(
    tx: Transaction, user_id: int, relations: Sequence[BitChange] = (), marks: Sequence[BitChange] = ()
) -> TiesChange:
    """Number a change to the ties of a user, who must be locked."""
    return TiesChange(user_id, tx.run(_STEP, user_id=user_id)[0][0], tuple(relations), tuple(marks))


class TiesReader:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self, user_id: int) -> tuple[int, Ties]:
        """Every relation and the recent marks. The version is read first, so they are at least as new as it says."""
        versions = self._db.run(_VERSION, user_id=user_id)
        rows = self._db.run(ALL_TIES, user_id=user_id, recent=RECENT_MARKS)
        if not (versions and rows):
            return 0, Ties()
        favorites = rows[0]["favorites"]
        # A tweet is older than its favorites, give or take the difference between two hosts' clocks.
        marks_from = favorites[-1][0] + first_id_at(MINUTE) if len(favorites) == RECENT_MARKS else 0
        relations = _bits((FOLLOWING, rows[0]["following"]))
        marks = _bits((FAVORITED, (tweet_id for _, tweet_id in favorites)))
        return versions[0][0], Ties(relations, marks, marks_from)

    def some(self, user_id: int, users: Collection[int], tweets: Collection[int]) -> Ties:
        for row in self._db.run(SOME_TIES, user_id=user_id, users=list(users), tweets=list(tweets)):
            return Ties(_bits((FOLLOWING, row["following"])), _bits((FAVORITED, row["favorited"])))
        return Ties()


def _bits(*groups: tuple[int, Iterable[int]]) -> dict[int, int]:
    bits: dict[int, int] = defaultdict(int)
    for bit, ids in groups:
        for id_ in ids:
            bits[id_] |= bit
    return dict(bits)
