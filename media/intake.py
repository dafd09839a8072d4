"""The one way in for an upload. Its first bytes choose the decoder; its name and declared type count for nothing."""

import atexit
import os
import re
import shutil
from pathlib import Path
from typing import IO, NamedTuple

from core.errors import Invalid, TooLarge
from core.media import MAX_IMAGE_BYTES, MAX_VIDEO_BYTES, MediaType
from media.cleaned import Cleaned
from media.decoder_messages import Job
from media.decoder_pool import DecoderPool, Limits

# One pool for the whole process, so that its limits bound the process's uploads together.
decoders = DecoderPool(Limits())
atexit.register(decoders.close)


class _Kind(NamedTuple):
    type: MediaType
    max_bytes: int


_IMAGE = _Kind("image", MAX_IMAGE_BYTES)
_VIDEO = _Kind("video", MAX_VIDEO_BYTES)

_SIGNATURES = (
    (rb"\xff\xd8\xff", _IMAGE, "JPEG"),
    (rb"\x89PNG\r\n\x1a\n", _IMAGE, "PNG"),
    (rb"RIFF....WEBP", _IMAGE, "WEBP"),
    (rb"GIF8[79]a", _IMAGE, "GIF"),
    (rb"....ftypavi[fs]", _IMAGE, "AVIF"),
    # Under HEIF's generic brands, a list of compatible brands tells AVIF from HEIC.
    (rb"....ftyp(mif1|msf1)....(....)*avi[fs]", _IMAGE, "AVIF"),
    (rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)", _IMAGE, "HEIF"),
    (rb"....(ftyp(?!crx )|moov|mdat|wide)", _VIDEO, "mov"),
    (rb"\x1a\x45\xdf\xa3", _VIDEO, "matroska"),
)


def clean(source: IO[bytes], folder: Path) -> Cleaned:
    """Check an upload, and write the files that will be served into `folder`."""
    size = source.seek(0, os.SEEK_END)
    if not size:
        raise Invalid("media_empty", "The file is empty.")
    kind, format_ = _recognize(source)
    if size > kind.max_bytes:
        raise TooLarge("media_too_large", f"The {kind.type} has {size:,} bytes; the limit is {kind.max_bytes:,}.")
    with (upload := folder / "upload").open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return decoders.run(Job(kind.type, format_, str(upload), str(folder)))


def _recognize(source: IO[bytes]) -> tuple[_Kind, str]:
    source.seek(0)
    head = source.read(256)
    if head[4:8] == b"ftyp":
        # What follows this box is no brand.
        head = head[: max(16, int.from_bytes(head[:4]))]
    source.seek(0)
    for signature, kind, format_ in _SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            return kind, format_
    message = "The file is not a JPEG, PNG, WebP, GIF, HEIC or AVIF image, nor an MP4, WebM or MOV video."
    raise Invalid("unsupported_media", message)
