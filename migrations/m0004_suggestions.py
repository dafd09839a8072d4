"""Constraints and indexes for suggestions, their acceptance, communities and influence."""

from graph.store import Graph
from migrations.schema import create_schema

SCHEMA = (
    "INDEX advice_by_user IF NOT EXISTS FOR (n:Advice) ON (n.user_id)",
    "CONSTRAINT served_user IF NOT EXISTS FOR (n:Served) REQUIRE n.user_id IS UNIQUE",
    "CONSTRAINT suggestion_count IF NOT EXISTS FOR (n:SuggestionCount) REQUIRE (n.day, n.reason, n.shard) IS UNIQUE",
    "INDEX suggestion_count_by_day IF NOT EXISTS FOR (n:SuggestionCount) ON (n.day)",
    "CONSTRAINT community_map_name IF NOT EXISTS FOR (n:CommunityMap) REQUIRE n.name IS UNIQUE",
    "INDEX user_by_influence IF NOT EXISTS FOR (n:User) ON (n.influence)",
)


def apply(graph: Graph) -> None:
    create_schema(graph, SCHEMA)
