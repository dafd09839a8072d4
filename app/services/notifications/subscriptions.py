"""A user's Web Push subscriptions, and the key that the instance signs its pushes with."""

from functools import cached_property

from core.callers import Caller
from core.errors import NotFound
from core.push import Subscription
from core.settings import Settings
from graph.store import Graph
from push.endpoints import check_endpoint
from push.webpush import Vapid, check_keys, new_vapid_key


class Subscriptions:
    def __init__(self, graph: Graph, settings: Settings) -> None:
        self._graph = graph
        self._settings = settings

    @cached_property
    def vapid(self) -> Vapid:
        """Return the instance's Web Push key.

        Browsers bind their subscriptions to this key, so it is made once and is a fact like any other.
        """
        instance, settings = self._graph.instance, self._settings
        key = instance.get("vapid_key") or instance.put_once("vapid_key", new_vapid_key())
        return Vapid(key, settings.push_contact or settings.public_url or settings.local_url)

    def add(self, caller: Caller, endpoint: str, p256dh: str, auth: str) -> Subscription:
        check_endpoint(endpoint, self._settings.push_allowed_hosts)
        draft = Subscription(0, endpoint, *check_keys(p256dh, auth))
        return self._graph.subscriptions.add(caller.user.id, caller.token, draft)

    def of(self, caller: Caller) -> list[Subscription]:
        return self._graph.subscriptions.of_user(caller.user.id)

    def remove(self, caller: Caller, subscription_id: int) -> None:
        if not self._graph.subscriptions.remove(caller.user.id, subscription_id):
            raise NotFound("subscription_not_found", "You have no such push subscription.")
