"""The one way from ids to what a viewer gets: hydration, then the gate's rules, then views."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from app.feed.hydration import Hydrator
from app.feed.views import TweetView, UserView, Views
from core.errors import NotFound, no_such_tweet, no_such_user
from core.paging import MAX_HIDDEN, Bounds, Page, Row, Window, fill_page, window_of
from core.tweets import Tweet
from core.visibility import Facts, shows_activity, visible_account, visible_tweet
from graph.store import Graph

Key = TypeVar("Key")
Source = Callable[[Bounds, int], Window[Row]]
# One of the gate's rules for people.
AccountRule = Callable[[Facts, int], object]


class Reader:
    def __init__(self, graph: Graph, hydrator: Hydrator, views: Views) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self.views = views

    def tweet(self, viewer_id: int, tweet_id: int) -> tuple[Facts, Tweet]:
        facts = self._hydrator.load(Facts(viewer_id), [tweet_id])
        if tweet := visible_tweet(facts, tweet_id):
            return facts, tweet
        raise no_such_tweet()

    def original(self, viewer_id: int, tweet_id: int) -> tuple[Facts, Tweet]:
        """Whatever is done to a retweet is done to the tweet that it shares."""
        facts, tweet = self.tweet(viewer_id, tweet_id)
        return facts, facts.tweets.get(tweet.retweet_of_id) or tweet

    def require_account(self, viewer_id: int, user_id: int, rule: AccountRule = visible_account) -> Facts:
        facts = self._hydrator.load(Facts(viewer_id), user_ids=[user_id])
        if not rule(facts, user_id):
            raise no_such_user()
        return facts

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
        belongs: Callable[[Facts, Tweet], bool] = lambda facts, tweet: True,
        budget: int | None = MAX_HIDDEN,
    ) -> Page[TweetView]:
        """A row ends with a tweet's id and its author's. `belongs` can only narrow what the gate lets through."""
        facts, view = Facts(viewer_id), self.views.tweet
        tweets, rest = self.scan(facts, source, bounds, count, belongs, budget)
        return Page([view(facts, tweet) for tweet in tweets], rest)

    def scan(
        self,
        facts: Facts,
        source: Source[Row],
        bounds: Bounds,
        count: int,
        belongs: Callable[[Facts, Tweet], bool],
        budget: int | None = MAX_HIDDEN,
    ) -> Page[Tweet]:
        """`tweets` without the views."""

        def show(rows: Sequence[Row]) -> list[Tweet | None]:
            self._hydrator.load(facts, [row[-2] for row in rows], [row[-1] for row in rows])
            tweets = [visible_tweet(facts, row[-2]) for row in rows]
            return [tweet if tweet and belongs(facts, tweet) else None for tweet in tweets]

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
        facts = Facts(viewer_id)

        def show(rows: Sequence[Row]) -> list[UserView | None]:
            ids = [row[-1] for row in rows]
            self._hydrator.load(facts, user_ids=ids)
            profiles = self._graph.users.profiles([id_ for id_ in ids if rule(facts, id_)])
            return [self.views.user(profiles[id_]) if id_ in profiles else None for id_ in ids]

        return fill_page(source, show, bounds, count, budget)


def pulled(pull: Callable[[Key, Bounds, int], Sequence[Row]], key: Key) -> Source[Row]:
    """A source for a list that is read straight from the graph."""
    return lambda bounds, limit: window_of(pull(key, bounds, limit), limit)
