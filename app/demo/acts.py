"""What the demo's people do that no import can bring: they answer, share, confide, post pictures and spread news."""

from collections.abc import Iterator
from random import Random
from typing import Literal, NamedTuple

from app.demo.community import Community, Post
from app.demo.phrases import CIRCLES
from core.clock import HOUR, MINUTE

# The share of posts that get a reaction. The newest get more, since those are what a first look shows.
_NEWEST, _CHANCE_IF_NEWEST, _CHANCE = 40, 0.5, 0.02

_EXCHANGES = (
    ("Nearly the same thing happened to me last week.", "Glad it isn't only me."),
    ("Saving this for the weekend.", "Tell me how it goes!"),
    ("I needed this today, thank you.", "Any time."),
    ("Is there a longer version of this story?", "Much longer. It needs a pot of tea."),
    ("Count me in next time.", "You're on the list."),
    ("This is why I follow you.", "No pressure, then."),
    ("Well, now I have to try it myself.", "I take no responsibility."),
)
_COMMENTS = (
    "Worth a minute of your day.",
    "Filing this under things I wish I had said.",
    "Seconded.",
    "This, exactly.",
)
_CONFIDENCES = (
    "Just for those who follow along: taking a quiet week, back soon.",
    "Between us, I have no idea what I am doing, and it is going well.",
    "Small circle news: the thing I kept hinting at is really happening.",
)
_CAPTIONS = ("The view on the way home.", "Worth getting up for.", "No filter, only luck.", "Out here again.")
# What two circles talk about in the last hour, so that there are trends.
_NEWS = (
    (
        "#Waxwings! Forty of them, in the rowans behind the library.",
        "Left my lunch on the table. #Waxwings wait for no one.",
        "Eleven winters of looking, and today #Waxwings.",
        "The #Waxwings have eaten one tree and are starting on the next.",
        "Bus driver asked what the crowd was for. #Waxwings, I said. He parked.",
        "You hear #Waxwings first: tiny sleigh bells.",
        "Are the #Waxwings there yet? Ten minutes away.",
        "Came for a book, stayed for #Waxwings.",
    ),
    (
        "Power cut on our street. Anyone else?",
        "A power cut, and my phone is at four percent.",
        "This power cut is how I finally met the neighbours.",
        "Eating all the ice cream. Power cut rules.",
        "Third time I have tried the light switch during this power cut.",
        "The power cut reaches as far as the station.",
    ),
)
# Older stories, by the hours since they broke, so that the trends have a past.
_EARLIER_NEWS = {5: "#DoubleRainbow", 11: "#FirstFrost", 19: "#MeteorShower"}
_OUTCRIES = ("{}!", "Look outside: {}", "Did anyone else catch the {}?", "Well, {}.", "{} here too.", "Missed the {}.")

Kind = Literal["reply", "quote", "retweet", "confide", "picture", "remark"]


class Act(NamedTuple):
    at: int
    kind: Kind
    actor: str
    text: str = ""
    # The key of the post or act that it answers or shares.
    target: str = ""

    @property
    def key(self) -> str:
        return f"demo-{self.kind}-{self.actor}-{self.at}"


def generate_acts(community: Community, now_ms: int, seed: int = 7) -> list[Act]:
    """Make up the demo's acts, oldest first and each after its target."""
    random = Random(seed)
    acts: list[Act] = []
    for age, post in enumerate(reversed(community.posts)):
        if random.random() < (_CHANCE_IF_NEWEST if age < _NEWEST else _CHANCE):
            fans = [follower for follower, followee in community.follows if followee == post.author]
            acts += _reactions(random, post, fans, now_ms)
    own: list[tuple[Kind, str]] = [("confide", text) for text in _CONFIDENCES]
    own += [("picture", text) for text in _CAPTIONS]
    followees = [followee for follower, followee in community.follows if follower == community.host]
    for (kind, text), actor in zip(own, random.sample(followees, len(own)), strict=True):
        acts.append(Act(now_ms - random.randrange(2 * MINUTE, 600 * MINUTE), kind, actor, text))
    for circle, remarks in zip(CIRCLES, _NEWS, strict=False):
        for text, actor in zip(remarks, random.sample(circle.handles, len(remarks)), strict=True):
            acts.append(Act(now_ms - random.randrange(2 * MINUTE, 25 * MINUTE), "remark", actor, text))
    for hours, tag in _EARLIER_NEWS.items():
        for person in random.sample(community.people, 10 + hours):
            at = now_ms - hours * HOUR + round(random.triangular(0, 100, 30) * MINUTE)
            acts.append(Act(at, "remark", person.username, random.choice(_OUTCRIES).format(tag)))
    return sorted(acts)


def trend_times(now_ms: int) -> list[int]:
    """Return the times at which the demo's trends are worked out: every half hour around each story, oldest first."""
    around = [now_ms - hours * HOUR + step * 30 * MINUTE for hours in _EARLIER_NEWS for step in range(1, 5)]
    return sorted([*around, now_ms - 20 * MINUTE, now_ms - 10 * MINUTE])


def _reactions(random: Random, post: Post, fans: list[str], now_ms: int) -> Iterator[Act]:
    def after(moment: int) -> int:
        return moment + 1 + random.randrange(min(90 * MINUTE, (now_ms - moment) // 2))

    for fan in random.sample(fans, min(len(fans), random.choice((1, 1, 2, 3)))):
        match random.choices(("reply", "retweet", "quote"), (3, 5, 1))[0]:
            case "reply":
                remark, answer = random.choice(_EXCHANGES)
                yield (reply := Act(after(post.created_ms), "reply", fan, f"@{post.author} {remark}", post.key))
                if random.random() < 0.6:
                    yield Act(after(reply.at), "reply", post.author, f"@{fan} {answer}", reply.key)
            case "retweet":
                yield Act(after(post.created_ms), "retweet", fan, target=post.key)
            case _:
                yield Act(after(post.created_ms), "quote", fan, random.choice(_COMMENTS), post.key)
