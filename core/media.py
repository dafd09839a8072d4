"""An image or a video, as tweets and accounts refer to it."""

from typing import Literal

from msgspec import Struct

MAX_IMAGES = 4


class Media(Struct, frozen=True, omit_defaults=True, gc=False):
    id: int
    type: Literal["image", "video"]
    # Names in the media store, which are also the unguessable ends of their URLs.
    file: str
    preview: str
    width: int
    height: int
    alt_text: str = ""
