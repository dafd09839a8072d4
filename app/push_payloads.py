"""What is sent to browsers and to the operator's webhook. It is made afresh for every attempt, through the gate."""

from collections.abc import Sequence
from functools import partial

import msgspec

from app.services.notifications.notifications import Notifications, NotificationView
from app.services.notifications.subscriptions import Subscriptions
from core.clock import Clock
from core.events import Push, WebhookDelivery
from core.notifications import NotificationKind
from core.settings import Settings
from core.text import isolate
from graph.store import Graph
from push.sender import OutboundRequest
from push.webhook import webhook_request
from push.webpush import push_request

# A push holds under 4,000 bytes, and JSON may spell a character with six.
_TITLE_LENGTH, _TEXT_LENGTH = 100, 280

_DEEDS: dict[NotificationKind, str] = {
    "follow": "followed you",
    "follow_request": "asked to follow you",
    "favorite": "favorited your tweet",
    "retweet": "retweeted your tweet",
    "quote": "quoted your tweet",
    "reply": "replied to you",
    "mention": "mentioned you",
    "tweet": "tweeted",
}


class PushPayloads:
    """Each method gives None for an event of which nothing is left to send."""

    def __init__(
        self, graph: Graph, notifications: Notifications, subscriptions: Subscriptions, settings: Settings, clock: Clock
    ) -> None:
        self._graph = graph
        self._notifications = notifications
        self._subscriptions = subscriptions
        self._settings = settings
        self._clock = clock

    def pushes(self, events: Sequence[Push]) -> list[OutboundRequest | None]:
        subscriptions = self._graph.subscriptions.by_id({event.subscription_id for event in events})

        def outbound(event: Push, view: NotificationView | None) -> OutboundRequest | None:
            if view is None or (subscription := subscriptions.get(event.subscription_id)) is None:
                return None
            payload = msgspec.json.encode(_brief(view))
            remove = partial(self._graph.subscriptions.remove, event.notification.recipient_id, subscription.id)
            signed = push_request(subscription, payload, view.group, self._subscriptions.vapid, self._clock())
            return signed._replace(if_gone=remove)

        return list(map(outbound, events, self._shown(events)))

    def webhooks(self, events: Sequence[WebhookDelivery]) -> list[OutboundRequest | None]:
        url, secret = self._settings.webhook_url, self._settings.webhook_secret
        if url is None or secret is None:
            return [None] * len(events)
        external_ids = self._graph.identities.external_ids({event.notification.recipient_id for event in events})

        def outbound(event: WebhookDelivery, view: NotificationView | None) -> OutboundRequest | None:
            if view is None:
                return None
            user_id = event.notification.recipient_id
            data = {"user_id": str(user_id), "external_id": external_ids.get(user_id), "notification": view}
            body = {
                "type": "notification.created",
                "timestamp": view.created_at,
                "data": {**data, "title": _title(view)},
            }
            message_id = f"msg_{user_id}_{view.id}"
            return webhook_request(url, secret.get_secret_value(), message_id, msgspec.json.encode(body), self._clock())

        return list(map(outbound, events, self._shown(events)))

    def _shown(self, events: Sequence[Push | WebhookDelivery]) -> list[NotificationView | None]:
        return self._notifications.shown([event.notification for event in events])


def _title(view: NotificationView) -> str:
    others = view.actors_count - 1
    company = f" and {others:,} other{'s' if others > 1 else ''}" if others else ""
    return f"{isolate(view.actors[0].display_name[:_TITLE_LENGTH])}{company} {_DEEDS[view.kind]}"


def _brief(view: NotificationView) -> dict[str, object]:
    return {
        "id": view.id,
        "kind": view.kind,
        "group": view.group,
        "created_at": view.created_at,
        "title": _title(view),
        "text": view.tweet.text[:_TEXT_LENGTH] if view.tweet else None,
        "tweet_id": view.tweet.id if view.tweet else None,
        "actor_id": view.actors[0].id,
        "avatar_url": view.actors[0].avatar_url,
        "actors_count": view.actors_count,
    }
