"""Favorites. The edge repeats the ids of its ends, so that an index can page through them from either."""

from core.errors import no_such_tweet
from core.events import Changed, Reacted
from core.notifications import Cause
from core.paging import Bounds
from core.viewer_state import FAVORITED, BitChange
from graph.database import Database, Query, Transaction
from graph.locks import lock
from graph.outbox import emit
from graph.records import to_tweet
from graph.relationships.viewer_state import step

# For `u` and `t`, both locked, with the new edge's id in `id`.
CREATE_FAVORITE = """
    CREATE (u)-[:FAVORITED {id: id, user_id: u.id, tweet_id: t.id}]->(t)
    SET t.favorites_count = coalesce(t.favorites_count, 0) + 1, t.version = coalesce(t.version, 0) + 1
"""

_HELD = Query(
    "favorites.held",
    "MATCH (u:User {id: $user_id}), (t:Tweet {id: $tweet_id}) RETURN EXISTS { (u)-[:FAVORITED]->(t) }",
)

_ADD = Query(
    "favorites.add",
    f"""
    MATCH (u:User {{id: $user_id}}), (t:Tweet {{id: $tweet_id}})
    WITH u, t, $id AS id
    {CREATE_FAVORITE}
    RETURN properties(t)
    """,
)

_REMOVE = Query(
    "favorites.remove",
    """
    MATCH (u:User {id: $user_id}), (t:Tweet {id: $tweet_id})
    MATCH (u)-[f:FAVORITED]->(t)
    DELETE f
    SET t.favorites_count = t.favorites_count - 1, t.version = t.version + 1
    RETURN properties(t)
    """,
)

BY_USER = Query(
    "favorites.by_user",
    """
    MATCH ()-[f:FAVORITED]->(t:Tweet) USING INDEX f:FAVORITED(user_id, id)
    WHERE f.user_id = $user_id AND f.id < $before
    WITH f, t ORDER BY f.user_id DESC, f.id DESC LIMIT $limit
    RETURN collect(f.id), collect(t.id), collect(t.author_id)
    """,
)

OF_TWEET = Query(
    "favorites.of_tweet",
    """
    MATCH ()-[f:FAVORITED]->() USING INDEX f:FAVORITED(tweet_id, id)
    WHERE f.tweet_id = $tweet_id AND f.id < $before
    WITH f ORDER BY f.tweet_id DESC, f.id DESC LIMIT $limit
    RETURN collect(f.id), collect(f.user_id)
    """,
)


class Favorites:
    def __init__(self, db: Database) -> None:
        self._db = db

    def set(self, user_id: int, tweet_id: int, wanted: bool) -> Changed:
        def work(tx: Transaction) -> Changed:
            lock(tx, users=[user_id], tweets=[tweet_id])
            held = tx.run(_HELD, user_id=user_id, tweet_id=tweet_id)
            if wanted and not held:
                raise no_such_tweet()
            if not held or held[0][0] == wanted:
                return Changed()
            rows = tx.run(_ADD if wanted else _REMOVE, user_id=user_id, tweet_id=tweet_id, id=tx.new_id())
            bit_change = BitChange(tweet_id, on=FAVORITED) if wanted else BitChange(tweet_id, off=FAVORITED)
            tweet = to_tweet(rows[0][0])
            change = Changed(tweets=(tweet,), viewer_state=(step(tx, user_id, tweet_relations=[bit_change]),))
            return emit(tx, change, Reacted(Cause(tweet.author_id, "favorite", user_id, tweet_id)))

        return self._db.write(work)

    def by_user(self, user_id: int, bounds: Bounds, limit: int) -> list[tuple[int, int, int]]:
        """Favorite id, tweet id and author id, newest favorite first."""
        return self._db.columns(BY_USER, user_id=user_id, before=bounds.before, limit=limit)

    def of_tweet(self, tweet_id: int, bounds: Bounds, limit: int) -> list[tuple[int, int]]:
        """Favorite id and user id, newest first."""
        return self._db.columns(OF_TWEET, tweet_id=tweet_id, before=bounds.before, limit=limit)
