"""Tells each consumer of a worker when it has work. A write wakes the worker, and polling is the fallback."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from cache.live import WakeUps
from core.clock import Clock
from core.errors import CacheUnavailable, SetupError, Unavailable
from graph.outbox import Outbox

# Seconds between two looks at the outbox: at least, while wake-ups cannot be relied on, and at most.
SHORTEST_PAUSE, QUICK_POLL, SLOW_POLL = 0.05, 0.1, 1.0
# Work often leaves more that is due a little later, such as the next batch of an announcement.
QUICK_AFTER_WORK_SECONDS = 1.0


class Dispatcher:
    """`writers_wake` says whether every process that can write also sends wake-ups. Release 0.1.0 does not."""

    def __init__(self, outbox: Outbox, wake_ups: WakeUps, clock: Clock, writers_wake: Callable[[], bool]) -> None:
        self._outbox = outbox
        self._wake_ups = wake_ups
        self._clock = clock
        self._writers_wake = writers_wake
        self._woken = threading.Event()
        self._hears_wake_ups = False
        self._quick_until = 0.0
        self._has_work: dict[str, threading.Event] = {}

    def signals_for(self, consumers: Iterable[str]) -> dict[str, threading.Event]:
        """Return an event for each consumer, which is set when it has work and when the worker stops."""
        self._has_work = {name: threading.Event() for name in consumers}
        return self._has_work

    def listen(self, stop: threading.Event) -> None:
        """Listen for wake-ups until `stop` is set."""
        while not stop.is_set():
            with suppress(CacheUnavailable):
                for any_came in self._wake_ups.listen():
                    self._hears_wake_ups = True
                    if any_came:
                        self._woken.set()
                    if stop.is_set():
                        return
            self._hears_wake_ups = False
            stop.wait(SLOW_POLL)

    def run(self, stop: threading.Event) -> None:
        """Look at the outbox until `stop` is set, with one query for all consumers."""
        while not stop.is_set():
            self._woken.clear()
            with suppress(Unavailable, SetupError):
                for name in self._outbox.with_work(list(self._has_work), self._clock()):
                    self._has_work[name].set()
                    self._quick_until = time.monotonic() + QUICK_AFTER_WORK_SECONDS
            stop.wait(SHORTEST_PAUSE)
            self._woken.wait((SLOW_POLL if self.is_idle() else QUICK_POLL) - SHORTEST_PAUSE)

    def is_idle(self) -> bool:
        """Say whether there has been no work lately, and the next is sure to come with a wake-up."""
        return time.monotonic() > self._quick_until and self._hears_wake_ups and self._writers_wake()

    def release(self) -> None:
        """End every wait, once `stop` has been set."""
        for event in (self._woken, *self._has_work.values()):
            event.set()
