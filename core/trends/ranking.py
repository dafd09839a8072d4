"""Picks the terms that stand out, groups those that are said together, and names them."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from core.runtime_settings import RuntimeSettings
from core.trends.counting import Post, Tally, usual_shares
from core.trends.results import HourCounts, Kind, Term, Trend
from core.trends.terms import TermReader

MAX_TRENDS = 20
MAX_RELATED = 5

_CANDIDATES = 300
_SPELLINGS_READ = 200
# Beyond the floor, so that a few deletes do not take a large trend off the list.
_SPARE_WITNESSES = 7


class _Candidate(NamedTuple):
    key: str
    authors: int
    expected: float
    score: float


class Ranking:
    def __init__(self, reader: TermReader, runtime_settings: RuntimeSettings) -> None:
        self._reader = reader
        self._runtime_settings = runtime_settings

    def trending(self, window: Tally, baseline: Iterable[HourCounts]) -> list[Trend]:
        """Return the terms with far more authors than usual, by the log-likelihood ratio of two Poisson rates."""
        keys = self._over_floor(window)
        if not keys or (shares := usual_shares(keys, baseline)) is None:
            return []
        seen, expected = np.array([window.by_term[key] for key in keys]), window.authors * shares
        scores = 2 * (seen * np.log(seen / expected) - (seen - expected))
        passed = (seen >= self._runtime_settings.trend_min_ratio * expected) & (
            scores >= self._runtime_settings.trend_min_score
        )
        found = [_Candidate(keys[i], int(seen[i]), float(expected[i]), float(scores[i])) for i in passed.nonzero()[0]]
        return self._grouped("trending", heapq.nsmallest(_CANDIDATES, found, _strongest_first), window)

    def popular(self, recent: Tally, baseline: Iterable[HourCounts]) -> list[Trend]:
        """Return the terms with the most authors. Hashtags lead, as the commonest words say little."""
        keys = self._over_floor(recent)
        if not keys:
            return []
        shares = usual_shares(keys, baseline)
        expected = np.zeros(len(keys)) if shares is None else recent.authors * shares
        found = [
            _Candidate(key, recent.by_term[key], float(usual), recent.by_term[key])
            for key, usual in zip(keys, expected, strict=True)
        ]
        best = heapq.nsmallest(_CANDIDATES, found, lambda each: (each.key[0] != "#", _strongest_first(each)))
        return self._grouped("popular", best, recent)

    def _over_floor(self, tally: Tally) -> list[str]:
        floor = self._runtime_settings.trend_min_authors
        return [key for key, authors in tally.by_term.items() if authors >= floor]

    def _grouped(self, kind: Kind, candidates: Sequence[_Candidate], tally: Tally) -> list[Trend]:
        """Group related terms into trends.

        A term goes under the first one before it that is in half of its tweets or more.
        """
        posts: dict[str, list[Post]] = {candidate.key: [] for candidate in candidates}
        for post in tally.posts:
            for key in posts.keys() & post.keys:
                posts[key].append(post)
        ids = {key: {post.id for post in having} for key, having in posts.items()}
        groups: dict[_Candidate, list[str]] = {}
        for candidate in candidates:
            own = ids[candidate.key]
            if leader := next((other for other in groups if 2 * len(own & ids[other.key]) >= len(own)), None):
                groups[leader].append(candidate.key)
            elif len(groups) < MAX_TRENDS:
                groups[candidate] = []
        trends = []
        for (key, authors, expected, score), others in groups.items():
            term = self._term(key, posts[key])
            related = tuple(self._term(other, posts[other]) for other in self._telling(key, others)[:MAX_RELATED])
            trends.append(Trend(term, kind, authors, round(expected, 2), round(score, 1), related))
        return trends

    def _telling(self, leader: str, others: Sequence[str]) -> list[str]:
        """Return the related terms that add a word.

        Phrases come last, or the pairs of one copied sentence would take every place.
        """

        def words(key: str) -> set[str]:
            return set(self._reader.stems(key) if key[0] == "#" else key.split())

        said = set() if " " in leader else words(leader)
        telling = []
        for key in sorted(others, key=lambda key: " " in key):
            if not words(key) <= said:
                said |= words(key)
                telling.append(key)
        return telling

    def _term(self, key: str, posts: Sequence[Post]) -> Term:
        voices = list({post.author_id: post for post in posts}.values())
        spellings = Counter(dict(self._reader.spelled(post.text))[key] for post in _spread(voices, _SPELLINGS_READ))
        witnesses = _spread(voices, self._runtime_settings.trend_min_authors + _SPARE_WITNESSES)
        return Term(key, spellings.most_common(1)[0][0], tuple(post.id for post in witnesses))


def _strongest_first(candidate: _Candidate) -> tuple[float, bool, bool, str]:
    """Return a candidate's sort key. Of equals, a hashtag says most, and then a phrase."""
    return -candidate.score, candidate.key[0] != "#", " " not in candidate.key, candidate.key


def _spread(posts: Sequence[Post], most: int) -> list[Post]:
    count = min(most, len(posts))
    return [posts[i * len(posts) // count] for i in range(count)]
