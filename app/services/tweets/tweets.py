"""What is done with a tweet once it exists."""

from app.feed.reader import Reader, pulled
from app.feed.views import TweetView, UserView
from app.services.admin.runtime_settings import LiveSettings
from cache.store import Cache
from core.errors import Forbidden, no_such_tweet, not_public
from core.paging import Bounds, Page
from core.visibility import is_public, shows_activity
from graph.store import Graph


class Tweets:
    def __init__(self, graph: Graph, cache: Cache, runtime_settings: LiveSettings, reader: Reader) -> None:
        self._graph = graph
        self._cache = cache
        self._runtime_settings = runtime_settings
        self._reader = reader

    def get(self, viewer_id: int, tweet_id: int) -> TweetView:
        return self._reader.views.tweet(*self._reader.tweet(viewer_id, tweet_id))

    def delete(self, user_id: int, tweet_id: int) -> None:
        _, tweet = self._reader.tweet(user_id, tweet_id)
        if tweet.author_id != user_id:
            raise Forbidden("not_author", "Only its author can delete a tweet.")
        change = self._graph.tweets.delete(tweet)
        if not change.deleted_tweets:
            raise no_such_tweet()
        self._cache.after_commit(change)

    def favorite(self, user_id: int, tweet_id: int) -> None:
        _, tweet = self._reader.original(user_id, tweet_id)
        self._cache.after_commit(self._graph.favorites.set(user_id, tweet.id, True))

    def unfavorite(self, user_id: int, tweet_id: int) -> None:
        """One's own mark can be taken back from a tweet that one no longer sees."""
        change = self._graph.favorites.set(user_id, tweet_id, False)
        if not change.viewer_state and (original_id := self._reader.original(user_id, tweet_id)[1].id) != tweet_id:
            change = self._graph.favorites.set(user_id, original_id, False)
        self._cache.after_commit(change)

    def retweet(self, user_id: int, tweet_id: int) -> None:
        state, original = self._reader.original(user_id, tweet_id)
        if not is_public(state, original.id):
            raise not_public()
        retweet, change = self._graph.tweets.retweet(user_id, original)
        self._cache.after_commit(change)
        self._cache.after_post(retweet, self._runtime_settings.get())

    def unretweet(self, user_id: int, tweet_id: int) -> None:
        retweet_by = self._graph.tweets.retweet_by
        retweet = retweet_by(user_id, tweet_id) or retweet_by(user_id, self._reader.original(user_id, tweet_id)[1].id)
        if retweet:
            self._cache.after_commit(self._graph.tweets.delete(retweet))

    def favorited_by(self, viewer_id: int, tweet_id: int, bounds: Bounds, count: int) -> Page[UserView]:
        source = pulled(self._graph.favorites.of_tweet, self._reader.original(viewer_id, tweet_id)[1].id)
        return self._reader.users(viewer_id, source, bounds, count, shows_activity)

    def retweeted_by(self, viewer_id: int, tweet_id: int, bounds: Bounds, count: int) -> Page[UserView]:
        source = pulled(self._graph.conversations.retweets, self._reader.original(viewer_id, tweet_id)[1].id)
        return self._reader.users(viewer_id, source, bounds, count, shows_activity)
