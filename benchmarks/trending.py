"""A run of the trends job over a very busy hour."""

from itertools import islice
from random import Random

from app.local.console import say
from benchmarks.figures import Figure
from benchmarks.instance import Instance
from core.clock import DAY, HOUR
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
        wrenfeed.graph.importing.add_tweets(tweets)
    instance.wait_for_outbox("bulk")

    # The week before gets the stored counts of such an hour, 168 times, which spares storing 17 million tweets.
    reader = TermReader(wrenfeed.settings.tweet_language)
    busy = Tally(Post(*row, reader.keys(row[2])) for row in sample[-SIZE:]).pack()
    at = start + HOUR
    for hour, version, _ in counts.uncounted(baseline_hours(at), reader.fingerprint):
        counts.store({(hour, version): busy}, reader.fingerprint)

    ranking, counting = (str(instance.run("app.job_subprocess", "trends", str(end))) for end in (at, at + HOUR))
    return [
        Figure(f"Trends of an hour of {SIZE:,} tweets, against a week of such hours", ranking),
        Figure("Counting that hour for the weeks to come", counting),
    ]
