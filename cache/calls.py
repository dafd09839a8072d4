"""Commands as values, so that several can share a round trip."""

from collections.abc import Callable, Sequence
from hashlib import sha1
from importlib.resources import files
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
Argument = bytes | int | str

# The source of every `Script`. Each new connection loads them all.
SCRIPT_SOURCES: list[bytes] = []


class Call(NamedTuple, Generic[T]):
    """One command. Its keys stand apart, since they get their namespace from the server that holds them."""

    head: tuple[Argument, ...]
    keys: Sequence[bytes]
    arguments: Sequence[Argument]
    parse: Callable[[Any], T]


def as_is(reply: Any) -> Any:
    return reply


class Script:
    """A Lua script, joined from files in cache/lua. All the keys of one call must be in one bucket."""

    def __init__(self, *names: str) -> None:
        source = b"\n".join((files("cache") / "lua" / f"{name}.lua").read_bytes() for name in names)
        self._sha = sha1(source, usedforsecurity=False).hexdigest().encode()
        SCRIPT_SOURCES.append(source)

    def call(self, keys: Sequence[bytes], arguments: Sequence[Argument], parse: Callable[[Any], T] = as_is) -> Call[T]:
        return Call((b"EVALSHA", self._sha, len(keys)), keys, arguments, parse)
