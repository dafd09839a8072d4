"""Turning a request to stop into an orderly exit, whatever the main thread is doing."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from app.local.console import say


class _StopRequested(BaseException):
    """Raised by a signal to stop. It is not an Exception, so that no retry loop on the way up swallows it."""


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Unwind the block at Ctrl-C, SIGTERM or SIGHUP. Only the first counts, so that the clean-up is not cut short."""
    requested = False

    def request_stop(*_: object) -> None:
        nonlocal requested
        if not requested:
            requested = True
            raise _StopRequested

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        numbers.append(signal.SIGHUP)
    previous = {number: signal.signal(number, request_stop) for number in numbers}
    try:
        yield
    except _StopRequested:
        say("Stopped.")
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
