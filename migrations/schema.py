"""Creating constraints and indexes."""

from collections.abc import Iterable

from core.time_limits import COMMANDS
from graph.database import Query
from graph.store import Graph

# Building a constraint or an index reads all that it covers, in whichever process that happens.
_SECONDS = COMMANDS.query

_AWAIT = Query("migrations.await_indexes", f"CALL db.awaitIndexes({_SECONDS})", _SECONDS)


def create_schema(graph: Graph, definitions: Iterable[str], wait: bool = True) -> None:
    """Create constraints and indexes, and wait until all of the store's indexes can be used.

    Only the holder of the migrations' lease may wait. Waiting for the index of a constraint that another process is
    creating can block that process, and Neo4j does not see the deadlock.
    """
    for definition in definitions:
        graph.db.run(Query("migrations.create", f"CREATE {definition}", _SECONDS))
    if wait:
        graph.db.run(_AWAIT)
