"""Spreads one pipeline over the primaries of a Valkey Cluster."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from cache.connections import Call, Node, as_is

# Calls without keys go to the server with this tag's slot, and so must every channel.
CHANNEL_TAG = b"{wf}"


class Slots:
    """Which primary serves which keys, from the answer to CLUSTER SLOTS. Every key has a hash tag."""

    def __init__(self, ranges: list[list[Any]], node_at: Callable[[str, int], Node]) -> None:
        if sum(last - first + 1 for first, last, *_ in ranges) != REDIS_CLUSTER_HASH_SLOTS:
            raise ConnectionError("Some slots of the cluster have no server")
        self._nodes: list[Node] = []
        for first, last, (host, port, *_), *_ in sorted(ranges, key=lambda slots: slots[0]):
            self._nodes += [node_at((host or b"").decode(), port)] * (last - first + 1)
        self.primaries = set(self._nodes)

    def node_for(self, key: bytes) -> Node:
        return self._nodes[key_slot(key)]

    def run(
        self, calls: Sequence[Call[Any]], exchange: Callable[[dict[Node, list[Call[Any]]]], dict[Node, list[Any]]]
    ) -> list[Any]:
        """Calls on one key keep their order. An MGET may span slots, so it goes as a GET for each key."""
        batches: dict[Node, list[Call[Any]]] = defaultdict(list)

        def place(call: Call[Any]) -> tuple[Node, int]:
            node = self.node_for(call.keys[0] if call.keys else CHANNEL_TAG)
            batches[node].append(call)
            return node, len(batches[node]) - 1

        places = [
            [place(Call((b"GET",), [key], (), as_is)) for key in call.keys] if call.head == (b"MGET",) else place(call)
            for call in calls
        ]
        replies = exchange(batches)
        return [
            [replies[node][at] for node, at in where] if isinstance(where, list) else replies[where[0]][where[1]]
            for where in places
        ]
