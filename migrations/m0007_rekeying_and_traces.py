"""Adds an index of the authors who are fanned out on read, and mends data that release 0.1.0 stored."""

from graph.store import Graph
from migrations.schema import create_schema

SCHEMA = ("INDEX user_by_merged IF NOT EXISTS FOR (n:User) ON (n.merged)",)


def apply(graph: Graph) -> None:
    create_schema(graph, SCHEMA)


def finish(graph: Graph) -> None:
    """Change what an older process would write in the old way again."""
    graph.hashtags.rekey()
    # The purge of 0.1.0 left traces of each deleted account.
    graph.purge.requeue_deleted_accounts()
