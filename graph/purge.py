"""Clears away what deletes leave behind. The tombstones are the queue, so a purge resumes wherever it stopped."""

from graph.database import BATCH_SECONDS, Database, Query, Transaction

_TWEET_EDGES = Query(
    "purge.tweet_edges",
    "MATCH (:DeletedTweet)-[r]-() WITH r LIMIT $limit WITH DISTINCT r DELETE r RETURN count(*)",
)

_TWEET_NODES = Query(
    "purge.tweet_nodes",
    """
    MATCH (t:DeletedTweet) WHERE NOT EXISTS { (t)--() }
    WITH t LIMIT $limit
    REMOVE t:DeletedTweet
    FOREACH (_ IN CASE WHEN t.source_key IS NULL THEN [1] ELSE [] END | DELETE t)
    RETURN count(*)
    """,
)


class Purge:
    def __init__(self, db: Database) -> None:
        self._db = db

    def deleted_tweets(self, limit: int) -> int:
        """Do one batch, and return how many edges and nodes it removed."""

        def work(tx: Transaction) -> int:
            return int(tx.run(_TWEET_EDGES, limit=limit)[0][0] + tx.run(_TWEET_NODES, limit=limit)[0][0])

        return self._db.write(work, BATCH_SECONDS)
