"""An API process's memory after 100,000 different people have read."""

import asyncio
import math
from itertools import chain, islice

import psutil

from app.local.console import say
from benchmarks.figures import Figure
from benchmarks.instance import Instance
from benchmarks.mixed_load import send_at_rate
from benchmarks.wrk import request

READERS = 100_000
_BATCH = 5000


def run(instance: Instance) -> list[Figure]:
    say(f"Reading as {READERS:,} people")
    wrenfeed, graph = instance.wrenfeed, instance.wrenfeed.graph
    for start in range(graph.scans.count("users"), READERS, _BATCH):
        graph.importing.ensure_users({f"idler_{n}": f"idler_{n}" for n in range(start, start + _BATCH)})
    users, tweets = (
        list(islice(chain.from_iterable(graph.scans.ids(kind, _BATCH)), READERS)) for kind in ("users", "tweets")
    )
    # In batches, since filling the cache is not what is measured.
    wrenfeed.hydrator.warm(tweets, users)
    instance.wait_for_outbox("bulk")

    key = wrenfeed.access.create_key(f"bench {wrenfeed.clock()}", ["users"])
    reads = [request(f"/v1/tweets/{tweet}", key, acting_as=user) for user, tweet in zip(users, tweets, strict=True)]
    before = _largest_mib(instance)
    # A viewer's state is remembered once it is in Valkey, so from their second read.
    for _ in range(2):
        asyncio.run(send_at_rate(instance, reads, math.inf, len(reads)))
    work = f"The largest API process after {len(users):,} people have each read another tweet twice"
    return [Figure(work, f"{_largest_mib(instance):.0f} MiB", f"before: {before:.0f} MiB")]


def _largest_mib(instance: Instance) -> float:
    processes = psutil.Process(instance.up.pid_of("api")).children()
    return float(max(process.memory_info().rss for process in processes) / 2**20)
