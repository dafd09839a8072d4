"""A write wakes the worker, and polling is the fallback."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from jobs.dispatch import Dispatcher
from tests.support.waiting import eventually

NEVER = 3600


@contextmanager
def dispatching(site, writers_wake):
    """Run a dispatcher that has looked at the outbox, and yield the event that is set when fan-out has work."""
    dispatcher = Dispatcher(site.graph.outbox, site.cache.wake_ups, lambda: site.now, lambda: writers_wake)
    has_work, stop = dispatcher.signals_for(["fanout"])["fanout"], threading.Event()
    with ThreadPoolExecutor(2) as threads:
        try:
            threads.submit(dispatcher.listen, stop)
            eventually(lambda: site.valkey.pubsub_shardchannels())
            threads.submit(dispatcher.run, stop)
            eventually(lambda: dispatcher.is_idle() == writers_wake and site.graph.db.sent["outbox.with_work"])
            yield has_work
        finally:
            stop.set()
            dispatcher.release()
            site.cache.wake_ups.send()


def test_a_post_wakes_a_worker_that_would_not_poll(site, ann, monkeypatch):
    monkeypatch.setattr("jobs.dispatch.SLOW_POLL", NEVER)
    monkeypatch.setattr("jobs.dispatch.QUICK_POLL", NEVER)
    with dispatching(site, writers_wake=True) as has_work:
        assert not has_work.is_set()
        ann.tweet("Wake up")
        eventually(has_work.is_set)


def test_a_post_whose_wake_up_is_lost_is_found_by_polling(site, ann):
    with (
        dispatching(site, writers_wake=True) as has_work,
        site.with_settings(valkey_url="redis://127.0.0.1:1") as cut_off,
    ):
        ann.on(cut_off).tweet("Unheard")
        eventually(has_work.is_set)


def test_it_polls_quickly_while_an_older_release_may_write(site, ann, monkeypatch):
    monkeypatch.setattr("jobs.dispatch.SLOW_POLL", NEVER)
    site.graph.db.after_events = lambda: None
    with dispatching(site, writers_wake=False) as has_work:
        ann.tweet("Unheard")
        eventually(has_work.is_set)
