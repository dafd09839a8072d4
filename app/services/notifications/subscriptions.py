"""A user's Web Push subscriptions, and the key that the instance signs its pushes with."""

from functools import cached_property

from msgspec import Struct

from app.services.accounts.access import Caller
from core.clock import to_iso
from core.errors import NotFound
from core.ids import time_of
from core.push import Subscription
from core.settings import Settings
from graph.store import Graph
from push.endpoints import check_endpoint
from push.webpush import Vapid, check_keys, new_vapid_key


class SubscriptionView(Struct):
    id: str
    endpoint: str
    created_at: str


class Subscriptions:
    def __init__(self, graph: Graph, settings: Settings) -> None:
        self._graph = graph
        self._settings = settings

    @cached_property
    def vapid(self) -> Vapid:
        """Browsers bind their subscriptions to this key, so it is made once and is a fact like any other."""
        instance, settings = self._graph.instance, self._settings
        key = instance.get("vapid_key") or instance.put_once("vapid_key", new_vapid_key())
        return Vapid(key, settings.push_contact or settings.public_url or settings.local_url)

    def add(self, caller: Caller, endpoint: str, p256dh: str, auth: str) -> SubscriptionView:
        check_endpoint(endpoint, self._settings.push_allowed_hosts)
        draft = Subscription(0, endpoint, *check_keys(p256dh, auth))
        return _view(self._graph.subscriptions.add(caller.user.id, caller.token, draft))

    def of(self, user_id: int) -> list[SubscriptionView]:
        return list(map(_view, self._graph.subscriptions.of_user(user_id)))

    def remove(self, user_id: int, subscription_id: int) -> None:
        if not self._graph.subscriptions.remove(user_id, subscription_id):
            raise NotFound("subscription_not_found", "You have no such push subscription.")


def _view(subscription: Subscription) -> SubscriptionView:
    return SubscriptionView(str(subscription.id), subscription.endpoint, to_iso(time_of(subscription.id)))
