"""What comes before a command's own work."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from app.background import build_worker
from app.demo.fill import fill_demo
from app.local.addresses import with_local_addresses
from app.wiring import Wrenfeed
from core.errors import Conflict, Unavailable
from core.settings import Settings, load_settings
from migrations.runner import migrate


def current_settings() -> Settings:
    return with_local_addresses(load_settings())


@contextmanager
def connected() -> Iterator[Wrenfeed]:
    """The services, on a store that has this release's schema."""
    with Wrenfeed(current_settings()) as wrenfeed:
        migrate(wrenfeed.graph)
        yield wrenfeed


def prepare(settings: Settings, demo: bool) -> str | None:
    """Make the stores ready for `wrenfeed up`, and return what it should print about the demo."""
    with Wrenfeed(settings) as wrenfeed:
        migrate(wrenfeed.graph)
        if not wrenfeed.graph.instance.has_users():
            # With nothing to index this takes no time, and search works from the first request on.
            with suppress(Unavailable, Conflict):
                build_worker(wrenfeed).batch.run("reindex")
        return fill_demo(wrenfeed) if demo else None
