"""Lists of tweets."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from app.feed.reader import Reader, pulled
from app.feed.sources import Sources
from app.feed.views import Sendable, TweetView
from app.feed.watermark import DeliveryWatermark
from app.services.accounts.directory import Directory
from cache.calls import Prefetch
from core.ids import MAX_ID
from core.paging import Bounds, Page
from core.text import hashtag_keys
from core.users import UserRef
from core.visibility import HydrationState, home_page_rule
from graph.store import Graph


class Newer(NamedTuple):
    """Where polling goes on. `rewind_id`, if set, is where it must go back to once it has reached the top."""

    min_id: int
    rewind_id: int | None
    caught_up: bool


class Timelines:
    def __init__(
        self, graph: Graph, directory: Directory, reader: Reader, sources: Sources, watermark: DeliveryWatermark
    ) -> None:
        self._graph = graph
        self._directory = directory
        self._reader = reader
        self._sources = sources
        self._watermark = watermark

    def home(
        self, identify: Callable[[Prefetch], int], bounds: Bounds, count: int, rewind_id: int | None = None
    ) -> tuple[Page[Sendable], Newer]:
        """`identify` gives the reader's id, and may run the errand that it is handed, which saves a round trip."""
        # Read before the timeline is: everything up to it is then certain to be in what is read.
        watermark = self._watermark.get().safe_to_resume(bounds.after if rewind_id is None else rewind_id)
        ahead = self._sources.prefetch_home(bounds, count + 1)
        user_id = identify(ahead)
        state, source, to_send = (
            HydrationState(user_id),
            partial(self._sources.home, user_id, ahead),
            self._reader.views.to_send,
        )
        tweets, rest = self._reader.scan(state, source, bounds, count, home_page_rule(count))
        page = Page([to_send(state, tweet) for tweet in tweets], rest)
        return page, _newer(bounds, rest, min(watermark, MAX_ID if rewind_id is None else rewind_id))

    def of_user(self, viewer_id: int, user: UserRef, bounds: Bounds, count: int) -> Page[TweetView]:
        source = partial(self._sources.author, self._visible(viewer_id, user))
        return self._reader.tweets(viewer_id, source, bounds, count)

    def favorites(self, viewer_id: int, user: UserRef, bounds: Bounds, count: int) -> Page[TweetView]:
        source = pulled(self._graph.favorites.by_user, self._visible(viewer_id, user))
        return self._reader.tweets(viewer_id, source, bounds, count)

    def replies(self, viewer_id: int, tweet_id: int, bounds: Bounds, count: int) -> Page[TweetView]:
        _, tweet = self._reader.original(viewer_id, tweet_id)
        source = partial(self._graph.conversations.replies, viewer_id, tweet.id)
        return self._reader.tweets(viewer_id, source, bounds, count)

    def thread(self, viewer_id: int, tweet_id: int, bounds: Bounds, count: int) -> Page[TweetView]:
        _, tweet = self._reader.original(viewer_id, tweet_id)
        source = partial(self._graph.conversations.thread, viewer_id, tweet.conversation_id or tweet.id)
        return self._reader.tweets(viewer_id, source, bounds, count)

    def tagged(self, viewer_id: int, tag: str, bounds: Bounds, count: int) -> Page[TweetView]:
        keys = [key.removeprefix("#") for key in hashtag_keys(tag)]
        source = partial(self._graph.conversations.tagged, viewer_id, keys)
        return self._reader.tweets(viewer_id, source, bounds, count)

    def _visible(self, viewer_id: int, user: UserRef) -> int:
        return self._reader.require_activity(viewer_id, self._directory.id_of(user))


def _newer(bounds: Bounds, rest: Bounds | None, watermark: int) -> Newer:
    """A tweet can still turn up anywhere above the horizon, so a walk that passes it must come back to it."""
    if bounds.upward and rest:
        # With `rewind_id` the next page is known to be part of a walk, and is not sent back to a late commit again.
        return Newer(rest.after, watermark, caught_up=False)
    return Newer(min(watermark, max(bounds.before - 1, 0)), None, caught_up=bounds.before == MAX_ID)
