"""Fill leases. Of the readers who miss one key, the first takes its lease and fills it, and the others wait."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from cache.calls import Call
from cache.valkey import Valkey
from core.errors import CacheUnavailable

LEASE_SECONDS = 30
# After this long a waiting reader takes the holder to be dead, and fills the key under the same lease.
WAIT_SECONDS = 0.5
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.025


def new_lease() -> bytes:
    return b"L" + secrets.token_bytes(8)


def wait_while(is_leased: Callable[[], object]) -> None:
    """Poll until another reader's lease has ended, or the wait is over."""
    deadline, pause = time.monotonic() + WAIT_SECONDS, _FIRST_PAUSE
    while time.monotonic() < deadline:
        time.sleep(pause)
        if not is_leased():
            return
        pause = min(2 * pause, _LONGEST_PAUSE)


@contextmanager
def released_on_failure(valkey: Valkey, forget: Callable[[], Sequence[Call[object]]]) -> Iterator[None]:
    """Delete the leased keys if the block fails to load them, so that nobody waits for a fill that will not come."""
    try:
        yield
    except Exception:
        with suppress(CacheUnavailable):
            valkey.many(forget())
        raise
