"""Remembers the sign-ups whose outcome is unknown, so that their clients can repeat them."""

from hashlib import sha256

from cache.calls import Call, as_is
from cache.keys import named_key
from cache.valkey import Valkey

REMEMBERED_SECONDS = 24 * 3600


class UnconfirmedSignUps:
    """A sign-up is known by its password hash, whose random salt tells it from every other attempt."""

    def __init__(self, valkey: Valkey) -> None:
        self._valkey = valkey

    def add(self, password_hash: str) -> None:
        self._valkey.one(Call((b"SET",), [_key(password_hash)], (1, b"EX", REMEMBERED_SECONDS), as_is))

    def has(self, password_hash: str) -> bool:
        return self._valkey.one(Call((b"EXISTS",), [_key(password_hash)], (), bool))

    def remove(self, password_hash: str) -> None:
        self._valkey.one(Call((b"DEL",), [_key(password_hash)], (), as_is))


def _key(password_hash: str) -> bytes:
    # Without the salt, this digest is of no use for guessing the password.
    return named_key(b"sign_up", sha256(password_hash.encode()).hexdigest())
