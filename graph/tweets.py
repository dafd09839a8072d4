"""Posting, reading and deleting tweets."""

from collections.abc import Collection

from msgspec.structs import replace

from core.errors import Conflict, no_such_tweet, no_such_user
from core.events import Changed, Posted
from core.tweets import Receipt, Tweet
from graph.database import BATCH_SECONDS, Database, Query, Transaction
from graph.locks import lock
from graph.outbox import ADD_EVENTS, emit, event_rows
from graph.records import from_tweet, to_tweet

# Makes `t` of `row` and `author`. Adding to a property locks its node first, so the counter is exact.
CREATE_TWEET = """
    SET author.tweets_count = author.tweets_count + 1
    CREATE (author)-[:POSTED]->(t:Tweet) SET t = row.properties
    FOREACH (key IN row.tags | MERGE (h:Hashtag {key: key}) CREATE (t)-[:TAGGED {key: key, tweet_id: t.id}]->(h))
    WITH row, t
    CALL (row, t) { UNWIND row.mentioned AS id MATCH (u:User {id: id}) CREATE (t)-[:MENTIONS]->(u) }
"""

POST = Query(
    "tweets.post",
    f"""
    WITH $row AS row
    MATCH (author:User {{id: row.properties.author_id}})
    {CREATE_TWEET}
    FOREACH (receipt IN $receipts | CREATE (r:Receipt) SET r = receipt)
    {ADD_EVENTS}
    RETURN t.id
    """,
)

_RECEIPT = Query(
    "tweets.receipt",
    """
    MATCH (r:Receipt {key: $key})
    OPTIONAL MATCH (t:Tweet {id: r.tweet_id})
    RETURN r.fingerprint AS fingerprint, properties(t) AS tweet
    """,
)

_PRUNE_RECEIPTS = Query(
    "tweets.prune_receipts",
    "MATCH (r:Receipt) WHERE r.tweet_id < $before WITH r LIMIT $limit DELETE r RETURN count(*)",
)

_BY_ID = Query("tweets.by_id", "UNWIND $ids AS id MATCH (t:Tweet {id: id}) RETURN collect(properties(t))")

# Losing its label takes a tweet out of every index at once. Its edges, of which there may be millions, wait for the
# purge. An imported tweet keeps its source key for good, so that importing the file again does not revive it.
_TOMBSTONE = Query(
    "tweets.tombstone",
    """
    MATCH (author:User {id: $author_id}), (t:Tweet {id: $id})
    SET author.tweets_count = author.tweets_count - 1
    REMOVE t:Tweet SET t:DeletedTweet, t = t {.source_key}
    RETURN true
    """,
)


class Tweets:
    def __init__(self, db: Database) -> None:
        self._db = db

    def by_id(self, ids: Collection[int]) -> dict[int, Tweet]:
        return {row["id"]: to_tweet(row) for row in self._db.run(_BY_ID, ids=list(ids))[0][0]}

    def post(self, draft: Tweet, receipt: Receipt | None) -> Tweet:
        """Store `draft` under a new id, or give the tweet that `receipt` has already made."""

        def work(tx: Transaction) -> Tweet:
            # Of two requests with one key at once, the constraint fails one, whose next attempt finds the receipt.
            if receipt and (earlier := _earlier_tweet(tx, draft.author_id, receipt)):
                return earlier
            tweet = replace(draft, id=tx.new_id())
            receipts = [_receipt_row(tweet, receipt)] if receipt else []
            events = event_rows(tweet.id, Posted(tweet.id, tweet.author_id))
            if not tx.run(POST, row=from_tweet(tweet), receipts=receipts, events=events):
                raise no_such_user()
            return tweet

        return self._db.write(work)

    def delete(self, tweet: Tweet) -> Changed:
        def work(tx: Transaction) -> Changed:
            lock(tx, users=[tweet.author_id], tweets=[tweet.id])
            if not tx.run(_TOMBSTONE, id=tweet.id, author_id=tweet.author_id):
                raise no_such_tweet()
            return emit(tx, Changed(deleted_tweets=(tweet.id,)))

        return self._db.write(work)

    def prune_receipts(self, before: int, limit: int) -> int:
        return int(self._db.write(lambda tx: tx.run(_PRUNE_RECEIPTS, before=before, limit=limit), BATCH_SECONDS)[0][0])


def _receipt_row(tweet: Tweet, receipt: Receipt) -> dict[str, object]:
    return {"key": f"{tweet.author_id}:{receipt.key}", "fingerprint": receipt.fingerprint, "tweet_id": tweet.id}


def _earlier_tweet(tx: Transaction, author_id: int, receipt: Receipt) -> Tweet | None:
    for row in tx.run(_RECEIPT, key=f"{author_id}:{receipt.key}"):
        if row["fingerprint"] != receipt.fingerprint:
            raise Conflict("idempotency_key_reused", "This Idempotency-Key was already used for another tweet.")
        if row["tweet"] is None:
            raise Conflict("tweet_deleted", "The tweet posted with this Idempotency-Key has since been deleted.")
        return to_tweet(row["tweet"])
    return None
