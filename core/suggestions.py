"""What the `suggestions` and `communities` jobs store, and what is recorded of the suggestions that were shown."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

MAX_DISMISSED = 10_000
MAX_BULK_USERS = 100

# Paging ends after this many.
MAX_LISTED = 500

ReasonKind = Literal[
    "follows_you",
    "engaged",
    "followed_by",
    "hashtag",
    "popular_in_community",
    "near_you",
    "well_known",
    "shared_followers",
]


class Position(NamedTuple):
    """Where paging goes on in a list that may be sorted afresh for each page."""

    # How many candidates to pass over, shown or not.
    offset: int = 0
    # The `fingerprint` of each account that earlier pages have shown.
    shown: tuple[int, ...] = ()


def fingerprint(user_id: int) -> int:
    """Return the half of an id that is enough to tell the accounts of one list apart, which keeps a cursor short."""
    return user_id & 0xFFFF_FFFF


class Topic(Struct, frozen=True, array_like=True, gc=False):
    """A hashtag's key, and a tweet with it. It may be shown only while that tweet is public."""

    tag: str
    witness: int


class Ranking(Struct, frozen=True, array_like=True):
    """A list of user ids, best first, and their scores in millionths."""

    ids: list[int] = []
    scores: list[int] = []


class Advice(Struct, frozen=True, array_like=True):
    """What one run found for one user."""

    suggested: Ranking = Ranking()
    similar: Ranking = Ranking()
    # Those of the suggested whose tweets the user has favorited, answered or retweeted.
    engaged: list[int] = []


class Community(Struct, frozen=True):
    # The id of its most influential member, so it tends to last from run to run.
    id: int
    size: int
    topics: tuple[Topic, ...]
    # User ids, most influential first.
    accounts: tuple[int, ...]
    # How many follows lead from here into each community, this one included.
    follows: dict[int, int]
    # Its place on a map, from -1 to 1.
    x: float
    y: float

    def without(self, user_ids: Collection[int]) -> "Community":
        return replace(self, accounts=tuple(id_ for id_ in self.accounts if id_ not in user_ids))


class Influence(NamedTuple):
    user_id: int
    # PageRank, scaled so that the average is 1.
    influence: float
    community_id: int | None


class Acceptance(NamedTuple):
    """How many of the suggestions served for one reason on one day (its start, in UTC) were then followed."""

    day: int
    reason: ReasonKind
    served: int
    followed: int
