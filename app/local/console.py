"""Progress lines for the person who is waiting."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress


def say(line: str) -> None:
    # A closed terminal must not keep the servers from being stopped.
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def now_and_then(seconds: float = 3) -> Callable[[str], None]:
    """A `say` for progress, which drops the lines that come too soon after the last."""
    last = time.monotonic()

    def progress(line: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            say(f"  {line}")

    return progress
