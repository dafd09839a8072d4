"""Ids are `unix_ms << 16 | tail`. They exceed 2^53, so they must never pass through a float."""

import random
import threading

from core.clock import SECOND, Clock

TAIL_BITS = 16
MAX_ID = 2**63 - 1

# A write commits within this long of taking its id, or fails, unless Neo4j stalls. See graph/timelines/watermarks.py.
COMMIT_WINDOW = 10 * SECOND


def first_id_at(ms: int) -> int:
    return ms << TAIL_BITS


def time_of(id_: int) -> int:
    return id_ >> TAIL_BITS


def parse_id(text: str) -> int | None:
    if text.isascii() and text.isdigit() and len(text) <= 19 and int(text) <= MAX_ID:
        return int(text)
    return None


class IdSource:
    """Makes ids that rise within a process.

    Processes can collide; constraints catch that, and the write is tried again.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._next = 0

    def take(self, count: int = 1) -> int:
        """Take `count` consecutive ids, and return the first."""
        with self._lock:
            now = first_id_at(self._clock())
            first = self._next if self._next > now else now | random.getrandbits(TAIL_BITS - 1)
            self._next = first + count
            return first
