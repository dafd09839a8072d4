"""Videos are not encoded again: one video and one audio track move to a new container, and all else stays behind."""

import os
import struct
from fractions import Fraction
from pathlib import Path
from typing import IO, NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.reformatter import Interpolation
from PIL import Image

from core.errors import Invalid
from core.media import MAX_VIDEO_FRAMES, MAX_VIDEO_PIXELS, MAX_VIDEO_SECONDS, POSTER_SIDE
from media.cleaned import Cleaned, damaged
from media.colours import SRGB, from_code_points
from media.images import write_preview
from media.pixels import scaled

_NAMES = {"mov": "MP4 or MOV video", "matroska": "WebM video"}

# What browsers and phones play, by the container that it is served in.
_CODECS = {
    "mp4": {"h264", "hevc", "vp9", "av1", "aac", "mp3", "opus"},
    "webm": {"vp8", "vp9", "av1", "opus", "vorbis"},
}
_PLAYABLE = _CODECS["mp4"] | _CODECS["webm"]
_DECODERS = ",".join(sorted({*_PLAYABLE, "libdav1d", "mp3float"}))
_ADVICE = "Use H.264, HEVC, VP8, VP9 or AV1 in 4:2:0, with AAC, MP3, Opus or Vorbis sound."

# Audio has packets of its own, as short as 2.5 ms.
_MAX_PACKETS = MAX_VIDEO_FRAMES + 400 * MAX_VIDEO_SECONDS

# FFmpeg's default conversion to RGB is two levels too dark, which the HDR curves magnify.
_ACCURATE = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT

# By the signs of the display matrix's upper left corner.
_TURNS: dict[tuple[int, ...], Image.Transpose] = {
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
}


class _Plan(NamedTuple):
    container: str
    # The video's index, then the audio's if there is any.
    tracks: list[int]


def clean_video(source: Path, demuxer: str, folder: Path) -> Cleaned:
    """Check a video, and write the file and the poster that will be served into `folder`."""
    with source.open("rb") as file:
        return _clean(file, demuxer, folder)


def _clean(source: IO[bytes], demuxer: str, folder: Path) -> Cleaned:
    """Check a video and copy it without its metadata.

    The first pass has no decoder, so every limit holds before a frame is decoded.
    """
    try:
        size = source.seek(0, os.SEEK_END)
        if demuxer == "matroska" and _segment_end(source) > size:
            raise damaged(_NAMES[demuxer])
        with _open(source, demuxer, decoders="none") as video:
            plan = _plan(video, demuxer)
            if any(entry.pos + entry.size > size for i in plan.tracks for entry in video.streams[i].index_entries):
                raise damaged(_NAMES[demuxer])
            _measure(video, plan, demuxer)
        file = folder / f"file.{plan.container}"
        with _open(source, demuxer, _DECODERS) as video:
            _remux(video, plan, file)
        # The poster comes from the new file, which shows that it plays.
        with (
            file.open("rb") as result,
            _open(result, "mov" if plan.container == "mp4" else demuxer, _DECODERS) as video,
        ):
            poster = _first_frame(video, demuxer)
    except (av.FFmpegError, ValueError, IndexError) as error:
        raise damaged(_NAMES[demuxer]) from error
    return Cleaned("video", poster.width, poster.height, file, write_preview(poster, folder, POSTER_SIDE))


def _open(source: IO[bytes], demuxer: str, decoders: str) -> InputContainer:
    """Open a video.

    The demuxer is named, so no playlist is ever guessed at, and it has no protocol with which to follow a link.
    """
    source.seek(0)
    return av.open(
        source,
        "r",
        format=demuxer,
        options={"max_pixels": str(2 * MAX_VIDEO_PIXELS)},  # Decoders count their padding.
        container_options={"protocol_whitelist": "none", "codec_whitelist": decoders, "max_streams": "32"},
        metadata_errors="ignore",
    )


def _segment_end(source: IO[bytes]) -> int:
    """Return where a WebM file says that it ends, or 0 for a recording that does not say.

    FFmpeg overlooks a missing end.
    """
    end = 0
    for _ in ("header", "segment"):
        source.seek(end + 4)
        field = source.read(8)
        width = 9 - field[0].bit_length()
        unknown = (1 << 7 * width) - 1
        if (length := int.from_bytes(field[:width]) & unknown) == unknown:
            return 0
        end += 4 + width + length
    return end


def _codec(stream: Stream) -> str:
    return stream.codec_context.codec.canonical_name if stream.codec_context else "an unknown codec"


