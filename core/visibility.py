"""The one gate. These rules do no I/O, and whatever is missing from the facts is hidden."""

from core.ties import FOLLOWING
from core.tweets import Tweet
from core.users import Account


class Facts:
    """All that is known while one page is made for one viewer. None stands for something that does not exist."""

    __slots__ = ("accounts", "marks", "relations", "tweets", "viewer_id")

    def __init__(self, viewer_id: int) -> None:
        self.viewer_id = viewer_id
        self.tweets: dict[int, Tweet | None] = {}
        self.accounts: dict[int, Account | None] = {}
        self.relations: dict[int, int] = {}
        self.marks: dict[int, int] = {}


def visible_account(facts: Facts, user_id: int) -> Account | None:
    return facts.accounts.get(user_id)


def visible_tweet(facts: Facts, tweet_id: int) -> Tweet | None:
    tweet = facts.tweets.get(tweet_id)
    if tweet is None or visible_account(facts, tweet.author_id) is None:
        return None
    return tweet


def belongs_in_home(facts: Facts, tweet: Tweet) -> bool:
    """Whether a visible tweet is for the viewer's home timeline. A cached list may name more than that."""
    return tweet.author_id == facts.viewer_id or bool(facts.relations.get(tweet.author_id, 0) & FOLLOWING)
