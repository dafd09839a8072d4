"""The social graph."""

from core.errors import Invalid, no_such_user
from core.events import Changed
from core.paging import Bounds
from core.ties import FOLLOWING, BitChange
from core.users import MAX_FOLLOWING
from graph.database import Database, Query, Transaction
from graph.locks import lock
from graph.outbox import emit
from graph.ties import step

_STATE = Query(
    "follows.state",
    """
    MATCH (a:User {id: $follower}), (b:User {id: $followee})
    RETURN EXISTS { (a)-[:FOLLOWS]->(b) } AS following, EXISTS { (b)-[:FOLLOWS]->(a) } AS followed_by,
           a.following_count AS following_count
    """,
)

# The edge repeats its followee's id so that an index can page through millions of followers.
_ADD = Query(
    "follows.add",
    """
    MATCH (a:User {id: $follower}), (b:User {id: $followee})
    CREATE (a)-[:FOLLOWS {id: $id, followee_id: b.id}]->(b)
    SET a.following_count = a.following_count + 1, b.followers_count = b.followers_count + 1
    """,
)

_REMOVE = Query(
    "follows.remove",
    """
    MATCH (a:User {id: $follower}), (b:User {id: $followee})
    MATCH (a)-[f:FOLLOWS]->(b)
    DELETE f
    SET a.following_count = a.following_count - 1, b.followers_count = b.followers_count - 1
    RETURN true
    """,
)

FOLLOWERS = Query(
    "follows.followers",
    """
    MATCH (u)-[f:FOLLOWS]->() USING INDEX f:FOLLOWS(followee_id, id)
    WHERE f.followee_id = $user_id AND f.id < $before
    WITH f, u ORDER BY f.followee_id DESC, f.id DESC LIMIT $limit
    RETURN collect(f.id), collect(u.id)
    """,
)

_FOLLOWING = Query(
    "follows.following",
    """
    MATCH (:User {id: $user_id})-[f:FOLLOWS]->(u) WHERE f.id < $before
    WITH f, u ORDER BY f.id DESC LIMIT $limit
    RETURN collect(f.id), collect(u.id)
    """,
)


class Follows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def follow(self, follower: int, followee: int) -> Changed:
        def work(tx: Transaction) -> Changed:
            lock(tx, users=[follower, followee])
            states = tx.run(_STATE, follower=follower, followee=followee)
            if not states:
                raise no_such_user()
            if states[0]["following"]:
                return Changed()
            if states[0]["following_count"] >= MAX_FOLLOWING:
                raise Invalid("too_many_follows", f"An account can follow {MAX_FOLLOWING:,} others at most.")
            tx.run(_ADD, follower=follower, followee=followee, id=tx.new_id())
            return emit(tx, Changed(ties=(step(tx, follower, [BitChange(followee, on=FOLLOWING)]),)))

        return self._db.write(work)

    def unfollow(self, follower: int, followee: int) -> Changed:
        def work(tx: Transaction) -> Changed:
            lock(tx, users=[follower, followee])
            if not tx.run(_REMOVE, follower=follower, followee=followee):
                return Changed()
            return emit(tx, Changed(ties=(step(tx, follower, [BitChange(followee, off=FOLLOWING)]),)))

        return self._db.write(work)

    def between(self, viewer: int, other: int) -> dict[str, bool]:
        rows = self._db.run(_STATE, follower=viewer, followee=other)
        return {name: bool(rows and rows[0][name]) for name in ("following", "followed_by")}

    def followers(self, user_id: int, bounds: Bounds, limit: int) -> list[tuple[int, int]]:
        """Pairs of follow id and user id, newest first."""
        return self._db.columns(FOLLOWERS, user_id=user_id, before=bounds.before, limit=limit)

    def following(self, user_id: int, bounds: Bounds, limit: int) -> list[tuple[int, int]]:
        return self._db.columns(_FOLLOWING, user_id=user_id, before=bounds.before, limit=limit)
