"""Scores everyone's candidates: the ranker's view of the follows, and then what people do."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from jobs.matrices import Matrix, Vector, degrees, flipped, matrix_of, strongest, unit_rows, with_values
from jobs.network import Network
from jobs.suggestions.paths import Paths
from jobs.suggestions.ranker import Ranker
from jobs.suggestions.shortlist import shortlists

# These are set by hand. Most favorites and replies come after a follow, so hidden follows cannot teach their worth.
ENGAGEMENTS_FOR_HALF = 8
SAME_TOPICS = 0.03
DORMANT = 0.25

ACCOUNTS_PER_TAG = 100


class Scorer:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.ranker = Ranker(network.follows, network.protected)
        self.paths = Paths(network.follows, network.protected)

    def scores(self, users: Vector) -> Iterator[tuple[Vector, Matrix]]:
        """Yield blocks of these users, each with a row of candidates' scores for each user."""
        network = self._network
        hints = [(network.engaged, Matrix(sparse.eye_array(network.size, dtype=np.float32))), self._shared_topics()]
        for shortlist in shortlists(self.paths, users, network.follows + network.barred, hints):
            engagements, likeness = shortlist.hints
            score = self.ranker.scores(shortlist)
            for chance in (engagements / (engagements + ENGAGEMENTS_FOR_HALF), SAME_TOPICS * likeness):
                score = score + (1 - score) * chance
            weight = np.where(network.dormant[shortlist.candidates.indices], DORMANT, 1)
            yield shortlist.users, with_values(shortlist.candidates, score * weight)

    def _shared_topics(self) -> tuple[Matrix, Matrix]:
        """Return the steps from users to their hashtags, rare ones weighing more, and on to their best known users."""
        numbers: dict[str, int] = {}
        topics = self._network.topics
        rows = [user for user, own in enumerate(topics) for _ in own]
        tags = [numbers.setdefault(topic.tag, len(numbers)) for own in topics for topic in own]
        uses = matrix_of(rows, tags, (len(topics), len(numbers)))
        uses = unit_rows(with_values(uses, 1 / np.log(1 + degrees(flipped(uses))[uses.indices])))
        users = flipped(uses)
        return uses, strongest(users, ACCOUNTS_PER_TAG, degrees(self.paths.followers)[users.indices])
