"""Constraints and indexes for usage roll-ups, requested job runs and the audit trail."""

from graph.store import Graph
from migrations.schema import create_schema

SCHEMA = (
    "CONSTRAINT usage_day IF NOT EXISTS FOR (n:UsageDay) REQUIRE n.day IS UNIQUE",
    "INDEX follow_by_age IF NOT EXISTS FOR ()-[r:FOLLOWS]-() ON (r.id)",
    "INDEX favorite_by_age IF NOT EXISTS FOR ()-[r:FAVORITED]-() ON (r.id)",
    "CONSTRAINT job_request_name IF NOT EXISTS FOR (n:JobRequest) REQUIRE n.name IS UNIQUE",
    "CONSTRAINT audit_entry_id IF NOT EXISTS FOR (n:AuditEntry) REQUIRE n.id IS UNIQUE",
)


def apply(graph: Graph) -> None:
    create_schema(graph, SCHEMA)
