"""Posting over HTTP, beside the same write without its guards against repeats and lateness."""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import cycle, takewhile
from multiprocessing import get_context

import neo4j

from app.local.console import say
from benchmarks.figures import Figure, compare_rates
from benchmarks.instance import Instance
from benchmarks.reading import imported_users
from benchmarks.wrk import drive, request
from core.clock import system_clock
from core.events import Posted
from core.ids import TAIL_BITS, first_id_at
from core.settings import Settings
from core.text import parse_tweet
from core.tweets import Tweet, resolve_entities
from graph.outbox import event_rows
from graph.records import from_tweet
from graph.tweets.tweets import POST

AUTHORS = 1000
TEXT = "Two wrens in the woodpile this morning, and a third on the fence. Spring must be close."
CONSUMERS = Posted(0, 0).consumers()


def post_requests(instance: Instance, authors: list[int]) -> list[bytes]:
    return [request("/v1/tweets", instance.token_of(id_), {"text": TEXT}) for id_ in authors]


def posting(instance: Instance) -> list[Figure]:
    say("Timing posts")
    authors, settings = imported_users(instance)[-AUTHORS:], instance.wrenfeed.settings
    over_http = partial(drive, instance, post_requests(instance, authors))
    with instance.up.without_worker(), ProcessPoolExecutor(settings.api_workers, get_context("spawn")) as processes:
        work = partial(_bare_process, settings, authors, instance.seconds)
        compared = compare_rates(
            "Posts over HTTP",
            over_http,
            "bare Cypher",
            lambda: sum(processes.map(work, range(settings.api_workers))),
        )
    instance.wait_for_outbox(*CONSUMERS)

    began = time.perf_counter()
    count = over_http() * instance.seconds
    instance.wait_for_outbox(*CONSUMERS)
    return [
        compared,
        Figure("Posts delivered, indexed and notified of", f"{count / (time.perf_counter() - began):,.0f}/s"),
    ]


def _bare_process(settings: Settings, authors: list[int], seconds: int, process: int) -> float:
    """Measure one process's rate of bare Cypher writes.

    The driver gets as many processes and threads as the API has.
    """
    assert settings.neo4j_url is not None
    entities, lanes = resolve_entities(parse_tweet(TEXT, len(TEXT)), {}), settings.api_workers * settings.api_threads
    credentials = settings.neo4j_user, settings.neo4j_password.get_secret_value()

    def write(lane: int) -> int:
        count, until = 0, time.monotonic() + seconds
        with driver.session(database=settings.neo4j_database) as session:
            for author_id in takewhile(lambda _: time.monotonic() < until, cycle(authors[lane::lanes])):
                count += 1
                id_ = first_id_at(system_clock()) | (count * lanes + lane) % 2**TAIL_BITS
                row, events = from_tweet(Tweet(id_, author_id, TEXT, entities)), event_rows(id_, Posted(id_, author_id))
                session.run(POST.text, row=row, keys=[], events=events).consume()
        return count

    with (
        neo4j.GraphDatabase.driver(settings.neo4j_url, auth=credentials, notifications_min_severity="OFF") as driver,
        ThreadPoolExecutor(settings.api_threads) as threads,
    ):
        return sum(threads.map(write, range(process, lanes, settings.api_workers))) / seconds
