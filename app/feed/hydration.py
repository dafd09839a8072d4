"""Turns ids into the facts that the gate and the views need, in batches: from Valkey, and the rest from the graph."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from cache.store import Cache
from core.clock import MINUTE, Clock
from core.errors import CacheUnavailable
from core.ids import time_of
from core.traffic import Meter
from core.users import NOBODY
from core.viewer_state import BLOCKED_BY, Ties
from core.visibility import Facts, Wanted
from graph.store import Graph

# More at once could outlast Valkey's time-out, and be taken for an outage.
FETCH_SIZE = 2000


class Hydrator:
    def __init__(self, graph: Graph, cache: Cache, clock: Clock, meter: Meter) -> None:
        self._graph = graph
        self._cache = cache
        self._clock = clock
        self._meter = meter

    def load(self, facts: Facts, tweet_ids: Iterable[int] = (), user_ids: Iterable[int] = ()) -> Facts:
        """Add these tweets and users, and whatever they refer to. Naming the tweets' authors saves a round trip."""
        shown, users = set(tweet_ids), set(user_ids)
        # A quoted tweet is loaded, but not the one that it quotes in turn.
        quoted: set[int] = set()
        while True:
            _add_references(facts, shown, quoted, users)
            new_tweets = [id_ for id_ in shown | quoted if id_ and id_ not in facts.tweets]
            new_users = [id_ for id_ in users if id_ and id_ not in facts.accounts]
            if not new_tweets and not new_users:
                return facts
            self._fetch(facts, new_tweets[:FETCH_SIZE], new_users[:FETCH_SIZE])

    def load_each(self, wanted: Mapping[int, Wanted]) -> dict[int, Facts]:
        """`load` for many viewers, who share all but their ties. Nothing more may be loaded into these facts."""
        distinct, shared = set(wanted.values()), Facts(NOBODY)
        self.load(shared, *({id_ for ids in column for id_ in ids} for column in zip(*distinct, strict=True)))
        needs = {}
        for one in distinct:
            shown, quoted, users = set(one.tweet_ids), set[int](), set(one.user_ids)
            _add_references(shared, shown, quoted, users)
            needs[one] = list(users - {0}), list((shown | quoted) - {0})
        cached: Sequence[Ties | None] = [None] * len(wanted)
        with suppress(CacheUnavailable):
            cached = self._cache.send([self._cache.ties.peek(viewer, *needs[one]) for viewer, one in wanted.items()])
        each = {}
        for (viewer, one), ties in zip(wanted.items(), cached, strict=True):
            facts = each[viewer] = Facts(viewer)
            facts.tweets, facts.accounts = shared.tweets, shared.accounts
            self._add_ties(facts, ties or self._graph.ties.some(viewer, *needs[one]), *needs[one])
        return each

    def warm(self, tweet_ids: Sequence[int], user_ids: Sequence[int]) -> None:
        """Cache what a delivery is about to make many people read."""
        self.load(Facts(NOBODY), tweet_ids, user_ids)

    def _fetch(self, facts: Facts, tweet_ids: list[int], user_ids: list[int]) -> None:
        cache, graph = self._cache, self._graph
        try:
            tweets, accounts, ties = cache.valkey.many(
                [
                    cache.tweets.peek(tweet_ids),
                    cache.accounts.peek(user_ids),
                    cache.ties.peek(facts.viewer_id, user_ids, tweet_ids),
                ]
            )
        except CacheUnavailable:
            tweets, accounts, ties = {}, {}, None
        hits = len(tweets) + len(accounts)
        self._meter.lookups("object", hits, len(tweet_ids) + len(user_ids) - hits)
        if len(tweets) < len(tweet_ids):
            missing = [id_ for id_ in tweet_ids if id_ not in tweets]
            tweets |= cache.tweets.fill(missing, graph.tweets.by_id, self._stays_gone)
        if len(accounts) < len(user_ids):
            missing = [id_ for id_ in user_ids if id_ not in accounts]
            accounts |= cache.accounts.fill(missing, graph.users.accounts, self._stays_gone)
        facts.tweets |= tweets
        facts.accounts |= accounts
        if facts.viewer_id != NOBODY:
            self._add_ties(facts, ties or self._missing_ties(facts.viewer_id, user_ids, tweet_ids), user_ids, tweet_ids)

    def _missing_ties(self, viewer_id: int, user_ids: list[int], tweet_ids: list[int]) -> Ties:
        with suppress(CacheUnavailable):
            return self._cache.ties.fill(viewer_id, user_ids, tweet_ids, self._graph.ties.all)
        return self._graph.ties.some(viewer_id, user_ids, tweet_ids)

    def _add_ties(self, facts: Facts, ties: Ties, user_ids: list[int], tweet_ids: list[int]) -> None:
        facts.relations |= ties.relations
        if ties.lacks_blockers and (unchecked := ties.unchecked(user_ids)):
            self._add_blockers(facts, ties.version, unchecked)
        facts.marks |= ties.marks
        if ties.marks_from and (older := [id_ for id_ in tweet_ids if id_ < ties.marks_from]):
            facts.marks |= self._graph.ties.some(facts.viewer_id, (), older).marks

    def _add_blockers(self, facts: Facts, version: int, user_ids: list[int]) -> None:
        blockers = self._graph.ties.blockers_among(facts.viewer_id, user_ids)
        self._cache.ties.note_blockers(facts.viewer_id, version, user_ids, blockers)
        facts.relations |= {id_: facts.relations.get(id_, 0) | BLOCKED_BY for id_ in blockers}

    def _stays_gone(self, id_: int) -> bool:
        # A younger id may belong to a write that is about to commit.
        return time_of(id_) < self._clock() - MINUTE


def _add_references(facts: Facts, shown: set[int], quoted: set[int], users: set[int]) -> None:
    for tweet in [tweet for id_ in shown if (tweet := facts.tweets.get(id_))]:
        users.add(tweet.author_id)
        if tweet.retweet_of_id or tweet.quote_id or tweet.reply_to_id:
            shown.add(tweet.retweet_of_id)
            quoted.add(tweet.quote_id)
            users.update((tweet.retweet_of_user_id, tweet.quote_user_id, tweet.reply_to_user_id))
            if original := facts.tweets.get(tweet.retweet_of_id):
                quoted.add(original.quote_id)
                users.add(original.quote_user_id)
