"""Keeping processes alive: one that dies is started again, after a pause that doubles while it keeps dying."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from app.local.console import say
from app.local.process import Process
from core.errors import SetupError

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)
# A run that lasts this long has recovered, and the pauses begin afresh.
STEADY_SECONDS = 120

_POLL_SECONDS = 0.2


@dataclass
class _Watch:
    process: Process
    started: float
    deaths: int = 0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, processes: Iterable[Process], clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._watches = [_Watch(process, clock()) for process in processes]

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        while not until():
            self.check()
            time.sleep(_POLL_SECONDS)

    def check(self) -> None:
        now = self._clock()
        for watch in self._watches:
            if watch.restart_at is None:
                if not watch.process.is_running():
                    self._plan_restart(watch, now)
            elif now >= watch.restart_at:
                watch.process.start()
                watch.started, watch.restart_at = now, None

    def _plan_restart(self, watch: _Watch, now: float) -> None:
        process = watch.process
        watch.deaths = 1 if now - watch.started >= STEADY_SECONDS else watch.deaths + 1
        if watch.deaths > len(PAUSES):
            raise SetupError(
                "keeps_dying",
                f"{process.name} ended {watch.deaths} times in a row ({process.ending}), so Wrenfeed has stopped. "
                f"{process.log.quote()}",
            )
        pause = PAUSES[watch.deaths - 1]
        watch.restart_at = now + pause
        say(f"{process.name} ended ({process.ending}); starting it again in {pause:g} s. See {process.log.path}")
