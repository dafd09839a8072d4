"""Search over HTTP, and how soon a new tweet is found."""

import random
import re
import time
from collections.abc import Iterator
from statistics import median

import requests

from app.local.console import say
from benchmarks.figures import Figure, p99
from benchmarks.instance import Instance
from graph.database import Query
from jobs.indexing import Indexer

SEARCH = "/v1/search/tweets"
QUERIES = 1000
POSTS = 20

_SAMPLE = Query(
    "bench.sample",
    """
    MATCH (t:Tweet) WHERE t.id % 97 = 0 AND t.text IS NOT NULL WITH t ORDER BY t.id LIMIT 5000
    MATCH (u:User {id: t.author_id}) RETURN collect([u.username, t.text])
    """,
)


def _queries(instance: Instance) -> Iterator[dict[str, str]]:
    """Yield searches. Words are drawn from real tweets, so a common word is asked for as often as it is written."""
    rng, sample = random.Random(1), instance.wrenfeed.graph.db.run(_SAMPLE)[0][0]
    while True:
        author, text = rng.choice(sample)
        if len(words := re.findall(r"[^\W\d_]{2,}", text.lower())) >= 4:
            at = rng.randrange(len(words) - 2)
            (a, b, c), pair = rng.sample(words, 3), " ".join(words[at : at + 2])
            forms = [
                a,
                a,
                f"{a} {b}",
                pair,
                f"{a} {b} {c}",
                f'"{pair}"',
                f"{a} OR {b}",
                f"{a} -{b}",
                f"from:{author} {a}",
            ]
            yield {"q": rng.choice(forms), "order": rng.choice(["relevance", "latest"])}


def search(instance: Instance) -> list[Figure]:
    say("Timing search")
    wrenfeed = instance.wrenfeed
    instance.wait_for_outbox("bulk_search")
    while Indexer(wrenfeed.graph, wrenfeed.search).is_outdated():
        time.sleep(1)
    token = wrenfeed.access.issue_token(wrenfeed.accounts.create(f"seeker_{wrenfeed.clock()}", None).id)
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"

        def hits(query: dict[str, str]) -> int:
            response = session.get(instance.url + SEARCH, params=query, timeout=30)
            response.raise_for_status()
            return len(response.json()["items"])

        times = []
        for _, query in zip(range(2 * QUERIES), _queries(instance), strict=False):
            began = time.perf_counter()
            hits(query)
            times.append(1000 * (time.perf_counter() - began))
        # The first half warms up the search server's compiler.
        times = times[QUERIES:]

        lags = []
        for _ in range(POSTS):
            word, began = f"w{time.time_ns()}", time.perf_counter()
            session.post(f"{instance.url}/v1/tweets", json={"text": word}, timeout=30).raise_for_status()
            while not hits({"q": word}):
                time.sleep(0.02)
            lags.append(time.perf_counter() - began)
    return [
        Figure(
            f"Search in {wrenfeed.graph.scans.count('tweets'):,} tweets",
            f"median {median(times):.0f} ms, p99 {p99(times):.0f} ms",
        ),
        Figure("From a post to its hit", f"median {median(lags):.1f} s, slowest of {POSTS} {max(lags):.1f} s"),
    ]
