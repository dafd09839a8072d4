"""The `communities` job: Louvain communities and PageRank, over the follows of accounts that are not protected.

networkx takes about a kilobyte per follow, so it gets only the active core of a large graph. Everyone else takes after
their neighbours.
"""

from collections import Counter
from collections.abc import Callable

import networkx as nx
import numpy as np
from threadpoolctl import threadpool_limits

from core.suggestions import Community, Influence, Topic
from graph.store import Graph
from jobs.matrices import Matrix, Vector, degrees, flipped, matrix_of, only, per_cell, scaled, strongest, thinned
from jobs.network import Network

CORE_USERS = 20_000
CORE_FOLLOWS = 250_000
# How many steps from the core a community reaches.
REACH = 6
DAMPING = 0.85
RANK_ROUNDS = 30

# The largest communities get a summary, with this many accounts and hashtags each.
SUMMARIZED, ACCOUNTS, TOPICS = 100, 20, 5
NONE = -1


def run(graph: Graph, at: int, progress: Callable[[str], None]) -> str:
    network = Network.of(graph.snapshots.all(at), at, progress)
    progress(f"Finding communities among {network.size:,} users")
    with threadpool_limits(1):
        users, communities = find_communities(network)
    progress("Storing communities and influence")
    graph.communities.save(users, communities)
    found = {user.community_id for user in users} - {None}
    return f"found {len(found):,} communities among {len(users):,} users"


def find_communities(network: Network) -> tuple[list[Influence], list[Community]]:
    follows = only(network.follows, per_cell(network.follows, ~network.protected))
    if not follows.nnz:
        return [Influence(id_, 1.0, None) for id_ in network.ids.tolist()], []
    core, among_core = _core(follows, network.dormant)
    influence = _influence(follows, core, among_core)
    labels = _labels(follows, core, among_core)

    members: dict[int, list[int]] = {}
    for user in np.argsort(-influence, kind="stable").tolist():
        members.setdefault(int(labels[user]), []).append(user)
    members.pop(NONE, None)
    ids = {label: int(network.ids[users[0]]) for label, users in members.items()}
    rows = zip(network.ids.tolist(), influence.tolist(), labels.tolist(), strict=True)
    largest = sorted(members.values(), key=len, reverse=True)[:SUMMARIZED]
    return [Influence(id_, rank, ids.get(label)) for id_, rank, label in rows], _summaries(network, follows, largest)


def _core(follows: Matrix, dormant: Vector) -> tuple[Vector, Matrix]:
    """Return the best connected users and the follows among them. A dormant user's edges count for a quarter."""
    degree = (degrees(follows) + degrees(flipped(follows))) * np.where(dormant, 0.25, 1)
    core = np.sort(np.argsort(-degree, kind="stable")[: min(CORE_USERS, np.count_nonzero(degree))])
    among = follows[core][:, core]
    return core, among if among.nnz <= CORE_FOLLOWS else thinned(among, CORE_FOLLOWS // len(core))


def _influence(follows: Matrix, core: Vector, among_core: Matrix) -> Vector:
    size = follows.shape[0]
    ranks = nx.pagerank(_graph(among_core, nx.DiGraph()), DAMPING, max_iter=200, tol=1e-8)
    influence = np.zeros(size)
    influence[core] = [size * ranks[user] for user in range(len(core))]
    if len(core) < size or among_core.nnz < follows.nnz:
        # PageRank's own step, from the core's ranks, brings in the users and follows that were left out.
        passed_on = flipped(scaled(follows, DAMPING / np.maximum(degrees(follows), 1)))
        for _ in range(RANK_ROUNDS):
            influence = passed_on @ influence
            influence += 1 - influence.mean()
    return influence


def _labels(follows: Matrix, core: Vector, among_core: Matrix) -> Vector:
    size = follows.shape[0]
    labels = np.full(size, NONE)
    groups = nx.community.louvain_communities(_graph(among_core + among_core.T, nx.Graph()), threshold=1e-4, seed=0)
    for label, group in enumerate(groups):
        if len(group) > 1:
            labels[core[list(group)]] = label
    neighbours = Matrix(follows + follows.T)
    for _ in range(REACH):
        placed, waiting = np.flatnonzero(labels != NONE), np.flatnonzero(labels == NONE)
        votes = strongest(neighbours[waiting] @ matrix_of(placed, labels[placed], (size, len(groups))), 1)
        labels[per_cell(votes, waiting)] = votes.indices
    return labels


def _graph(edges: Matrix, graph: "nx.Graph[int]") -> "nx.Graph[int]":
    users = np.arange(edges.shape[0])
    graph.add_nodes_from(users.tolist())
    columns = (per_cell(edges, users).tolist(), edges.indices.tolist(), edges.data.tolist())
    graph.add_weighted_edges_from(zip(*columns, strict=True))
    return graph


def _summaries(network: Network, follows: Matrix, groups: list[list[int]]) -> list[Community]:
    """Describe each community. Each group lists its users, most influential first."""
    if not groups:
        return []
    numbers = np.repeat(np.arange(len(groups)), [len(users) for users in groups])
    membership = matrix_of(np.concatenate(groups), numbers, (network.size, len(groups))).astype(np.int64)
    between = (membership.T @ follows.astype(np.int64) @ membership).toarray()
    pull = between + between.T - 2 * np.diag(between.diagonal())
    places = nx.spring_layout(_graph(Matrix(np.sqrt(pull / max(pull.max(), 1))), nx.Graph()), seed=0)
    ids = [int(network.ids[users[0]]) for users in groups]
    everywhere = Counter(topic.tag for topics in network.topics for topic in topics)
    return [
        Community(
            ids[number],
            len(users),
            _topics([topic for user in users for topic in network.topics[user]], everywhere),
            tuple(network.ids[sorted(users, key=lambda user: bool(network.dormant[user]))[:ACCOUNTS]].tolist()),
            {id_: count for id_, count in zip(ids, between[number].tolist(), strict=True) if count},
            *(round(float(coordinate), 4) for coordinate in places[number]),
        )
        for number, users in enumerate(groups)
    ]


def _topics(used: list[Topic], everywhere: Counter[str]) -> tuple[Topic, ...]:
    """Return the hashtags that many members use and few others do. One member alone cannot name a community."""
    here = Counter(topic.tag for topic in used)
    tags = sorted((tag for tag in here if here[tag] > 1), key=lambda tag: (-(here[tag] ** 2) / everywhere[tag], tag))
    witnesses = {topic.tag: topic for topic in reversed(used)}
    return tuple(witnesses[tag] for tag in tags[:TOPICS])
