"""Picks the candidates of a block of users, and describes each to the ranker."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jobs.matrices import Matrix, Vector, block_size, blocks, degrees, per_cell, strongest, with_values
from jobs.suggestions.paths import Paths

FOLLOWERS = 50
PER_HINT = 15


class Shortlist(NamedTuple):
    users: Vector
    # A row for each user. The arrays below have an entry for each of its cells.
    candidates: Matrix
    features: Vector
    # A score that needs no training.
    plain: Vector
    hints: list[Vector]


def shortlists(
    paths: Paths, users: Vector, barred: Matrix, hints: Sequence[tuple[Matrix, Matrix]] = ()
) -> Iterator[Shortlist]:
    """Yield the candidates for these users.

    No one gets themselves, or those in their row of `barred`. A hint is a path that the ranker is not shown.
    """
    size = barred.shape[0]
    # Which candidate each cell of a block is, counted from 1. Looking that up beats sorting every product.
    places = np.zeros(block_size(size) * size, np.int32)
    for block in blocks(users, size):
        ends = {name: path.first[block] @ path.second for name, path in paths.by_name.items()}
        followers = paths.followers[block]
        hinted = [first[block] @ second for first, second in hints]
        sources = [(ends[name], path.shortlisted) for name, path in paths.by_name.items() if path.shortlisted]
        sources += [(Matrix(followers + followers.multiply(ends["adamic_adar"])), FOLLOWERS)]
        sources += [(product, PER_HINT) for product in hinted]

        closed = np.concatenate([_cells(barred[block]), np.arange(len(block)) * size + block])
        places[closed] = -1
        picks = [strongest(with_values(m, m.data * (places[_cells(m)] == 0)), most) for m, most in sources]
        places[closed] = 0
        candidates = sum(picks[1:], picks[0])
        candidates.sort_indices()

        cells = _cells(candidates)
        places[cells] = np.arange(1, len(cells) + 1)
        values = {name: _at(places, product, len(cells)) for name, product in ends.items()}
        follows_back, *hint_values = (_at(places, product, len(cells)) for product in (followers, *hinted))
        places[cells] = 0

        own, theirs = paths.traits[per_cell(candidates, block)], paths.traits[candidates.indices]
        features = np.column_stack([_strengths(candidates, [*values.values(), follows_back]), own, theirs])
        # The best known come first among equals.
        plain = values["adamic_adar"] + follows_back + values["like_followees"] / 10 + (1 + theirs[:, 1]) / 1000
        yield Shortlist(block, candidates, features, plain, hint_values)


def _cells(matrix: Matrix) -> Vector:
    height, width = matrix.shape
    cells: Vector = per_cell(matrix, np.arange(height) * width) + matrix.indices
    return cells


def _at(places: Vector, product: Matrix, count: int) -> Vector:
    values = np.zeros(count + 1, np.float32)
    values[places[_cells(product)]] = product.data
    return values[1:]


def _strengths(candidates: Matrix, columns: list[Vector]) -> Vector:
    """Return each value on a log scale, as a share of the user's best, and that user's mean."""
    values, sizes = np.column_stack(columns), degrees(candidates)
    starts, sizes = candidates.indptr[:-1][sizes > 0], sizes[sizes > 0]
    best = np.repeat(np.maximum.reduceat(values, starts), sizes, axis=0)
    mean = np.add.reduceat(values, starts) / sizes[:, None].astype(np.float32)
    return np.hstack([np.log(values + 0.01), values / (best + 1e-9), np.repeat(np.log(mean + 0.01), sizes, axis=0)])
