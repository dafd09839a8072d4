"""Home timelines over HTTP, warm and cold."""

import random
import time
from pathlib import Path
from statistics import median

import requests

from app.local.console import say
from benchmarks.instance import Figure, Instance
from benchmarks.served import EMPTY_PATH
from benchmarks.wrk import drive
from cache.links import Call, as_is
from graph.database import Query

HOME = "/v1/timelines/home"
READERS = 1000
BUSIEST = 3000
COLD_READS = 50
ROUNDS = 3
BUDGET_MS = 500

_USERS = Query("bench.users", "MATCH (u:User {origin: 'import'}) WITH u ORDER BY u.handle RETURN collect(u.id)")
_BUSIEST = Query("bench.busiest", "MATCH (u:User) WITH u ORDER BY u.tweets_count DESC LIMIT $n RETURN collect(u.id)")


def _has_full_page(session: requests.Session, instance: Instance, token: str) -> bool:
    response = session.get(instance.url + HOME, headers={"Authorization": f"Bearer {token}"}, timeout=30)
    response.raise_for_status()
    return len(response.json()["items"]) == 20


def warm_readers(instance: Instance) -> list[str]:
    """The tokens of users, drawn at random, whose first page is full and now cached."""
    users = instance.wrenfeed.graph.db.run(_USERS)[0][0]
    random.Random(1).shuffle(users)
    tokens = []
    with requests.Session() as session:
        for user_id in users:
            if _has_full_page(session, instance, token := instance.wrenfeed.access.issue_token(user_id)):
                tokens.append(token)
            if len(tokens) == READERS:
                break
    return tokens


def warm_pages(instance: Instance, seconds: int, scratch: Path) -> list[Figure]:
    say("Timing warm pages")
    tokens = warm_readers(instance)
    rounds = [
        [drive(instance.url + path, tokens, seconds, scratch) for path in (HOME, EMPTY_PATH)] for _ in range(ROUNDS)
    ]
    home, empty = sorted(rounds, key=lambda loads: loads[0].rate / loads[1].rate)[ROUNDS // 2]
    return [
        Figure(
            f"Warm home pages of 20 tweets, {len(tokens):,} readers",
            f"{home.rate:,.0f}/s, p99 {home.p99_ms:.0f} ms",
            f"empty Flask route: {empty.rate:,.0f}/s",
            f"{home.rate / empty.rate:.2f}",
        )
    ]


def first_read(instance: Instance) -> list[Figure]:
    say("Timing first reads")
    wrenfeed = instance.wrenfeed
    reader = wrenfeed.accounts.create(f"reader_{wrenfeed.clock()}", None).id
    busiest = wrenfeed.graph.db.run(_BUSIEST, n=BUSIEST)[0][0]
    wrenfeed.graph.bulk.add_follows([(reader, followee) for followee in busiest if followee != reader])
    instance.wait_for_outbox("bulk")
    token, times = wrenfeed.access.issue_token(reader), []
    with requests.Session() as session:
        for _ in range(COLD_READS + 1):
            wrenfeed.cache.valkey.one(Call((b"FLUSHALL",), (), (), as_is))
            began = time.perf_counter()
            if not _has_full_page(session, instance, token):
                raise RuntimeError("The first read gave a short page.")
            times.append(1000 * (time.perf_counter() - began))
    first, *rest = times
    budget = f"budget: {BUDGET_MS} ms"
    return [
        Figure(
            f"First read, following the {len(busiest):,} busiest",
            f"median {median(rest):.0f} ms, slowest of {len(rest)} {max(rest):.0f} ms",
            budget,
            f"{max(rest) / BUDGET_MS:.2f}",
        ),
        Figure("The same, as the first read since the start", f"{first:.0f} ms", budget, f"{first / BUDGET_MS:.2f}"),
    ]
