"""What following, muting and blocking do to a pair of users. The graph stores the difference."""

from collections.abc import Callable
from typing import NamedTuple

from core.errors import NotFound, no_such_user
from core.users import Account
from core.viewer_state import BLOCKED_BY, BLOCKING, FOLLOWING, MUTING, REQUESTED, WATCHING

_TOWARD = FOLLOWING | REQUESTED | WATCHING


class Pair(NamedTuple):
    """The edges from the actor to `other`, and those back, as bits."""

    out: int
    back: int
    other: Account

    def seen_by_actor(self) -> int:
        return self.out | (BLOCKED_BY if self.back & BLOCKING else 0)

    def seen_by_other(self) -> int:
        return self.back | (BLOCKED_BY if self.out & BLOCKING else 0)


Transition = Callable[[Pair], Pair]


def follow(pair: Pair, notify: bool | None = None, notify_by_default: bool = False) -> Pair:
    """Return the pair after a follow, or a request to follow.

    Without `notify`, a new follow takes the default and a repeated one stays as it is.
    """
    if (pair.out | pair.back) & BLOCKING or pair.other.status != "active":
        raise no_such_user()
    if notify is None:
        notify = bool(pair.out & WATCHING) if pair.out & _TOWARD else notify_by_default
    relation = REQUESTED if pair.other.protected and not pair.out & FOLLOWING else FOLLOWING
    return pair._replace(out=pair.out & ~_TOWARD | relation | (WATCHING if notify else 0))


def unfollow(pair: Pair) -> Pair:
    """Return the pair after an unfollow, which also withdraws a request."""
    return pair._replace(out=pair.out & ~_TOWARD)


def approve(pair: Pair) -> Pair:
    if not pair.back & _TOWARD:
        raise NotFound("request_not_found", "This user has not asked to follow you.")
    return pair._replace(back=pair.back & ~REQUESTED | FOLLOWING)


def remove_follower(pair: Pair) -> Pair:
    """Return the pair after removing a follower, which also refuses a request."""
    return pair._replace(back=pair.back & ~_TOWARD)


def mute(pair: Pair) -> Pair:
    return pair._replace(out=pair.out | MUTING)


def unmute(pair: Pair) -> Pair:
    return pair._replace(out=pair.out & ~MUTING)


def block(pair: Pair) -> Pair:
    return pair._replace(out=pair.out & ~_TOWARD | BLOCKING, back=pair.back & ~_TOWARD)


def unblock(pair: Pair) -> Pair:
    return pair._replace(out=pair.out & ~BLOCKING)
