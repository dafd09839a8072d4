"""The connection to Valkey, be it one server or a cluster."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import redis
from redis.backoff import NoBackoff
from redis.exceptions import RedisError
from redis.retry import Retry

from cache.cluster import CHANNEL_TAG, Slots
from cache.connections import PREFIX, Call, Connection, Node, T, as_is
from core.breaker import Breaker
from core.errors import CacheUnavailable

TIMEOUT_SECONDS = 1.0
# Long pipelines are cut up, so that each part is answered well within the time-out.
CALLS_PER_TRIP = 256

_PING: Call[object] = Call((b"PING",), (), (), as_is)


class Prefetch(Protocol):
    """A call about one user that can share the round trip which checks that user's token. If it is not sent, its
    owner makes the call itself."""

    def call_for(self, user_id: int) -> Call[None]: ...


class Valkey:
    """redis-py's client costs more CPU per command than a page's other work, so it only makes the connections.

    A cluster is found from the one address. While any of its primaries is out, all of it counts as down.
    """

    def __init__(self, url: str, ca_file: Path | None = None, patience: float = 0) -> None:
        url = url.replace("valkey", "redis", 1) if url.startswith("valkey") else url
        trust = {"ssl_ca_certs": str(ca_file)} if ca_file and url.startswith("rediss") else {}
        pool = redis.ConnectionPool.from_url(
            url,
            protocol=2,
            socket_timeout=max(TIMEOUT_SECONDS, patience),
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
            **trust,
        )
        self._connect = partial(pool.connection_class, **pool.connection_kwargs)
        self._seed = Node(self._connect)
        self._members: dict[tuple[str, int], Node] = {}
        # None for a single server, and until the first call.
        self._slots: Slots | None = None
        self._surveyed = False
        self._breaker = Breaker("valkey", self._answers)
        # Unlike keys, channels are common to all of a server's databases.
        self._channel = b"%blive.%d" % (CHANNEL_TAG, int(pool.connection_kwargs.get("db", 0)))

    @property
    def is_cluster(self) -> bool:
        """Whether a script's keys must share a bucket. It is assumed until the server has been asked."""
        return self._slots is not None or not self._surveyed

    def close(self) -> None:
        self._breaker.stop()
        self._drop_idle()

    def one(self, call: Call[T]) -> T:
        result: T = self.many([call])[0]
        return result

    def many(self, calls: Sequence[Call[Any]]) -> list[Any]:
        """One round trip. Every call must be safe to send twice."""
        if not calls:
            return []
        if self._breaker.open:
            raise CacheUnavailable
        try:
            try:
                replies = self._run(calls)
            except ConnectionError:
                # A connection has outlived its server, its scripts or its slots.
                self._drop_idle()
                replies = self._run(calls)
        except (OSError, RedisError) as error:
            self._drop_idle()
            self._breaker.trip(error)
            raise CacheUnavailable from error
        return [call.parse(reply) for call, reply in zip(calls, replies, strict=True)]

    def send(self, calls: Sequence[Call[T]]) -> list[T]:
        """Send any number of calls, in as many round trips as they need."""
        trips = (calls[start : start + CALLS_PER_TRIP] for start in range(0, len(calls), CALLS_PER_TRIP))
        return [reply for trip in trips for reply in self.many(trip)]

    def publish(self, message: bytes) -> None:
        self.one(Call((b"SPUBLISH", self._channel), (), [message], as_is))

    def listen(self) -> Iterator[list[bytes]]:
        """The messages as they come, and an empty batch at least every other second. It ends only by raising."""
        self.one(_PING)
        try:
            with closing(Connection(self._slots.node_for(self._channel) if self._slots else self._seed)) as connection:
                yield from connection.listen(self._channel)
        except (OSError, RedisError) as error:
            raise CacheUnavailable from error

    def clear(self) -> None:
        """Delete all of Wrenfeed's keys, and no one else's."""
        self.one(_PING)
        try:
            for node in self._slots.primaries if self._slots else [self._seed]:
                with closing(Connection(node)) as connection:
                    cursor = None
                    while cursor != b"0":
                        scan = (b"SCAN", cursor or 0, b"MATCH", PREFIX + b"????????:*", b"COUNT", 1000)
                        cursor, keys = connection.ask([scan])[0]
                        connection.ask([(b"PING",), *((b"UNLINK", key) for key in keys)])
        except (OSError, RedisError) as error:
            raise CacheUnavailable from error

    def is_up(self) -> bool:
        try:
            self.one(_PING)
        except CacheUnavailable:
            return False
        return True

    def _run(self, calls: Sequence[Call[Any]]) -> list[Any]:
        if not self._surveyed:
            self._survey()
        if self._slots:
            return self._slots.run(calls, _exchange)
        return _exchange({self._seed: calls})[self._seed]

    def _survey(self) -> None:
        """The configured server may be the one that is gone, so any member that was ever seen is asked."""
        failure: Exception | None = None
        for node in [self._seed, *self._members.values()]:
            try:
                connection = node.take()
                self._slots = (
                    Slots(connection.ask([(b"CLUSTER", b"SLOTS")])[0], self._member) if connection.in_cluster else None
                )
            except (OSError, RedisError) as error:
                failure = error
                # A request waits for one frozen server at most. The breaker's probe goes on to the others.
                if not self._breaker.open and isinstance(error, TimeoutError | redis.TimeoutError):
                    break
            else:
                node.idle.append(connection)
                self._surveyed = True
                return
        assert failure is not None
        raise failure

    def _member(self, host: str, port: int) -> Node:
        address = {"host": host, "port": port} if host else {"port": port}
        return self._members.setdefault((host, port), Node(partial(self._connect, **address)))

    def _drop_idle(self) -> None:
        self._surveyed = False
        for node in [self._seed, *self._members.values()]:
            node.drop_idle()

    def _answers(self) -> bool:
        try:
            self._survey()
            if self._slots:
                _exchange({node: [_PING] for node in self._slots.primaries})
        except (OSError, RedisError):
            self._drop_idle()
            return False
        return True


def _exchange(batches: Mapping[Node, Sequence[Call[Any]]]) -> dict[Node, list[Any]]:
    """All the servers work at once."""
    connections: list[Connection] = []
    try:
        for node, calls in batches.items():
            connections.append(node.take())
            connections[-1].send(calls)
        replies = {connection.node: connection.replies(len(batches[connection.node])) for connection in connections}
    except BaseException:
        # Replies may be left unread, and must not reach the next caller.
        for connection in connections:
            connection.close()
        raise
    for connection in connections:
        connection.node.idle.append(connection)
    return replies
