"""Users who are known elsewhere: at an OpenID Connect provider, or in the host app."""

from app.feed.views import Views
from app.services.access import Access
from app.services.policy import LivePolicy
from cache.store import Cache
from core.clock import Clock
from core.settings import Settings
from graph.store import Graph


class OutsideIdentity:
    def __init__(
        self,
        settings: Settings,
        graph: Graph,
        cache: Cache,
        policy: LivePolicy,
        access: Access,
        views: Views,
        clock: Clock,
    ) -> None:
        self._graph = graph
