"""An image or a video, as tweets and accounts refer to it."""

from typing import Literal, NamedTuple

from msgspec import Struct

from core.clock import DAY
from core.errors import NotFound

MediaType = Literal["image", "video"]

MAX_IMAGES = 4
MAX_ALT_TEXT = 1000
MAX_IMAGE_BYTES = 32 * 2**20
MAX_IMAGE_PIXELS = 110_000_000
MAX_ANIMATION_FRAMES = 1000
# In all its frames together.
MAX_ANIMATION_PIXELS = 100_000_000
MAX_VIDEO_BYTES = 256 * 2**20
MAX_VIDEO_PIXELS = 4096 * 2304
MAX_VIDEO_SECONDS = 300
MAX_VIDEO_FRAMES = 120 * MAX_VIDEO_SECONDS

LIMITS = {
    "images_per_tweet": MAX_IMAGES,
    "alt_text_length": MAX_ALT_TEXT,
    "image_bytes": MAX_IMAGE_BYTES,
    "image_pixels": MAX_IMAGE_PIXELS,
    "animation_frames": MAX_ANIMATION_FRAMES,
    "animation_pixels": MAX_ANIMATION_PIXELS,
    "video_bytes": MAX_VIDEO_BYTES,
    "video_pixels": MAX_VIDEO_PIXELS,
    "video_seconds": MAX_VIDEO_SECONDS,
    "video_frames": MAX_VIDEO_FRAMES,
}

# The longer side of what is served, at most.
IMAGE_SIDE = 3840
ANIMATION_SIDE = 1280
PREVIEW_SIDE = 640
POSTER_SIDE = 1280

# How long an upload waits for a tweet or an avatar to use it.
UNUSED_LIFE = DAY

CONTENT_TYPES = {
    "jpg": "image/jpeg",
    "png": "image/png",
    "webp": "image/webp",
    "gif": "image/gif",
    "mp4": "video/mp4",
    "webm": "video/webm",
}


class Media(Struct, frozen=True, omit_defaults=True, gc=False):
    id: int
    type: MediaType
    # Names in the media store, which are also the unguessable ends of their URLs.
    file: str
    preview: str
    width: int
    height: int
    alt_text: str = ""


class OwnedMedia(Media, frozen=True):
    file_bytes: int = 0
    tweet_id: int = 0


class StoredFile(NamedTuple):
    name: str
    size: int

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES[self.name.rpartition(".")[2]]


def no_such_file() -> NotFound:
    return NotFound("media_not_found", "There is no such file.")
