"""The relations that a user can have to a tweet, such as a favorite. docs/development.md says how to add one.

A retweet is not among them, since it is a tweet of its own.
"""

from typing import NamedTuple

from core.notifications import NotificationKind
from core.viewer_state import FAVORITED


class TweetRelation(NamedTuple):
    # In the plural. It names the queries, and the file in an export.
    name: str
    # Its edge's type in the graph, and its bit in a viewer's state.
    edge: str
    bit: int
    # The field of a tweet that counts them, if one does.
    counter: str | None = None
    # What the tweet's author is notified of, if anything.
    notifies: NotificationKind | None = None


FAVORITE = TweetRelation("favorites", "FAVORITED", FAVORITED, counter="favorites_count", notifies="favorite")

TWEET_RELATIONS = (FAVORITE,)
