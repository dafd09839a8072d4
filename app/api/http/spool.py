"""Temporary files that hold uploads until they are whole, within a limit on their total size."""

import asyncio
import logging
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO

from core.errors import Unavailable

log = logging.getLogger(__name__)


class Spool:
    """One process's room for uploads, of which one owner gets half at most.

    Bytes count as they arrive. Were the declared size reserved, a few heads with no body would take all the room.
    """

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._total = 0
        self._by_owner: Counter[Hashable] = Counter()

    def require_room(self, owner: Hashable, size: int) -> None:
        if self._by_owner[owner] + size > self._max_bytes // 2:
            raise Unavailable("uploads_busy", "Too many of your uploads are under way. Try again when one has ended.")
        if self._total + size > self._max_bytes:
            raise _no_room()

    def take(self, owner: Hashable, size: int) -> None:
        self.require_room(owner, size)
        self._total += size
        self._by_owner[owner] += size

    def give_back(self, owner: Hashable, size: int) -> None:
        self._total -= size
        self._by_owner[owner] -= size
        if not self._by_owner[owner]:
            del self._by_owner[owner]


class SpooledBody:
    """One upload's file. It has no name, so it is gone even if the process is killed."""

    def __init__(self, spool: Spool, owner: Hashable, declared_size: int) -> None:
        spool.require_room(owner, declared_size)
        self._spool = spool
        self._owner = owner
        self._size = 0
        with _on_disk():
            self._file = TemporaryFile(prefix="wrenfeed-")  # noqa: SIM115

    def append(self, data: bytes) -> None:
        self._spool.take(self._owner, len(data))
        self._size += len(data)
        with _on_disk():
            self._file.write(data)

    def flushed(self) -> IO[bytes]:
        with _on_disk():
            self._file.flush()
        return self._file

    def close(self) -> None:
        self._spool.give_back(self._owner, self._size)
        # Freeing a large file takes long enough to hold up the loop.
        asyncio.get_running_loop().run_in_executor(None, self._close)

    def _close(self) -> None:
        with suppress(OSError):
            self._file.close()


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.error("an upload could not be written to a temporary file", extra={"fields": {"cause": str(error)}})
        raise _no_room() from error


def _no_room() -> Unavailable:
    return Unavailable("uploads_busy", "There is no room for another upload. Try again shortly.")
