"""Indexes for replies, retweets, hashtags, follow requests, suspensions, media and outside identities."""

from graph.store import Graph
from migrations.schema import create_schema

SCHEMA = (
    "INDEX tweet_by_parent IF NOT EXISTS FOR (n:Tweet) ON (n.reply_to_id, n.id)",
    "INDEX tweet_by_conversation IF NOT EXISTS FOR (n:Tweet) ON (n.conversation_id, n.id)",
    "INDEX retweet_by_original IF NOT EXISTS FOR (n:Tweet) ON (n.retweet_of_id, n.id)",
    "CONSTRAINT retweet_once IF NOT EXISTS FOR (n:Tweet) REQUIRE (n.author_id, n.retweet_of_id) IS UNIQUE",
    "INDEX tagged_by_key IF NOT EXISTS FOR ()-[r:TAGGED]-() ON (r.key, r.tweet_id)",
    "CONSTRAINT request_id IF NOT EXISTS FOR ()-[r:REQUESTED]-() REQUIRE (r.followee_id, r.id) IS UNIQUE",
    "CONSTRAINT user_by_status IF NOT EXISTS FOR (n:User) REQUIRE (n.status, n.status_id) IS UNIQUE",
    "CONSTRAINT identity_key IF NOT EXISTS FOR (n:Identity) REQUIRE (n.issuer, n.subject) IS UNIQUE",
    "CONSTRAINT media_id IF NOT EXISTS FOR (n:Media) REQUIRE n.id IS UNIQUE",
    "CONSTRAINT media_file IF NOT EXISTS FOR (n:Media) REQUIRE n.file IS UNIQUE",
    "CONSTRAINT media_preview IF NOT EXISTS FOR (n:Media) REQUIRE n.preview IS UNIQUE",
    "INDEX media_by_owner IF NOT EXISTS FOR (n:Media) ON (n.owner_id)",
    "INDEX loose_by_time IF NOT EXISTS FOR (n:Loose) ON (n.sweep_at)",
)


def apply(graph: Graph) -> None:
    create_schema(graph, SCHEMA)
