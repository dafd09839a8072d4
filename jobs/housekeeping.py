"""Jobs that delete, in batches small enough that no one waits long for their locks."""

from collections.abc import Callable

from core.clock import DAY
from core.ids import first_id_at
from graph.store import Graph

BATCH = 2000


def purge(graph: Graph) -> str:
    return f"removed {_until_done(graph.purge.deleted_tweets):,} nodes and edges"


def prune(graph: Graph, at: int) -> str:
    return f"forgot {_until_done(lambda limit: graph.tweets.prune_receipts(first_id_at(at - DAY), limit)):,} keys"


def _until_done(batch: Callable[[int], int]) -> int:
    total = 0
    while done := batch(BATCH):
        total += done
    return total
