"""Progress on standard error, for the person who is waiting.

It imports only the standard library, since `make` uses it before anything is installed.
"""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

# The longest that a wait goes without a sign of life.
QUIET_SECONDS = 2.0
# Where every sign is a line of a log, a wait that has lasted for a minute gives fewer.
_LONG_WAIT_SECONDS, _LONG_QUIET_SECONDS = 60, 10
_TICK_SECONDS = 0.1
_ERASE_LINE = "\r\x1b[K"


@dataclass(eq=False)
class _Wait:
    doing: str
    detail: str = ""
    began: float = field(default_factory=time.monotonic)

    def describe(self, now: float) -> str:
        return f"{self.doing}{': ' if self.detail else ''}{self.detail} ({now - self.began:.0f} s)"


class _Console:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        # Outermost first. Only the innermost is shown.
        self._waits: list[_Wait] = []
        self._last_output = 0.0
        # The text on a terminal's last line, which the next output replaces.
        self._status = ""

    def say(self, line: str) -> None:
        """Write a line that stays."""
        with self._lock:
            self._erase_status()
            self._write(f"{line}\n")

    def progress(self, detail: str) -> None:
        """Tell the innermost wait how far it has come. This is cheap, and writes nothing by itself."""
        with self._lock:
            if self._waits:
                self._waits[-1].detail = detail

    @contextmanager
    def waiting(self, doing: str, log: Callable[[str], object] | None = None) -> Iterator[None]:
        """Show what the block is `doing` whenever it has been quiet for two seconds.

        A process whose standard error is a structured log passes the function that writes to it.
        """
        wait, done = _Wait(doing), threading.Event()

        def tick() -> None:
            while not done.wait(_TICK_SECONDS):
                with self._lock:
                    if self._waits[-1] is wait:
                        self._show(wait, log)

        ticker = threading.Thread(target=tick, name="progress", daemon=True)
        with self._lock:
            self._waits.append(wait)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
            with self._lock:
                self._waits.remove(wait)
                if not self._waits:
                    self._erase_status()

    def _show(self, wait: _Wait, log: Callable[[str], object] | None) -> None:
        now = time.monotonic()
        quiet = now - max(self._last_output, self._waits[0].began) + _TICK_SECONDS
        if log is None and _is_terminal():
            # A line that wraps cannot be erased.
            status = f"  {wait.describe(now)}"[: shutil.get_terminal_size().columns - 1]
            if status != self._status and (self._status or quiet >= QUIET_SECONDS):
                self._status = status
                self._write(_ERASE_LINE + status)
        elif quiet >= (QUIET_SECONDS if now - wait.began < _LONG_WAIT_SECONDS else _LONG_QUIET_SECONDS):
            if log:
                log(wait.describe(now))
                self._last_output = now
            else:
                self._write(f"  {wait.describe(now)}\n")

    def _erase_status(self) -> None:
        if self._status:
            self._status = ""
            self._write(_ERASE_LINE)

    def _write(self, text: str) -> None:
        self._last_output = time.monotonic()
        # A closed terminal must not keep the servers from being stopped.
        with suppress(OSError):
            print(text, end="", file=sys.stderr, flush=True)


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


_console = _Console()
say, progress, waiting = _console.say, _console.progress, _console.waiting
