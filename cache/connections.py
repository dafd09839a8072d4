"""Bare connections to one Valkey server, under a namespace that changes whenever its data may be out of date."""

import socket
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha1
from importlib.resources import files
from typing import Any, Generic, NamedTuple, TypeVar

import hiredis
import redis

T = TypeVar("T")
Argument = bytes | int | str

# Every release must use the same keys, or a delete through one would not reach the other's cache during an upgrade.
# So the prefix never changes, and neither does what a cached value means. See docs/development.md.
PREFIX = b"wf1."

# How long a connection goes by what it last learnt of its server.
TRUST_SECONDS = 0.25

_IDENTITY = (b"run_id:", b"master_replid:", b"cluster_my_epoch:")
# Refusals that are down to the server's state count as a broken connection. Any other is a bug, and stays one.
_STATES = (
    *("NOSCRIPT", "OOM", "READONLY", "LOADING", "BUSY", "MISCONF", "NOREPLICAS", "MASTERDOWN", "NOAUTH"),
    *("MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN"),
)

_SOURCES: list[bytes] = []
_pack: Callable[[Any], bytes] = hiredis.pack_command


class Call(NamedTuple, Generic[T]):
    """One command. Its keys stand apart, since they get their namespace from the connection that sends them."""

    head: tuple[Argument, ...]
    keys: Sequence[bytes]
    arguments: Sequence[Argument]
    parse: Callable[[Any], T]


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


class Node:
    """One server, and the idle connections to it."""

    def __init__(self, connect: Callable[[], redis.connection.AbstractConnection]) -> None:
        self.connect = connect
        self.idle: deque[Connection] = deque()
        self._namespace, self._usable_from = b"", 0.0

    def take(self) -> "Connection":
        try:
            return self.idle.pop()
        except IndexError:
            return Connection(self)

    def drop_idle(self) -> None:
        idle, self.idle = self.idle, deque()
        for connection in list(idle):
            connection.close()

    def adopt(self, namespace: bytes) -> None:
        """Nothing may be cached under a new namespace while any process could still send changes to the old one."""
        if namespace != self._namespace:
            self._usable_from = time.monotonic() + TRUST_SECONDS if self._namespace else 0
            self._namespace = namespace
        if (early := self._usable_from - time.monotonic()) > 0:
            time.sleep(early)


class Connection:
    """Its namespace comes from the server's run, its replication history and its epoch in a cluster.

    So what comes back from an old snapshot, a replica or another shard is never read, and expires by itself.
    """

    def __init__(self, node: Node) -> None:
        opened = node.connect()
        opened.connect()
        self.node = node
        self.close: Callable[[], None] = opened.disconnect
        self._socket: socket.socket = opened._sock  # type: ignore[assignment]
        self._reader = hiredis.Reader()
        self._namespace, self._trusted_until = b"", 0.0
        info = self.ask([(b"INFO", b"cluster"), *((b"SCRIPT", b"LOAD", source) for source in _SOURCES)])[0]
        self.in_cluster = b"cluster_enabled:1" in info

    def send(self, calls: Sequence[Call[Any]]) -> None:
        if time.monotonic() > self._trusted_until:
            self._identify()
        prefixed = self._namespace.__add__
        self._write([(*head, *map(prefixed, keys), *rest) for head, keys, rest, _ in calls])

    def replies(self, count: int) -> list[Any]:
        replies = self._receive()
        while len(replies) < count:
            replies += self._receive()
        return replies

    def ask(self, commands: list[tuple[Argument, ...]]) -> list[Any]:
        try:
            self._write(commands)
            return self.replies(len(commands))
        except BaseException:
            self.close()
            raise

    def listen(self, channel: bytes) -> Iterator[list[bytes]]:
        self._write([(b"SSUBSCRIBE", channel)])
        pinged = False
        while True:
            try:
                replies = self._receive()
            except TimeoutError:
                if pinged:
                    raise
                self._write([(b"PING",)])
                pinged = True
                continue
            pinged = False
            if any(reply[0] == b"sunsubscribe" for reply in replies):
                raise ConnectionResetError("The channel has moved to another server")
            yield [reply[2] for reply in replies if reply[0] == b"smessage"]

    def _identify(self) -> None:
        until = time.monotonic() + TRUST_SECONDS
        commands: list[tuple[Argument, ...]] = [(b"INFO", b"server", b"replication")]
        lines = b"".join(self.ask([*commands, (b"CLUSTER", b"INFO")] if self.in_cluster else commands)).split()
        identity = sha1(b"".join(line for line in lines if line.startswith(_IDENTITY)), usedforsecurity=False)
        namespace = b"%b%b:" % (PREFIX, identity.hexdigest()[:8].encode())
        self.node.adopt(namespace)
        self._namespace, self._trusted_until = namespace, until

    def _write(self, commands: list[tuple[Argument, ...]]) -> None:
        self._socket.sendall(b"".join(map(_pack, commands)))

    def _receive(self) -> list[Any]:
        if not (data := self._socket.recv(65_536)):
            raise ConnectionResetError("Valkey closed the connection")
        self._reader.feed(data)
        replies = []
        while (reply := self._reader.gets()) is not False:
            if type(reply) is hiredis.ReplyError:
                raise ConnectionError(str(reply)) if str(reply).startswith(_STATES) else reply
            replies.append(reply)
        return replies
