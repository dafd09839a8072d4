"""All of one's data, as a zip. Tweets and people pass the gate, and have the same shapes as in the API."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from app.feed.reader import Reader, pulled
from app.feed.views import TweetView
from app.services.accounts.archive import Member, json_list, json_object, zipped
from app.services.notifications.notifications import Notifications
from app.services.notifications.subscriptions import Subscriptions
from core.clock import Clock, to_iso
from core.errors import NotFound, no_such_user
from core.ids import MAX_ID, time_of
from core.media import OwnedMedia
from core.paging import MAX_FETCH_SIZE, walk
from core.users import Profile
from core.viewer_state import BLOCKING, FOLLOWING, MUTING, REQUESTED, WATCHING
from core.visibility import listed_as_blocked, visible_account
from graph.store import Graph
from media.store import MediaStore


class Download(NamedTuple):
    name: str
    chunks: Iterator[bytes]


class Export:
    def __init__(
        self,
        graph: Graph,
        files: MediaStore,
        reader: Reader,
        notifications: Notifications,
        subscriptions: Subscriptions,
        clock: Clock,
    ) -> None:
        self._graph = graph
        self._files = files
        self._reader = reader
        self._notifications = notifications
        self._subscriptions = subscriptions
        self._clock = clock

    def of(self, user_id: int) -> Download:
        """Both stores are asked before the first byte, while a failure can still be an error's answer."""
        profile = self._graph.users.profiles([user_id]).get(user_id)
        if profile is None:
            raise no_such_user()
        self._files.check()
        now = self._clock()
        return Download(f"wrenfeed-{profile.username}-{to_iso(now)[:10]}.zip", zipped(self._members(profile), now))

    def _members(self, profile: Profile) -> Iterator[Member]:
        """A feature that stores something about a user adds its line here."""
        me, reader, relations = profile.id, self._reader, self._graph.relations

        def people(pull: Callable[..., Any], bit: int, rule: Callable[..., object] = visible_account) -> Iterator[Any]:
            return walk(partial(reader.users, me, pulled(partial(pull, bit), me), rule=rule))

        yield json_object("profile.json", self._profile(profile))
        yield json_list("tweets.json", self._posted(me, retweets=False))
        yield json_list("retweets.json", self._posted(me, retweets=True))
        yield json_list("favorites.json", walk(partial(reader.tweets, me, pulled(self._graph.favorites.by_user, me))))
        yield json_list("following.json", people(relations.outgoing, FOLLOWING))
        yield json_list("followers.json", people(relations.incoming, FOLLOWING))
        yield json_list("follow-requests-sent.json", people(relations.outgoing, REQUESTED))
        yield json_list("follow-requests-received.json", people(relations.incoming, REQUESTED))
        yield json_list("mutes.json", people(relations.outgoing, MUTING))
        yield json_list("blocks.json", people(relations.outgoing, BLOCKING, listed_as_blocked))
        yield json_list("notify-of-tweets.json", people(relations.outgoing, WATCHING))
        yield json_list(
            "dismissed.json", walk(partial(reader.users, me, pulled(self._graph.suggestions.dismissed, me)))
        )
        yield json_list("notifications.json", walk(partial(self._notifications.page, me)))
        yield json_list("push-subscriptions.json", self._subscriptions.of(me))
        yield json_list("media.json", map(self._described, self._media(me)))
        for media in self._media(me):
            # It may have been deleted since its page was read.
            with suppress(NotFound):
                yield Member(_path(media), self._files.read(media.file, 0, media.file_bytes), compress=False)

    def _profile(self, profile: Profile) -> dict[str, Any]:
        return {
            **msgspec.to_builtins(self._reader.views.own(profile)),
            **msgspec.to_builtins(self._graph.export.outside_names(profile.id)),
            "avatar_media_id": str(profile.avatar_id) if profile.avatar_id else None,
        }

    def _posted(self, me: int, retweets: bool) -> Iterator[TweetView]:
        source = pulled(lambda id_, bounds, limit: self._graph.timelines.authors([id_], bounds, limit)[id_], me)
        return walk(partial(self._reader.tweets, me, source, belongs=lambda _, t: bool(t.retweet_of_id) == retweets))

    def _media(self, me: int) -> Iterator[OwnedMedia]:
        before = MAX_ID
        while page := self._graph.export.media(me, before, MAX_FETCH_SIZE):
            yield from page
            before = page[-1].id

    def _described(self, media: OwnedMedia) -> dict[str, Any]:
        return {
            **msgspec.to_builtins(self._reader.views.media(media)),
            "created_at": to_iso(time_of(media.id)),
            "tweet_id": str(media.tweet_id) if media.tweet_id else None,
            "path": _path(media),
        }


def _path(media: OwnedMedia) -> str:
    return f"media/{media.id}.{media.file.rpartition('.')[2]}"
