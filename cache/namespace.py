"""Prefixes every key with a digest of its server's run, replication history and epoch in a cluster.

So what comes back from an old snapshot, a replica or another shard is never read, and expires by itself.
"""

import time
from collections.abc import Iterable, Sequence
from hashlib import sha1
from typing import Any

import redis
from redis import exceptions

from cache.calls import Argument, Call

# Every release must use the same keys, or a delete through one would not reach the other's cache during an upgrade.
# So the prefix never changes, and neither does what a cached value means. See docs/development.md.
PREFIX = b"wf1."

# How long a process goes by what it last learnt of a server.
TRUST_SECONDS = 0.25

_IDENTITY = (b"run_id:", b"master_replid:", b"cluster_my_epoch:")

# Refusals that are down to the server's state count as a broken connection. Any other is a bug, and stays one.
_STATE_ERRORS = (
    exceptions.NoScriptError,
    exceptions.OutOfMemoryError,
    exceptions.ReadOnlyError,
    exceptions.AskError,
    exceptions.TryAgainError,
    exceptions.ClusterDownError,
)
_STATE_WORDS = ("BUSY", "MISCONF", "NOREPLICAS")


class CommandRefused(Exception):
    """An error for a command that Valkey refused, though it is in order."""


def send_raw(client: redis.Redis, commands: Iterable[tuple[Argument, ...]]) -> list[Any]:
    """Send commands in one pipeline. Their names are bytes, for which redis-py leaves the replies unparsed."""
    pipeline = client.pipeline(transaction=False)
    for command in commands:
        pipeline.pipeline_execute_command(*command)
    # redis-py's own error would quote the command, and so what people wrote.
    replies = pipeline.execute(raise_on_error=False)
    for reply in replies:
        if isinstance(reply, exceptions.ResponseError):
            is_state = isinstance(reply, _STATE_ERRORS) or str(reply).startswith(_STATE_WORDS)
            raise redis.ConnectionError(str(reply)) if is_state else CommandRefused(str(reply))
    return replies


class Namespace:
    """The prefix of one server's keys."""

    def __init__(self) -> None:
        self._prefix = b""
        self._trusted_until = self._usable_from = 0.0

    def distrust(self) -> None:
        """Have the server asked again. A new connection calls for that, since the server may have restarted."""
        self._trusted_until = 0

    def run(self, client: redis.Redis, calls: Sequence[Call[Any]], in_cluster: bool) -> list[Any]:
        """Send calls in one round trip, and again if the prefix turns out to have changed meanwhile."""
        prefix = self._current(client, in_cluster)
        while True:
            prefixed = prefix.__add__
            replies = send_raw(client, [(*head, *map(prefixed, keys), *rest) for head, keys, rest, _ in calls])
            used, prefix = prefix, self._current(client, in_cluster)
            if used == prefix:
                return replies

    def _current(self, client: redis.Redis, in_cluster: bool) -> bytes:
        now = time.monotonic()
        if now > self._trusted_until:
            prefix = _identify(client, in_cluster)
            if prefix != self._prefix:
                self._usable_from = time.monotonic() + TRUST_SECONDS if self._prefix else 0
                self._prefix = prefix
            self._trusted_until = now + TRUST_SECONDS
        # Nothing may be cached under a new prefix while any process could still send changes to the old one.
        if self._usable_from > now:
            time.sleep(max(0, self._usable_from - time.monotonic()))
        return self._prefix


def _identify(client: redis.Redis, in_cluster: bool) -> bytes:
    commands: list[tuple[Argument, ...]] = [(b"INFO", b"server", b"replication")]
    if in_cluster:
        commands.append((b"CLUSTER", b"INFO"))
    lines = b"".join(send_raw(client, commands)).split()
    identity = sha1(b"".join(line for line in lines if line.startswith(_IDENTITY)), usedforsecurity=False)
    return b"%b%b:" % (PREFIX, identity.hexdigest()[:8].encode())
