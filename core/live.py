"""What workers and writers tell the gateways. It names things by id, and each gateway asks the gate for itself."""

from msgspec import Struct

from core.clock import DAY
from core.notifications import Notification
from core.paging import Entry
from core.tweets import Tweet

# How far back a stream can catch up, and so how long deletions are remembered.
CATCH_UP = DAY


class News(Struct, frozen=True, omit_defaults=True):
    tweets: tuple[Entry, ...] = ()
    deleted: tuple[Tweet, ...] = ()
    notifications: tuple[Notification, ...] = ()
    # Those whose follows, tokens or standing have changed.
    users: tuple[int, ...] = ()
    revoked_keys: tuple[str, ...] = ()
    # Everything with an id up to this was published before this message.
    horizon: int = 0


def husk_of(tweet: Tweet) -> Tweet:
    """All that outlives a delete: enough to tell who could see the tweet, and nothing of what it said."""
    mentioned = tuple(mention.user_id for mention in tweet.entities.mentions if tweet.audience == "chosen")
    return Tweet(
        tweet.id,
        tweet.author_id,
        audience=tweet.audience,
        visible_to=tweet.visible_to + mentioned,
        hidden_from=tweet.hidden_from,
    )
