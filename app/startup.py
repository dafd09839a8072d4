"""What comes before a command's own work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from app.background import build_worker
from app.demo.fill import fill_demo
from app.local.addresses import with_local_addresses
from app.wiring import Wrenfeed
from core.errors import Conflict, Unavailable
from core.settings import Settings, load_settings
from migrations.runner import finish_upgrade, migrate

# For the processes that run for long: they may start beside Neo4j, or while it is overloaded.
PATIENCE_SECONDS = 60


def current_settings() -> Settings:
    return with_local_addresses(load_settings())


@contextmanager
def connected(patience: float = 0) -> Iterator[Wrenfeed]:
    """The services, on a store that has this release's schema. It waits `patience` seconds for Neo4j."""
    deadline = time.monotonic() + patience
    with Wrenfeed(current_settings()) as wrenfeed:
        while True:
            try:
                migrate(wrenfeed.graph)
                break
            except Unavailable:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.25)
        yield wrenfeed


def prepare(settings: Settings, demo: bool, own_graph: bool = False) -> str | None:
    """Make the stores ready for `wrenfeed up`, and return what it should print about the demo."""
    with Wrenfeed(settings) as wrenfeed:
        migrate(wrenfeed.graph)
        # No older process can be using a Neo4j that `up` has just started.
        if own_graph:
            finish_upgrade(wrenfeed.graph)
        if not wrenfeed.graph.instance.has_users():
            # With nothing to index this takes no time, and search works from the first request on.
            with suppress(Unavailable, Conflict):
                build_worker(wrenfeed).batch.run("reindex")
        return fill_demo(wrenfeed) if demo else None
