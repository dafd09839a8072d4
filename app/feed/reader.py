"""The one way from ids to what a viewer gets: hydration, then the gate's rules, then views."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from app.feed.hydration import Hydrator
from app.feed.views import TweetView, UserView, Views
from core.errors import NotFound, no_such_tweet, no_such_user
from core.paging import MAX_HIDDEN, Bounds, Page, Row, Window, fill_page, window_of
from core.tweets import Tweet
from core.visibility import HydrationState, shows_activity, visible_account, visible_tweet
from graph.store import Graph

Key = TypeVar("Key")
Source = Callable[[Bounds, int], Window[Row]]
# One of the gate's rules for people.
AccountRule = Callable[[HydrationState, int], object]


class Reader:
    def __init__(self, graph: Graph, hydrator: Hydrator, views: Views) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self.views = views

    def tweet(self, viewer_id: int, tweet_id: int) -> tuple[HydrationState, Tweet]:
        state = self._hydrator.hydrate(HydrationState(viewer_id), [tweet_id])
        if tweet := visible_tweet(state, tweet_id):
            return state, tweet
        raise no_such_tweet()

    def original(self, viewer_id: int, tweet_id: int) -> tuple[HydrationState, Tweet]:
        """Whatever is done to a retweet is done to the tweet that it shares."""
        state, tweet = self.tweet(viewer_id, tweet_id)
        return state, state.tweets.get(tweet.retweet_of_id) or tweet

    def require_account(self, viewer_id: int, user_id: int, rule: AccountRule = visible_account) -> HydrationState:
        state = self._hydrator.hydrate(HydrationState(viewer_id), user_ids=[user_id])
        if not rule(state, user_id):
            raise no_such_user()
        return state

    def require_activity(self, viewer_id: int, user_id: int) -> int:
        """For a user's own lists. Gives `user_id` back."""
        if not shows_activity(self.require_account(viewer_id, user_id), user_id):
            raise NotFound("account_protected", "This account is protected. Only its followers see this.")
        return user_id

    def tweets(
        self,
        viewer_id: int,
        source: Source[Row],
        bounds: Bounds,
        count: int,
        belongs: Callable[[HydrationState, Tweet], bool] = lambda state, tweet: True,
        budget: int | None = MAX_HIDDEN,
    ) -> Page[TweetView]:
        """A row ends with a tweet's id and its author's. `belongs` can only narrow what the gate lets through."""
        state, view = HydrationState(viewer_id), self.views.tweet
        tweets, rest = self.scan(state, source, bounds, count, belongs, budget)
        return Page([view(state, tweet) for tweet in tweets], rest)

    def scan(
        self,
        state: HydrationState,
        source: Source[Row],
        bounds: Bounds,
        count: int,
        belongs: Callable[[HydrationState, Tweet], bool],
        budget: int | None = MAX_HIDDEN,
    ) -> Page[Tweet]:
        """`tweets` without the views."""

        def show(rows: Sequence[Row]) -> list[Tweet | None]:
            self._hydrator.hydrate(state, [row[-2] for row in rows], [row[-1] for row in rows])
            tweets = [visible_tweet(state, row[-2]) for row in rows]
            return [tweet if tweet and belongs(state, tweet) else None for tweet in tweets]

        return fill_page(source, show, bounds, count, budget)

    def users(
        self,
        viewer_id: int,
        source: Source[Row],
        bounds: Bounds,
        count: int,
        rule: AccountRule = visible_account,
        budget: int | None = MAX_HIDDEN,
    ) -> Page[UserView]:
        """A row ends with a user's id."""
        state = HydrationState(viewer_id)

        def show(rows: Sequence[Row]) -> list[UserView | None]:
            ids = [row[-1] for row in rows]
            self._hydrator.hydrate(state, user_ids=ids)
            profiles = self._graph.users.profiles([id_ for id_ in ids if rule(state, id_)])
            return [self.views.user(profiles[id_]) if id_ in profiles else None for id_ in ids]

        return fill_page(source, show, bounds, count, budget)


def pulled(pull: Callable[[Key, Bounds, int], Sequence[Row]], key: Key) -> Source[Row]:
    """A source for a list that is read straight from the graph."""
    return lambda bounds, limit: window_of(pull(key, bounds, limit), limit)
