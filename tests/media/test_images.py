import struct
from random import Random

import pytest
from PIL import Image, ImageChops, ImageSequence, PngImagePlugin

from core.errors import Invalid
from core.media import MAX_ANIMATION_FRAMES, MAX_IMAGE_BYTES
from media import pixels
from media.pictures import landscape
from tests.support.media import (
    BLUE,
    GREEN,
    PLACE,
    RED,
    UPRIGHT,
    animation,
    colours,
    encoded,
    exif,
    png_claiming,
    quarters,
    swapped_profile,
)

# How a camera stores an upright scene under each orientation.
STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_90"}
STORED |= {7: "TRANSVERSE", 8: "ROTATE_270"}
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "HEIF", "AVIF"]


def both(cleaned):
    return Image.open(cleaned.file), Image.open(cleaned.preview)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(clean, format, orientation):
    scene = quarters().transpose(Image.Transpose[STORED[orientation]]) if orientation > 1 else quarters()
    cleaned = clean(encoded(scene, format, exif=exif(orientation)))
    assert (cleaned.width, cleaned.height) == (40, 20)
    for image in both(cleaned):
        assert (image.size, colours(image)) == ((40, 20), UPRIGHT)


@pytest.mark.parametrize("format", FORMATS)
def test_no_metadata_survives(clean, format):
    text = PngImagePlugin.PngInfo()
    text.add_text("Location", PLACE)
    data = encoded(quarters(), format, exif=exif(), xmp=f"<x>{PLACE}</x>".encode(), comment=PLACE, pnginfo=text)
    assert PLACE.encode() in data
    cleaned = clean(data if format in ("HEIF", "AVIF") else data + PLACE.encode())
    for path in (cleaned.file, cleaned.preview):
        assert PLACE.encode() not in path.read_bytes()
        assert not Image.open(path).getexif()


@pytest.mark.parametrize("format", ["HEIF", "AVIF"])
def test_a_heic_or_an_avif_becomes_a_jpeg(clean, format):
    assert [image.format for image in both(clean(encoded(quarters(), format)))] == ["JPEG", "JPEG"]


@pytest.mark.parametrize("format", ["HEIF", "AVIF"])
def test_under_the_generic_brand_the_compatible_brands_choose_the_decoder(clean, format):
    data = encoded(quarters(), format)
    assert colours(Image.open(clean(data[:8] + b"mif1" + data[12:]).file)) == UPRIGHT


def test_an_animated_avif_becomes_an_animated_webp(clean):
    data = animation("AVIF")
    assert data[8:12] == b"avis"
    image, preview = both(clean(data))
    frames = [(colours(frame)[0], frame.info["duration"]) for frame in ImageSequence.Iterator(image)]
    assert frames == [(RED, 100), (GREEN, 200), (BLUE, 300)]
    assert (image.format, image.info["loop"], colours(preview)[0]) == ("WEBP", 0, RED)


