"""Reads what an image file says about its colours. A tag that is broken is ignored, as viewers ignore it."""

import os
import struct
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import pillow_heif
from PIL import ExifTags, Image, ImageCms

from media.colours import ADOBE_RGB, SRGB, ColourSpace, are_usable, from_code_points, gamma

# How to reach sRGB: by an ICC profile's transform, or by arithmetic.
Colours = ImageCms.ImageCmsTransform | ColourSpace

_SRGB_PROFILE = ImageCms.createProfile("sRGB")


def colours_of(image: Image.Image, source: Path, mode: str) -> Colours:
    """Choose the tag that counts. `mode` is that of the pixels to be converted: L, RGB or CMYK."""
    profile = image.info.get("icc_profile") or b""
    # A PNG's cICP chunk outranks its profile. Everywhere else the profile comes first.
    if image.format == "PNG" and (space := _png_cicp(source)):
        return space
    # A profile's own curves cannot say where HDR white lies.
    if (space := _icc_cicp(profile)) and space.is_hdr:
        return space
    with suppress(ImageCms.PyCMSError):
        if profile:
            return ImageCms.buildTransform(BytesIO(profile), _SRGB_PROFILE, mode, "RGB")
    if image.format == "PNG":
        return _png_gamma_and_chromaticities(image.info)
    if image.format in ("HEIF", "AVIF"):
        return _nclx(image.info if image.format == "HEIF" else _avif_info(source))
    return ADOBE_RGB if _exif_says_adobe_rgb(image) else SRGB


def _cicp(fields: bytes) -> ColourSpace | None:
    if len(fields) != 4:
        return None
    primaries, transfer, _matrix, full_range = fields
    return from_code_points(primaries, transfer, bool(full_range))


def _png_cicp(source: Path) -> ColourSpace | None:
    """Find the cICP chunk, which Pillow skips."""
    with source.open("rb") as file:
        file.seek(8)
        while len(header := file.read(8)) == 8:
            length, name = struct.unpack(">I4s", header)
            if name == b"IDAT":
                break
            if name == b"cICP" and length == 4:
                return _cicp(file.read(4))
            file.seek(length + 4, os.SEEK_CUR)
    return None


def _icc_cicp(profile: bytes) -> ColourSpace | None:
    """Find the cicp tag of ICC 4.4 in the profile's table of tags."""
    with suppress(struct.error):
        (count,) = struct.unpack_from(">I", profile, 128)
        for name, offset, _size in struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count]):
            if name == b"cicp":
                return _cicp(profile[offset + 8 : offset + 12])
    return None


def _png_gamma_and_chromaticities(info: dict[Any, Any]) -> ColourSpace:
    if "srgb" in info:
        return SRGB
    space, primaries, encoding = SRGB, info.get("chromaticity", ()), info.get("gamma", 0)
    if len(primaries) == 8 and are_usable(primaries):
        space = space._replace(primaries=primaries)
    # Programs write 1/2.2 when they mean sRGB.
    if 0.1 <= encoding <= 10 and abs(encoding - 1 / 2.2) > 0.01:
        space = space._replace(transfer=gamma(1 / encoding))
    return space


def _nclx(info: dict[Any, Any]) -> ColourSpace:
    """Read a HEIF container's nclx box. The decoder has applied its matrix and range already."""
    box = info.get("nclx_profile")
    return (box and from_code_points(box["color_primaries"], box["transfer_characteristics"])) or SRGB


def _avif_info(source: Path) -> dict[str, Any]:
    """Read the container with libheif, since Pillow's AVIF decoder does not pass the nclx box on."""
    with suppress(OSError, ValueError, SyntaxError, RuntimeError, EOFError, IndexError):
        return dict(pillow_heif.open_heif(source).info)
    return {}


def _exif_says_adobe_rgb(image: Image.Image) -> bool:
    """Recognize a camera's Adobe RGB, which has no profile but the interoperability index R03."""
    with suppress(Exception):  # Broken EXIF data is common.
        tags = image.getexif()
        uncalibrated = tags.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == 0xFFFF
        return uncalibrated and tags.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03"
    return False
