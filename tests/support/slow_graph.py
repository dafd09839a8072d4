"""Ways to make the real Neo4j slow."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from graph.database import Query
from tests.support.servers import outage

# Longer than the 2 s for which a request's connection may stay silent.
STALL_SECONDS = 3


@contextmanager
def locked(site, pattern, seconds):
    """Hold the write lock of the node `n` in `pattern` until the block ends, or for `seconds` at most."""
    taken, done = Event(), Event()

    def hold(tx):
        tx.run(Query("test", f"MERGE {pattern} SET n._lock = true REMOVE n._lock"))
        taken.set()
        done.wait(seconds)

    with ThreadPoolExecutor(1) as pool:
        holder = pool.submit(site.graph.db.write, hold, 120)
        assert taken.wait(60)
        try:
            yield
        finally:
            done.set()
        holder.result()


@contextmanager
def stalls(site, server="neo4j"):
    """Give a function that freezes a server, which wakes by itself after a few seconds."""
    frozen = Event()

    def freeze():
        with outage(site.settings, server, signal.SIGSTOP):
            frozen.set()
            Event().wait(STALL_SECONDS)

    def stall():
        pool.submit(freeze)
        assert frozen.wait(60)

    with ThreadPoolExecutor(1) as pool:
        yield stall