def test_the_second_picture_of_a_phones_jpeg_is_no_animation(clean):
    image, _ = both(clean(encoded(quarters(), "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))])))
    assert (image.format, colours(image)) == ("JPEG", UPRIGHT)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF"])
def test_a_colour_profile_is_applied_before_it_is_dropped(clean, format):
    for image in both(clean(encoded(quarters(), format, icc_profile=swapped_profile()))):
        assert colours(image)[:3] == [GREEN, RED, BLUE]
        assert not image.info.get("icc_profile")


def test_a_broken_profile_or_exif_block_is_ignored(clean):
    data = encoded(quarters(), icc_profile=b"nonsense", exif=b"Exif\0\0nonsense")
    assert colours(Image.open(clean(data).file)) == UPRIGHT


@pytest.mark.parametrize(("mode", "format"), [("CMYK", "JPEG"), ("P", "PNG"), ("RGBA", "PNG")])
def test_other_colour_modes_keep_their_colours(clean, mode, format):
    assert [colours(image) for image in both(clean(encoded(quarters().convert(mode), format)))] == [UPRIGHT] * 2


@pytest.mark.parametrize(("mode", "value", "grey"), [("I;16", 32896, 128), ("L", 128, 128), ("1", 1, 255)])
def test_grey_keeps_its_shade(clean, mode, value, grey):
    cleaned = clean(encoded(Image.new(mode, (4, 4), value), "PNG"))
    assert Image.open(cleaned.file).getpixel((0, 0)) == (grey,) * 3


@pytest.mark.parametrize("format", ["PNG", "WEBP", "GIF", "HEIF", "AVIF"])
def test_transparency_is_kept(clean, format):
    scene = quarters().convert("RGBA")
    scene.paste((0, 0, 0, 0), (0, 0, 20, 20))
    for image in both(clean(encoded(scene, format))):
        assert [image.convert("RGBA").getpixel((x, 5))[3] > 127 for x in (5, 35)] == [False, True]


@pytest.mark.parametrize(("format", "served"), [("GIF", "GIF"), ("WEBP", "WEBP"), ("PNG", "WEBP")])
def test_an_animation_keeps_its_frames_and_timing_and_has_a_still_preview(clean, format, served):
    cleaned = clean(animation(format, loop=2, comment=PLACE, exif=exif()))
    image, preview = both(cleaned)
    frames = [(colours(frame)[0], frame.info["duration"]) for frame in ImageSequence.Iterator(image)]
    assert frames == [(RED, 100), (GREEN, 200), (BLUE, 300)]
    assert (image.format, preview.format, colours(preview)[0]) == (served, "JPEG", RED)
    image.seek(0)
    assert image.info["loop"] == 2
    assert PLACE.encode() not in cleaned.file.read_bytes()


def test_a_transparent_gif_leaves_no_trail(clean):
    frames = [Image.new("RGBA", (30, 10)) for _ in range(3)]
    for index, frame in enumerate(frames):
        frame.paste(RED, (10 * index, 0, 10 * index + 10, 10))
    image, _ = both(clean(encoded(frames[0], "GIF", save_all=True, append_images=frames[1:], disposal=2)))
    shown = [frame.convert("RGBA").getchannel("A").getbbox() for frame in ImageSequence.Iterator(image)]
    assert shown == [(0, 0, 10, 10), (10, 0, 20, 10), (20, 0, 30, 10)]


def test_a_48_megapixel_photo_is_scaled(clean):
    cleaned = clean(encoded(quarters(8000, 6000)))
    assert (cleaned.width, cleaned.height) == (3840, 2880)
    assert [(image.size, colours(image)) for image in both(cleaned)] == [((3840, 2880), UPRIGHT), ((640, 480), UPRIGHT)]


def test_a_sliver_keeps_one_row(clean):
    assert [image.size for image in both(clean(encoded(quarters(20_000, 1), "PNG")))] == [(3840, 1), (640, 1)]


@pytest.mark.parametrize("side", [10_500, 60_000])
def test_too_many_pixels_are_refused_before_decoding(refusal, side):
    assert refusal(png_claiming(side, side)).reason == "too_many_pixels"


def test_an_animation_is_limited_in_frames_and_in_the_pixels_of_all_of_them(refusal):
    frames = [Image.new("L", (1, 1), 255 * (index % 2)) for index in range(MAX_ANIMATION_FRAMES + 1)]
    assert refusal(encoded(frames[0], "GIF", save_all=True, append_images=frames[1:])).reason == "too_many_frames"
    gif = animation()
    assert refusal(gif[:6] + struct.pack("<HH", 6000, 6000) + gif[10:]).reason == "too_many_pixels"


def test_too_many_bytes_are_refused(refusal):
    assert refusal(encoded(quarters()) + bytes(MAX_IMAGE_BYTES)).reason == "media_too_large"


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_cut_short_is_refused(refusal, format):
    data = encoded(Image.frombytes("RGB", (64, 64), Random(1).randbytes(64 * 64 * 3)), format)
    for length in (16, len(data) // 2, len(data) - 100):
        error = refusal(data[:length])
        assert (error.reason, format in error.message) == ("media_damaged", True)


def test_other_files_are_refused(refusal):
    others = [
        b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        b"%PDF-1.7",
        encoded(quarters(), "TIFF"),
        b"\0\0\0 ftypcrx ",
    ]
    assert {refusal(data).reason for data in others} == {"unsupported_media"}
    assert refusal(b"").reason == "media_empty"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damage_anywhere_gives_an_image_or_a_refusal(clean):
    rng, outcomes = Random(4), set()
    samples = [encoded(quarters(), format, exif=exif(6)) for format in FORMATS]
    for sample in [*samples, *map(animation, ("GIF", "PNG", "WEBP", "AVIF"))]:
        for _ in range(25):
            data = bytearray(sample)
            data[rng.randrange(16, len(data))] = rng.randrange(256)
            try:
                Image.open(clean(data).file).load()
                outcomes.add("image")
            except Invalid as error:
                outcomes.add(error.reason)
    assert {"image", "media_damaged"} <= outcomes <= {"image", "media_damaged", "too_many_pixels", "too_many_frames"}


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_scaling_in_strips_leaves_no_seam(monkeypatch, mode):
    noise = Image.frombytes("RGBA", (301, 203), Random(1).randbytes(301 * 203 * 4)).convert(mode)
    whole = pixels.scaled(noise, 110)
    monkeypatch.setattr(pixels, "_STRIP_PIXELS", 5000)
    assert max(ImageChops.difference(pixels.scaled(noise, 110), whole).tobytes()) <= 2


def test_a_generated_picture_follows_from_its_seed(clean):
    first, again, other = (landscape(Random(seed), 120, 80) for seed in (1, 1, 2))
    assert first == again != other
    assert clean(first)[:3] == ("image", 120, 80)
