"""Posting, deleting and favoriting."""

import hashlib
from contextlib import suppress

import msgspec

from app.feed.reader import Reader, pulled
from app.feed.views import TweetView, UserView, tweet_view
from app.services.directory import Directory
from app.services.policy import LivePolicy
from cache.store import Cache
from core.errors import CacheUnavailable, Forbidden
from core.paging import Bounds, Page
from core.text import parse_tweet
from core.tweets import Receipt, Tweet, mentioned_handles, resolve_entities
from core.users import Account
from core.visibility import Facts
from graph.store import Graph


class Tweets:
    def __init__(self, graph: Graph, cache: Cache, policy: LivePolicy, directory: Directory, reader: Reader) -> None:
        self._graph = graph
        self._cache = cache
        self._policy = policy
        self._directory = directory
        self._reader = reader

    def post(self, author: Account, text: str, idempotency_key: str | None = None) -> TweetView:
        policy = self._policy.get()
        parsed = parse_tweet(text, policy.tweet_length)
        entities = resolve_entities(parsed, self._directory.ids_by_handle(mentioned_handles(parsed)))
        receipt = Receipt(idempotency_key, _fingerprint(parsed.text)) if idempotency_key else None
        tweet = self._graph.tweets.post(Tweet(0, author.id, parsed.text, entities), receipt)
        # Authors see their own tweets at once. Fan-out does this again, in case Valkey misses it.
        with suppress(CacheUnavailable):
            self._cache.push_own([(tweet.id, author.id)], policy)
        if tweet.version:
            return self.get(author.id, tweet.id)
        facts = Facts(author.id)
        facts.accounts[author.id] = author
        return tweet_view(facts, tweet)

    def get(self, viewer_id: int, tweet_id: int) -> TweetView:
        return tweet_view(*self._reader.tweet(viewer_id, tweet_id))

    def delete(self, user_id: int, tweet_id: int) -> None:
        _, tweet = self._reader.tweet(user_id, tweet_id)
        if tweet.author_id != user_id:
            raise Forbidden("not_author", "Only its author can delete a tweet.")
        self._cache.follow_commit(self._graph.tweets.delete(tweet))

    def set_favorite(self, user_id: int, tweet_id: int, wanted: bool) -> None:
        _, tweet = self._reader.tweet(user_id, tweet_id)
        self._cache.follow_commit(self._graph.favorites.set(user_id, tweet.id, wanted))

    def favorited_by(self, viewer_id: int, tweet_id: int, bounds: Bounds, count: int) -> Page[UserView]:
        _, tweet = self._reader.tweet(viewer_id, tweet_id)
        return self._reader.users(viewer_id, pulled(self._graph.favorites.of_tweet, tweet.id), bounds, count)


def _fingerprint(request: object) -> str:
    return hashlib.sha256(msgspec.json.encode(request)).hexdigest()
