"""The `rollup` job. It counts the last few days, those since its last run, and those that an import has changed."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from cache.store import Cache
from core.clock import DAY
from core.errors import CacheUnavailable
from core.ids import time_of
from core.usage import TOP, WEEK, GraphShape, Usage, day_of, week_of
from graph.store import Graph

# Tweets go on gathering favorites for a while, so their days are counted again.
RECOUNTED = 2 * DAY


def roll_up(graph: Graph, cache: Cache, at: int, now: int) -> str:
    today, store = day_of(at), graph.usage
    since = day_of(graph.instance.get("rolled_up_at") or store.first_sign_up() or at)
    marks = store.stale_days()
    changed = {*marks, *range(min(since, today - RECOUNTED), today + DAY, DAY)}
    # A day's active users also count towards the six after it.
    days = sorted({later for day in changed for later in range(day, min(day + WEEK, today + DAY), DAY)})
    active = lru_cache(maxsize=8)(store.active)

    for day in days:
        if day in changed:
            authors, usage, leaders = store.count(day)
            users = {*authors, *store.active(day)}
            with suppress(CacheUnavailable):
                users |= cache.traffic.visitors(day)
            # Valkey remembers a visitor for days, and would bring back one whom the purge has taken out.
            store.store_active(day, users - graph.account_status.deleted_since(day))
            store.store(day, leaders)
        else:
            usage = store.read(Usage, day, day + 1).get(day, Usage())
        week = {earlier: active(earlier) for earlier in range(day - WEEK + DAY, day + DAY, DAY)}
        since_monday = set[int]().union(*(users for earlier, users in week.items() if earlier >= week_of(day)))
        cohorts = Counter(week_of(time_of(user_id)) for user_id in since_monday)
        weekly = len(set[int]().union(*week.values()))
        store.store(day, replace(usage, daily_active=len(week[day]), weekly_active=weekly, cohorts=dict(cohorts)))

    # The graph is known only as it is now, whatever time the run is for.
    store.store(day_of(now), _shape(graph))
    store.settle({day: mark for day, mark in marks.items() if day <= today})
    graph.instance.put(rolled_up_at=at)
    return f"counted {len(changed):,} days"


def _shape(graph: Graph) -> GraphShape:
    bands = Counter[int]()
    for followers, accounts in graph.usage.accounts_by_followers().items():
        bands[followers.bit_length()] += accounts
    distribution = [bands[band] for band in range(max(bands, default=-1) + 1)]
    return GraphShape(distribution, graph.communities.latest(), graph.communities.most_influential(TOP))
