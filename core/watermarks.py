"""How far delivery has come, and how a cursor gets back to a write that committed behind it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.clock import SECOND
from core.ids import MAX_ID, first_id_at, time_of
from core.paging import Bounds


class LateCommit(NamedTuple):
    """A write that committed when readers had already been told that nothing more would come up to `watermark`."""

    id: int
    watermark: int


class Progress(NamedTuple):
    """How far delivery has come: every tweet with an id up to `watermark` has been delivered."""

    watermark: int
    late_commits: Sequence[LateCommit] = ()

    def safe_to_resume(self, cursor: int) -> int:
        """Return where a reader who has had everything up to `cursor` must go on, once they have reached the top."""
        resumed = rewound(cursor, self.late_commits)
        return min(resumed, self.watermark) if resumed < cursor else self.watermark


def rewound(cursor: int, late_commits: Iterable[LateCommit]) -> int:
    """Return `cursor`, or an earlier one if it may have been given out before a late commit below it."""
    return min(
        (watermark_below(late.id) for late in late_commits if late.id <= cursor <= late.watermark), default=cursor
    )


def watermark_below(id_: int) -> int:
    """Return the last id of the second before. A cursor so made does not give away the id of a hidden tweet."""
    return first_id_at(time_of(id_) // SECOND * SECOND) - 1


class Newer(NamedTuple):
    """Where polling goes on. `rewind_id`, if set, is where it must go back to once it has reached the top."""

    min_id: int
    rewind_id: int | None
    caught_up: bool


def next_poll(bounds: Bounds, rest: Bounds | None, watermark: int) -> Newer:
    """Return where to poll after a page. A tweet can still turn up above the watermark, so a walk comes back to it."""
    if bounds.upward and rest:
        # With `rewind_id` the next page is known to be part of a walk, and is not sent back to a late commit again.
        return Newer(rest.after, watermark, caught_up=False)
    return Newer(min(watermark, max(bounds.before - 1, 0)), None, caught_up=bounds.before == MAX_ID)
