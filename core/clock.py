"""Time is milliseconds since 1970, and comes from a clock that tests can replace."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Generic, TypeVar

Clock = Callable[[], int]

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)

_MINUTES = [f"{minute // 60:02d}:{minute % 60:02d}" for minute in range(24 * 60)]
_SECONDS = [f"{second:02d}" for second in range(60)]
_MILLIS = [f"{ms:03d}" for ms in range(1000)]

T = TypeVar("T")


def system_clock() -> int:
    return time.time_ns() // 1_000_000


def to_datetime(ms: int) -> datetime:
    return _EPOCH + ms * _MILLISECOND


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def to_iso(ms: int) -> str:
    # Tables, because a page has dozens of times and formatting each afresh shows in its cost.
    return (
        f"{_date(ms // DAY)}T{_MINUTES[ms % DAY // MINUTE]}:{_SECONDS[ms % MINUTE // SECOND]}.{_MILLIS[ms % SECOND]}Z"
    )


@lru_cache(maxsize=4096)
def _date(day: int) -> str:
    return to_datetime(day * DAY).date().isoformat()


class Recent(Generic[T]):
    """A value that a process fetches at most once a second."""

    def __init__(self, clock: Clock, fetch: Callable[[], T]) -> None:
        self._clock = clock
        self._fetch = fetch
        self._held: tuple[int, T] | None = None

    def get(self) -> T:
        now, held = self._clock(), self._held
        if held is None or not 0 <= now - held[0] < SECOND:
            held = self._held = (now, self._fetch())
        return held[1]

    def forget(self) -> None:
        self._held = None
