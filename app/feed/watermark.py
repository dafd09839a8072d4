"""How far delivery has come, for polling and for the stream."""

from contextlib import suppress

from cache.store import Cache
from core.clock import Clock, Recent
from core.errors import CacheUnavailable
from core.ids import COMMIT_WINDOW, first_id_at
from core.live import StreamMessage
from core.watermarks import Progress, watermark_below
from graph.store import Graph


class DeliveryWatermark:
    """An id up to which nothing more can turn up in anyone's home timeline. The worker keeps it moving."""

    def __init__(self, graph: Graph, cache: Cache, clock: Clock) -> None:
        self._graph = graph
        self._cache = cache
        self._clock = clock
        self.get = Recent(clock, self._read).get

    def publish(self) -> Progress:
        # The time is taken first: a post with an id from before it has committed, and so is delivered or in the outbox.
        settled = first_id_at(self._clock() - COMMIT_WINDOW)
        oldest = self._graph.outbox.oldest_of_each(("fanout", "live"))
        watermark = watermark_below(min(settled, oldest.get("fanout", settled)))
        # A stream also waits for deletes and notifications.
        live = min(watermark, watermark_below(oldest.get("live", settled)))
        progress = Progress(watermark, self._graph.watermarks.raise_to(watermark, live))
        with suppress(CacheUnavailable):
            self._cache.watermark.set(progress)
            self._cache.channel.publish(StreamMessage(watermark=live))
        return progress

    def _read(self) -> Progress:
        with suppress(CacheUnavailable):
            if progress := self._cache.watermark.get():
                return progress
        return self.publish()
