"""Images are decoded and encoded again from their pixels alone, so nothing else in the file can survive."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import pillow_heif
from PIL import ExifTags, Image, ImageCms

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

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

# Pillow warns past this and refuses at twice this. `_check_size` refuses in between.
Image.MAX_IMAGE_PIXELS = MAX_IMAGE_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)

_SRGB = ImageCms.createProfile("sRGB")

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


def clean_image(source: IO[bytes], format_: str, folder: Path) -> Cleaned:
    with _decoding(format_):
        image = Image.open(source, formats=[format_])
        _check_size(image)
        # The further pictures in a JPEG or a HEIC are depth maps and the like.
        count = getattr(image, "n_frames", 1) if format_ in ("GIF", "PNG", "WEBP") else 1
        frames, timing = _animation(image, count) if count > 1 else ([_still(image)], {})
    first = frames[0]
    if timing:
        file = _save(first, folder / "file", "gif" if format_ == "GIF" else "webp", append_images=frames[1:], **timing)
    else:
        file = _save(first, folder / "file", format_.lower() if format_ in ("PNG", "WEBP", "GIF") else _plainest(first))
    return Cleaned("image", first.width, first.height, file, write_preview(first, folder))


def write_preview(image: Image.Image, folder: Path, side: int = PREVIEW_SIDE) -> Path:
    return _save(_scaled(image, side), folder / "preview", _plainest(image))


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


def _still(image: Image.Image) -> Image.Image:
    # A JPEG can be decoded at a half or a quarter of its size for less.
    image.draft(None, _fitted(image.size, IMAGE_SIDE))
    image.load()
    return _as_shown(image, IMAGE_SIDE, _turn_of(image))


def _animation(image: Image.Image, count: int) -> tuple[list[Image.Image], dict[str, Any]]:
    """Whole frames, and the options that make an encoder play them as before."""
    if count > MAX_ANIMATION_FRAMES:
        raise Invalid("too_many_frames", f"The animation has {count:,} frames; the limit is {MAX_ANIMATION_FRAMES:,}.")
    _check_animation(image, count)
    canvas, turn, loop = image.size, _turn_of(image), image.info.get("loop")
    frames, durations = [], []
    # A PNG may begin with a still for programs that cannot animate it.
    for index in range(bool(image.info.get("default_image")), count):
        image.seek(index)
        # A GIF's frame can reach past its canvas. Pillow then grows the canvas, where browsers cut the frame.
        _check_animation(image, count)
        frames.append(_as_shown(image.crop((0, 0, *canvas)), ANIMATION_SIDE, turn))
        durations.append(round(image.info.get("duration") or 100))
    timing: dict[str, Any] = {"save_all": True, "duration": durations}
    if loop is not None:
        timing["loop"] = min(loop, 0xFFFF)
    if any(frame.mode == "RGBA" for frame in frames):
        # Each frame is cleared away, or it would show through the next.
        return [frame.convert("RGBA") for frame in frames], timing | {"disposal": 2}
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


def _as_shown(image: Image.Image, side: int, turn: Image.Transpose | None) -> Image.Image:
    """Scaled, upright and in sRGB, which is how a file without a colour profile is read. RGBA only if it must be."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey to 8 bits, not scale it.
        image = image.point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("L", "LA") else "RGBA"
    else:
        mode = image.mode if image.mode in ("L", "CMYK") else "RGB"
    image = _scaled(image if image.mode == mode else image.convert(mode), side)
    shown = _in_srgb(image.convert(mode.removesuffix("A")), profile)
    if mode.endswith("A") and (alpha := image.getchannel("A")).getextrema() != (255, 255):
        shown.putalpha(alpha)
    shown.info = {}
    return shown if turn is None else shown.transpose(turn)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    # Viewers ignore a profile that is broken or meant for another kind of image, too.
    with suppress(ImageCms.PyCMSError):
        if profile and (converted := ImageCms.profileToProfile(image, BytesIO(profile), _SRGB, outputMode="RGB")):
            return converted
    return image.convert("RGB")


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _scaled(image: Image.Image, side: int) -> Image.Image:
    return image.resize(_fitted(image.size, side), Image.Resampling.LANCZOS, reducing_gap=2)


def _plainest(image: Image.Image) -> str:
    return "png" if image.mode == "RGBA" else "jpg"


def _save(image: Image.Image, stem: Path, suffix: str, **options: Any) -> Path:
    path = stem.with_suffix(f".{suffix}")
    image.save(path, **_ENCODING[suffix], **options)
    return path
