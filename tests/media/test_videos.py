import socket
import struct
from fractions import Fraction
from io import BytesIO
from random import Random

import av
import pytest
from PIL import Image, ImageOps

from core.errors import Invalid
from core.media import MAX_VIDEO_SECONDS
from media import videos
from tests.support.media import COORDINATES, PLACE, UPRIGHT, colours, quarters, video

FAST_START = {"movflags": "+faststart"}
# As a browser records: no duration, no index, and no size in the header.
LIVE = {"live": "1"}


def packets(file):
    with av.open(file) as container:
        return sorted((packet.stream.type, bytes(packet)) for packet in container.demux() if packet.size)


@pytest.mark.parametrize(
    ("container", "codec", "audio", "options", "served"),
    [
        ("mp4", "libx264", "aac", None, ".mp4"),
        ("mp4", "libx264", "libmp3lame", {"movflags": "frag_keyframe+empty_moov"}, ".mp4"),
        ("mp4", "libsvtav1", None, None, ".mp4"),
        ("mov", "libx265", "aac", {"movflags": "use_metadata_tags"}, ".mp4"),
        ("webm", "libvpx-vp9", "libopus", None, ".webm"),
        ("webm", "libvpx", "libopus", LIVE, ".webm"),
        ("matroska", "libx264", "libopus", LIVE, ".mp4"),
    ],
)
def test_a_video_keeps_its_packets_loses_its_tags_and_gets_a_poster(clean, container, codec, audio, options, served):
    data = video(container, codec, audio, size=(128, 64), options=options)
    assert PLACE.encode() in data
    cleaned = clean(data)
    assert (*cleaned[:3], cleaned.file.suffix) == ("video", 128, 64, served)
    assert packets(cleaned.file) == packets(BytesIO(data))
    result = cleaned.file.read_bytes()
    assert not [tag for tag in (PLACE.encode(), COORDINATES.encode(), b"loci", b"\xa9xyz") if tag in result]
    assert colours(Image.open(cleaned.preview)) == UPRIGHT


def test_an_mp4_plays_while_it_loads_and_on_apple_devices(clean):
    result = clean(video("mov", "libx265")).file.read_bytes()
    assert result.index(b"moov") < result.index(b"hvc1") < result.index(b"mdat")


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_rotation_is_kept_and_the_poster_is_upright(clean, degrees, mirrored):
    data = video("mov", prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored))
    cleaned = clean(data)
    shown = quarters(64, 32).rotate(degrees, expand=True)
    shown = ImageOps.mirror(shown) if mirrored else shown
    poster = Image.open(cleaned.preview)
    assert ((cleaned.width, cleaned.height), poster.size, colours(poster)) == (shown.size, shown.size, colours(shown))
    with av.open(cleaned.file) as served, av.open(BytesIO(data)) as given:
        assert next(served.decode(video=0)).rotation == next(given.decode(video=0)).rotation


def test_wide_pixels_count_in_the_width(clean):
    data = video(prepare=lambda stream: setattr(stream.codec_context, "sample_aspect_ratio", Fraction(2)))
    assert clean(data)[1:3] == (128, 32)


def test_an_hdr_video_stays_hdr_and_gets_a_poster(clean):
    def hlg(stream):
        stream.pix_fmt, stream.color_trc, stream.color_primaries, stream.colorspace = "yuv420p10le", 18, 9, 9

    cleaned = clean(video("mov", "libx265", prepare=hlg))
    # Its pure colours lie outside the poster's gamut, so only the strongest channel of each is certain.
    poster = Image.open(cleaned.preview)
    pixels = [poster.getpixel(spot) for spot in ((16, 8), (48, 8), (16, 24))]
    assert [pixel.index(max(pixel)) for pixel in pixels] == [0, 1, 2]
    with av.open(cleaned.file) as served:
        assert served.streams.video[0].color_trc == 18


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"codec": "mpeg4"}, "mpeg4"),
        ({"container": "mov", "audio": "pcm_s16le"}, "pcm_s16le"),
        ({"prepare": lambda stream: setattr(stream, "pix_fmt", "yuv444p")}, "yuv444p"),
    ],
)
def test_what_browsers_do_not_play_is_refused_by_name(refusal, options, named):
    error = refusal(video(**options))
    assert (error.reason, named in error.message) == ("unsupported_codec", True)


