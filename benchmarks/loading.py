"""`wrenfeed import`, beside the same Cypher sent straight through the driver."""

import sys
import time
from pathlib import Path

import psutil

from app.cli.importing import SOME_ROWS_REFUSED
from app.importing.rows import FollowRow, read_follows
from app.importing.table import Table
from app.local.console import say
from app.local.stores import LocalStores
from app.wiring import Wrenfeed
from benchmarks.instance import Figure, Instance, own_settings
from graph.bulk import ADD_FOLLOWS
from graph.database import Query
from migrations.runner import migrate

BARE_BATCH = 10_000


def bare_follows_rate(home: Path, path: Path) -> float:
    """Follows a second on a Neo4j of its own. Parsing, creating the users and finding their ids are not timed."""
    with Table(path) as table:
        pairs = [
            (row.follower.lower(), row.followee.lower()) for row in read_follows(table) if isinstance(row, FollowRow)
        ]
    with LocalStores(own_settings(home)) as stores, Wrenfeed(stores.settings) as wrenfeed:
        say("Timing the bare Cypher")
        graph = wrenfeed.graph
        migrate(graph)
        names = list(dict.fromkeys(name for pair in pairs for name in pair))
        ids: dict[str, int] = {}
        for start in range(0, len(names), BARE_BATCH):
            known, _ = graph.bulk.ensure_users({name: name for name in names[start : start + BARE_BATCH]})
            ids |= {name: user.id for name, user in known.items()}
        followers, followees = [ids[name] for name, _ in pairs], [ids[name] for _, name in pairs]
        began = time.perf_counter()
        for start in range(0, len(pairs), BARE_BATCH):
            part = slice(start, start + BARE_BATCH)
            graph.db.run(ADD_FOLLOWS, followers=followers[part], followees=followees[part], first_id=start + 1)
        return len(pairs) / (time.perf_counter() - began)


def import_files(instance: Instance, follows: Path, tweets: Path, bare_rate: float) -> list[Figure]:
    count, rate, memory = _import(instance, "follows", follows, "()-[:FOLLOWS]->()")
    figures = [
        Figure(
            f"Import of {count:,} follows",
            f"{rate:,.0f}/s in {memory:.0f} MiB",
            f"bare Cypher: {bare_rate:,.0f}/s",
            f"{rate / bare_rate:.2f}",
        )
    ]
    count, rate, memory = _import(instance, "tweets", tweets, "(:Tweet)")
    instance.wait_for_outbox("bulk", "bulk_search")
    return [*figures, Figure(f"Import of {count:,} tweets", f"{rate:,.0f}/s in {memory:.0f} MiB")]


def _import(instance: Instance, kind: str, path: Path, pattern: str) -> tuple[int, float, float]:
    """Count, rate and peak MiB of the whole command, from its start to its exit."""
    say(f"Importing {kind}")
    began, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-m", "app", "import", kind, path], env=instance.environment) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    seconds = time.perf_counter() - began
    if process.returncode not in (0, SOME_ROWS_REFUSED):
        raise RuntimeError(f"The import of {path} failed.")
    count = instance.wrenfeed.graph.db.run(Query("bench.count", f"MATCH {pattern} RETURN count(*)"))[0][0]
    return count, count / seconds, peak / 2**20
