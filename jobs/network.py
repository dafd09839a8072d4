"""The social graph in memory. Users are numbered from 0, in the order of their ids."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.clock import DAY
from core.ids import first_id_at
from core.suggestions import Topic
from graph.suggestions.snapshot import Member
from jobs.matrices import Matrix, Vector, matrix_of

DORMANT_AFTER = 30 * DAY
TOPICS_PER_USER = 8


@dataclass(frozen=True)
class Network:
    ids: Vector
    protected: Vector
    dormant: Vector
    follows: Matrix
    # Whom each has asked to follow, muted, blocked or dismissed, and who blocks them.
    barred: Matrix
    # How often each has lately favorited, answered or retweeted another.
    engaged: Matrix
    topics: list[tuple[Topic, ...]]

    @property
    def size(self) -> int:
        return len(self.ids)

    @classmethod
    def of(cls, members: Iterable[Member], at: int, progress: Callable[[str], None] = lambda _: None) -> Self:
        """Build the network of these users, who come by rising id. Edges to anyone else are dropped."""
        ids, protected, dormant, topics = [], [], [], []
        edges: tuple[list[Vector], ...] = ([], [], [])
        for member in members:
            ids.append(member.id)
            protected.append(member.protected)
            dormant.append(member.last_active < first_id_at(at - DORMANT_AFTER))
            topics.append(_topics(member))
            for lists, others in zip(edges, (member.follows, member.barred, member.engaged), strict=True):
                lists.append(np.array(others, np.int64) if others else _NO_ONE)
            if len(ids) % 1000 == 0:
                progress(f"Read {len(ids):,} users")
        known = np.array(ids, np.int64)
        follows, barred, engaged = (_matrix(known, lists) for lists in edges)
        return cls(known, np.array(protected, bool), np.array(dormant, bool), follows, barred, engaged, topics)


_NO_ONE = np.empty(0, np.int64)


def _topics(member: Member) -> tuple[Topic, ...]:
    witnesses = dict(reversed(member.tags))
    uses = Counter(tag for tag, _ in member.tags)
    return tuple(Topic(tag, witnesses[tag]) for tag, _ in uses.most_common(TOPICS_PER_USER))


def _matrix(ids: Vector, lists: list[Vector]) -> Matrix:
    others = np.concatenate([_NO_ONE, *lists])
    rows = np.repeat(np.arange(len(ids)), np.array([len(part) for part in lists], np.int64))
    columns = np.minimum(np.searchsorted(ids, others), len(ids) - 1)
    kept = (ids[columns] == others) & (rows != columns)
    return matrix_of(rows[kept], columns[kept], (len(ids), len(ids)))
