"""Converts pixels to sRGB from a colour space that is given by numbers rather than by an ICC profile.

The code points are those of ITU-T H.273 (CICP), which PNG, HEIC, AVIF and video share.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[np.floating]
# From a signal between 0 and 1 to linear light, in which white is 1.
Transfer = Callable[[Array], Array]
# CIE x and y of white, red, green and blue.
Primaries = tuple[float, ...]

_D65, _ILLUMINANT_C = (0.3127, 0.329), (0.31, 0.316)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_SMPTE_C = (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)
SRGB_PRIMARIES = (*_D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)

PRIMARIES: dict[int, Primaries] = {
    1: SRGB_PRIMARIES,  # BT.709
    4: (*_ILLUMINANT_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),  # NTSC of 1953
    5: (*_D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),  # PAL
    6: _SMPTE_C,
    7: _SMPTE_C,
    8: (*_ILLUMINANT_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),  # Film
    9: (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # BT.2020
    10: (1 / 3, 1 / 3, 1, 0, 0, 1, 0, 0),  # XYZ
    11: (0.314, 0.351, *_P3),  # DCI-P3
    12: (*_D65, *_P3),  # Display P3
    22: (*_D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),  # EBU 3213
}

# HDR reference white in cd/m², by ITU-R BT.2408.
_HDR_WHITE = 203
# HDR light is kept as it is up to this share of white. All that is brighter is squeezed into the rest.
_KNEE = 0.8
_BT2020_LUMINANCE = np.array([0.2627, 0.678, 0.0593], np.float32)
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def srgb(signal: Array) -> Array:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def gamma(exponent: float) -> Transfer:
    return lambda signal: signal**exponent


def _pq(signal: Array) -> Array:
    power = signal ** (1 / 78.84375)
    share_of_peak = (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    return share_of_peak * 10_000 / _HDR_WHITE


def _hlg(signal: Array) -> Array:
    """Give the light in the scene, from 0 to 1. `_hlg_displayed` finishes the conversion."""
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)


_TRANSFERS: dict[int, Transfer] = {
    # Browsers show the curve of BT.709, and its kin, as sRGB's. A poster must look like its video.
    **dict.fromkeys((1, 6, 7, 11, 12, 13, 14, 15), srgb),
    4: gamma(2.2),
    5: gamma(2.8),
    8: gamma(1),
    16: _pq,
    17: lambda signal: signal**2.6 * 52.37 / 48,
    18: _hlg,
}


class ColourSpace(NamedTuple):
    primaries: Primaries = SRGB_PRIMARIES
    transfer: Transfer = srgb
    # False if black is 16 and white is 235.
    full_range: bool = True

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_pq, _hlg)


SRGB = ColourSpace()
ADOBE_RGB = ColourSpace((*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), gamma(563 / 256))


def from_code_points(primaries: int, transfer: int, full_range: bool = True) -> ColourSpace | None:
    """Look up a colour space. If one code is unspecified or unknown, sRGB stands in for it; if both are, give None."""
    if primaries not in PRIMARIES and transfer not in _TRANSFERS:
        return None
    return ColourSpace(PRIMARIES.get(primaries, SRGB_PRIMARIES), _TRANSFERS.get(transfer, srgb), full_range)


def are_usable(primaries: Primaries) -> bool:
    """Say whether the primaries span a gamut that holds their white."""
    try:
        return primaries[1] > 0 and bool((_to_xyz(primaries).sum(axis=0) > 0).all())
    except np.linalg.LinAlgError:
        return False


def to_srgb(image: Image.Image, space: ColourSpace) -> Image.Image:
    """Convert an RGB image. Colours outside sRGB are clipped. It takes some 60 bytes a pixel, so give it strips."""
    if space == SRGB:
        return image
    levels = np.arange(256)
    signals = levels / 255 if space.full_range else np.clip((levels - 16) / 219, 0, 1)
    light: Array = space.transfer(signals).astype(np.float32)[np.asarray(image)]
    if space.transfer is _hlg:
        light = _hlg_displayed(light)
    light = light @ _conversion(space.primaries).T.astype(np.float32)
    if space.is_hdr:
        light = _tone_mapped(light)
    steps = np.rint(np.clip(light, 0, 1) * (len(_ENCODED) - 1)).astype(np.uint16)
    return Image.fromarray(_ENCODED[steps])


# The nearest sRGB level for each of 16,384 equal steps of light.
_ENCODED = np.searchsorted(srgb((np.arange(255) + 0.5) / 255), np.linspace(0, 1, 2**14)).astype(np.uint8)


def _hlg_displayed(scene: Array) -> Array:
    """Give the light of BT.2100's reference display, which has 1,000 cd/m² and a system gamma of 1.2."""
    gain: Array = (scene @ _BT2020_LUMINANCE) ** 0.2 * (1000 / _HDR_WHITE)
    return scene * gain[..., None]


def _tone_mapped(light: Array) -> Array:
    """Bring highlights under 1. A pixel's channels are scaled alike, which keeps its hue."""
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], _KNEE))
    excess, room = peak - _KNEE, 1 - _KNEE
    gain: Array = (_KNEE + room * excess / (excess + room)) / peak
    return light * gain[..., None]


def _to_xyz(primaries: Primaries) -> Array:
    """Build the matrix from linear RGB to CIE XYZ."""
    x, y = np.array(primaries[0::2]), np.array(primaries[1::2])
    points = np.array([x, y, 1 - x - y])
    white, corners = points[:, 0] / y[0], points[:, 1:]
    matrix: Array = corners * np.linalg.solve(corners, white)
    return matrix


def _conversion(primaries: Primaries) -> Array:
    """Build the matrix to linear sRGB. Bradford's adaptation keeps white white."""
    source, target = _BRADFORD @ _to_xyz(primaries), _BRADFORD @ _to_xyz(SRGB_PRIMARIES)
    return np.linalg.solve(target, np.diag(target.sum(axis=1) / source.sum(axis=1)) @ source)
