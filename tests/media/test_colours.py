"""However a file says what its colours mean, they come out in sRGB."""

import struct
from io import BytesIO

import av
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageSequence, PngImagePlugin

from media.colours import PRIMARIES
from tests.support.media import encoded, swapped_profile

# The code points of ITU-T H.273, which cICP chunks, nclx boxes and videos all use.
BT709, UNSPECIFIED, BT2020, DISPLAY_P3 = 1, 2, 9, 12
LINEAR, SRGB, PQ, HLG = 8, 13, 16, 18

BRICK, BRICK_FROM_P3 = (200, 80, 60), (216, 69, 50)
P3_CHROMATICITIES = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)


def png(colour, *, icc_profile=None, **chunks):
    info = PngImagePlugin.PngInfo()
    for name, data in chunks.items():
        info.add(name.encode(), data)
    return encoded(Image.new("RGBA", (64, 64), colour), "PNG", pnginfo=info, icc_profile=icc_profile)


def tagged_png(colour, primaries, transfer):
    return png(colour, cICP=bytes([primaries, transfer, 0, 1]))


def tagged_heic(colour, primaries, transfer):
    tags = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 6}
    return encoded(Image.new("RGB", (64, 64), colour), "HEIF", quality=-1, full_range_flag=1, **tags)


def tagged_avif(colour, primaries, transfer, **options):
    data = encoded(Image.new("RGB", (64, 64), colour), "AVIF", quality=100, **options)
    as_saved = struct.pack(">4sHH", b"nclx", BT709, SRGB)
    assert as_saved in data
    return data.replace(as_saved, struct.pack(">4sHH", b"nclx", primaries, transfer))


def tagged_video(colour, primaries, transfer):
    pixels, matrix, code = ("yuv420p10le", "BT2020", 9) if primaries == BT2020 else ("yuv420p", "ITU709", 1)
    with av.open(file := BytesIO(), "w", format="mp4") as output:
        stream = output.add_stream("libx265", 10, width=64, height=64, pix_fmt=pixels)
        stream.options = {"x265-params": "log-level=none:lossless=1:bframes=0"}
        stream.color_primaries, stream.color_trc, stream.colorspace = primaries, transfer, code
        frame = av.VideoFrame.from_image(Image.new("RGB", (64, 64), colour))
        output.mux([*stream.encode(frame.reformat(format=pixels, dst_colorspace=matrix)), *stream.encode()])
    return file.getvalue()


every_tag = pytest.mark.parametrize("tagged", [tagged_png, tagged_heic, tagged_avif, tagged_video])


@pytest.fixture
def shown(clean):
    return lambda data: Image.open(clean(data).preview).convert("RGB").getpixel((32, 32))


def near(colour):
    return pytest.approx(colour, abs=4)


@every_tag
@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "right"),
    [
        (DISPLAY_P3, SRGB, BRICK, BRICK_FROM_P3),
        (BT2020, SRGB, (170, 110, 80), (197, 99, 72)),
        (BT709, LINEAR, (128, 55, 128), (188, 128, 188)),
        (BT709, SRGB, BRICK, BRICK),
        (BT709, BT709, BRICK, BRICK),
        (UNSPECIFIED, UNSPECIFIED, BRICK, BRICK),
    ],
)
def test_tagged_colours_are_converted(shown, tagged, primaries, transfer, stored, right):
    assert shown(tagged(stored, primaries, transfer)) == near(right)


@every_tag
@pytest.mark.parametrize(("transfer", "grey_card", "white"), [(PQ, 97, 148), (HLG, 97, 191)])
def test_hdr_white_is_near_white_and_leaves_room_for_highlights(shown, tagged, transfer, grey_card, white):
    """ITU-R BT.2408 puts an 18% grey card at 38% of either signal, and white at 58% of PQ or 75% of HLG."""
    black, grey, paper, sun = (shown(tagged((v, v, v), BT2020, transfer)) for v in (0, grey_card, white, 255))
    assert (black, grey, sun) == (near((0, 0, 0)), near((101, 101, 101)), near((255, 255, 255)))
    assert 235 < min(paper) <= max(paper) < min(sun)


def test_every_frame_of_an_animation_is_converted(clean):
    data = tagged_avif(BRICK, DISPLAY_P3, SRGB, save_all=True, append_images=[Image.new("RGB", (64, 64), BRICK[::-1])])
    frames = ImageSequence.Iterator(Image.open(clean(data).file))
    assert [frame.convert("RGB").getpixel((32, 32)) for frame in frames] == [near(BRICK_FROM_P3), near((54, 81, 207))]


def test_conversion_keeps_transparency(clean):
    cleaned = clean(tagged_png((*BRICK, 100), DISPLAY_P3, SRGB))
    assert Image.open(cleaned.file).getpixel((0, 0)) == (*BRICK_FROM_P3, 100)


def gamma(value):
    return round(100_000 / value).to_bytes(4)


@pytest.mark.parametrize(
    ("tags", "right"),
    [
        ({"gAMA": gamma(1)}, (229, 152, 133)),
        ({"gAMA": gamma(2.2)}, BRICK),
        ({"gAMA": gamma(2.2), "cHRM": P3_CHROMATICITIES}, BRICK_FROM_P3),
        ({"cHRM": P3_CHROMATICITIES}, BRICK_FROM_P3),
        ({"cICP": bytes([BT709, SRGB, 0, 0])}, (214, 75, 51)),
        # Which one counts, of several.
        ({"sRGB": b"\0", "gAMA": gamma(1), "cHRM": P3_CHROMATICITIES}, BRICK),
        ({"icc_profile": swapped_profile(), "gAMA": gamma(1)}, (80, 200, 60)),
        ({"icc_profile": swapped_profile(), "cICP": bytes([DISPLAY_P3, SRGB, 0, 1])}, BRICK_FROM_P3),
        ({"icc_profile": swapped_profile(), "cICP": bytes([200, 200, 0, 1])}, (80, 200, 60)),
        # Nonsense is ignored, as viewers ignore it.
        ({"gAMA": bytes(4), "cHRM": bytes(32), "cICP": b"\1"}, BRICK),
    ],
)
def test_a_pngs_colour_chunks_are_honoured_in_their_order(shown, tags, right):
    assert shown(png(BRICK, **tags)) == near(right)


def test_an_icc_profile_that_declares_hdr_is_read_as_hdr(shown):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # The tag takes the place of one that nothing needs.
    at, tag = profile.index(b"chrm"), b"cicp\0\0\0\0" + bytes([BT2020, PQ, 0, 1])
    profile = profile[:at] + struct.pack(">4sII", b"cicp", len(profile), len(tag)) + profile[at + 12 :] + tag
    assert min(shown(encoded(Image.new("RGB", (64, 64), (148, 148, 148)), icc_profile=profile))) > 235


def test_a_cameras_adobe_rgb_needs_no_profile(shown):
    tags = Image.Exif()
    tags[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    assert shown(encoded(Image.new("RGB", (64, 64), BRICK), exif=tags.tobytes())) == near((227, 79, 57))


@pytest.mark.parametrize("code", sorted(PRIMARIES))
def test_the_primaries_are_those_that_libheif_knows(code):
    box = pillow_heif.open_heif(BytesIO(tagged_avif(BRICK, code, SRGB))).info["nclx_profile"]
    known = [box[f"color_primary_{point}_{axis}"] for point in ("white", "red", "green", "blue") for axis in "xy"]
    assert PRIMARIES[code] == pytest.approx(known, abs=0.0005)
