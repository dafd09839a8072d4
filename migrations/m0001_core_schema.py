"""Constraints and indexes for accounts, tweets, follows, favorites and the outbox."""

from graph.store import Graph
from migrations.schema import create_schema

SCHEMA = (
    "CONSTRAINT instance_name IF NOT EXISTS FOR (n:Instance) REQUIRE n.name IS UNIQUE",
    "CONSTRAINT job_name IF NOT EXISTS FOR (n:Job) REQUIRE n.name IS UNIQUE",
    "CONSTRAINT user_id IF NOT EXISTS FOR (n:User) REQUIRE n.id IS UNIQUE",
    "CONSTRAINT user_handle IF NOT EXISTS FOR (n:User) REQUIRE n.handle IS UNIQUE",
    "CONSTRAINT user_external_id IF NOT EXISTS FOR (n:User) REQUIRE n.external_id IS UNIQUE",
    "CONSTRAINT token_digest IF NOT EXISTS FOR (n:Token) REQUIRE n.digest IS UNIQUE",
    "CONSTRAINT key_digest IF NOT EXISTS FOR (n:ServerKey) REQUIRE n.digest IS UNIQUE",
    "CONSTRAINT key_name IF NOT EXISTS FOR (n:ServerKey) REQUIRE n.name IS UNIQUE",
    "CONSTRAINT tweet_id IF NOT EXISTS FOR (n:Tweet) REQUIRE n.id IS UNIQUE",
    "INDEX tweet_by_author IF NOT EXISTS FOR (n:Tweet) ON (n.author_id, n.id)",
    "CONSTRAINT imported_source_key IF NOT EXISTS FOR (n:Imported) REQUIRE n.source_key IS UNIQUE",
    "CONSTRAINT hashtag_key IF NOT EXISTS FOR (n:Hashtag) REQUIRE n.key IS UNIQUE",
    "CONSTRAINT receipt_key IF NOT EXISTS FOR (n:Receipt) REQUIRE n.key IS UNIQUE",
    "INDEX receipt_by_age IF NOT EXISTS FOR (n:Receipt) ON (n.tweet_id)",
    "CONSTRAINT event_id IF NOT EXISTS FOR (n:Event) REQUIRE (n.consumer, n.id) IS UNIQUE",
    "INDEX parked_event_id IF NOT EXISTS FOR (n:ParkedEvent) ON (n.id)",
    "CONSTRAINT follow_id IF NOT EXISTS FOR ()-[r:FOLLOWS]-() REQUIRE (r.followee_id, r.id) IS UNIQUE",
    "CONSTRAINT favorite_by_user IF NOT EXISTS FOR ()-[r:FAVORITED]-() REQUIRE (r.user_id, r.id) IS UNIQUE",
    "CONSTRAINT favorite_by_tweet IF NOT EXISTS FOR ()-[r:FAVORITED]-() REQUIRE (r.tweet_id, r.id) IS UNIQUE",
)


def apply(graph: Graph) -> None:
    create_schema(graph, SCHEMA)
