"""Tells the gateways of deletes and notifications. Fan-out tells them of tweets."""

from cache.changes import Evictions
from cache.store import Cache
from core.events import Deleted, Notified
from core.live import StreamMessage


def broadcast(cache: Cache, events: list[Deleted | Notified]) -> None:
    deleted = tuple(tombstone for event in events if isinstance(event, Deleted) for tombstone in event.tombstones)
    notifications = tuple(one for event in events if isinstance(event, Notified) for one in event.notifications)
    # Whoever hears of a notification must find it in their list, even if its writer has not yet logged the change.
    cache.change([], Evictions(users=tuple({one.recipient_id for one in notifications})))
    cache.channel.publish(StreamMessage(deleted=deleted, notifications=notifications))
