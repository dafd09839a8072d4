"""Says why an account is suggested. The evidence is found, or checked, as it is read, and passes the gate."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.feed.hydration import Hydrator
from app.feed.visible import (
    VisibleAccount,
    reveal_account,
)
from app.services.suggestions.candidates import Candidate, Candidates
from app.services.suggestions.communities import Communities, VisibleCommunity
from core.suggestions import Advice, ReasonKind
from core.viewer_state import FOLLOWING, MUTING
from core.visibility import HydrationState, is_public, shows_activity
from graph.store import Graph
from graph.suggestions.friends_of_friends import Link

SHOWN_WITNESSES = 3


class Reason(NamedTuple):
    kind: ReasonKind
    users: Sequence[VisibleAccount] = ()
    hashtag: str | None = None
    community: VisibleCommunity | None = None


class Reasons:
    def __init__(self, graph: Graph, hydrator: Hydrator, communities: Communities) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self._communities = communities

    def to_follow(
        self,
        state: HydrationState,
        picked: Sequence[Candidate],
        links: Mapping[int, Link],
        advice: Advice,
        pool: Candidates,
    ) -> dict[int, Reason]:
        """Return the most personal reason that holds for each."""
        reasons = {}
        for id_, witnesses in self._witnesses(state, picked, links).items():
            followees = [user for user in witnesses if state.relations.get(user.account.id, 0) & FOLLOWING]
            if links[id_].follows_back:
                reasons[id_] = Reason("follows_you")
            elif id_ in advice.engaged:
                reasons[id_] = Reason("engaged")
            elif followees:
                reasons[id_] = Reason("followed_by", followees)
        reasons |= self._hashtags(state, [one.user_id for one in picked if one.user_id not in reasons])
        for one in picked:
            if one.user_id not in reasons:
                reasons[one.user_id] = self._impersonal(state, one, links[one.user_id], pool)
        return reasons

    def similar(
        self, state: HydrationState, picked: Sequence[Candidate], links: Mapping[int, Link]
    ) -> dict[int, Reason]:
        """Return why each account is similar.

        An account has none unless it shares a follower whose follows the viewer may see.
        """
        return {
            id_: Reason("shared_followers", users)
            for id_, users in self._witnesses(state, picked, links).items()
            if users
        }

    def _witnesses(
        self, state: HydrationState, picked: Sequence[Candidate], links: Mapping[int, Link]
    ) -> dict[int, list[VisibleAccount]]:
        found = {one.user_id: links[one.user_id].witnesses for one in picked}
        self._hydrator.hydrate(state, user_ids=[id_ for ids in found.values() for id_ in ids])

        def shown(ids: list[int]) -> list[VisibleAccount]:
            told = (id_ for id_ in ids if shows_activity(state, id_) and not state.relations.get(id_, 0) & MUTING)
            return [account for id_ in told if (account := reveal_account(state, id_))][:SHOWN_WITNESSES]

        return {id_: shown(ids) for id_, ids in found.items()}

    def _hashtags(self, state: HydrationState, ids: list[int]) -> dict[int, Reason]:
        topics = self._graph.suggestions.topics([state.viewer_id, *ids]) if ids else {}
        own = {topic.tag for topic in topics.get(state.viewer_id, ())}
        shared = [(id_, topic) for id_ in ids for topic in topics.get(id_, ()) if topic.tag in own]
        self._hydrator.hydrate(state, [topic.witness for _, topic in shared])
        return {
            id_: Reason("hashtag", hashtag=topic.tag)
            for id_, topic in reversed(shared)
            if is_public(state, topic.witness)
        }

    def _impersonal(self, state: HydrationState, candidate: Candidate, link: Link, pool: Candidates) -> Reason:
        community = pool.communities.get(link.shared_community) if link.shared_community else None
        if community and candidate.user_id in community.accounts:
            [named] = self._communities.shown(state, [community])
            return Reason("popular_in_community", community=named)
        if candidate.source == "well_known":
            return Reason("well_known")
        return Reason("near_you")
