"""Thousands of open streams on one gateway: what they cost while idle, and how soon a tweet reaches them."""

import asyncio
import resource
import time

import psutil
import requests
from websockets.asyncio.client import ClientConnection, connect

from app.local.console import say
from benchmarks.figures import ROUNDS, Figure, figure_of_rounds, spread
from benchmarks.instance import Instance
from benchmarks.reading import page_requests, warm_readers
from benchmarks.wrk import drive

STREAMS = 5000
TWEETS = 10
TEXT = "Hear ye"


def run(instance: Instance) -> list[Figure]:
    say("Timing the stream")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    wrenfeed, readers = instance.wrenfeed, page_requests(warm_readers(instance))
    author = wrenfeed.accounts.create(f"crier_{wrenfeed.clock()}", None).id
    users = next(wrenfeed.graph.scans.ids("users", STREAMS))
    wrenfeed.graph.importing.add_follows([(user, author) for user in users if user != author])
    instance.wait_for_outbox("bulk")
    key = wrenfeed.access.create_key(f"streams {wrenfeed.clock()}", ["users"])

    async def home_rate() -> float:
        return await asyncio.to_thread(drive, instance, readers)

    async def measure() -> list[Figure]:
        rounds, delays, memory = [], [], 0
        await home_rate()
        for number in range(ROUNDS):
            without = await home_rate()
            streams = await _open_all(instance, key, users)
            rounds.append((await home_rate(), without))
            if number == 0:
                delays = await _delays(instance, author, streams)
            memory = max(memory, psutil.Process(instance.up.pid_of("stream")).memory_info().rss)
            await asyncio.gather(*(stream.close() for stream in streams))
            await asyncio.sleep(3)
        return [
            Figure(
                f"From a post to each of {len(users):,} open streams",
                f"{spread(delays)}; the gateway in {memory / 2**20:.0f} MiB",
            ),
            figure_of_rounds("Warm home pages while those idle", "with none open", rounds),
        ]

    return asyncio.run(measure())


async def _open_all(instance: Instance, key: str, users: list[int]) -> list[ClientConnection]:
    access, few_at_a_time = instance.wrenfeed.access, asyncio.Semaphore(50)

    async def open_one(user_id: int) -> ClientConnection:
        async with few_at_a_time:
            ticket = access.issue_ticket(instance.wrenfeed.authenticator.authenticate(key, user_id))
            # Like a browser, it answers pings and sends none.
            url = f"{instance.wrenfeed.links.stream}?ticket={ticket}"
            stream = await connect(url, proxy=None, ping_interval=None, open_timeout=60)
            await stream.recv()
            return stream

    return await asyncio.gather(*map(open_one, users))


class _Stopwatch(asyncio.Protocol):
    """A stand-in for a stream's client, since thousands of real ones would take the cores from the gateway."""

    def __init__(self) -> None:
        self.arrivals: list[float] = []

    def data_received(self, data: bytes) -> None:
        self.arrivals += data.count(TEXT.encode()) * [time.perf_counter()]


async def _delays(instance: Instance, author: int, streams: list[ClientConnection]) -> list[float]:
    watches = {stream: _Stopwatch() for stream in streams}
    for stream, watch in watches.items():
        stream.transport.set_protocol(watch)
    posted = await asyncio.to_thread(_post, instance, author)
    for stream in streams:
        stream.transport.set_protocol(stream)
    return [1000 * (end - at) for watch in watches.values() for at, end in zip(posted, watch.arrivals, strict=True)]


def _post(instance: Instance, author: int) -> list[float]:
    headers, times = {"Authorization": f"Bearer {instance.wrenfeed.access.issue_token(author)}"}, []
    for _ in range(TWEETS):
        times.append(time.perf_counter())
        requests.post(f"{instance.url}/v1/tweets", json={"text": TEXT}, headers=headers, timeout=30)
        time.sleep(2)
    return times