def test_sound_alone_is_refused(refusal):
    assert refusal(video(frames=0)).message == "The file has no video track."


@pytest.mark.parametrize(("container", "codec", "options"), [("mp4", "libx264", None), ("webm", "libvpx", LIVE)])
def test_the_duration_is_limited_even_if_the_file_states_none(clean, refusal, container, codec, options):
    def lasting(tens):
        return video(container, codec, None, frames=tens, rate=Fraction(1, 10), options=options)

    assert clean(lasting(MAX_VIDEO_SECONDS // 10)).type == "video"
    assert refusal(lasting(MAX_VIDEO_SECONDS // 10 + 2)).reason == "video_too_long"


def test_pixels_and_frames_are_limited(refusal, monkeypatch, tmp_path):
    assert refusal(video(audio=None, frames=1, size=(4096, 2320))).reason == "too_many_pixels"
    monkeypatch.setattr(videos, "MAX_VIDEO_FRAMES", 9)
    (source := tmp_path / "source").write_bytes(video(frames=10))
    with pytest.raises(Invalid, match="limit of 9 frames"):
        videos.clean_video(source, "mov", tmp_path)


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [("mp4", "libx264", None), ("mp4", "libx264", FAST_START), ("webm", "libvpx", None)],
)
def test_a_video_cut_short_is_refused(refusal, container, codec, options):
    data = video(container, codec, None, frames=30, options=options)
    lengths = (16, 40, len(data) // 2, len(data) - 600, len(data) - (300 if options is None else 1))
    assert [refusal(data[:length]).reason for length in lengths] == ["media_damaged"] * 5


def test_damage_anywhere_gives_a_video_or_a_refusal(clean):
    rng, outcomes = Random(4), set()
    for sample in (video(options=FAST_START), video("webm", "libvpx-vp9", "libopus")):
        for _ in range(100):
            data = bytearray(sample)
            for _ in range(3):
                data[rng.randrange(16, len(data))] = rng.randrange(256)
            try:
                outcomes.add(clean(data).type)
            except Invalid as error:
                outcomes.add(error.reason)
    assert {"video", "media_damaged"} <= outcomes


def referring_to(path):
    """A QuickTime reference movie, whose samples are in another file."""
    name = path.name.encode()
    alias = bytes(10) + bytes(28) + bytes(12) + bytes([len(name)]) + name.ljust(63, b"\0") + bytes(16)
    link = str(path).replace("/", ":").encode()
    link += bytes(len(link) % 2)
    alias += struct.pack(">hh", 1, 1) + bytes(16) + struct.pack(">hH", 2, len(link)) + link + struct.pack(">hH", -1, 0)
    entry = struct.pack(">I4sI", 12 + len(alias), b"alis", 0) + alias
    data = bytearray(path.read_bytes())
    at = data.rindex(b"dref") + 12
    data[at : at + 12] = entry
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        start = data.rindex(box, 0, at) - 4
        data[start : start + 4] = (int.from_bytes(data[start : start + 4]) + len(entry) - 12).to_bytes(4)
    return bytes(data)


def test_a_file_that_names_another_file_or_a_url_opens_neither(refusal, tmp_path):
    private = tmp_path / "private.mov"
    private.write_bytes(video("mov", audio=None))
    assert refusal(referring_to(private)).reason == "media_damaged"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts"
        for playlist in (f"#EXTM3U\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n", f"ffconcat version 1.0\nfile {private}\n"):
            assert refusal(playlist.encode()).reason == "unsupported_media"
            assert refusal(b"\0\0\0\x10ftypisom\0\0\0\0" + playlist.encode()).reason == "media_damaged"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
