"""The home timeline by merit, and why a tweet is or is not in it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from app.feed.hydration import Hydrator
from app.feed.lists import TweetList
from app.feed.reader import Reader
from app.feed.sources import Sources
from app.feed.visible import (
    VisibleAccount,
    VisibleTweet,
    reveal_account,
    reveal_tweet,
)
from cache.store import SIGNAL_LIFE, Cache
from core.callers import Caller
from core.clock import Clock
from core.errors import GraphUnavailable
from core.paging import Bounds
from core.popularity import CANDIDATES, Scored, Signals, arranged, score
from core.runtime_settings import HomeOrder
from core.tweets import Tweet
from core.visibility import (
    IN_HOME,
    HydrationState,
    Verdict,
    belongs_in_home,
    home_page_rule,
    home_verdict,
    is_or_follows,
    visible_tweet,
)
from graph.store import Graph


class Explanation(NamedTuple):
    verdict: Verdict
    in_timeline: bool
    retweeted_by: VisibleAccount | None = None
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
        self, caller: Caller, order: HomeOrder, remaining: Sequence[int] | None, count: int
    ) -> tuple[list[VisibleTweet], list[int]]:
        """Return a page, and the ids that are left. The first page fixes the order, however scores move."""
        state = caller.begin_own_read()
        if remaining is None:
            remaining = [item.tweet.id for item in arranged(caller.user.id, self._candidates(state), order)]
        shown: list[VisibleTweet] = []
        # Two batches at most, so that a made-up cursor costs no more than a first page.
        for batch in (remaining[: count + 1], remaining[count + 1 :]):
            if len(shown) <= count:
                self._hydrator.hydrate(state, batch)
                shown += [
                    one for id_ in batch if (one := reveal_tweet(state, id_)) and belongs_in_home(state, one.tweet)
                ]
        rest = remaining[remaining.index(shown[count].tweet.id) :] if len(shown) > count else []
        return shown[:count], list(rest)

    def why(self, caller: Caller, tweet_id: int) -> Explanation:
        """Run the home timeline's own rules on one tweet."""
        state, user_id = caller.begin_own_read(), caller.user.id
        tweet = self._reader.tweet(state, tweet_id).tweet
        verdict, sharer = home_verdict(state, tweet), None
        if verdict not in IN_HOME and (retweet := self._retweet_in_home(state, tweet)):
            tweet, verdict, sharer = retweet, "retweeted", reveal_account(state, retweet.author_id)
        if verdict not in IN_HOME:
            return Explanation(verdict, False)
        candidates, original_id = self._candidates(state), tweet.retweet_of_id or tweet.id
        for rank, item in enumerate(arranged(user_id, candidates, "ranked"), 1):
            if item.original.id == original_id:
                return Explanation(verdict, True, sharer, item, bool(arranged(user_id, [item], "popular")), rank)
        return Explanation(verdict, True, sharer)

    def _retweet_in_home(self, state: HydrationState, tweet: Tweet) -> Tweet | None:
        entries = self._graph.engagement.retweets_by_followees(state.viewer_id, tweet.id)
        self._hydrator.hydrate(state, [id_ for id_, _ in entries], [author_id for _, author_id in entries])
        retweets = (visible_tweet(state, id_) for id_, _ in entries)
        return next((retweet for retweet in retweets if retweet and belongs_in_home(state, retweet)), None)

    def _candidates(self, state: HydrationState) -> list[Scored]:
        """Score the home timeline's newest tweets, and return them newest first."""
        home = TweetList(partial(self._sources.home, state.viewer_id, None), home_page_rule(CANDIDATES))
        newest = self._reader.tweets(state, home, Bounds(), CANDIDATES).items
        pairs = [(one.tweet, (one.original or one).tweet) for one in newest]
        signals, now = self._signals(state, {original.author_id for _, original in pairs}), self._clock()
        return [score(tweet, original, signals, now) for tweet, original in pairs]

    def _signals(self, state: HydrationState, authors: Collection[int]) -> Signals:
        """Load what tweets are weighed against, from a cache that may be minutes old. Without Neo4j there is none."""
        engagement, now, user_id = self._graph.engagement, self._clock(), state.viewer_id

        def period(id_: int) -> int:
            # Each user's period ends at another moment, so that they are not all loaded at once.
            return (now + id_) // SIGNAL_LIFE

        def load_usual(keys: Collection[tuple[int, ...]]) -> dict[tuple[int, ...], float]:
            usual = engagement.usual({id_: bool(for_follower) for id_, _, for_follower in keys})
            return {key: usual[key[0]] for key in keys}

        with suppress(GraphUnavailable):
            keys = [(id_, period(id_), is_or_follows(state, id_)) for id_ in authors]
            usual = self._cache.usual.get(keys, load_usual)
            own = (user_id, period(user_id))
            interactions = self._cache.interactions.get([own], lambda _: {own: engagement.interactions(user_id)})[own]
            return Signals({key[0]: value or 0.0 for key, value in usual.items()}, interactions or {})
        return Signals({}, {})
