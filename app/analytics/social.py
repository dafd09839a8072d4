"""Trends, the social graph and suggestions."""

from math import ceil

from msgspec import Struct

from app.analytics.period import Period, to_date
from app.services.suggestions.communities import VisibleCommunity
from app.wiring import Wrenfeed
from core.clock import to_iso
from core.text.direction import shown_name
from core.usage import TOP, GraphShape, day_of
from core.users import NOBODY
from core.visibility import HydrationState

MOST_RUNS = 100


class TrendRow(Struct):
    as_of: str
    rank: int
    name: str
    key: str
    kind: str
    authors: int
    expected_authors: float
    score: float
    related: str


class FollowersRow(Struct):
    fewest: int
    most: int
    accounts: int


class CommunityRow(Struct):
    id: str
    name: str
    size: int
    x: float
    y: float


class LinkRow(Struct):
    source: str
    target: str
    follows: int


class InfluenceRow(Struct):
    id: str
    username: str
    display_name: str
    followers: int
    influence: float
    community_id: str | None


class AcceptanceRow(Struct):
    day: str
    reason: str
    served: int
    followed: int


def trends(wrenfeed: Wrenfeed, period: Period) -> list[TrendRow]:
    """What trended at up to 100 moments of the range, each against its baseline"""
    return [
        TrendRow(
            to_iso(run.as_of),
            rank,
            trend.term.name,
            trend.term.key,
            trend.kind,
            trend.authors,
            trend.expected_authors,
            trend.score,
            ", ".join(term.name for term in trend.related),
        )
        for run in wrenfeed.trends.history(*period, step=ceil((period.end - period.start) / MOST_RUNS))
        for rank, trend in enumerate(run.trends, 1)
    ]


def followers(wrenfeed: Wrenfeed, period: Period) -> list[FollowersRow]:
    """How many accounts have how many followers, at the end of the range"""
    bands = _stored_shape(wrenfeed, period).followers
    return [FollowersRow(2**band // 2, 2**band - 1, accounts) for band, accounts in enumerate(bands)]


def communities(wrenfeed: Wrenfeed, period: Period) -> list[CommunityRow]:
    """The largest communities and their places on a map, at the end of the range"""
    return [CommunityRow(str(one.id), one.name, one.size, one.x, one.y) for one in _communities(wrenfeed, period)]


def community_links(wrenfeed: Wrenfeed, period: Period) -> list[LinkRow]:
    """The follows within and between communities, at the end of the range"""
    return [
        LinkRow(str(one.id), str(target), follows)
        for one in _communities(wrenfeed, period)
        for target, follows in one.follows.items()
    ]


def influence(wrenfeed: Wrenfeed, period: Period) -> list[InfluenceRow]:
    """The accounts with the highest PageRank, where 1 is average, at the end of the range"""
    if _is_current(wrenfeed, period):
        ranked = wrenfeed.graph.communities.most_influential(TOP)
    else:
        ranked = _stored_shape(wrenfeed, period).influential
    rows = []
    for shown, rank, community_id in wrenfeed.communities.influential(ranked):
        user, community = shown.profile, str(community_id) if community_id else None
        rows.append(InfluenceRow(str(user.id), user.username, shown_name(user), user.followers_count, rank, community))
    return rows


def acceptance(wrenfeed: Wrenfeed, period: Period) -> list[AcceptanceRow]:
    """Suggestions served by day and reason, and how many of them were followed"""
    return [AcceptanceRow(to_date(one.day), *one[1:]) for one in wrenfeed.graph.acceptance.counts(*period)]


def _is_current(wrenfeed: Wrenfeed, period: Period) -> bool:
    return period.end > day_of(wrenfeed.clock())


def _stored_shape(wrenfeed: Wrenfeed, period: Period) -> GraphShape:
    return next(iter(wrenfeed.graph.usage.read(GraphShape, 0, period.end, limit=1).values()), GraphShape())


def _communities(wrenfeed: Wrenfeed, period: Period) -> list[VisibleCommunity]:
    if _is_current(wrenfeed, period):
        return wrenfeed.communities.largest()
    return wrenfeed.communities.shown(HydrationState(NOBODY), _stored_shape(wrenfeed, period).communities)
