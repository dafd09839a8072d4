"""The one channel that every gateway listens to, and the tickets that open a stream."""

from collections.abc import Iterator

import msgspec

from cache.valkey import Call, Valkey, as_is
from core.live import News
from core.users import Credential

TICKET_SECONDS = 30

_decode = msgspec.msgpack.Decoder(News).decode


class Channel:
    def __init__(self, valkey: Valkey) -> None:
        self._valkey = valkey
        # Unlike keys, channels are common to all of a server's databases.
        self._name = b"live.%d" % valkey.database

    def call(self, news: News) -> Call[object]:
        return Call((b"SPUBLISH",), [self._name], [msgspec.msgpack.encode(news)], as_is)

    def publish(self, news: News) -> None:
        self._valkey.one(self.call(news))

    def listen(self) -> Iterator[list[News]]:
        return ([_decode(message) for message in messages] for messages in self._valkey.listen(self._name))


class Tickets:
    def __init__(self, valkey: Valkey) -> None:
        self._valkey = valkey

    def put(self, digest: str, credential: Credential) -> None:
        arguments = (msgspec.msgpack.encode(credential), b"EX", TICKET_SECONDS)
        self._valkey.one(Call((b"SET",), [b"ticket:" + digest.encode()], arguments, as_is))

    def take(self, digest: str) -> Credential | None:
        value = self._valkey.one(Call((b"GETDEL",), [b"ticket:" + digest.encode()], (), as_is))
        return msgspec.msgpack.decode(value, type=Credential) if value else None
