"""Lets several test runs share one set of servers."""

import fcntl
from contextlib import contextmanager


@contextmanager
def taking_turn(settings):
    """Wait until no other run uses the servers, and keep the others out until the block ends."""
    with (settings.home / "tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
