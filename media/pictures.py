"""Made-up pictures, for the demo."""

import math
from io import BytesIO
from random import Random

from PIL import Image, ImageColor, ImageDraw, ImageOps

_RIDGES = 5


def landscape(rng: Random, width: int = 1200, height: int = 800) -> bytes:
    """Draw hills under a low sun, as a JPEG. A small square one makes an avatar."""
    hue = rng.randrange(360)

    def colour(shift: float, saturation: float, lightness: float) -> tuple[int, ...]:
        return ImageColor.getrgb(f"hsl({(hue + shift) % 360:.0f}, {saturation:.0f}%, {lightness:.0f}%)")

    # Drawn at twice the size, since Pillow does not smooth edges.
    w, h = 2 * width, 2 * height
    image = ImageOps.colorize(Image.linear_gradient("L"), colour(0, 55, 62), colour(70, 90, 90), whitepoint=150)
    image = image.resize((w, h), Image.Resampling.BILINEAR)
    draw = ImageDraw.Draw(image)
    draw.circle((rng.uniform(0.2, 0.8) * w, rng.uniform(0.22, 0.4) * h), rng.uniform(0.07, 0.13) * h, "#fff8e7")
    for ridge in range(_RIDGES):
        waves = [(rng.uniform(3, 6) * n / w, rng.uniform(0, math.tau), 0.05 * h / n) for n in (1, 2, 5)]
        level = (0.5 + 0.1 * ridge) * h
        crest = [(x, level + sum(a * math.sin(k * x + phase) for k, phase, a in waves)) for x in range(0, w + 8, 8)]
        draw.polygon([*crest, (w, h), (0, h)], colour(25 - 10 * ridge, 38, 68 - 13 * ridge))
    image.reduce(2).save(jpeg := BytesIO(), "JPEG", quality=90)
    return jpeg.getvalue()
