"""Lists of tweets by what they answer, share or are tagged with. Each is one walk along an index."""

from core.paging import Bounds, Entry
from graph.database import Database, Query

_ORDERS = {False: "DESC", True: "ASC"}


def _by_property(name: str) -> dict[bool, Query]:
    return {
        upward: Query(
            f"conversations.by_{name}",
            f"""
            MATCH (t:Tweet) USING INDEX t:Tweet({name}, id)
            WHERE t.{name} = $key AND t.id > $after AND t.id < $before
            WITH t ORDER BY t.{name} {order}, t.id {order} LIMIT $limit
            RETURN collect(t.id), collect(t.author_id)
            """,
        )
        for upward, order in _ORDERS.items()
    }


REPLIES = _by_property("reply_to_id")
RETWEETS = _by_property("retweet_of_id")
CONVERSATION = _by_property("conversation_id")

TAGGED = {
    upward: Query(
        "conversations.tagged",
        f"""
        MATCH (t:Tweet)-[r:TAGGED]->() USING INDEX r:TAGGED(key, tweet_id)
        WHERE r.key = $key AND r.tweet_id > $after AND r.tweet_id < $before
        WITH r, t ORDER BY r.key {order}, r.tweet_id {order} LIMIT $limit
        RETURN collect(r.tweet_id), collect(t.author_id)
        """,
    )
    for upward, order in _ORDERS.items()
}


class Conversations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def replies(self, tweet_id: int, bounds: Bounds, limit: int) -> list[Entry]:
        return self._walk(REPLIES, tweet_id, bounds, limit)

    def retweets(self, tweet_id: int, bounds: Bounds, limit: int) -> list[Entry]:
        return self._walk(RETWEETS, tweet_id, bounds, limit)

    def thread(self, root_id: int, bounds: Bounds, limit: int) -> list[Entry]:
        """Only replies store their conversation's id. The root is added here, without its author's."""
        entries = self._walk(CONVERSATION, root_id, bounds, limit)
        if bounds.after < root_id < bounds.before:
            entries = sorted([*entries, (root_id, 0)], reverse=not bounds.upward)
        return entries[:limit]

    def tagged(self, key: str, bounds: Bounds, limit: int) -> list[Entry]:
        return self._walk(TAGGED, key, bounds, limit)

    def _walk(self, queries: dict[bool, Query], key: int | str, bounds: Bounds, limit: int) -> list[Entry]:
        return self._db.columns(queries[bounds.upward], key=key, after=bounds.after, before=bounds.before, limit=limit)
