"""The home timeline by merit, and why a tweet is or is not in it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from app.feed.hydration import Hydrator
from app.feed.reader import Reader
from app.feed.sources import Sources
from app.feed.views import AuthorView, TweetView
from cache.store import SIGNAL_LIFE, Cache
from core.clock import Clock
from core.errors import GraphUnavailable
from core.paging import Bounds
from core.policy import HomeOrder
from core.popularity import CANDIDATES, Scored, Signals, ranked, score
from core.tweets import Tweet
from core.visibility import IN_HOME, Facts, Verdict, belongs_in_home, home_page_rule, home_verdict, visible_tweet
from graph.store import Graph


class Explanation(NamedTuple):
    verdict: Verdict
    in_timeline: bool
    retweeted_by: AuthorView | None = None
    scored: Scored | None = None
    popular: bool = False
    rank: int | None = None


class Popular:
    def __init__(
        self, graph: Graph, cache: Cache, hydrator: Hydrator, reader: Reader, sources: Sources, clock: Clock
    ) -> None:
        self._graph = graph
        self._cache = cache
        self._hydrator = hydrator
        self._reader = reader
        self._sources = sources
        self._clock = clock

    def page(
        self, user_id: int, order: HomeOrder, remaining: Sequence[int] | None, count: int
    ) -> tuple[list[TweetView], list[int]]:
        """Gives the ids that are left, too. The first page fixes the order, so that moving scores disturb nothing."""
        facts = Facts(user_id)
        if remaining is None:
            remaining = [item.tweet.id for item in _arrange(user_id, self._candidates(facts), order)]
        items: list[TweetView] = []
        rest = list(remaining)
        while rest and len(items) < count:
            now, rest = rest[: count - len(items)], rest[count - len(items) :]
            self._hydrator.load(facts, now)
            tweets = [visible_tweet(facts, id_) for id_ in now]
            items += [self._reader.views.tweet(facts, t) for t in tweets if t and belongs_in_home(facts, t)]
        return items, rest

    def why(self, user_id: int, tweet_id: int) -> Explanation:
        facts, tweet = self._reader.tweet(user_id, tweet_id)
        verdict, sharer = home_verdict(facts, tweet), None
        if verdict not in IN_HOME and (retweet := self._retweet_in_home(facts, tweet)):
            account = facts.accounts[retweet.author_id]
            tweet, verdict, sharer = retweet, "retweeted", self._reader.views.author(account) if account else None
        if verdict not in IN_HOME:
            return Explanation(verdict, False)
        candidates, original_id = self._candidates(facts), tweet.retweet_of_id or tweet.id
        for rank, item in enumerate(_arrange(user_id, candidates, "ranked"), 1):
            if item.original.id == original_id:
                return Explanation(verdict, True, sharer, item, bool(_arrange(user_id, [item], "popular")), rank)
        return Explanation(verdict, True, sharer)

    def _retweet_in_home(self, facts: Facts, tweet: Tweet) -> Tweet | None:
        entries = self._graph.engagement.retweets_by_followees(facts.viewer_id, tweet.id)
        self._hydrator.load(facts, [id_ for id_, _ in entries], [author_id for _, author_id in entries])
        retweets = (visible_tweet(facts, id_) for id_, _ in entries)
        return next((retweet for retweet in retweets if retweet and belongs_in_home(facts, retweet)), None)

    def _candidates(self, facts: Facts) -> list[Scored]:
        """Newest first."""
        source = partial(self._sources.home, facts.viewer_id, None)
        tweets = self._reader.scan(facts, source, Bounds(), CANDIDATES, home_page_rule(CANDIDATES)).items
        pairs = [(tweet, facts.tweets.get(tweet.retweet_of_id) or tweet) for tweet in tweets]
        signals, now = self._signals(facts.viewer_id, {original.author_id for _, original in pairs}), self._clock()
        return [score(tweet, original, signals, now) for tweet, original in pairs]

    def _signals(self, user_id: int, authors: Collection[int]) -> Signals:
        """They move slowly, so they are cached for a while. Without Neo4j, raw engagement has to do."""
        engagement, now = self._graph.engagement, self._clock()

        def key(id_: int) -> tuple[int, int]:
            # Each user's period ends at another moment, so that they are not all loaded at once.
            return id_, (now + id_) // SIGNAL_LIFE

        with suppress(GraphUnavailable):
            usual = self._cache.usual.get(
                list(map(key, authors)),
                lambda keys: {key(id_): value for id_, value in engagement.usual([id_ for id_, _ in keys]).items()},
            )
            own = key(user_id)
            interactions = self._cache.interactions.get([own], lambda _: {own: engagement.interactions(user_id)})[own]
            return Signals({id_: value or 0.0 for (id_, _), value in usual.items()}, interactions or {})
        return Signals({}, {})


def _arrange(user_id: int, candidates: list[Scored], order: HomeOrder) -> list[Scored]:
    if order == "ranked":
        return ranked(candidates)
    return [
        item for item in candidates if item.popular and user_id not in (item.tweet.author_id, item.original.author_id)
    ]
