"""The suggestions and communities jobs as a worker runs them, and what they cost delivery meanwhile."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median

import requests

from app.local.console import say
from benchmarks.figures import Figure, spread
from benchmarks.instance import Instance
from core.callers import Caller
from core.suggestions import MAX_BULK_USERS

JOBS = ("suggestions", "communities")
TWEET_SECONDS = 0.5
READERS = 300


def run(instance: Instance) -> list[Figure]:
    wrenfeed = instance.wrenfeed
    author, reader = (wrenfeed.accounts.create(f"{name}_{wrenfeed.clock()}", None).id for name in ("author", "reader"))
    wrenfeed.people.follow(Caller(wrenfeed.directory.account(reader)), author)
    figures = []
    with (
        _session(wrenfeed.access.issue_token(author)) as posting,
        _session(wrenfeed.access.issue_token(reader)) as reading,
    ):
        # The first tweet finds no timeline to be delivered to.
        _delay(instance, posting, reading)
        for name in JOBS:
            say(f"Timing the {name} job")
            figures += _timed(instance, name, posting, reading)
    return figures + _reads(instance)


def _session(token: str) -> requests.Session:
    session = requests.Session()
    session.headers["Authorization"] = f"Bearer {token}"
    return session


def _timed(instance: Instance, name: str, posting: requests.Session, reading: requests.Session) -> list[Figure]:
    delays: list[float] = []
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(instance.run, "app.job_subprocess", name, str(instance.wrenfeed.clock()))
        while not job.done() or not delays:
            delays.append(_delay(instance, posting, reading))
            time.sleep(max(0, TWEET_SECONDS - delays[-1]))
    meanwhile = f"median {1000 * median(delays):.0f} ms, at worst {1000 * max(delays):,.0f} ms"
    return [
        Figure(f"The whole `{name}` job", str(job.result())),
        Figure("From a post to a follower's home timeline meanwhile", meanwhile),
    ]


def _delay(instance: Instance, posting: requests.Session, reading: requests.Session) -> float:
    began = time.monotonic()
    posted = posting.post(f"{instance.url}/v1/tweets", json={"text": "Still here."}, timeout=30)
    posted.raise_for_status()
    while time.monotonic() - began < 60:
        page = reading.get(f"{instance.url}/v1/timelines/home?count=1", timeout=30)
        page.raise_for_status()
        if [tweet["id"] for tweet in page.json()["items"]] == [posted.json()["id"]]:
            return time.monotonic() - began
        time.sleep(0.05)
    raise TimeoutError("A tweet was not delivered within a minute.")


def _reads(instance: Instance) -> list[Figure]:
    wrenfeed = instance.wrenfeed
    users = [row.user_id for row in wrenfeed.graph.communities.most_influential(100_000)]
    users = Random(0).choices(users, k=2 * READERS + MAX_BULK_USERS)
    key = f"suggesting {wrenfeed.clock()}"

    with _session(wrenfeed.access.create_key(key, ["users", "suggestions"])) as session:

        def ms(path: str, user_id: int) -> float:
            began = time.perf_counter()
            session.get(instance.url + path, headers={"Wrenfeed-User": str(user_id)}, timeout=60).raise_for_status()
            return 1000 * (time.perf_counter() - began)

        # The first half only warms up.
        pages = [ms("/v1/me/suggestions", user_id) for user_id in users[: 2 * READERS]][READERS:]
        bulk = ms(f"/v1/suggestions?users={','.join(map(str, users[-MAX_BULK_USERS:]))}", users[0])
    wrenfeed.access.revoke_key(key)
    return [
        Figure("A user's first page of suggestions", spread(pages)),
        Figure(f"Suggestions for {MAX_BULK_USERS} users in one call", f"{bulk / 1000:.1f} s"),
    ]
