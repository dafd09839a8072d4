"""The one scorer behind `order=popular`, `order=ranked` and the answer to "why"."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from math import log2
from typing import NamedTuple

from core.clock import HOUR
from core.ids import time_of
from core.runtime_settings import HomeOrder
from core.tweets import Tweet

# How many of the home timeline's newest tweets are scored.
CANDIDATES = 200

# A retweet or a reply takes more effort than a favorite.
SHARE_WEIGHT = 2
# An author's usual is their mean over this many tweets, and over a few imagined ones that nobody noticed. Without
# those, someone's only tweet would be exactly usual, however well it did.
USUAL_TWEETS, IMAGINED_TWEETS = 20, 3

POPULAR_MERIT = 1.5
HALF_LIFE = 12 * HOUR

# No one gets more than this many places in any ten, while anyone else has a tweet left.
PLACES_IN_TEN = 2


class Signals(NamedTuple):
    """What a ranking knows of authors: their usual engagement, and how often the viewer has lately engaged."""

    usual: Mapping[int, float]
    interactions: Mapping[int, int]


class Scored(NamedTuple):
    tweet: Tweet
    original: Tweet
    engagement: int
    usual: float
    affinity: float
    age: int

    @property
    def merit(self) -> float:
        return (1 + self.engagement) / (1 + self.usual) * self.affinity

    @property
    def score(self) -> float:
        """Return the score in doublings: twice the merit makes up for one half-life of age."""
        return log2(self.merit) - self.age / HALF_LIFE

    @property
    def popular(self) -> bool:
        """Say whether the tweet counts as popular.

        Affinity lowers the bar, but never for a tweet that did no better than usual.
        """
        return self.engagement > self.usual and self.merit >= POPULAR_MERIT


def engagement_of(tweet: Tweet) -> int:
    return tweet.favorites_count + SHARE_WEIGHT * (tweet.retweets_count + tweet.replies_count)


def score(tweet: Tweet, original: Tweet, signals: Signals, now: int) -> Scored:
    """Score a tweet for a viewer. A retweet has its original's engagement, and its own age."""
    engagement = engagement_of(original)
    interactions = max(signals.interactions.get(tweet.author_id, 0), signals.interactions.get(original.author_id, 0))
    affinity = min(1 + log2(1 + interactions) / 4, 2)
    usual = signals.usual.get(original.author_id, 0.0)
    return Scored(tweet, original, engagement, usual, affinity, max(now - time_of(tweet.id), 0))


def ranked(candidates: Sequence[Scored]) -> list[Scored]:
    waiting = sorted(candidates, key=lambda item: (item.score, item.tweet.id), reverse=True)
    placed: list[Scored] = []
    recent: deque[set[int]] = deque()
    places: Counter[int] = Counter()

    def has_room(item: Scored) -> bool:
        return places[item.tweet.author_id] < PLACES_IN_TEN and places[item.original.author_id] < PLACES_IN_TEN

    while waiting:
        placed.append(item := waiting.pop(next((at for at, item in enumerate(waiting) if has_room(item)), 0)))
        recent.append({item.tweet.author_id, item.original.author_id})
        places.update(recent[-1])
        if len(recent) == 10:
            places.subtract(recent.popleft())
    return placed


def arranged(viewer_id: int, candidates: Sequence[Scored], order: HomeOrder) -> list[Scored]:
    """Return the home timeline in the order `ranked` or `popular`. One's own tweets are never popular to oneself."""
    if order == "ranked":
        return ranked(candidates)
    return [one for one in candidates if one.popular and viewer_id not in (one.tweet.author_id, one.original.author_id)]
