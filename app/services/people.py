"""Other people: their profiles, and who follows whom."""

from app.feed.reader import Reader, pulled
from app.feed.views import UserView, user_view
from app.services.directory import Directory
from cache.store import Cache
from core.errors import Invalid, no_such_user
from core.paging import Bounds, Page
from core.users import NOBODY, UserRef
from graph.store import Graph


class People:
    def __init__(self, graph: Graph, cache: Cache, directory: Directory, reader: Reader) -> None:
        self._graph = graph
        self._cache = cache
        self._directory = directory
        self._reader = reader

    def profile(self, viewer_id: int, user: UserRef) -> UserView:
        user_id = self._visible(viewer_id, user)
        for profile in self._graph.users.profiles([user_id]).values():
            view = user_view(profile)
            if viewer_id != NOBODY:
                view.relationship = self._graph.follows.between(viewer_id, user_id)
            return view
        raise no_such_user()

    def follow(self, user_id: int, followee: UserRef) -> None:
        followee_id = self._directory.id_of(followee)
        if followee_id == user_id:
            raise Invalid("self_follow", "You cannot follow yourself.")
        self._cache.follow_commit(self._graph.follows.follow(user_id, followee_id))

    def unfollow(self, user_id: int, followee: UserRef) -> None:
        self._cache.follow_commit(self._graph.follows.unfollow(user_id, self._directory.account(followee).id))

    def followers(self, viewer_id: int, user: UserRef, bounds: Bounds, count: int) -> Page[UserView]:
        source = pulled(self._graph.follows.followers, self._visible(viewer_id, user))
        return self._reader.users(viewer_id, source, bounds, count)

    def following(self, viewer_id: int, user: UserRef, bounds: Bounds, count: int) -> Page[UserView]:
        source = pulled(self._graph.follows.following, self._visible(viewer_id, user))
        return self._reader.users(viewer_id, source, bounds, count)

    def _visible(self, viewer_id: int, user: UserRef) -> int:
        return self._reader.account(viewer_id, self._directory.id_of(user))[1].id
