"""Rate limits."""

from app.services.policy import LivePolicy
from cache.store import Cache
from core.clock import Clock
from core.settings import Settings


class RateLimits:
    def __init__(self, settings: Settings, cache: Cache, policy: LivePolicy, clock: Clock) -> None:
        self._cache = cache
