"""A child's output, kept in a file of bounded size."""

import time
from collections import deque
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

MAX_BYTES = 10 * 2**20
_CHUNK_BYTES = 2**16
_PAUSE_SECONDS = 0.02
_TAIL_LINES = 15


class Log:
    """A full file becomes NAME.1 and replaces the one before it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._recent: deque[bytes] = deque(maxlen=100)

    def follow(self, output: BufferedIOBase) -> None:
        self._recent.clear()
        with output:
            while chunk := output.read1(_CHUNK_BYTES):
                self._recent.append(chunk)
                # Reading goes on when the disk is full, or the child would block on its pipe.
                with suppress(OSError):
                    self._append(chunk)
                # A busy child's lines then come many at once. Waking for each took 8% of a core.
                if len(chunk) < _CHUNK_BYTES // 4:
                    time.sleep(_PAUSE_SECONDS)

    def quote(self) -> str:
        """Return the end of the latest run's output, without the stack frames that would hide a Java error."""
        lines = b"".join(self._recent.copy()).decode(errors="replace").splitlines()
        telling = [line for line in lines if line.strip() and not line.startswith(("\tat ", "\t... "))]
        if not telling:
            return f"It wrote nothing to {self.path}."
        return "\n    ".join([f"The end of {self.path}:", *(line[:400] for line in telling[-_TAIL_LINES:])])

    def _append(self, chunk: bytes) -> None:
        with self.path.open("ab") as file:
            file.write(chunk)
            if file.tell() >= MAX_BYTES:
                self.path.replace(f"{self.path}.1")
