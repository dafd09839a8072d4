"""Generates a small community. The same time and seed give the same one."""

import re
from collections.abc import Iterator
from random import Random

import msgspec

from app.demo.phrases import CIRCLES, Circle

POSTS = 1_200

_MINUTE_MS = 60_000
_HOUR_MS = 60 * _MINUTE_MS
_HISTORY_MS = 28 * 24 * _HOUR_MS
# How busy each hour of the UTC day is, out of 10.
_RHYTHM = (2, 1, 1, 1, 1, 2, 4, 7, 9, 7, 6, 7, 9, 8, 6, 6, 7, 9, 10, 10, 10, 8, 6, 4)
_SLOT = re.compile(r"\{(\w+)\}")
_WELL_KNOWN = frozenset(circle.handles[0] for circle in CIRCLES)


class Person(msgspec.Struct, frozen=True):
    username: str
    display_name: str
    bio: str
    circle: str


class Post(msgspec.Struct, frozen=True):
    key: str
    author: str
    created_ms: int
    text: str


class Community(msgspec.Struct, frozen=True):
    people: list[Person]
    follows: list[tuple[str, str]]  # follower, followee
    posts: list[Post]  # oldest first
    favorites: list[tuple[str, str]]  # username, post key
    host: str  # Follows into every circle, so this home timeline makes a good first look.


def generate(now_ms: int, seed: int = 7) -> Community:
    random = Random(seed)
    people = [
        Person(handle, handle.replace("_", " ").title(), circle.bios[_bio_index(rank, circle)], circle.name)
        for circle in CIRCLES
        for rank, handle in enumerate(circle.handles)
    ]
    host = people[0].username
    follows = [
        (follower.username, followee.username)
        for follower in people
        for followee in people
        if follower != followee and random.random() < _follow_chance(follower, followee, host)
    ]
    posts = _posts(random, now_ms)
    return Community(people, follows, posts, _favorites(random, posts, follows), host)


def _bio_index(rank: int, circle: Circle) -> int:
    """Choose a person's bio. The first bio belongs to the well-known account alone."""
    return 1 + rank % (len(circle.bios) - 1) if rank else 0


def _follow_chance(follower: Person, followee: Person, host: str) -> float:
    well_known = followee.username in _WELL_KNOWN
    if follower.circle == followee.circle:
        return 1 if well_known else 0.7
    if follower.username == host:
        return 1 if well_known else 0.5
    return 0.5 if well_known else 0.03


def _posts(random: Random, now_ms: int) -> list[Post]:
    texts = {circle.name: _texts(random, circle) for circle in CIRCLES}
    authors = [(handle, circle) for circle in CIRCLES for handle in circle.handles]
    activity = [4 if handle in _WELL_KNOWN else random.uniform(0.5, 3) for handle, _ in authors]
    posts: list[Post] = []
    # Newest first, so that the first pages of every timeline come from one pass through the phrases.
    for created_ms in sorted(_times(random, now_ms), reverse=True):
        [(author, circle)] = random.choices(authors, activity)
        friend = random.choice([handle for handle in circle.handles if handle != author])
        text = next(texts[circle.name]).replace("{friend}", f"@{friend}")
        if random.random() < 0.35 and len(tagged := f"{text} #{random.choice(circle.hashtags)}") <= 140:
            text = tagged
        posts.append(Post(f"demo-{POSTS - len(posts)}", author, created_ms, text))
    return posts[::-1]


def _times(random: Random, now_ms: int) -> set[int]:
    latest = now_ms - _MINUTE_MS
    times = {latest}
    while len(times) < POSTS:
        moment = random.randrange(now_ms - _HISTORY_MS, latest)
        if random.randrange(10) < _RHYTHM[moment // _HOUR_MS % 24]:
            times.add(moment)
    return times


def _texts(random: Random, circle: Circle) -> Iterator[str]:
    """Yield distinct texts that go through all the phrases before one comes again.

    `{friend}` is left for the caller.
    """

    def word(slot: re.Match[str]) -> str:
        match slot[1]:
            case "friend":
                return slot[0]
            case "link":
                return f"https://example.com/{circle.name}/{random.randrange(100, 1000)}"
            case "n":
                return str(random.randint(2, 9))
            case name:
                return random.choice(circle.words[name])

    said: set[str] = set()
    while True:
        for phrase in random.sample(circle.phrases, len(circle.phrases)):
            if (text := _SLOT.sub(word, phrase)) not in said:
                said.add(text)
                yield text


def _favorites(random: Random, posts: list[Post], follows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Make up the favorites that followers give. Most posts get one or none, and a few get most of their audience."""
    followers: dict[str, list[str]] = {}
    for follower, followee in follows:
        followers.setdefault(followee, []).append(follower)
    favorites: list[tuple[str, str]] = []
    for post in posts:
        appeal = random.betavariate(0.6, 3)
        favorites += [(fan, post.key) for fan in followers.get(post.author, ()) if random.random() < appeal]
    return favorites
