"""A tweet as it is stored."""

from collections.abc import Mapping

from msgspec import Struct

from core.text import ParsedText, Span
from core.users import handle_of


class Mention(Span, frozen=True):
    user_id: int


class Entities(Struct, frozen=True, omit_defaults=True, gc=False):
    hashtags: tuple[Span, ...] = ()
    mentions: tuple[Mention, ...] = ()
    urls: tuple[Span, ...] = ()


NO_ENTITIES = Entities()


class Tweet(Struct, frozen=True, omit_defaults=True, gc=False):
    id: int
    author_id: int
    text: str = ""
    entities: Entities = NO_ENTITIES
    favorites_count: int = 0
    # Rises with every change, so that the cache can tell which of two copies is later.
    version: int = 0


class Receipt(Struct, frozen=True):
    """An Idempotency-Key, and a digest of the request that carried it."""

    key: str
    fingerprint: str


def mentioned_handles(text: ParsedText) -> set[str]:
    return {handle_of(span.text) for span in text.mentions}


def resolve_entities(text: ParsedText, user_ids: Mapping[str, int]) -> Entities:
    """`user_ids` is by handle. An @name that is nobody's stays plain text."""
    mentions = tuple(
        Mention(span.text, span.start, span.end, user_id)
        for span in text.mentions
        if (user_id := user_ids.get(handle_of(span.text)))
    )
    return Entities(text.hashtags, mentions, text.urls)
