"""Home pages with retweets, replies, quotes and images on them, read while people write."""

import io
import random
from collections import Counter
from functools import partial

from app.feed.visible import VisibleTweet
from app.local.console import say
from app.services.tweets.posting import Draft
from benchmarks.figures import Figure, compare_rates
from benchmarks.instance import Instance
from benchmarks.mixed_load import READS_PER_WRITE, mixed_requests
from benchmarks.reading import page_requests, warm_readers
from benchmarks.served import EMPTY_PATH, serving_empty_route
from benchmarks.writing import CONSUMERS, TEXT
from benchmarks.wrk import drive
from core.callers import Caller
from core.paging import DEFAULT_COUNT, Bounds
from media.pictures import landscape

# How many of each a page of 20 is to have.
WANTED = Counter(retweets=2, replies=2, quotes=1, images=1)


def run(instance: Instance) -> list[Figure]:
    say("Adding retweets, replies, quotes and images")
    readers, chance = warm_readers(instance), random.Random(1)
    # The first pass gives half, since much of what one reader gets also reaches others.
    for share in (0.5, 1):
        for reader in readers:
            _vary_page(instance, reader, share, chance)
        instance.wait_for_outbox(*CONSUMERS)
    found = Counter(_kind(tweet) for reader in readers for tweet in _page(instance, reader))
    shares = ", ".join(f"{found[kind] / found.total():.0%} {kind}" for kind in WANTED)

    say("Timing varied pages")
    with serving_empty_route(instance) as url:
        empty = partial(drive, instance, page_requests(readers, EMPTY_PATH), url)
        figures = [
            compare_rates(work, partial(drive, instance, requests), "empty Flask route", empty)
            for work, requests in (
                (f"Warm home pages with {shares}", page_requests(readers)),
                (f"The same with one post to {READS_PER_WRITE} reads", mixed_requests(instance)),
            )
        ]
    instance.wait_for_outbox(*CONSUMERS)
    return figures


def _page(instance: Instance, reader: int) -> list[VisibleTweet]:
    timelines, caller = instance.wrenfeed.timelines, Caller(instance.wrenfeed.directory.account(reader), ())
    page, _ = timelines.home(caller, timelines.plan_home(Bounds(), DEFAULT_COUNT))
    return page.items


def _kind(shown: VisibleTweet) -> str:
    tweet = shown.tweet
    kinds = {"retweets": shown.original, "replies": tweet.reply_to_id, "quotes": tweet.quote_id, "images": tweet.media}
    return next((kind for kind, holds in kinds.items() if holds), "plain")


def _vary_page(instance: Instance, reader: int, share: float, chance: random.Random) -> None:
    """Have authors on a reader's page add a share of what it lacks."""
    wrenfeed, page = instance.wrenfeed, _page(instance, reader)
    for kind in (WANTED - Counter(map(_kind, page))).elements():
        if chance.random() > share:
            continue
        author, target = Caller(chance.choice(page).author, ()), chance.choice(page).tweet.id
        if kind == "retweets":
            wrenfeed.tweets.retweet(author, target)
        elif kind == "images":
            image = wrenfeed.uploads.upload(author, io.BytesIO(landscape(chance, 160, 120)))
            wrenfeed.posting.post(author, Draft(TEXT, media_ids=[image.id]))
        else:
            wrenfeed.posting.post(
                author, Draft(TEXT, reply_to_id=target) if kind == "replies" else Draft(TEXT, quote_id=target)
            )
