"""Images are decoded and encoded again from their pixels alone, so nothing else in the file can survive."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pillow_heif
from PIL import AvifImagePlugin, ExifTags, Image

from core.errors import Invalid, WrenfeedError
from core.media import (
    ANIMATION_SIDE,
    IMAGE_SIDE,
    MAX_ANIMATION_FRAMES,
    MAX_ANIMATION_PIXELS,
    MAX_IMAGE_PIXELS,
    PREVIEW_SIDE,
)
from media.cleaned import Cleaned, damaged
from media.colour_tags import colours_of
from media.pixels import colour_mode, fitted, scaled

# An upload gets one core.
AvifImagePlugin.DEFAULT_MAX_THREADS = 1
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)

# Pillow warns past this and refuses at twice this. `_check_size` refuses in between.
Image.MAX_IMAGE_PIXELS = MAX_IMAGE_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)

# By EXIF orientation.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_ENCODING: dict[str, dict[str, Any]] = {
    "jpg": {"quality": 85, "progressive": True},
    "png": {},
    "webp": {"quality": 85},
    "gif": {},
}


def clean_image(source: Path, format_: str, folder: Path) -> Cleaned:
    """Decode an image, and write the file and the preview that will be served into `folder`."""
    with _decoding(format_):
        frames, timing = _decode(source, format_)
    first = frames[0]
    if timing:
        file = _save(first, folder / "file", "gif" if format_ == "GIF" else "webp", append_images=frames[1:], **timing)
    else:
        file = _save(first, folder / "file", format_.lower() if format_ in ("PNG", "WEBP", "GIF") else _plainest(first))
    return Cleaned("image", first.width, first.height, file, write_preview(first, folder))


def write_preview(image: Image.Image, folder: Path, side: int = PREVIEW_SIDE) -> Path:
    return _save(scaled(image, side), folder / "preview", _plainest(image))


@contextmanager
def _decoding(format_: str) -> Iterator[None]:
    try:
        yield
    except (WrenfeedError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except Exception as error:  # Pillow's parsers meet bad bytes with a dozen kinds of error.
        raise damaged(f"{format_} image") from error


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > MAX_IMAGE_PIXELS:
        raise _too_many_pixels()


def _too_many_pixels() -> Invalid:
    return Invalid("too_many_pixels", f"The image has more than the limit of {MAX_IMAGE_PIXELS:,} pixels.")


def _decode(source: Path, format_: str) -> tuple[list[Image.Image], dict[str, Any]]:
    """Give the frames as they are shown, and an animation's timing."""
    with source.open("rb") as file:
        image = Image.open(file, formats=[format_])
        _check_size(image)
        # The further pictures in a JPEG or a HEIC are depth maps and the like.
        count = getattr(image, "n_frames", 1) if format_ in ("GIF", "PNG", "WEBP", "AVIF") else 1
        return _animation(image, source, count) if count > 1 else ([_still(image, source)], {})


def _still(image: Image.Image, source: Path) -> Image.Image:
    # A JPEG can be decoded at a half or a quarter of its size for less.
    image.draft(None, fitted(image.size, IMAGE_SIDE))
    image.load()
    turn = _turn_of(image)
    still = scaled(image, IMAGE_SIDE, colours_of(image, source, colour_mode(image)))
    image.close()
    return _turned(still, turn)


def _animation(image: Image.Image, source: Path, count: int) -> tuple[list[Image.Image], dict[str, Any]]:
    """Give whole frames, and the options that make an encoder play them as before."""
    if count > MAX_ANIMATION_FRAMES:
        raise Invalid("too_many_frames", f"The animation has {count:,} frames; the limit is {MAX_ANIMATION_FRAMES:,}.")
    _check_animation(image, count)
    canvas, turn, loop = image.size, _turn_of(image), image.info.get("loop")
    colours = colours_of(image, source, colour_mode(image))
    frames, durations = [], []
    # A PNG may begin with a still for programs that cannot animate it.
    for index in range(bool(image.info.get("default_image")), count):
        image.seek(index)
        # A GIF's frame can reach past its canvas. Pillow then grows the canvas, where browsers cut the frame.
        _check_animation(image, count)
        image.load()
        frame = image if image.size == canvas else image.crop((0, 0, *canvas))
        frames.append(_turned(scaled(frame, ANIMATION_SIDE, colours), turn))
        durations.append(round(image.info.get("duration") or 100))
    timing: dict[str, Any] = {"save_all": True, "duration": durations}
    if loop is not None:
        timing["loop"] = min(loop, 0xFFFF)
    if any(frame.mode == "RGBA" for frame in frames):
        # Each frame is cleared away, or it would show through the next.
        timing["disposal"] = 2
        for frame in frames:
            if frame.mode != "RGBA":
                frame.putalpha(255)
    return frames, timing


def _check_animation(image: Image.Image, count: int) -> None:
    if (pixels := count * image.width * image.height) > MAX_ANIMATION_PIXELS:
        message = f"The animation has {pixels:,} pixels in all its frames; the limit is {MAX_ANIMATION_PIXELS:,}."
        raise Invalid("too_many_pixels", message)


def _turn_of(image: Image.Image) -> Image.Transpose | None:
    # Broken EXIF data is common, and no reason to refuse a picture.
    with suppress(Exception):
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _turned(image: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return image if turn is None else image.transpose(turn)


def _plainest(image: Image.Image) -> str:
    return "png" if image.mode == "RGBA" else "jpg"


def _save(image: Image.Image, stem: Path, suffix: str, **options: Any) -> Path:
    path = stem.with_suffix(f".{suffix}")
    image.save(path, **_ENCODING[suffix], **options)
    return path
