"""The one way from ids to what a viewer gets: hydration, then the gate's rules, then views."""

from collections.abc import Callable, Sequence

from app.feed.hydration import Hydrator
from app.feed.views import TweetView, UserView, tweet_view, user_view
from core.errors import no_such_tweet, no_such_user
from core.paging import Bounds, Page, Row, Window, fill_page, window_of
from core.tweets import Tweet
from core.users import Account
from core.visibility import Facts, visible_account, visible_tweet
from graph.store import Graph

Source = Callable[[Bounds, int], Window[Row]]


class Reader:
    def __init__(self, graph: Graph, hydrator: Hydrator) -> None:
        self._graph = graph
        self._hydrator = hydrator

    def tweet(self, viewer_id: int, tweet_id: int) -> tuple[Facts, Tweet]:
        facts = self._hydrator.load(Facts(viewer_id), [tweet_id])
        if tweet := visible_tweet(facts, tweet_id):
            return facts, tweet
        raise no_such_tweet()

    def account(self, viewer_id: int, user_id: int) -> tuple[Facts, Account]:
        facts = self._hydrator.load(Facts(viewer_id), user_ids=[user_id])
        if account := visible_account(facts, user_id):
            return facts, account
        raise no_such_user()

    def tweets(
        self,
        viewer_id: int,
        source: Source[Row],
        bounds: Bounds,
        count: int,
        belongs: Callable[[Facts, Tweet], bool] = lambda facts, tweet: True,
    ) -> Page[TweetView]:
        """A row ends with a tweet's id and its author's. `belongs` can only narrow what the gate lets through."""
        facts = Facts(viewer_id)

        def show(rows: Sequence[Row]) -> list[TweetView | None]:
            self._hydrator.load(facts, [row[-2] for row in rows], [row[-1] for row in rows])
            tweets = [visible_tweet(facts, row[-2]) for row in rows]
            return [tweet_view(facts, tweet) if tweet and belongs(facts, tweet) else None for tweet in tweets]

        return fill_page(source, show, bounds, count)

    def users(self, viewer_id: int, source: Source[Row], bounds: Bounds, count: int) -> Page[UserView]:
        """A row ends with a user's id."""
        facts = Facts(viewer_id)

        def show(rows: Sequence[Row]) -> list[UserView | None]:
            ids = [row[-1] for row in rows]
            self._hydrator.load(facts, user_ids=ids)
            profiles = self._graph.users.profiles([id_ for id_ in ids if visible_account(facts, id_)])
            return [user_view(profiles[id_]) if id_ in profiles else None for id_ in ids]

        return fill_page(source, show, bounds, count)


def pulled(pull: Callable[[int, Bounds, int], Sequence[Row]], owner_id: int) -> Source[Row]:
    """A source for a list that is read straight from the graph."""
    return lambda bounds, limit: window_of(pull(owner_id, bounds, limit), limit)
