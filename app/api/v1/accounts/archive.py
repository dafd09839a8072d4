"""A zip that is sent while it is written, so that its size does not matter."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import msgspec

from core.clock import to_datetime

SEND_BYTES = 64 * 1024


class Member(NamedTuple):
    name: str
    chunks: Iterable[bytes]
    compress: bool = True


def json_object(name: str, value: object) -> Member:
    return Member(name, [msgspec.json.format(msgspec.json.encode(value)), b"\n"])


def json_list(name: str, items: Iterable[object]) -> Member:
    """Return a member of the archive that holds a JSON array, with one item on each line."""

    def chunks() -> Iterator[bytes]:
        yield b"["
        for index, item in enumerate(items):
            yield (b",\n" if index else b"\n") + msgspec.json.encode(item)
        yield b"\n]\n"

    return Member(name, chunks())


class _Pipe(bytearray):
    """A file that hands on what is written to it. `zipfile` never goes back in a file that has no `seek`."""

    def write(self, data: bytes) -> int:
        self.extend(data)
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def take(self) -> bytes:
        data = bytes(self)
        self.clear()
        return data


def zipped(members: Iterable[Member], at: int) -> Iterator[bytes]:
    """Yield a zip of these members, a piece at a time.

    After a failure the zip's directory is never sent, so a part of it cannot pass for the whole.
    """
    pipe = _Pipe()
    with ZipFile(pipe, "w") as archive:
        for member in members:
            info = ZipInfo(member.name, to_datetime(at).timetuple()[:6])
            info.compress_type = ZIP_DEFLATED if member.compress else ZIP_STORED
            with archive.open(info, "w", force_zip64=member.compress) as file:
                for chunk in member.chunks:
                    file.write(chunk)
                    if len(pipe) >= SEND_BYTES:
                        yield pipe.take()
    yield pipe.take()
