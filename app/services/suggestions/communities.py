"""Shows the stored communities and the most influential accounts, as far as a viewer may see them now."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from app.feed.hydration import Hydrator
from app.feed.views import AuthorView, UserView, Views
from core.suggestions import Community, Influence
from core.users import NOBODY
from core.visibility import HydrationState, is_public, visible_account
from graph.store import Graph

SHOWN_ACCOUNTS = 5
NAME_PARTS = 3


class CommunityView(Struct):
    id: str
    name: str
    size: int
    hashtags: list[str]
    accounts: list[AuthorView]
    # By community id, this one included: how many follows lead there from here.
    follows: dict[str, int]
    x: float
    y: float


class InfluenceView(NamedTuple):
    user: UserView
    influence: float
    community_id: str | None


class Communities:
    def __init__(self, graph: Graph, hydrator: Hydrator, views: Views) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self._views = views

    def largest(self) -> list[CommunityView]:
        return self.shown(HydrationState(NOBODY), self._graph.communities.latest())

    def influential(self, rows: Sequence[Influence]) -> list[InfluenceView]:
        profiles = self._graph.users.profiles([row.user_id for row in rows])
        return [
            InfluenceView(self._views.user(profiles[id_]), round(influence, 3), str(community) if community else None)
            for id_, influence, community in rows
            if profiles[id_].status == "active"
        ]

    def shown(self, state: HydrationState, communities: Sequence[Community]) -> list[CommunityView]:
        witnesses = [topic.witness for community in communities for topic in community.topics]
        self._hydrator.hydrate(state, witnesses, [id_ for one in communities for id_ in one.accounts[:SHOWN_ACCOUNTS]])
        return [self._view(state, community) for community in communities]

    def _view(self, state: HydrationState, community: Community) -> CommunityView:
        tags = [topic.tag for topic in community.topics if is_public(state, topic.witness)]
        accounts = [found for id_ in community.accounts[:SHOWN_ACCOUNTS] if (found := visible_account(state, id_))]
        parts = [f"#{tag}" for tag in tags[: NAME_PARTS - 1]] + [f"@{account.username}" for account in accounts]
        return CommunityView(
            str(community.id),
            ", ".join(parts[:NAME_PARTS]) or "Unnamed",
            community.size,
            tags,
            [self._views.author(account) for account in accounts],
            {str(id_): count for id_, count in community.follows.items()},
            community.x,
            community.y,
        )
