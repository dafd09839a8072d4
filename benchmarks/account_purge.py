"""The purge of a very large account, and what it costs those who go on using the instance."""

import itertools
import time
from collections.abc import Callable

import requests

from app.local.console import say
from benchmarks.figures import Figure, p99
from benchmarks.instance import Instance
from core.clock import DAY
from core.ids import first_id_at
from core.tweets import Tweet

SIZE = 100_000
_BATCH = 5000


def _large_account(instance: Instance) -> tuple[int, list[int]]:
    """Create an account with SIZE tweets and SIZE new followers, and return it with those."""
    wrenfeed = instance.wrenfeed
    bulk, now = wrenfeed.graph.importing, wrenfeed.clock()
    leaver, fans = wrenfeed.accounts.create(f"leaver_{now}", None).id, []
    for start in range(0, SIZE, _BATCH):
        names = {number: f"fan_{now}_{number}" for number in range(start, start + _BATCH)}
        _, created = bulk.ensure_users({name: name for name in names.values()})
        bulk.add_follows([(fan, leaver) for fan in created])
        bulk.add_tweets({name: Tweet(first_id_at(now - DAY + at), leaver, name) for at, name in names.items()})
        fans += created
    instance.wait_for_outbox("bulk")
    return leaver, fans


def _p99_ms(instance: Instance, tokens: list[str], go_on: Callable[[], bool]) -> float:
    """Return the p99 of posting and then reading the home timeline, by one follower after another."""
    times = []
    with requests.Session() as session:
        for token in itertools.takewhile(lambda _: go_on(), itertools.cycle(tokens)):
            session.headers["Authorization"] = f"Bearer {token}"
            began = time.perf_counter()
            session.post(f"{instance.url}/v1/tweets", json={"text": "Still here."}, timeout=30).raise_for_status()
            session.get(f"{instance.url}/v1/timelines/home", timeout=30).raise_for_status()
            times.append(1000 * (time.perf_counter() - began))
            time.sleep(0.05)
    return p99(times)


def _for_seconds(seconds: int) -> Callable[[], bool]:
    until = time.monotonic() + seconds
    return lambda: time.monotonic() < until


def purge(instance: Instance) -> list[Figure]:
    say("Timing a purge")
    wrenfeed = instance.wrenfeed
    leaver, fans = _large_account(instance)
    tokens = [wrenfeed.access.issue_token(fan) for fan in fans[:: SIZE // 100]]
    _p99_ms(instance, tokens, _for_seconds(8))  # This round only warms up.
    before = _p99_ms(instance, tokens, _for_seconds(15))

    headers = {"Authorization": f"Bearer {wrenfeed.access.issue_token(leaver)}"}
    began = time.monotonic()
    requests.delete(f"{instance.url}/v1/me", headers=headers, timeout=30).raise_for_status()
    hidden = time.monotonic() - began
    during = _p99_ms(instance, tokens, lambda: leaver in wrenfeed.graph.purge.deleted_accounts())
    purged = time.monotonic() - began
    return [
        Figure(
            f"Deleting an account of {SIZE:,} followers and tweets",
            f"hidden in {1000 * hidden:.0f} ms, purged in {purged:.0f} s",
        ),
        Figure(
            "A follower's post and read meanwhile",
            f"p99 {during:.0f} ms",
            f"before: {before:.0f} ms",
            f"{during / before:.1f}",
        ),
    ]
