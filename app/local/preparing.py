"""Makes the stores ready for `wrenfeed up`: migrations, the first search index and the demo."""

from contextlib import suppress

from app.background import build_worker
from app.demo.fill import fill_demo
from app.local.console import say, waiting
from app.local.stores import LocalStores
from app.startup import migrate_store
from app.wiring import Wrenfeed
from core.errors import Conflict, SetupError, Unavailable
from core.time_limits import COMMANDS
from migrations.runner import finish_upgrade, migrate

# Slowness ends no attempt. This is for a server that runs, yet breaks its connections or refuses the work.
ATTEMPTS = 5


def prepare(stores: LocalStores, demo: bool) -> str | None:
    """Return what to print about the demo. Every step is safe to repeat, so a failure of the own Neo4j is retried."""
    server, attempt = stores.servers.get("neo4j"), 1
    while True:
        try:
            with Wrenfeed(stores.settings, time_limits=COMMANDS) as wrenfeed:
                return _prepare(wrenfeed, demo, own_graph=server is not None)
        except Unavailable as error:
            if server is None or not error.reason.startswith("graph_"):
                raise
            if server.wait(1):
                raise SetupError("start_failed", f"Neo4j ended ({server.ending}). {server.log.quote()}") from error
            cause = error.__cause__ or error
            if attempt == ATTEMPTS:
                message = f"Neo4j runs, but has failed {ATTEMPTS} times: {cause} {server.log.quote()}"
                raise SetupError("start_failed", message) from error
            say(f"Trying again, since Neo4j failed: {cause}")
            attempt += 1


def _prepare(wrenfeed: Wrenfeed, demo: bool, own_graph: bool) -> str | None:
    with waiting("Migrating the graph"):
        if own_graph:
            migrate(wrenfeed.graph)
            # No older process can be using a Neo4j that `up` has just started.
            finish_upgrade(wrenfeed.graph)
        else:
            migrate_store(wrenfeed)
    if not wrenfeed.graph.instance.has_users():
        # With nothing to index this takes no time, and search works from the first request on.
        with waiting("Creating the search index"), suppress(Unavailable, Conflict):
            build_worker(wrenfeed).batch.run("reindex")
    return fill_demo(wrenfeed) if demo else None
