"""The processor time that each server spends on one piece of work. docs/capacity.md is worked out from these."""

from collections.abc import Callable
from functools import partial

from app.local.console import say
from benchmarks.figures import Figure
from benchmarks.instance import Instance
from benchmarks.reading import imported_users, page_requests, warm_readers
from benchmarks.running import cpu_seconds
from benchmarks.writing import AUTHORS, CONSUMERS, post_requests
from benchmarks.wrk import drive

_RUNS = 5


def _cost(instance: Instance, work: str, load: Callable[[], float], *names: str) -> Figure:
    load()  # This run only warms up.
    instance.wait_for_outbox(*CONSUMERS)
    before = {name: cpu_seconds(instance.up.pid_of(name)) for name in names}
    count = sum(load() for _ in range(_RUNS)) * instance.seconds
    instance.wait_for_outbox(*CONSUMERS)
    each = (f"{name} {1000 * (cpu_seconds(instance.up.pid_of(name)) - before[name]) / count:.2f} ms" for name in names)
    return Figure(f"CPU per {work}", ", ".join(each))


def run(instance: Instance) -> list[Figure]:
    say("Timing each server's share")
    pages = partial(drive, instance, page_requests(warm_readers(instance)))
    posts = partial(drive, instance, post_requests(instance, imported_users(instance)[-AUTHORS:]))
    figures = [_cost(instance, "warm page", pages, "api", "valkey")]
    with instance.up.without_worker(), instance.frozen("valkey"):
        figures.append(_cost(instance, "page with Valkey off", pages, "api", "neo4j"))
    return [
        *figures,
        _cost(instance, "post, with all that follows", posts, "api", "neo4j", "valkey", "worker", "search"),
    ]
