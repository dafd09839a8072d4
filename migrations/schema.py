"""Creating constraints and indexes."""

from collections.abc import Iterable

from graph.database import Query
from graph.store import Graph

_AWAIT = Query("migrations.await_indexes", "CALL db.awaitIndexes(86400)")


def create_schema(graph: Graph, definitions: Iterable[str]) -> None:
    """Returns once the indexes can be used."""
    for definition in definitions:
        graph.db.run(Query("migrations.create", f"CREATE {definition}"))
    graph.db.run(_AWAIT)
