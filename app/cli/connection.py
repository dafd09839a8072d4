"""How a command reaches the stores."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from app.local.console import waiting

if TYPE_CHECKING:
    from app.wiring import Wrenfeed

LOADING = "Loading Wrenfeed"


@contextmanager
def connected(doing: str) -> Iterator["Wrenfeed"]:
    """Give the services on a migrated store. A slow block shows what it is `doing`."""
    with waiting(doing):
        with waiting(LOADING):
            from app import startup
        with startup.connect() as wrenfeed:
            with waiting("Waiting for Neo4j and its migrations"):
                startup.migrate_store(wrenfeed)
            yield wrenfeed
