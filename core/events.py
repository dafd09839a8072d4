"""What a transaction leaves in the outbox. Events are stored as JSON, so their fields may only be added to."""

from msgspec import Struct

from core.notifications import Cause, Notification
from core.policy import StoredPolicy
from core.ties import TiesChange
from core.tweets import Tombstone, Tweet
from core.users import Account


class _Event(Struct, frozen=True, tag=True, omit_defaults=True):
    def consumers(self) -> list[str]:
        """Each of these gets its own copy of the event, and so keeps its own progress."""
        raise NotImplementedError


class Posted(_Event, frozen=True):
    tweet_id: int
    author_id: int

    def consumers(self) -> list[str]:
        return ["fanout", "search", "notify"]


class Changed(_Event, frozen=True):
    """What the cache must learn. The writer applies it at once; the consumer does so again, in case that was missed."""

    tweets: tuple[Tweet, ...] = ()
    deleted_tweets: tuple[int, ...] = ()
    accounts: tuple[Account, ...] = ()
    ties: tuple[TiesChange, ...] = ()
    revoked_tokens: tuple[tuple[int, str], ...] = ()
    revoked_keys: tuple[str, ...] = ()
    freed_handles: tuple[str, ...] = ()
    policy: StoredPolicy | None = None

    def consumers(self) -> list[str]:
        return ["cache", "search"] if self.deleted_tweets or self.accounts else ["cache"]


class Outdated(_Event, frozen=True):
    """One batch of an import or a purge: the ids whose cached copies and documents it outdated."""

    authors: tuple[int, ...] = ()
    viewers: tuple[int, ...] = ()
    accounts: tuple[int, ...] = ()
    tweets: tuple[int, ...] = ()
    new_tweets: tuple[int, ...] = ()
    deleted_tweets: tuple[int, ...] = ()

    def consumers(self) -> list[str]:
        return ["bulk", "bulk_search"] if self.new_tweets or self.deleted_tweets or self.accounts else ["bulk"]


class Reacted(_Event, frozen=True):
    """A follow, a request, a favorite or a retweet was made or taken back."""

    cause: Cause

    def consumers(self) -> list[str]:
        return ["notify"]


class Announce(_Event, frozen=True):
    """The next batch of those who watch an author: the ones whose asking has an id below `before`."""

    tweet_id: int
    author_id: int
    before: int
    due: int = 0

    def consumers(self) -> list[str]:
        return ["announce"]


class Notified(_Event, frozen=True):
    notifications: tuple[Notification, ...]

    def consumers(self) -> list[str]:
        return ["live"]


class Deleted(_Event, frozen=True):
    husks: tuple[Tombstone, ...]

    def consumers(self) -> list[str]:
        return ["live"]


class Push(_Event, frozen=True):
    notification: Notification
    subscription_id: int

    def consumers(self) -> list[str]:
        return ["push"]


class Handoff(_Event, frozen=True):
    notification: Notification

    def consumers(self) -> list[str]:
        return ["webhook"]


Event = Posted | Changed | Outdated | Reacted | Announce | Notified | Deleted | Push | Handoff


class ParkedEvent(Struct, frozen=True):
    id: int
    consumer: str
    kind: str
    attempts: int
    error: str
