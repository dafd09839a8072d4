"""Creating constraints and indexes."""

from collections.abc import Iterable

from core.time_limits import COMMANDS
from graph.database import Query
from graph.store import Graph

# Building a constraint or an index reads all that it covers, in whichever process that happens.
_SECONDS = COMMANDS.query

_AWAIT = Query("migrations.await_indexes", f"CALL db.awaitIndexes({_SECONDS})", _SECONDS)


def create_schema(graph: Graph, definitions: Iterable[str]) -> None:
    """Create constraints and indexes, and wait until they can be used."""
    for definition in definitions:
        graph.db.run(Query("migrations.create", f"CREATE {definition}", _SECONDS))
    graph.db.run(_AWAIT)
