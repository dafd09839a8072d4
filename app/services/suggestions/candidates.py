"""Whom to suggest, before the gate: the stored list, then a live traversal, then the best known of each community."""

from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest
from typing import Literal, NamedTuple

from core.suggestions import Advice, Community, Ranking
from graph.store import Graph

LIVE = 50
FANS = 20
WELL_KNOWN = 100


class Candidate(NamedTuple):
    user_id: int
    score: float
    source: Literal["stored", "live", "well_known"]


class Candidates:
    """Finds the accounts to suggest, for one request.

    It reads only as far as it is asked to, and what all users share only once.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def communities(self) -> dict[int, Community]:
        return {community.id: community for community in self._graph.communities.latest()}

    def suggested(self, user_id: int, advice: Advice) -> Iterator[Candidate]:
        """Yield each account to suggest once, best first.

        A later source is scaled to fit under the one before, so scores never rise.
        """
        seen, last = {user_id}, 1.0
        for source in (_stored(advice.suggested), self._live(user_id), self._well_known()):
            ceiling = last
            for candidate in source:
                if candidate.user_id not in seen:
                    seen.add(candidate.user_id)
                    last = candidate.score * ceiling
                    yield candidate._replace(score=last)

    def similar(self, user_id: int, advice: Advice) -> Iterator[Candidate]:
        if advice.similar.ids:
            return _stored(advice.similar)
        return _by_paths(self._graph.friends_of_friends.reached("followers", user_id, LIVE))

    def _live(self, user_id: int) -> Iterator[Candidate]:
        paths = dict(self._graph.friends_of_friends.reached("following", user_id, LIVE))
        for fan in self._graph.friends_of_friends.fans(user_id, FANS):
            paths[fan] = paths.get(fan, 0) + 1
        yield from _by_paths(sorted(paths.items(), key=lambda pair: -pair[1]))

    def _well_known(self) -> Iterator[Candidate]:
        for place, id_ in enumerate(self._leaders):
            yield Candidate(id_, 1 / (10 + place), "well_known")
        if len(self._leaders) < WELL_KNOWN:
            for place, id_ in enumerate(self._most_followed, len(self._leaders)):
                yield Candidate(id_, 1 / (10 + place), "well_known")

    @cached_property
    def _leaders(self) -> list[int]:
        """Return the first of each of the twenty largest communities, then the second, and so on."""
        rounds = zip_longest(*(community.accounts for community in list(self.communities.values())[:20]))
        return [id_ for accounts in rounds for id_ in accounts if id_][:WELL_KNOWN]

    @cached_property
    def _most_followed(self) -> list[int]:
        return self._graph.communities.most_followed(WELL_KNOWN)


def _stored(ranking: Ranking) -> Iterator[Candidate]:
    return (Candidate(id_, score / 1e6, "stored") for id_, score in zip(ranking.ids, ranking.scores, strict=True))


def _by_paths(reached: list[tuple[int, int]]) -> Iterator[Candidate]:
    return (Candidate(id_, paths / (paths + 10), "live") for id_, paths in reached)
