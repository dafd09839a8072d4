"""Constraints for the hourly counts, the runs and the hidden names of trends."""

from graph.store import Graph
from migrations.schema import create_schema

SCHEMA = (
    "CONSTRAINT trend_hour IF NOT EXISTS FOR (n:TrendHour) REQUIRE n.hour IS UNIQUE",
    "CONSTRAINT trend_run_as_of IF NOT EXISTS FOR (n:TrendRun) REQUIRE n.as_of IS UNIQUE",
    "CONSTRAINT trend_run_id IF NOT EXISTS FOR (n:TrendRun) REQUIRE n.id IS UNIQUE",
    "CONSTRAINT hidden_trend_name IF NOT EXISTS FOR (n:HiddenTrend) REQUIRE n.name IS UNIQUE",
)


def apply(graph: Graph) -> None:
    create_schema(graph, SCHEMA)
