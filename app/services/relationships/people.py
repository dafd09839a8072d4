"""Other people: their profiles, and following, muting and blocking them."""

from functools import partial

from app.feed.reader import Reader, pulled
from app.feed.views import UserView
from app.services.accounts.directory import Directory
from app.services.admin.runtime_settings import LiveSettings
from app.services.suggestions.acceptance import AcceptanceLog
from cache.store import Cache
from core import relations
from core.errors import Invalid, no_such_user
from core.paging import Bounds, Page
from core.users import NOBODY, UserRef
from core.viewer_state import BLOCKING, FOLLOWING, MUTING, REQUESTED, WATCHING
from core.visibility import listed_as_blocked, shows_profile
from graph.store import Graph


class People:
    def __init__(
        self,
        graph: Graph,
        cache: Cache,
        runtime_settings: LiveSettings,
        directory: Directory,
        reader: Reader,
        acceptance: AcceptanceLog,
    ) -> None:
        self._graph = graph
        self._cache = cache
        self._runtime_settings = runtime_settings
        self._directory = directory
        self._reader = reader
        self._acceptance = acceptance

    def profile(self, viewer_id: int, user: UserRef) -> UserView:
        user_id = self._directory.id_of(user)
        self._reader.require_account(viewer_id, user_id, shows_profile)
        for profile in self._graph.users.profiles([user_id]).values():
            view = self._reader.views.user(profile)
            if viewer_id != NOBODY:
                out, back = self._graph.relations.between(viewer_id, user_id)
                view.relationship = {
                    "following": bool(out & FOLLOWING),
                    "followed_by": bool(back & FOLLOWING),
                    "requested": bool(out & REQUESTED),
                    "notifying": bool(out & WATCHING),
                    "muting": bool(out & MUTING),
                    "blocking": bool(out & BLOCKING),
                }
            return view
        raise no_such_user()

    def follow(self, user_id: int, followee: UserRef, notify: bool | None = None) -> bool:
        """False if the follow awaits approval."""
        by_default = self._runtime_settings.get().notify_by_default
        pair = self.change(user_id, followee, partial(relations.follow, notify=notify, notify_by_default=by_default))
        self._acceptance.followed(user_id, pair.other.id)
        return bool(pair.out & FOLLOWING)

    def change(self, user_id: int, other: UserRef, transition: relations.Transition) -> relations.Pair:
        """This does not ask the gate, so that one can always undo a tie, and block back."""
        other_id = self._directory.id_of(other)
        if other_id == user_id:
            raise Invalid("self_relation", "You cannot follow, mute or block yourself.")
        pair, change = self._graph.relations.change(user_id, other_id, transition)
        self._cache.after_commit(change)
        return pair

    def followers(self, viewer_id: int, user: UserRef, bounds: Bounds, count: int) -> Page[UserView]:
        user_id = self._reader.require_activity(viewer_id, self._directory.id_of(user))
        source = pulled(partial(self._graph.relations.incoming, FOLLOWING), user_id)
        return self._reader.users(viewer_id, source, bounds, count)

    def following(self, viewer_id: int, user: UserRef, bounds: Bounds, count: int) -> Page[UserView]:
        user_id = self._reader.require_activity(viewer_id, self._directory.id_of(user))
        source = pulled(partial(self._graph.relations.outgoing, FOLLOWING), user_id)
        return self._reader.users(viewer_id, source, bounds, count)

    def requests(self, user_id: int, bounds: Bounds, count: int) -> Page[UserView]:
        source = pulled(partial(self._graph.relations.incoming, REQUESTED), user_id)
        return self._reader.users(user_id, source, bounds, count)

    def mutes(self, user_id: int, bounds: Bounds, count: int) -> Page[UserView]:
        source = pulled(partial(self._graph.relations.outgoing, MUTING), user_id)
        return self._reader.users(user_id, source, bounds, count)

    def blocks(self, user_id: int, bounds: Bounds, count: int) -> Page[UserView]:
        source = pulled(partial(self._graph.relations.outgoing, BLOCKING), user_id)
        return self._reader.users(user_id, source, bounds, count, listed_as_blocked)
