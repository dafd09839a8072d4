"""Sparse matrices whose rows, and mostly columns too, are users."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Matrix: TypeAlias = sparse.csr_array
Vector: TypeAlias = NDArray[Any]

# The product of a block of rows has at most this many cells, however dense it is.
BLOCK_CELLS = 20_000_000


def matrix_of(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int], values: ArrayLike = 1) -> Matrix:
    """Build a sparse matrix from its cells. The values of a pair that is repeated add up."""
    at = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return Matrix((np.broadcast_to(values, at[0].shape).astype(np.float32), at), shape=shape)


def with_values(matrix: Matrix, values: Vector) -> Matrix:
    """Return a matrix with the same cells, whose indices it shares, and other values."""
    return Matrix((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)


def only(matrix: Matrix, kept: Vector) -> Matrix:
    """Return a matrix with only some of the cells. `kept` has a flag for each stored one."""
    result = with_values(matrix, matrix.data * kept).copy()
    result.eliminate_zeros()
    return result


def degrees(matrix: Matrix) -> Vector:
    lengths: Vector = np.diff(matrix.indptr)
    return lengths


def per_cell(matrix: Matrix, by_row: Vector) -> Vector:
    return np.repeat(by_row, degrees(matrix))


def scaled(matrix: Matrix, by_row: Vector) -> Matrix:
    return with_values(matrix, matrix.data * per_cell(matrix, by_row))


def flipped(matrix: Matrix) -> Matrix:
    return Matrix(matrix.T)


def unit_rows(matrix: Matrix) -> Matrix:
    """Scale each row to length 1, so that the product of two rows is their cosine."""
    return scaled(matrix, 1 / np.sqrt(np.maximum(matrix.power(2).sum(axis=1), 1e-12)))


def strongest(matrix: Matrix, most: int, by: Vector | None = None) -> Matrix:
    """Keep the `most` cells of each row that are highest in `by`, which by default is their values."""
    by = matrix.data if by is None else by
    sizes = degrees(matrix)
    kept = per_cell(matrix, sizes <= most)
    for row in np.flatnonzero(sizes > most).tolist():
        start, end = matrix.indptr[row : row + 2].tolist()
        kept[start + (-by[start:end]).argpartition(most)[:most]] = True
    return only(matrix, kept)


def thinned(matrix: Matrix, most: int) -> Matrix:
    """Cut each row that is too long down to a seeded sample."""
    return strongest(matrix, most, np.random.default_rng(0).random(matrix.nnz))


def ranked_rows(matrix: Matrix, most: int) -> Iterator[tuple[Vector, Vector]]:
    """Yield the columns and values of each row, highest first."""
    for start, end in pairwise(matrix.indptr.tolist()):
        order = start + (-matrix.data[start:end]).argsort(kind="stable")[:most]
        yield matrix.indices[order], matrix.data[order]


def block_size(width: int) -> int:
    return max(1, min(1000, BLOCK_CELLS // max(width, 1)))


def blocks(rows: Vector, width: int) -> Iterator[Vector]:
    step = block_size(width)
    return (rows[start : start + step] for start in range(0, len(rows), step))
