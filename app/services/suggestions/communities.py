"""Shows the stored communities and the most influential accounts, as far as a viewer may see them now."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.feed.hydration import Hydrator
from app.feed.reader import Reader
from app.feed.visible import (
    VisibleProfile,
)
from core.suggestions import Community, Influence
from core.users import NOBODY
from core.visibility import HydrationState, is_public, visible_account
from graph.store import Graph

SHOWN_ACCOUNTS = 5
NAME_PARTS = 3


class VisibleCommunity(NamedTuple):
    id: int
    name: str
    size: int
    hashtags: list[str]
    # By community id, this one included: how many follows lead there from here.
    follows: Mapping[int, int]
    x: float
    y: float


class InfluentialUser(NamedTuple):
    user: VisibleProfile
    influence: float
    community_id: int | None


class Communities:
    def __init__(self, graph: Graph, hydrator: Hydrator, reader: Reader) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self._reader = reader

    def largest(self) -> list[VisibleCommunity]:
        return self.shown(HydrationState(NOBODY), self._graph.communities.latest())

    def influential(self, rows: Sequence[Influence]) -> list[InfluentialUser]:
        profiles = self._reader.profiles(HydrationState(NOBODY), [row.user_id for row in rows])
        return [
            InfluentialUser(profiles[id_], round(influence, 3), community_id)
            for id_, influence, community_id in rows
            if id_ in profiles
        ]

    def shown(self, state: HydrationState, communities: Sequence[Community]) -> list[VisibleCommunity]:
        """Name communities by those of their hashtags and accounts that the viewer may see."""
        witnesses = [topic.witness for community in communities for topic in community.topics]
        self._hydrator.hydrate(state, witnesses, [id_ for one in communities for id_ in one.accounts[:SHOWN_ACCOUNTS]])
        return [_named(state, community) for community in communities]


def _named(state: HydrationState, community: Community) -> VisibleCommunity:
    tags = [topic.tag for topic in community.topics if is_public(state, topic.witness)]
    accounts = [found for id_ in community.accounts[:SHOWN_ACCOUNTS] if (found := visible_account(state, id_))]
    parts = [f"#{tag}" for tag in tags[: NAME_PARTS - 1]] + [f"@{account.username}" for account in accounts]
    name = ", ".join(parts[:NAME_PARTS]) or "Unnamed"
    return VisibleCommunity(community.id, name, community.size, tags, community.follows, community.x, community.y)
