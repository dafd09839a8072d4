"""A viewer's ties, as one hash: `u<id>` holds the bits for a user and `t<id>` those for a tweet.

It is filled whole, under a lease, so a field that is absent means "no tie". Changes then apply in their numbered order.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from cache.connections import Argument, Call, Script, as_is
from cache.keys import by_bucket, key_for, keys_for
from cache.shelf import KEEP_SECONDS, LEASE_SECONDS, new_lease
from cache.timelines import HOME
from cache.valkey import Valkey
from core.errors import CacheUnavailable
from core.ties import Ties, TiesChange

_KIND = b"ties"
_USER_FIELD, _TWEET_FIELD = b"u%d".__mod__, b"t%d".__mod__

_LEASE = Script("ties_lease")
_FILL = Script("ties_fill")
_APPLY = Script("ties_apply")


class TiesCache:
    def __init__(self, valkey: Valkey) -> None:
        self._valkey = valkey

    def peek(self, viewer_id: int, users: Sequence[int], tweets: Sequence[int]) -> Call[Ties | None]:
        def parse(values: list[bytes | None]) -> Ties | None:
            if values[0] is None:
                return None
            relations = {id_: int(bits) for id_, bits in zip(users, values[1:], strict=False) if bits}
            marks = {id_: int(bits) for id_, bits in zip(tweets, values[1 + len(users) :], strict=True) if bits}
            return Ties(relations, marks, int(values[0]))

        fields = [b"marks_from", *map(_USER_FIELD, users), *map(_TWEET_FIELD, tweets)]
        return Call((b"HMGET",), [key_for(_KIND, viewer_id)], fields, parse)

    def relations(self, viewer_id: int) -> Call[dict[int, int] | None]:
        def parse(reply: list[bytes]) -> dict[int, int] | None:
            fields = dict(zip(reply[::2], reply[1::2], strict=True))
            held = {int(name[1:]): int(bits) for name, bits in fields.items() if name.startswith(b"u")}
            return held if b"version" in fields else None

        return Call((b"HGETALL",), [key_for(_KIND, viewer_id)], (), parse)

    def fill(self, viewer_id: int, load: Callable[[int], tuple[int, Ties]]) -> Ties:
        keys = [key_for(_KIND, viewer_id)]
        lease: bytes | None = self._valkey.one(_LEASE.call(keys, [new_lease(), LEASE_SECONDS]))
        version, ties = load(viewer_id)
        fields: list[Argument] = [b"version", version, b"marks_from", ties.marks_from]
        for prefix, bits in ((b"u", ties.relations), (b"t", ties.marks)):
            for id_, value in bits.items():
                fields += b"%b%d" % (prefix, id_), value
        if lease:
            with suppress(CacheUnavailable):
                self._valkey.one(_FILL.call(keys, [lease, KEEP_SECONDS, *fields]))
        return ties

    def apply(self, change: TiesChange) -> Call[object]:
        arguments: list[Argument] = [change.version, int(change.reshapes_home)]
        for prefix, changes in ((b"u", change.relations), (b"t", change.marks)):
            for bits in changes:
                arguments += b"%b%d" % (prefix, bits.id), bits.on, bits.off
        return _APPLY.call([key_for(kind, change.user_id) for kind in (_KIND, HOME, b"reshaped")], arguments)

    def forget(self, viewers: Iterable[int]) -> list[Call[object]]:
        return [Call((b"DEL",), keys_for(_KIND, ids), (), as_is) for ids in by_bucket(viewers)]
