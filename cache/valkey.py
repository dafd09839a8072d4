"""The connection to Valkey: pipelines on a pool of bare connections, under a namespace that a restart changes."""

import socket
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from hashlib import sha1
from importlib.resources import files
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import hiredis
import redis
from redis.backoff import NoBackoff
from redis.exceptions import RedisError
from redis.retry import Retry

from core.breaker import Breaker
from core.errors import CacheUnavailable

T = TypeVar("T")
Argument = bytes | int | str

# Raise this when a cached value changes its shape or meaning: the new release then starts with an empty cache.
FORMAT = 1
TIMEOUT_SECONDS = 1.0

_SOURCES: list[bytes] = []
_pack: Callable[[Any], bytes] = hiredis.pack_command


class Call(NamedTuple, Generic[T]):
    """One command. Its keys stand apart, since they get their namespace from the connection that sends them."""

    head: tuple[Argument, ...]
    keys: Sequence[bytes]
    arguments: Sequence[Argument]
    parse: Callable[[Any], T]


class Errand(Protocol):
    """A call about one user that can share the round trip which checks that user's token. If it is not sent, its
    owner makes the call itself."""

    def call_for(self, user_id: int) -> Call[None]: ...


def as_is(reply: Any) -> Any:
    return reply


class Script:
    """Lua, joined from files in cache/lua. All the keys of one call must be in one bucket."""

    def __init__(self, *names: str) -> None:
        source = b"\n".join((files("cache") / "lua" / f"{name}.lua").read_bytes() for name in names)
        self._sha = sha1(source, usedforsecurity=False).hexdigest()
        _SOURCES.append(source)

    def call(self, keys: Sequence[bytes], arguments: Sequence[Argument], parse: Callable[[Any], T] = as_is) -> Call[T]:
        return Call((b"EVALSHA", self._sha, len(keys)), keys, arguments, parse)


class _Link:
    """A connection, and the namespace of the server behind it.

    The namespace comes from the server's `run_id`. So after a restart or a failover, whatever came back from an old
    snapshot or replica is never read, and expires by itself.
    """

    def __init__(self, connection: redis.connection.AbstractConnection) -> None:
        connection.connect()
        self.close: Callable[[], None] = connection.disconnect
        self._socket: socket.socket = connection._sock  # type: ignore[assignment]
        self._reader = hiredis.Reader()
        info = self._send([(b"INFO", b"server"), *((b"SCRIPT", b"LOAD", source) for source in _SOURCES)])[0]
        self._namespace = b"wf%d.%b:" % (FORMAT, info.partition(b"run_id:")[2][:8])

    def run(self, calls: Sequence[Call[Any]]) -> list[Any]:
        namespace = self._namespace
        return self._send([(*head, *[namespace + key for key in keys], *rest) for head, keys, rest, _ in calls])

    def listen(self, channel: bytes) -> Iterator[list[bytes]]:
        self._socket.sendall(_pack((b"SSUBSCRIBE", self._namespace + channel)))
        pinged = False
        while True:
            try:
                replies = self._receive()
            except TimeoutError:
                if pinged:
                    raise
                self._socket.sendall(_pack((b"PING",)))
                pinged = True
                continue
            pinged = False
            if any(reply[0] == b"sunsubscribe" for reply in replies):
                raise ConnectionResetError("The channel has moved to another server")
            yield [reply[2] for reply in replies if reply[0] == b"smessage"]

    def _receive(self) -> list[Any]:
        if not (data := self._socket.recv(65_536)):
            raise ConnectionResetError("Valkey closed the connection")
        self._reader.feed(data)
        replies = []
        while (reply := self._reader.gets()) is not False:
            if type(reply) is hiredis.ReplyError:
                raise _refusal(reply)
            replies.append(reply)
        return replies

    def _send(self, commands: list[tuple[Argument, ...]]) -> list[Any]:
        replies: list[Any] = []
        try:
            self._socket.sendall(b"".join(map(_pack, commands)))
            while len(replies) < len(commands):
                replies += self._receive()
        except BaseException:
            # Replies may be left unread, and must not reach the next caller.
            self.close()
            raise
        return replies


def _refusal(error: Exception) -> Exception:
    """What is down to the server's state counts as a broken connection. Anything else is a bug, and stays one."""
    states = ("NOSCRIPT", "OOM", "READONLY", "LOADING", "BUSY", "MISCONF", "NOREPLICAS", "MASTERDOWN", "NOAUTH")
    return ConnectionError(str(error)) if str(error).startswith(states) else error


class Valkey:
    """redis-py's client costs more CPU per command than a page's other work, so it only makes the connections."""

    def __init__(self, url: str) -> None:
        self._factory = redis.ConnectionPool.from_url(
            url.replace("valkey", "redis", 1) if url.startswith("valkey") else url,
            protocol=2,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
        self.database = int(self._factory.connection_kwargs.get("db", 0))
        self._idle: deque[_Link] = deque()
        self._breaker = Breaker("valkey", self._answers)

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
            replies = self._send(calls)
        except (OSError, RedisError) as error:
            self._drop_idle()
            self._breaker.trip(error)
            raise CacheUnavailable from error
        return [call.parse(reply) for call, reply in zip(calls, replies, strict=True)]

    def listen(self, channel: bytes) -> Iterator[list[bytes]]:
        """The messages as they come, and an empty batch at least every other second. It ends only by raising."""
        try:
            with closing(self._connect()) as link:
                yield from link.listen(channel)
        except (OSError, RedisError) as error:
            raise CacheUnavailable from error

    def is_up(self) -> bool:
        try:
            self.one(Call((b"PING",), (), (), as_is))
        except CacheUnavailable:
            return False
        return True

    def _send(self, calls: Sequence[Call[Any]]) -> list[Any]:
        try:
            link = self._idle.pop()
            replies = link.run(calls)
        except (IndexError, ConnectionError):
            # None was idle, or this one has outlived its server or its scripts.
            link = self._connect()
            replies = link.run(calls)
        self._idle.append(link)
        return replies

    def _connect(self) -> _Link:
        return _Link(self._factory.connection_class(**self._factory.connection_kwargs))

    def _drop_idle(self) -> None:
        idle, self._idle = self._idle, deque()
        for link in list(idle):
            link.close()

    def _answers(self) -> bool:
        try:
            self._idle.append(self._connect())
        except (OSError, RedisError):
            return False
        return True
