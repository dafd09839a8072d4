"""Cached copies of single objects, kept right under races by two rules.

Only a fill creates a value, and only under a lease taken before it read the graph. A change moves a value forward by
version, or else breaks the lease. So a slow fill never overwrites a later change, whatever is flushed in between.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

import msgspec

from cache.calls import Call, Script, as_is
from cache.leases import LEASE_SECONDS, new_lease, released_on_failure, wait_while
from cache.valkey import Valkey
from core.errors import CacheUnavailable

K = TypeVar("K")
V = TypeVar("V")

KEEP_SECONDS = 7 * 86_400

# A key holds "L" and a lease, or "G" for an object that is gone, or "V", four bytes of version and MessagePack.
_LEASE, _GONE, _VALUE = b"LGV"

_FILL = Script("object_fill")
_ADVANCE = Script("object_update")

# MGET refuses an empty list of keys.
_NOTHING: Call[Any] = Call((b"PING",), (), (), lambda _: {})


class ObjectCache(Generic[K, V]):
    """The objects of one kind."""

    def __init__(self, valkey: Valkey, kind: type[V], key: Callable[[K], bytes], seconds: int = KEEP_SECONDS) -> None:
        self._decode: Callable[[bytes], V] = msgspec.msgpack.Decoder(kind).decode
        self._seconds = seconds
        self._valkey = valkey
        self._key = key

    def lookup(self, ids: Sequence[K]) -> Call[dict[K, V | None]]:
        """Read what is cached of `ids`, with None for an object that is known to be gone."""

        def parse(values: list[bytes | None]) -> dict[K, V | None]:
            return {
                id_: self._decode(value[5:]) if value[0] == _VALUE else None
                for id_, value in zip(ids, values, strict=True)
                if value and value[0] != _LEASE
            }

        return Call((b"MGET",), list(map(self._key, ids)), (), parse) if ids else _NOTHING

    def get(
        self,
        ids: Collection[K],
        load: Callable[[Collection[K]], Mapping[K, V]],
        stays_gone: Callable[[K], bool] = lambda _: False,
    ) -> dict[K, V | None]:
        found: dict[K, V | None] = {}
        if ids:
            with suppress(CacheUnavailable):
                found = self._valkey.one(self.lookup(list(ids)))
        return found | self.fill([id_ for id_ in ids if id_ not in found], load, stays_gone)

    def fill(
        self,
        ids: Sequence[K],
        load: Callable[[Collection[K]], Mapping[K, V]],
        stays_gone: Callable[[K], bool] = lambda _: False,
    ) -> dict[K, V | None]:
        """Load `ids` and cache them if Valkey is up. An absence is cached only where `stays_gone` vouches for it.

        Those that another reader is loading are waited for. Our own come first, so two readers never wait in a ring.
        """
        if not ids:
            return {}
        mine, held = new_lease(), dict[K, bytes]()
        with suppress(CacheUnavailable):
            options = (mine, b"NX", b"GET", b"EX", LEASE_SECONDS)
            replies = self._valkey.many([Call((b"SET",), [self._key(id_)], options, as_is) for id_ in ids])
            held = {id_: old or mine for id_, old in zip(ids, replies, strict=True)}
        theirs = [id_ for id_, value in held.items() if value != mine]
        found = self._load([id_ for id_ in ids if held.get(id_, mine) == mine], held, load, stays_gone)
        if theirs:
            with suppress(CacheUnavailable):
                wait_while(lambda: self._valkey.one(self._any_leased(theirs)))
                found |= self._valkey.one(self.lookup(theirs))
            # Another reader's lease serves as well as our own: while it stands, no change has come by.
            found |= self._load([id_ for id_ in theirs if id_ not in found], held, load, stays_gone)
        return found

    def update(self, id_: K, value: V) -> Call[object]:
        return _ADVANCE.call([self._key(id_)], [_stored(value, False)])

    def mark_deleted(self, id_: K) -> Call[object]:
        return Call((b"SET",), [self._key(id_)], [bytes([_GONE]), b"EX", KEEP_SECONDS], as_is)

    def forget(self, ids: Iterable[K]) -> list[Call[object]]:
        return [Call((b"DEL",), [self._key(id_)], (), as_is) for id_ in ids]

    def _any_leased(self, ids: Sequence[K]) -> Call[bool]:
        def parse(values: list[bytes | None]) -> bool:
            return any(value and value[0] == _LEASE for value in values)

        return Call((b"MGET",), list(map(self._key, ids)), (), parse)

    def _load(
        self,
        ids: Sequence[K],
        held: Mapping[K, bytes],
        load: Callable[[Collection[K]], Mapping[K, V]],
        stays_gone: Callable[[K], bool],
    ) -> dict[K, V | None]:
        """Load `ids`, and cache those whose keys held a lease before and still hold it."""
        if not ids:
            return {}
        leased = [id_ for id_ in ids if id_ in held and held[id_][0] == _LEASE]
        with released_on_failure(self._valkey, lambda: self.forget(leased)):
            loaded = load(ids)
        values = {id_: _stored(loaded.get(id_), stays_gone(id_)) for id_ in leased}
        with suppress(CacheUnavailable):
            self._valkey.many([_FILL.call([self._key(id_)], [held[id_], values[id_], self._seconds]) for id_ in leased])
        return {id_: loaded.get(id_) for id_ in ids}


def _stored(value: object, stays_gone: bool) -> bytes:
    if value is None:
        return bytes([_GONE]) if stays_gone else b""
    version: int = getattr(value, "version", 0)
    return bytes([_VALUE]) + version.to_bytes(4) + msgspec.msgpack.encode(value)
