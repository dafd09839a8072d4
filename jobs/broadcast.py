"""Tells the gateways of deletes and notifications. Fan-out tells them of tweets."""

from cache.store import Cache
from core.events import Deleted, Notified
from core.live import News


def broadcast(cache: Cache, events: list[Deleted | Notified]) -> None:
    deleted = tuple(husk for event in events if isinstance(event, Deleted) for husk in event.husks)
    notifications = tuple(one for event in events if isinstance(event, Notified) for one in event.notifications)
    cache.channel.publish(News(deleted=deleted, notifications=notifications))
