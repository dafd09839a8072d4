"""Uploads. One that nothing uses is also `:Loose`, with the time after which its files may be swept."""

from collections.abc import Sequence

import msgspec

from core.errors import Invalid
from core.media import MAX_IMAGES, Media
from graph.database import Database, Query, Transaction

_LOCK = Query("media.lock", "UNWIND $ids AS id MATCH (m:Media {id: id}) SET m._lock = true REMOVE m._lock")

# A `sweep_at` of 0 marks an upload that is on its way out, and can no longer be used.
_ATTACH = Query(
    "media.attach",
    """
    UNWIND $ids AS id MATCH (m:Media:Loose {id: id}) WHERE m.owner_id = $owner_id AND m.sweep_at > 0
    REMOVE m:Loose, m.sweep_at SET m.tweet_id = $tweet_id
    RETURN properties(m)
    """,
)

_RELEASE = Query("media.release", "UNWIND $ids AS id MATCH (m:Media {id: id}) SET m:Loose, m.sweep_at = 0")

_RELEASE_OWNED = Query(
    "media.release_owned",
    """
    MATCH (m:Media {owner_id: $owner_id}) WHERE m.sweep_at IS NULL OR m.sweep_at > 0
    WITH m LIMIT $limit SET m:Loose, m.sweep_at = 0
    RETURN count(*)
    """,
)


def attach_to_tweet(tx: Transaction, owner_id: int, ids: Sequence[int], tweet_id: int) -> tuple[Media, ...]:
    media = _attach(tx, owner_id, ids, tweet_id)
    if len(media) > 1 and any(item.type == "video" for item in media):
        raise Invalid("too_much_media", f"A tweet takes up to {MAX_IMAGES} images, or one video alone.")
    return media


def attach_as_avatar(tx: Transaction, owner_id: int, media_id: int) -> Media:
    (media,) = _attach(tx, owner_id, [media_id], None)
    if media.type != "image":
        raise Invalid("avatar_not_image", "An avatar must be an image.")
    return media


def release(tx: Transaction, ids: Sequence[int]) -> None:
    if ids:
        tx.run(_RELEASE, ids=list(ids))


def release_owned(tx: Transaction, owner_id: int, limit: int) -> int:
    return int(tx.run(_RELEASE_OWNED, owner_id=owner_id, limit=limit)[0][0])


def _attach(tx: Transaction, owner_id: int, ids: Sequence[int], tweet_id: int | None) -> tuple[Media, ...]:
    tx.run(_LOCK, ids=sorted(ids))
    rows = tx.run(_ATTACH, ids=list(set(ids)), owner_id=owner_id, tweet_id=tweet_id)
    found = {row[0]["id"]: msgspec.convert(row[0], Media) for row in rows}
    attached = []
    for id_ in ids:
        if id_ not in found:
            raise Invalid("media_not_available", f"The media {id_} is not an unused upload of yours.")
        attached.append(found.pop(id_))
    return tuple(attached)


class MediaRecords:
    def __init__(self, db: Database) -> None:
        self._db = db
