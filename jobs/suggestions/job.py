"""The `suggestions` job, from Neo4j to Neo4j."""

from collections.abc import Callable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from core.suggestions import Advice, Ranking
from graph.store import Graph
from jobs.matrices import Matrix, Vector, ranked_rows
from jobs.network import Network
from jobs.suggestions.scoring import Scorer

SUGGESTED = 50
SIMILAR = 20


def run(graph: Graph, at: int, progress: Callable[[str], None]) -> str:
    network = Network.of(graph.snapshots.all(at), at, progress)
    if not network.size:
        return "found no users"
    run_id, done = graph.suggestions.begin(), 0
    # The other cores are for the API and the stores.
    with threadpool_limits(1):
        progress(f"Training on {network.follows.nnz:,} follows")
        scorer = Scorer(network)
        for users, scores in scorer.scores(np.arange(network.size)):
            advice = _advice(network, users, scores, scorer.paths.alike[users])
            topics = [network.topics[user] for user in users]
            graph.suggestions.add(run_id, list(zip(network.ids[users].tolist(), advice, topics, strict=True)))
            done += len(users)
            progress(f"Ranked for {done:,} of {network.size:,} users")
    graph.suggestions.publish(run_id, at)
    return f"ranked for {done:,} users, {'with a' if scorer.ranker.trained else 'too few follows for a'} trained model"


def _advice(network: Network, users: Vector, scores: Matrix, alike: Matrix) -> Iterator[Advice]:
    def ranking(others: Vector, values: Vector) -> Ranking:
        return Ranking(network.ids[others].tolist(), np.ceil(values * 1e6).astype(int).tolist())

    engaged = network.engaged
    for user, best, similar in zip(users, ranked_rows(scores, SUGGESTED), ranked_rows(alike, SIMILAR), strict=True):
        suggested = ranking(*best)
        authors = network.ids[engaged.indices[engaged.indptr[user] : engaged.indptr[user + 1]]].tolist()
        yield Advice(suggested, ranking(*similar), sorted(set(authors).intersection(suggested.ids)))
