"""How many hidden follows the suggestions find again: `python -m benchmarks.suggestion_recall FOLLOWS_FILE`."""

import csv
import gzip
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from core.users import handle_of
from graph.suggestions.snapshot import Member
from jobs.matrices import Matrix, Vector, blocks, degrees, flipped, ranked_rows
from jobs.network import Network
from jobs.suggestions.ranker import hide_follows
from jobs.suggestions.scoring import Scorer

USERS = 2000
MIN_FOLLOWS = 10
TOP = 10


def read_network(path: Path) -> Network:
    ids: dict[str, int] = {}
    follows: dict[int, set[int]] = defaultdict(set)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        if not {"follower", "followee"} <= set(rows.fieldnames or ()):
            raise click.ClickException(f"{path} needs the columns follower and followee.")
        for row in rows:
            if row["follower"] and row["followee"]:
                names = (handle_of(row[column].strip().removeprefix("@")) for column in ("follower", "followee"))
                follower, followee = (ids.setdefault(name, len(ids)) for name in names)
                follows[follower].add(followee)
    return Network.of((Member(id_, list(follows[id_]), False, 0, [], [], []) for id_ in ids.values()), at=0)


def evaluate(network: Network, seed: int) -> dict[str, tuple[float, float]]:
    """Return each method's recall, with all candidates and with existing followers left out.

    None sees a hidden follow.
    """
    random = np.random.default_rng(seed)
    users = np.sort(random.permutation(np.flatnonzero(degrees(network.follows) >= MIN_FOLLOWS))[:USERS])
    if not len(users):
        raise click.ClickException(f"No one in this file follows {MIN_FOLLOWS} accounts, so there is nothing to hide.")
    left, hidden = hide_follows(network.follows, users, random)
    followers, size = flipped(left), network.size
    best_known = np.argsort(-degrees(followers), kind="stable")
    scores = Scorer(replace(network, follows=left)).scores(users)
    methods = {
        "Most followed": (best_known for _ in users),
        "Friends of friends": _rankings(left[block] @ left for block in blocks(users, size)),
        "Wrenfeed": _rankings(block for _, block in scores),
    }
    return {name: _recall(users, rankings, left, followers, hidden) for name, rankings in methods.items()}


def _rankings(scores: Iterable[Matrix]) -> Iterator[Vector]:
    return (ranking for block in scores for ranking, _ in ranked_rows(block, block.shape[1]))


def _recall(
    users: Vector, rankings: Iterable[Vector], left: Matrix, followers: Matrix, hidden: Matrix
) -> tuple[float, float]:
    """Return the mean, over users, of the share of their hidden follows that is in their top ten."""
    shares: tuple[list[float], list[float]] = ([], [])
    for user, ranking in zip(users.tolist(), rankings, strict=True):
        followed, fans, wanted = (
            set(m.indices[m.indptr[user] : m.indptr[user + 1]]) for m in (left, followers, hidden)
        )
        for found, out in zip(shares, (followed | {user}, followed | fans | {user}), strict=True):
            top = [other for other in ranking[: len(out) + TOP].tolist() if other not in out][:TOP]
            if possible := wanted - out:
                found.append(len(possible.intersection(top)) / len(possible))
    everyone, strangers = (sum(found) / max(len(found), 1) for found in shares)
    return everyone, strangers


@click.command(help=__doc__)
@click.argument("follows_file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seed", default=1, type=click.IntRange(0), help="Chooses the users and the follows to hide.")
def main(follows_file: Path, seed: int) -> None:
    began = time.monotonic()
    network = read_network(follows_file)
    click.echo(f"{network.size:,} users, {network.follows.nnz:,} follows")
    with threadpool_limits(1):
        recalls = evaluate(network, seed)
    click.echo(f"{f'Recall@{TOP}':20}  All candidates  Followers left out")
    for name, (everyone, strangers) in recalls.items():
        click.echo(f"{name:20}  {everyone:14.3f}  {strangers:18.3f}")
    click.echo(f"Took {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
