"""Scales a decoded image and converts it to sRGB, a strip at a time, so that it is never copied at full size."""

import math

from PIL import Image

from media.colour_tags import Colours
from media.colours import SRGB, ColourSpace, to_srgb

_STRIP_PIXELS = 2**21
# How far the Lanczos filter reaches to either side, in pixels of the result.
_FILTER_REACH = 3


def fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    """Shrink a size until neither side is over `side`."""
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def colour_mode(image: Image.Image) -> str:
    """Give the mode in which the image's colours are converted, which is the one that its ICC profile describes."""
    if image.mode in ("L", "LA") or image.mode.startswith("I"):
        return "L"
    return "CMYK" if image.mode == "CMYK" else "RGB"


def scaled(image: Image.Image, side: int, colours: Colours = SRGB) -> Image.Image:
    """Make a copy in sRGB that fits within `side` and has no metadata. It is RGBA only if some pixel is not opaque."""
    width, height = fitted(image.size, side)
    has_alpha = image.has_transparency_data and not image.mode.startswith("I")
    result = Image.new("RGBA" if has_alpha else "RGB", (width, height))
    rows = max(1, _STRIP_PIXELS * height // (image.width * image.height))
    for top in range(0, height, rows):
        strip = _scaled_rows(image, result, top, min(top + rows, height))
        converted = _in_srgb(strip.convert(colour_mode(image)), colours)
        if has_alpha:
            converted.putalpha(strip.getchannel("A"))
        result.paste(converted, (0, top))
    if has_alpha and result.getchannel("A").getextrema() == (255, 255):
        return result.convert("RGB")
    return result


def _scaled_rows(image: Image.Image, result: Image.Image, top: int, bottom: int) -> Image.Image:
    """Compute some rows of the result. The filter also gets the rows around them, so that strips meet with no seam."""
    start, stop = top * image.height / result.height, bottom * image.height / result.height
    margin = math.ceil(_FILTER_REACH * image.height / result.height)
    first, last = max(0, math.floor(start) - margin), min(image.height, math.ceil(stop) + margin)
    strip = image.crop((0, first, image.width, last))
    if strip.mode.startswith("I"):
        # Pillow would clip 16-bit grey to 8 bits, not scale it.
        strip = strip.point(lambda value: value / 257).convert("L")
    mode = colour_mode(image) + ("A" if result.mode == "RGBA" else "")
    box = (0, start - first, image.width, stop - first)
    return strip.convert(mode).resize((result.width, bottom - top), Image.Resampling.LANCZOS, box, reducing_gap=2)


def _in_srgb(strip: Image.Image, colours: Colours) -> Image.Image:
    return to_srgb(strip.convert("RGB"), colours) if isinstance(colours, ColourSpace) else colours.apply(strip)
