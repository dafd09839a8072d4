"""The ways in which a user is two steps from a candidate, each as two matrices to multiply.

A user's first step may take any follow from or to them. A second step takes only follows that the user could look up:
those of accounts that are not protected, and those of accounts that the user follows.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jobs.matrices import (
    Matrix,
    Vector,
    blocks,
    degrees,
    flipped,
    only,
    per_cell,
    scaled,
    strongest,
    thinned,
    unit_rows,
    with_values,
)

# Paths through one account. Without a limit, a million followers would make a million million pairs.
MAX_FAN = 1000
NEIGHBOURS = 40


class Path(NamedTuple):
    first: Matrix
    second: Matrix
    # How many of its best ends go on the shortlist.
    shortlisted: int = 0


class Paths:
    def __init__(self, follows: Matrix, protected: Vector) -> None:
        self.follows = follows
        self.followers = followers = flipped(follows)
        shown = only(follows, per_cell(follows, ~protected))
        mutual, shown_mutual = Matrix(follows.multiply(followers)), Matrix(shown.multiply(flipped(shown)))
        out, back, onward = thinned(shown, MAX_FAN), thinned(flipped(shown), MAX_FAN), thinned(follows, MAX_FAN)
        fans = thinned(followers, MAX_FAN)

        # Accounts with the same followers, and accounts that follow the same people.
        self.alike = _nearest(back, out)
        peers = _nearest(follows, back)
        close = with_values(peers, peers.data**2)

        plain = [(follows, onward, 40), (follows, back, 10), (fans, out, 15), (fans, back, 0)]
        self.by_name = {
            "adamic_adar": Path(follows, scaled(onward, 1 / np.log(2 + degrees(follows) + degrees(followers)))),
            **{f"count_{n}": Path(first, second) for n, (first, second, _) in enumerate(plain)},
            **{f"share_{n}": Path(first, _shared_out(second), most) for n, (first, second, most) in enumerate(plain)},
            "mutual": Path(thinned(mutual, MAX_FAN), _shared_out(thinned(shown_mutual, MAX_FAN))),
            "like_followees": Path(follows, with_values(self.alike, self.alike.data**2), 40),
            "followees_like": Path(follows, thinned(flipped(self.alike), MAX_FAN)),
            "peers_follow": Path(close, out, 40),
            "peers_followers": Path(close, back),
            "alike_follow": Path(self.alike, out),
            "close_followees": Path(Matrix(follows.multiply(peers + self.alike)), _shared_out(onward)),
        }
        sizes = np.column_stack([degrees(follows), degrees(followers), degrees(mutual)])
        shares = (sizes[:, 2:] + 0.5) / (sizes[:, :2] + 1)
        self.traits: Vector = np.hstack([np.log1p(sizes), shares, sizes[:, :2] == 0]).astype(np.float32)


def _shared_out(step: Matrix) -> Matrix:
    """Scale a step of a path, so that one through an account that has many counts for less."""
    return scaled(step, 1 / (1 + degrees(step)))


def _nearest(rows: Matrix, columns: Matrix) -> Matrix:
    """Find, for each of `rows`, the other users whose columns are closest to it by cosine."""
    size = rows.shape[0]
    left, right = unit_rows(rows), flipped(unit_rows(flipped(columns)))
    parts = []
    for users in blocks(np.arange(size), size):
        product = left[users] @ right
        product.data[product.indices == per_cell(product, users)] = 0
        parts.append(strongest(product, NEIGHBOURS))
    return Matrix(sparse.vstack(parts, format="csr"))
