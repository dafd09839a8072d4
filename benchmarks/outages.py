"""How long requests wait for a store that has frozen, which is slower to notice than one that has died."""

import time

import requests

from app.local.console import say
from benchmarks.figures import Figure
from benchmarks.instance import Instance
from benchmarks.reading import HOME

LIMIT_MS = 3000

# For each store, a request that needs it, and the answer without it.
_PROBES = {
    "neo4j": ("Neo4j", "POST", "/v1/tweets", 503),
    "valkey": ("Valkey", "GET", HOME, 200),
    "search": ("the search server", "GET", "/v1/search/tweets?q=wren", 503),
}


def run(instance: Instance) -> list[Figure]:
    say("Timing outages")
    wrenfeed, figures = instance.wrenfeed, []
    token = wrenfeed.access.issue_token(wrenfeed.accounts.create(f"prober_{wrenfeed.clock()}", None).id)
    for store, (name, method, path, status) in _PROBES.items():
        # One connection stays with one of the API's processes, and each of those learns of an outage by itself.
        with requests.Session() as session:
            session.headers["Authorization"] = f"Bearer {token}"
            call = session.prepare_request(requests.Request(method, instance.url + path, json={"text": "Anyone?"}))
            while not session.send(call, timeout=30).ok:
                time.sleep(0.5)
            with instance.frozen(store):
                answers = [session.send(call, timeout=30) for _ in range(2)]
        if {answer.status_code for answer in answers} != {status}:
            raise RuntimeError(f"{method} {path} without {name} gave {answers}.")
        first, second = (1000 * answer.elapsed.total_seconds() for answer in answers)
        measured = f"{first:,.0f} ms, and the next {second:.0f} ms"
        figures.append(
            Figure(f"The first {status} with {name} frozen", measured, "limit: 3 s", f"{first / LIMIT_MS:.2f}")
        )
    return figures
