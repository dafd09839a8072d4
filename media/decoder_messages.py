"""The messages between an API process and a decoder process, which travel as lines of JSON."""

from msgspec import Struct

from core.media import MediaType


class Job(Struct, frozen=True):
    type: MediaType
    # Pillow's name for an image format, or FFmpeg's for a demuxer.
    format: str
    source: str
    # Where the results go.
    folder: str


class Ready(Struct, tag=True):
    """The decoder has loaded its libraries."""


class Done(Struct, tag=True):
    width: int
    height: int
    # Names in the job's folder.
    file: str
    preview: str


class Refused(Struct, tag=True):
    reason: str
    message: str


Answer = Ready | Done | Refused
