"""Keeps clients that stall from using up a process's connections."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from aiohttp import web

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

MAX_LINE_BYTES = 16 * 1024
MAX_HEADERS = 100


class Connections:
    """The connections on which the next move is the client's, and since when. The longest wait comes first."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._waiting: dict[web.RequestHandler, float] = {}

    def wait_for(self, connection: web.RequestHandler) -> None:
        """Start a connection's wait afresh."""
        self.stop_waiting(connection)
        if connection.transport:
            self._waiting[connection] = time.monotonic()

    def stop_waiting(self, connection: web.RequestHandler) -> None:
        self._waiting.pop(connection, None)

    def close_overdue(self) -> None:
        # The extra second lets a request whose body has stalled get its 408.
        overdue = time.monotonic() - self.timeout - 1
        while self._waiting and next(iter(self._waiting.values())) < overdue:
            self.close_longest_waiting()

    def close_longest_waiting(self) -> None:
        connection = next(iter(self._waiting))
        del self._waiting[connection]
        if connection.transport:
            connection.transport.abort()


class Server(web.Server):
    """aiohttp's server, where a newcomer past the limit takes the place of whoever has stalled for longest."""

    def __init__(self, handler: Handler, connections: Connections, most: int) -> None:
        super().__init__(
            handler,
            access_log=None,
            # A small body must not unpack into a large one.
            auto_decompress=False,
            max_line_size=4 * MAX_LINE_BYTES,
            max_field_size=MAX_LINE_BYTES,
            max_headers=MAX_HEADERS,
        )
        self._waits = connections
        self._room = most

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self._waits.wait_for(handler)
        self._room -= 1
        if self._room < 0:
            self._waits.close_longest_waiting()

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self._waits.stop_waiting(handler)
        self._room += 1
