"""For the few things that happen in another thread or process."""

import time

import psutil


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


def wait_until_frozen(pid):
    """Wait until a process has stopped.

    SIGSTOP takes hold only once one of a process's threads gets a turn, and until then the others serve on.
    """
    eventually(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
