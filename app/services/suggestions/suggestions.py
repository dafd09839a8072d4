"""Who to follow, and similar accounts. Whatever has changed since the job ran is taken into account here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from app.feed.hydration import Hydrator
from app.feed.reader import Reader
from app.feed.views import UserView
from app.services.accounts.directory import Directory
from app.services.suggestions.acceptance import AcceptanceLog
from app.services.suggestions.candidates import Candidate, Candidates
from app.services.suggestions.reasons import Reasons, ReasonView
from core.clock import Clock, to_iso
from core.errors import Invalid
from core.suggestions import MAX_LISTED, Advice, Position, ReasonKind, fingerprint
from core.users import NOBODY, UserRef, handle_of
from core.viewer_state import FOLLOWING, MUTING, REQUESTED
from core.visibility import HydrationState, visible_account
from graph.store import Graph
from graph.suggestions.suggestions import Stored


class SuggestionView(Struct):
    user: UserView
    score: float
    reason: ReasonView


class SuggestionPage(NamedTuple):
    items: list[SuggestionView]
    rest: Position | None


class UserSuggestionsView(Struct):
    user_id: str
    generated_at: str
    suggestions: list[SuggestionView]


class Suggestions:
    def __init__(
        self,
        graph: Graph,
        directory: Directory,
        hydrator: Hydrator,
        reader: Reader,
        reasons: Reasons,
        log: AcceptanceLog,
        clock: Clock,
    ) -> None:
        self._graph = graph
        self._directory = directory
        self._hydrator = hydrator
        self._reader = reader
        self._reasons = reasons
        self._log = log
        self._clock = clock

    def for_user(self, user_id: int, start: Position, count: int) -> tuple[SuggestionPage, str]:
        """A page, and the time at which its list was made."""
        at, advice = self._stored([user_id])[user_id]
        page = self._to_follow(user_id, advice, Candidates(self._graph), start, count)
        self._log.served({user_id: _kinds(page.items)})
        return page, to_iso(at)

    def for_users(self, users: Sequence[UserRef], count: int) -> list[UserSuggestionsView]:
        """What each would get themselves. Unknown, suspended and deleted users are left out."""
        known = self._directory.ids_by_handle({handle_of(user) for user in users if isinstance(user, str)})
        asked = dict.fromkeys(user if isinstance(user, int) else known.get(handle_of(user), NOBODY) for user in users)
        state, pool = self._hydrator.hydrate(HydrationState(NOBODY), user_ids=asked), Candidates(self._graph)
        lists = [
            UserSuggestionsView(str(id_), to_iso(at), self._to_follow(id_, advice, pool, Position(), count).items)
            for id_, (at, advice) in self._stored([id_ for id_ in asked if visible_account(state, id_)]).items()
        ]
        self._log.served({int(one.user_id): _kinds(one.suggestions) for one in lists})
        return lists

    def similar(self, viewer_id: int, user: UserRef, start: Position, count: int) -> SuggestionPage:
        user_id = self._reader.require_activity(viewer_id, self._directory.id_of(user))
        state = HydrationState(viewer_id)

        def explain(picked: Sequence[Candidate]) -> Mapping[int, ReasonView]:
            links = self._graph.friends_of_friends.links("followers", user_id, [one.user_id for one in picked])
            return self._reasons.similar(state, picked, links)

        candidates = Candidates(self._graph).similar(user_id, self._stored([user_id])[user_id].advice)
        return self._page(state, candidates, MUTING, explain, start, count)

    def dismiss(self, user_id: int, other: UserRef) -> None:
        other_id = self._directory.id_of(other)
        if other_id == user_id:
            raise Invalid("self_relation", "You cannot dismiss yourself.")
        self._reader.require_account(user_id, other_id)
        self._graph.suggestions.dismiss(user_id, other_id)

    def _stored(self, ids: Sequence[int]) -> dict[int, Stored]:
        """Those whom the job has not seen get an empty list, as of now."""
        stored, unseen = self._graph.suggestions.stored(ids), Stored(self._clock(), Advice())
        return {id_: stored.get(id_, unseen) for id_ in ids}

    def _to_follow(self, user_id: int, advice: Advice, pool: Candidates, start: Position, count: int) -> SuggestionPage:
        state = HydrationState(user_id)

        def explain(picked: Sequence[Candidate]) -> Mapping[int, ReasonView]:
            links = self._graph.friends_of_friends.links("following", user_id, [one.user_id for one in picked])
            wanted = [one for one in picked if one.user_id in links and not links[one.user_id].dismissed]
            return self._reasons.to_follow(state, wanted, links, advice, pool)

        return self._page(state, pool.suggested(user_id, advice), FOLLOWING | REQUESTED | MUTING, explain, start, count)

    def _page(
        self,
        state: HydrationState,
        candidates: Iterator[Candidate],
        unwanted: int,
        explain: Callable[[Sequence[Candidate]], Mapping[int, ReasonView]],
        start: Position,
        count: int,
    ) -> SuggestionPage:
        """Leaves out those to whom the viewer has an `unwanted` tie, and those for whom `explain` has no reason."""

        def allowed(id_: int) -> bool:
            tied = id_ == state.viewer_id or state.relations.get(id_, 0) & unwanted
            return not tied and visible_account(state, id_) is not None

        shown = set(start.shown)
        rest = (one for one in islice(candidates, start.offset, None) if fingerprint(one.user_id) not in shown)
        found: list[tuple[Candidate, ReasonView]] = []
        # One more than the page tells whether there is a next. The few to spare save most second rounds.
        while len(found) <= count and (batch := list(islice(rest, count + 5))):
            self._hydrator.hydrate(state, user_ids=[one.user_id for one in batch])
            picked = [one for one in batch if allowed(one.user_id)]
            reasons = explain(picked) if picked else {}
            found += [(one, reasons[one.user_id]) for one in batch if one.user_id in reasons]
        profiles = self._graph.users.profiles([one.user_id for one, _ in found[:count]])
        items = [
            SuggestionView(self._reader.views.user(profiles[one.user_id]), float(f"{one.score:.4g}"), reason)
            for one, reason in found[:count]
        ]
        end = Position(start.offset, (*start.shown, *(fingerprint(one.user_id) for one, _ in found[:count])))
        return SuggestionPage(items, end if len(found) > count and end.offset + len(end.shown) <= MAX_LISTED else None)


def _kinds(items: Sequence[SuggestionView]) -> dict[int, ReasonKind]:
    return {int(item.user.id): item.reason.kind for item in items}
