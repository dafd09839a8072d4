"""Named leases that keep processes apart. They go by Neo4j's clock, so the hosts' clocks need not agree."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from core.errors import Unavailable
from graph.database import Database, Query, Transaction

# How long a lease outlives a holder that was killed. A living holder renews it.
LEASE_SECONDS = 15

_LOCK = Query("leases.lock", "MERGE (l:Lease {name: $name}) SET l._lock = true REMOVE l._lock")

_TAKE = Query(
    "leases.take",
    """
    MATCH (l:Lease {name: $name}) WHERE l.holder = $holder OR coalesce(l.until, 0) < timestamp()
    SET l.holder = $holder, l.until = timestamp() + 1000 * $seconds
    RETURN true
    """,
)

_RELEASE = Query("leases.release", "MATCH (l:Lease {name: $name, holder: $holder}) REMOVE l.holder, l.until")

_HELD = Query("leases.held", "MATCH (l:Lease) WHERE l.until >= timestamp() RETURN collect(l.name)")


class Leases:
    def __init__(self, db: Database) -> None:
        self._db = db

    @contextmanager
    def attempt(self, name: str) -> Iterator[bool]:
        """Yields whether the lease was free. If so, it is held until the block ends."""
        holder = secrets.token_hex(8)
        if not self._take(name, holder):
            yield False
            return
        done = threading.Event()
        renewer = threading.Thread(target=self._renew, args=(name, holder, done), name=f"lease-{name}", daemon=True)
        renewer.start()
        try:
            yield True
        finally:
            done.set()
            renewer.join()
            with suppress(Unavailable):
                self._db.run(_RELEASE, name=name, holder=holder)

    def held(self) -> set[str]:
        return set(self._db.run(_HELD)[0][0])

    def _take(self, name: str, holder: str) -> bool:
        def work(tx: Transaction) -> bool:
            tx.run(_LOCK, name=name)
            return bool(tx.run(_TAKE, name=name, holder=holder, seconds=LEASE_SECONDS))

        return self._db.write(work)

    def _renew(self, name: str, holder: str, done: threading.Event) -> None:
        while not done.wait(LEASE_SECONDS / 5):
            with suppress(Unavailable):
                self._take(name, holder)