def _plan(video: InputContainer, demuxer: str) -> _Plan:
    picture = next((s for s in video.streams.video if not s.disposition & Disposition.attached_pic), None)
    if picture is None:
        sounds_only = video.streams.audio and not video.streams.data
        raise Invalid("unsupported_media", "The file has no video track.") if sounds_only else damaged(_NAMES[demuxer])
    # Phones add a spatial track beside the plain one.
    sounds = sorted(video.streams.audio, key=lambda stream: _codec(stream) not in _PLAYABLE)
    tracks: list[Stream] = [picture, *sounds[:1]]
    codecs = [_codec(stream) for stream in tracks]
    choices = ("mp4", "webm") if demuxer == "mov" else ("webm", "mp4")
    container = next((name for name in choices if _CODECS[name].issuperset(codecs)), None)
    if container is None:
        raise _unplayable(" with ".join(codecs))
    if picture.width * picture.height > MAX_VIDEO_PIXELS:
        message = f"The video has {picture.width}×{picture.height} pixels; the limit is {MAX_VIDEO_PIXELS:,}."
        raise Invalid("too_many_pixels", message)
    return _Plan(container, [stream.index for stream in tracks])


def _unplayable(what: str) -> Invalid:
    return Invalid("unsupported_codec", f"The video is in {what}, which browsers do not all play. {_ADVICE}")


def _measure(video: InputContainer, plan: _Plan, demuxer: str) -> None:
    """Hold a video to its limits by its packets: a header can lie, and a browser's recording states no duration."""
    frames, start = 0, None
    for count, packet in enumerate(video.demux([video.streams[index] for index in plan.tracks])):
        if packet.is_corrupt:
            raise damaged(_NAMES[demuxer])
        if packet.pts is None:
            continue
        frames += packet.stream.index == plan.tracks[0]
        if frames > MAX_VIDEO_FRAMES or count > _MAX_PACKETS:
            raise Invalid("too_many_frames", f"The video has more than the limit of {MAX_VIDEO_FRAMES:,} frames.")
        seconds = float(packet.pts * (packet.time_base or 0))
        # What comes before zero has been trimmed off.
        start = max(seconds, 0) if start is None else start
        if seconds - start > MAX_VIDEO_SECONDS:
            raise Invalid("video_too_long", f"The video is longer than the limit of {MAX_VIDEO_SECONDS} seconds.")
    if not frames:
        raise damaged(_NAMES[demuxer])


def _remux(video: InputContainer, plan: _Plan, file: Path) -> None:
    # With its index at the front, a file plays while it loads.
    options = {"fflags": "+bitexact"} | ({"movflags": "+faststart"} if plan.container == "mp4" else {})
    with av.open(file, "w", format=plan.container, container_options=options) as output:
        tracks = [video.streams[index] for index in plan.tracks]
        # A template brings the codec's parameters, colours and rotation among them, and no tags.
        copies = {track.index: output.add_stream_from_template(track, opaque=True) for track in tracks}
        if _codec(tracks[0]) == "hevc":
            # Apple's players take HEVC only under this tag.
            copies[tracks[0].index].codec_context.codec_tag = "hvc1"
        for packet in video.demux(tracks):
            if packet.size:
                packet.stream = copies[packet.stream.index]
                output.mux(packet)


def _first_frame(video: InputContainer, demuxer: str) -> Image.Image:
    stream = video.streams.video[0]
    stream.codec_context.options = {"max_pixels": str(2 * MAX_VIDEO_PIXELS)}
    frame = next(video.decode(stream), None)
    if frame is None or frame.is_corrupt or frame.width * frame.height > MAX_VIDEO_PIXELS:
        raise damaged(_NAMES[demuxer])
    pixels = frame.format.name
    if pixels not in ("yuv420p", "yuvj420p") and (pixels != "yuv420p10le" or _codec(stream) == "h264"):
        raise _unplayable(f"{_codec(stream)} with {pixels} pixels")
    aspect = min(max(stream.sample_aspect_ratio or Fraction(1), Fraction(1, 4)), Fraction(4))
    image = _in_rgb(frame, max(1, round(frame.width * aspect)))
    if matrix := frame.side_data.get("DISPLAYMATRIX"):
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        if (turn := _TURNS.get(tuple((value > 0) - (value < 0) for value in (a, b, c, d)))) is not None:
            return image.transpose(turn)
    return image


def _in_rgb(frame: av.VideoFrame, width: int) -> Image.Image:
    """Convert a frame to sRGB. HDR, which phones record by default, would otherwise look washed out."""
    rgb = frame.reformat(width, format="rgb24", interpolation=_ACCURATE)
    image: Image.Image = rgb.to_image()  # type: ignore[no-untyped-call]
    return scaled(image, max(image.size), from_code_points(frame.color_primaries, frame.color_trc) or SRGB)
