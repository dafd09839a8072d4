"""What is left of an upload once it is fit to serve."""

from pathlib import Path
from typing import NamedTuple

from core.errors import Invalid
from core.media import MediaType


class Cleaned(NamedTuple):
    type: MediaType
    # As it is shown, after any rotation.
    width: int
    height: int
    # Their suffixes say their formats.
    file: Path
    preview: Path


def damaged(what: str) -> Invalid:
    return Invalid("media_damaged", f"The {what} is cut short or corrupt, and cannot be read.")
