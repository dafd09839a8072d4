"""Progress lines for the person who is waiting."""

import sys
from contextlib import suppress


def say(line: str) -> None:
    # A closed terminal must not keep the servers from being stopped.
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)
