"""Named leases that keep processes apart. They go by Neo4j's clock, so the hosts' clocks need not agree."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from core.errors import Unavailable
from graph.database import Database, Query, Transaction

# How long a lease outlives a holder that was killed. A living holder renews it.
LEASE_SECONDS = 15
RENEW_SECONDS = LEASE_SECONDS / 5

_LOCK = Query("leases.lock", "MERGE (l:Lease {name: $name}) SET l._lock = true REMOVE l._lock")

_TAKE = Query(
    "leases.take",
    """
    MATCH (l:Lease {name: $name}) WHERE l.holder = $holder OR (NOT $renewing AND coalesce(l.until, 0) < timestamp())
    SET l.holder = $holder, l.until = timestamp() + 1000 * $seconds
    RETURN true
    """,
)

_RELEASE = Query("leases.release", "MATCH (l:Lease {name: $name, holder: $holder}) REMOVE l.holder, l.until")

_HELD = Query("leases.held", "MATCH (l:Lease) WHERE l.until >= timestamp() RETURN collect(l.name)")


@dataclass(frozen=True)
class Lease:
    name: str
    holder: str = field(default_factory=lambda: secrets.token_hex(8))
    # Set once it turns out that another has taken it, while this process was stalled or cut off from Neo4j.
    lost: threading.Event = field(default_factory=threading.Event)


class Leases:
    def __init__(self, db: Database) -> None:
        self._db = db

    @contextmanager
    def attempt(self, name: str) -> Iterator[Lease | None]:
        """Yield the lease if it was free, and renew it until the block ends."""
        lease = Lease(name)
        if not self._take(lease, renewing=False):
            yield None
            return
        done = threading.Event()
        renewer = threading.Thread(target=self._renew, args=(lease, done), name=f"lease-{name}", daemon=True)
        renewer.start()
        try:
            yield lease
        finally:
            done.set()
            renewer.join()
            with suppress(Unavailable):
                self._db.run(_RELEASE, name=name, holder=lease.holder)

    def held(self) -> set[str]:
        return set(self._db.run(_HELD)[0][0])

    def _take(self, lease: Lease, renewing: bool) -> bool:
        def work(tx: Transaction) -> bool:
            tx.run(_LOCK, name=lease.name)
            return bool(tx.run(_TAKE, name=lease.name, holder=lease.holder, renewing=renewing, seconds=LEASE_SECONDS))

        return self._db.write(work)

    def _renew(self, lease: Lease, done: threading.Event) -> None:
        while not done.wait(RENEW_SECONDS):
            with suppress(Unavailable):
                if not self._take(lease, renewing=True):
                    lease.lost.set()
                    return
