"""Brings a store up to this release's schema. Every process calls it at its start."""

import logging
import time

from core.errors import SetupError
from graph.store import Graph
from migrations import (
    m0001_core_schema,
    m0002_conversations_and_privacy,
    m0003_trends,
    m0004_suggestions,
    m0005_notifications,
    m0006_dashboards,
)
from migrations.schema import create_schema

log = logging.getLogger(__name__)

# A migration's number is its place here. Each must be safe to run again, since a crash can come before it is recorded.
MIGRATIONS = (
    m0001_core_schema.apply,
    m0002_conversations_and_privacy.apply,
    m0003_trends.apply,
    m0004_suggestions.apply,
    m0005_notifications.apply,
    m0006_dashboards.apply,
)
LATEST = len(MIGRATIONS)

# The lease that keeps two migrating processes apart needs this before anything else exists.
_LEASES = "CONSTRAINT lease_name IF NOT EXISTS FOR (n:Lease) REQUIRE n.name IS UNIQUE"


def migrate(graph: Graph) -> list[int]:
    """Gives the numbers of the migrations that this process applied. It waits for another that is at work."""
    if _version(graph) == LATEST:
        return []
    create_schema(graph, [_LEASES])
    while True:
        with graph.leases.attempt("migrations") as held:
            if held:
                pending = list(range(_version(graph) + 1, LATEST + 1))
                for number in pending:
                    log.info("migrating", extra={"fields": {"number": number}})
                    MIGRATIONS[number - 1](graph)
                    graph.instance.put(schema_version=number)
                return pending
        time.sleep(0.25)


def _version(graph: Graph) -> int:
    version = int(graph.instance.get("schema_version") or 0)
    if version > LATEST:
        raise SetupError(
            "store_too_new",
            f"This store was written by a newer Wrenfeed (schema {version}; this release knows up to {LATEST}). "
            "Upgrade Wrenfeed, or restore a backup made before the upgrade.",
        )
    return version
