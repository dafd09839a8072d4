"""Says why an account is suggested. The evidence is found, or checked, as it is read, and passes the gate."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from app.feed.hydration import Hydrator
from app.feed.views import AuthorView, Views
from app.services.suggestions.candidates import Candidate, Candidates
from app.services.suggestions.communities import Communities
from core.suggestions import Advice, ReasonKind
from core.viewer_state import FOLLOWING, MUTING
from core.visibility import HydrationState, is_public, shows_activity, visible_account
from graph.store import Graph
from graph.suggestions.friends_of_friends import Link

SHOWN_WITNESSES = 3


class ReasonView(Struct, omit_defaults=True):
    kind: ReasonKind
    text: str
    users: list[AuthorView] | None = None
    hashtag: str | None = None
    community: dict[str, str] | None = None


class Reasons:
    def __init__(self, graph: Graph, hydrator: Hydrator, communities: Communities, views: Views) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self._communities = communities
        self._views = views

    def to_follow(
        self,
        state: HydrationState,
        picked: Sequence[Candidate],
        links: Mapping[int, Link],
        advice: Advice,
        pool: Candidates,
    ) -> dict[int, ReasonView]:
        """The most personal reason that holds for each."""
        reasons = {}
        for id_, witnesses in self._witnesses(state, picked, links).items():
            followees = [user for user in witnesses if state.relations.get(int(user.id), 0) & FOLLOWING]
            if links[id_].follows_back:
                reasons[id_] = ReasonView("follows_you", "Follows you")
            elif id_ in advice.engaged:
                reasons[id_] = ReasonView("engaged", "You favorited, answered or retweeted their tweets")
            elif followees:
                reasons[id_] = ReasonView("followed_by", f"Followed by {_names(followees)}", followees)
        reasons |= self._hashtags(state, [one.user_id for one in picked if one.user_id not in reasons])
        for one in picked:
            if one.user_id not in reasons:
                reasons[one.user_id] = self._impersonal(state, one, links[one.user_id], pool)
        return reasons

    def similar(
        self, state: HydrationState, picked: Sequence[Candidate], links: Mapping[int, Link]
    ) -> dict[int, ReasonView]:
        """An account has none unless it shares a follower whose follows the viewer may see."""
        return {
            id_: ReasonView("shared_followers", f"Both are followed by {_names(users)}", users)
            for id_, users in self._witnesses(state, picked, links).items()
            if users
        }

    def _witnesses(
        self, state: HydrationState, picked: Sequence[Candidate], links: Mapping[int, Link]
    ) -> dict[int, list[AuthorView]]:
        found = {one.user_id: links[one.user_id].witnesses for one in picked}
        self._hydrator.hydrate(state, user_ids=[id_ for ids in found.values() for id_ in ids])

        def shown(ids: list[int]) -> list[AuthorView]:
            told = (id_ for id_ in ids if shows_activity(state, id_) and not state.relations.get(id_, 0) & MUTING)
            accounts = [account for id_ in told if (account := visible_account(state, id_))]
            return [self._views.author(account) for account in accounts[:SHOWN_WITNESSES]]

        return {id_: shown(ids) for id_, ids in found.items()}

    def _hashtags(self, state: HydrationState, ids: list[int]) -> dict[int, ReasonView]:
        topics = self._graph.suggestions.topics([state.viewer_id, *ids]) if ids else {}
        own = {topic.tag for topic in topics.get(state.viewer_id, ())}
        shared = [(id_, topic) for id_ in ids for topic in topics.get(id_, ()) if topic.tag in own]
        self._hydrator.hydrate(state, [topic.witness for _, topic in shared])
        return {
            id_: ReasonView("hashtag", f"Tweets about #{topic.tag}", hashtag=topic.tag)
            for id_, topic in reversed(shared)
            if is_public(state, topic.witness)
        }

    def _impersonal(self, state: HydrationState, candidate: Candidate, link: Link, pool: Candidates) -> ReasonView:
        community = pool.communities.get(link.shared_community) if link.shared_community else None
        if community and candidate.user_id in community.accounts:
            [view] = self._communities.shown(state, [community])
            named = {"id": view.id, "name": view.name}
            return ReasonView("popular_in_community", "Popular in your community", community=named)
        if candidate.source == "well_known":
            return ReasonView("well_known", "Well known here")
        return ReasonView("near_you", "Close to people you know")


def _names(users: Sequence[AuthorView]) -> str:
    *first, last = (f"@{user.username}" for user in users)
    return f"{', '.join(first)} and {last}" if first else last
