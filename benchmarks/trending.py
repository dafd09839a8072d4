"""A run of the trends job over a very busy hour."""

import sys
import time
from itertools import islice
from random import Random

import psutil

from app.local.console import say
from benchmarks.instance import Figure, Instance
from core.clock import DAY, HOUR, to_iso
from core.ids import first_id_at
from core.trends.counting import Post, Tally, baseline_hours
from core.trends.terms import TermReader
from core.tweets import Tweet

SIZE = 100_000
_BATCH = 5000


def run(instance: Instance) -> list[Figure]:
    say("Timing the trends job")
    wrenfeed = instance.wrenfeed
    counts, now = wrenfeed.graph.trend_counts, wrenfeed.clock()
    sample = list(islice(counts.public_tweets(0, now), 2 * SIZE))
    random = Random(0)
    chosen = random.sample(sample, SIZE) if len(sample) >= SIZE else random.choices(sample, k=SIZE)
    # Long ago, so that no timeline that is measured later starts with these.
    start = (now - 3650 * DAY) // HOUR * HOUR
    for first in range(0, SIZE, _BATCH):
        tweets = {
            f"busy_{now}_{number}": Tweet(first_id_at(start + 1 + number * (HOUR - 1) // SIZE), author_id, text)
            for number, (_, author_id, text) in enumerate(chosen[first : first + _BATCH], first)
        }
        wrenfeed.graph.bulk.add_tweets(tweets)
    instance.wait_for_outbox("bulk")

    # The week before gets the stored counts of such an hour, 168 times, which spares storing 17 million tweets.
    reader = TermReader(wrenfeed.settings.tweet_language)
    busy = Tally(Post(*row, reader.keys(row[2])) for row in sample[-SIZE:]).pack()
    at = start + HOUR
    for hour, version, _ in counts.uncounted(baseline_hours(at), reader.fingerprint):
        counts.store({(hour, version): busy}, reader.fingerprint)

    return [
        Figure(f"Trends of an hour of {SIZE:,} tweets, against a week of such hours", _timed(instance, at)),
        Figure("Counting that hour for the weeks to come", _timed(instance, at + HOUR)),
    ]


def _timed(instance: Instance, at: int) -> str:
    """Time and peak memory of the whole command. It is tried again if the scheduled run had the job's lease."""
    command = [sys.executable, "-m", "app", "jobs", "run", "trends", "--at", to_iso(at)]
    for _ in range(20):
        began, peak = time.perf_counter(), 0
        with psutil.Popen(command, env=instance.environment) as process:
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.05)
        if process.returncode == 0:
            return f"{time.perf_counter() - began:.1f} s in {peak / 2**20:.0f} MiB"
        time.sleep(3)
    raise RuntimeError("The trends job failed.")
