"""Constraints and indexes for notifications, deletions and push subscriptions."""

from graph.store import Graph
from migrations.schema import create_schema

SCHEMA = (
    "CONSTRAINT notification_key IF NOT EXISTS FOR (n:Notification) REQUIRE n.key IS UNIQUE",
    "INDEX notification_by_recipient IF NOT EXISTS FOR (n:Notification) ON (n.listed_for, n.id)",
    "INDEX notification_by_group IF NOT EXISTS FOR (n:Notification) ON (n.standing_in, n.id)",
    "INDEX notification_by_actor IF NOT EXISTS FOR (n:Notification) ON (n.actor_id)",
    "INDEX notification_by_age IF NOT EXISTS FOR (n:Notification) ON (n.id)",
    "CONSTRAINT watch_id IF NOT EXISTS FOR ()-[r:WATCHES]-() REQUIRE (r.followee_id, r.id) IS UNIQUE",
    "CONSTRAINT deletion_id IF NOT EXISTS FOR (n:Deletion) REQUIRE n.id IS UNIQUE",
    "INDEX deletion_by_author IF NOT EXISTS FOR (n:Deletion) ON (n.author_id, n.id)",
    "CONSTRAINT subscription_id IF NOT EXISTS FOR (n:Subscription) REQUIRE n.id IS UNIQUE",
    "CONSTRAINT subscription_endpoint IF NOT EXISTS FOR (n:Subscription) REQUIRE n.endpoint IS UNIQUE",
)


def apply(graph: Graph) -> None:
    create_schema(graph, SCHEMA)
