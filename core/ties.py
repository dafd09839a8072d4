"""How a viewer stands to other users (relations) and to tweets (marks).

Both are plain bit sets, because a page tests them hundreds of times and enum flags are slow.
"""

from msgspec import Struct

FOLLOWING = 1
REQUESTED = 2
MUTING = 4
BLOCKING = 8
BLOCKED_BY = 16
# The viewer has asked to be notified of their new tweets.
WATCHING = 32

FAVORITED = 1
RETWEETED = 2


class Ties(Struct):
    """Ids that are left out have no bit set."""

    relations: dict[int, int] = {}
    marks: dict[int, int] = {}
    # Nothing is known of the marks on tweets with lower ids: a viewer's whole history is too much to cache.
    marks_from: int = 0


class BitChange(Struct, frozen=True):
    id: int
    on: int = 0
    off: int = 0


class TiesChange(Struct, frozen=True, omit_defaults=True):
    """One step in a viewer's ties. Steps are numbered without gaps, so the cache notices one that it missed."""

    user_id: int
    version: int
    relations: tuple[BitChange, ...] = ()
    marks: tuple[BitChange, ...] = ()

    @property
    def reshapes_home(self) -> bool:
        return any((change.on | change.off) & FOLLOWING for change in self.relations)
