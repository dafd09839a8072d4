"""What admins do about abuse. None of it asks the gate."""

from collections.abc import Sequence

from app.feed.views import UserView, Views
from app.services.accounts.directory import Directory
from cache.store import Cache
from core.errors import no_such_tweet
from core.paging import Bounds, Page, fill_page, window_of
from core.users import UserRef
from graph.store import Graph


class Moderation:
    def __init__(self, graph: Graph, cache: Cache, directory: Directory, views: Views) -> None:
        self._graph = graph
        self._cache = cache
        self._directory = directory
        self._views = views

    def set_suspended(self, user: UserRef, suspended: bool) -> bool:
        """Suspend an account or lift its suspension, and return whether that changed anything."""
        change = self._graph.account_status.set_suspended(self._directory.account(user).id, suspended)
        self._cache.after_commit(change)
        return bool(change.accounts)

    def suspended(self, bounds: Bounds, count: int) -> Page[UserView]:
        def show(rows: Sequence[tuple[int, int]]) -> list[UserView]:
            profiles = self._graph.users.profiles([user_id for _, user_id in rows])
            return [self._views.user(profiles[user_id]) for _, user_id in rows]

        return fill_page(
            lambda at, limit: window_of(self._graph.account_status.suspended(at, limit), limit), show, bounds, count
        )

    def remove_tweet(self, tweet_id: int) -> bool:
        """Delete anyone's tweet. Returns False if someone else deleted it at the same moment."""
        tweet = self._graph.tweets.by_id([tweet_id]).get(tweet_id)
        if tweet is None:
            raise no_such_tweet()
        self._cache.after_commit(change := self._graph.tweets.delete(tweet))
        return bool(change.deleted_tweets)
