"""Turns ids into the facts that the gate and the views need, in batches: from Valkey, and the rest from the graph."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from cache.store import Cache
from core.clock import MINUTE, Clock
from core.errors import CacheUnavailable
from core.ids import time_of
from core.traffic import Meter
from core.users import NOBODY, Profile
from core.viewer_state import BLOCKED_BY, ViewerState
from core.visibility import HydrationRequest, HydrationState
from graph.store import Graph

# More at once could outlast Valkey's time-out, and be taken for an outage.
FETCH_SIZE = 2000


class Hydrator:
    def __init__(self, graph: Graph, cache: Cache, clock: Clock, meter: Meter) -> None:
        self._graph = graph
        self._cache = cache
        self._clock = clock
        self._meter = meter

    def hydrate(
        self, state: HydrationState, tweet_ids: Iterable[int] = (), user_ids: Iterable[int] = ()
    ) -> HydrationState:
        """Add these tweets and users, and whatever they refer to. Naming the tweets' authors saves a round trip."""
        shown, users = set(tweet_ids), set(user_ids)
        # A quoted tweet is loaded, but not the one that it quotes in turn.
        quoted: set[int] = set()
        while True:
            _add_references(state, shown, quoted, users)
            new_tweets = [id_ for id_ in shown | quoted if id_ and id_ not in state.tweets]
            new_users = [id_ for id_ in users if id_ and id_ not in state.accounts]
            if not new_tweets and not new_users:
                return state
            self._fetch(state, new_tweets[:FETCH_SIZE], new_users[:FETCH_SIZE])

    def hydrate_each(self, wanted: Mapping[int, HydrationRequest]) -> dict[int, HydrationState]:
        """`hydrate` for many viewers, who share all but their ties. Nothing more may be loaded into these facts."""
        distinct, shared = set(wanted.values()), HydrationState(NOBODY)
        self.hydrate(shared, *({id_ for ids in column for id_ in ids} for column in zip(*distinct, strict=True)))
        needs = {}
        for one in distinct:
            shown, quoted, users = set(one.tweet_ids), set[int](), set(one.user_ids)
            _add_references(shared, shown, quoted, users)
            needs[one] = list(users - {0}), list((shown | quoted) - {0})
        cached: Sequence[ViewerState | None] = [None] * len(wanted)
        with suppress(CacheUnavailable):
            cached = self._cache.send(
                [self._cache.viewer_state.lookup(viewer, *needs[one]) for viewer, one in wanted.items()]
            )
        each = {}
        for (viewer, one), viewer_state in zip(wanted.items(), cached, strict=True):
            state = each[viewer] = HydrationState(viewer)
            state.tweets, state.accounts = shared.tweets, shared.accounts
            self._add_viewer_state(
                state, viewer_state or self._graph.viewer_state.some(viewer, *needs[one]), *needs[one]
            )
        return each

    def profiles(self, state: HydrationState, user_ids: Collection[int]) -> dict[int, Profile]:
        """Load whole profiles, with their counters."""
        return self._graph.users.profiles(user_ids) if user_ids else {}

    def warm(self, tweet_ids: Sequence[int], user_ids: Sequence[int]) -> None:
        """Cache what a delivery is about to make many people read."""
        self.hydrate(HydrationState(NOBODY), tweet_ids, user_ids)

    def _fetch(self, state: HydrationState, tweet_ids: list[int], user_ids: list[int]) -> None:
        cache, graph = self._cache, self._graph
        try:
            tweets, accounts, viewer_state = cache.valkey.many(
                [
                    cache.tweets.lookup(tweet_ids),
                    cache.accounts.lookup(user_ids),
                    cache.viewer_state.lookup(state.viewer_id, user_ids, tweet_ids),
                ]
            )
        except CacheUnavailable:
            tweets, accounts, viewer_state = {}, {}, None
        hits = len(tweets) + len(accounts)
        self._meter.lookups("object", hits, len(tweet_ids) + len(user_ids) - hits)
        if len(tweets) < len(tweet_ids):
            missing = [id_ for id_ in tweet_ids if id_ not in tweets]
            tweets |= cache.tweets.fill(missing, graph.tweets.by_id, self._stays_gone)
        if len(accounts) < len(user_ids):
            missing = [id_ for id_ in user_ids if id_ not in accounts]
            accounts |= cache.accounts.fill(missing, graph.users.accounts, self._stays_gone)
        state.tweets |= tweets
        state.accounts |= accounts
        if state.viewer_id != NOBODY:
            self._add_viewer_state(
                state,
                viewer_state or self._load_viewer_state(state.viewer_id, user_ids, tweet_ids),
                user_ids,
                tweet_ids,
            )

    def _load_viewer_state(self, viewer_id: int, user_ids: list[int], tweet_ids: list[int]) -> ViewerState:
        with suppress(CacheUnavailable):
            return self._cache.viewer_state.fill(viewer_id, user_ids, tweet_ids, self._graph.viewer_state.all)
        return self._graph.viewer_state.some(viewer_id, user_ids, tweet_ids)

    def _add_viewer_state(
        self, state: HydrationState, viewer_state: ViewerState, user_ids: list[int], tweet_ids: list[int]
    ) -> None:
        state.relations |= viewer_state.relations
        if viewer_state.lacks_blockers and (unchecked := viewer_state.unchecked(user_ids)):
            self._add_blockers(state, viewer_state.version, unchecked)
        state.tweet_relations |= viewer_state.tweet_relations
        if viewer_state.tweet_relations_from and (
            older := [id_ for id_ in tweet_ids if id_ < viewer_state.tweet_relations_from]
        ):
            state.tweet_relations |= self._graph.viewer_state.some(state.viewer_id, (), older).tweet_relations

    def _add_blockers(self, state: HydrationState, version: int, user_ids: list[int]) -> None:
        blockers = self._graph.viewer_state.blockers_among(state.viewer_id, user_ids)
        self._cache.viewer_state.note_blockers(state.viewer_id, version, user_ids, blockers)
        state.relations |= {id_: state.relations.get(id_, 0) | BLOCKED_BY for id_ in blockers}

    def _stays_gone(self, id_: int) -> bool:
        # A younger id may belong to a write that is about to commit.
        return time_of(id_) < self._clock() - MINUTE


def _add_references(state: HydrationState, shown: set[int], quoted: set[int], users: set[int]) -> None:
    for tweet in [tweet for id_ in shown if (tweet := state.tweets.get(id_))]:
        users.add(tweet.author_id)
        if tweet.retweet_of_id or tweet.quote_id or tweet.reply_to_id:
            shown.add(tweet.retweet_of_id)
            quoted.add(tweet.quote_id)
            users.update((tweet.retweet_of_user_id, tweet.quote_user_id, tweet.reply_to_user_id))
            if original := state.tweets.get(tweet.retweet_of_id):
                quoted.add(original.quote_id)
                users.add(original.quote_user_id)
