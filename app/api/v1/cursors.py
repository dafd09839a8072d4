"""Cursors that carry a list of numbers, for lists whose order can change between two pages."""

import struct
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from typing import Any

from marshmallow import ValidationError, fields


def pack_numbers(code: str, numbers: Sequence[int]) -> str:
    """Spell `numbers` for a URL, each in the size that the `struct` format `code` gives."""
    return urlsafe_b64encode(struct.pack(f">{len(numbers)}{code}", *numbers)).rstrip(b"=").decode()


class PackedNumbers(fields.String):
    """Reads what `pack_numbers` wrote: one number at least, and `most` at most."""

    def __init__(self, code: str, most: int, **options: Any) -> None:
        super().__init__(metadata={"description": "Set by `next`."}, **options)
        self._code = code
        self._most = most

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        try:
            numbers = [number for (number,) in struct.iter_unpack(f">{self._code}", urlsafe_b64decode(value + "=="))]
        except (ValueError, struct.error):
            numbers = []
        if not 0 < len(numbers) <= self._most:
            raise ValidationError("Not a cursor. Call `next` as it is.")
        return numbers
