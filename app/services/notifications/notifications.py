"""One's notifications. The list, the unread count, the stream and push all show them through here."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from msgspec import Struct

from app.feed.hydration import Hydrator
from app.feed.views import AuthorView, TweetView, Views
from core.clock import to_iso
from core.ids import time_of
from core.notifications import MAX_UNREAD, Notification, NotificationKind
from core.paging import Bounds, Page, fill_page
from core.visibility import HydrationRequest, HydrationState, notifying_actors, visible_tweet
from graph.store import Graph

SHOWN_ACTORS = 3

Item = TypeVar("Item")


class NotificationView(Struct, gc=False):
    id: str
    kind: NotificationKind
    group: str
    created_at: str
    read: bool
    actors: list[AuthorView]
    actors_count: int
    tweet: TweetView | None


class Inbox(NamedTuple):
    page: Page[NotificationView]
    unread_count: int
    read_up_to_id: int


class Notifications:
    def __init__(self, graph: Graph, hydrator: Hydrator, views: Views) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self._views = views

    def inbox(self, user_id: int, bounds: Bounds, count: int) -> Inbox:
        state, marker = HydrationState(user_id), self._graph.inbox.read_marker(user_id)
        return Inbox(self._page(state, marker, bounds, count), self._unread(state, marker), marker)

    def page(self, user_id: int, bounds: Bounds, count: int) -> Page[NotificationView]:
        return self._page(HydrationState(user_id), self._graph.inbox.read_marker(user_id), bounds, count)

    def mark_read(self, user_id: int, up_to_id: int) -> None:
        """Move the marker, as far as the newest visible notification. A hidden one must not show through it."""
        for newest in self._page(HydrationState(user_id), 0, Bounds(), 1).items:
            self._graph.inbox.mark_read(user_id, min(up_to_id, int(newest.id)))

    def shown(self, notifications: Sequence[Notification]) -> list[NotificationView | None]:
        """New ones of any recipients, each as its own sees it now."""
        by_recipient: dict[int, list[Notification]] = {}
        for one in notifications:
            by_recipient.setdefault(one.recipient_id, []).append(one)
        state = self._hydrator.hydrate_each({id_: _request_for(theirs) for id_, theirs in by_recipient.items()})
        return [self._view(state[one.recipient_id], one, marker=0) for one in notifications]

    def _page(self, state: HydrationState, marker: int, bounds: Bounds, count: int) -> Page[NotificationView]:
        def show(notifications: list[Notification]) -> list[NotificationView | None]:
            self._hydrator.hydrate(state, *_request_for(notifications))
            return [self._view(state, one, marker) for one in notifications]

        return self._walk(state.viewer_id, show, bounds, count)

    def _unread(self, state: HydrationState, marker: int) -> int:
        def show(notifications: list[Notification]) -> list[bool | None]:
            # One visible actor is enough to count a group, and that is nearly always the first.
            self._hydrator.hydrate(state, *_request_for(notifications, actors=1))
            self._hydrator.hydrate(
                state, *_request_for([one for one in notifications if not notifying_actors(state, one)])
            )
            return [any(id_ > marker for id_, _ in notifying_actors(state, one)) or None for one in notifications]

        return len(self._walk(state.viewer_id, show, Bounds(after=marker), MAX_UNREAD).items)

    def _walk(
        self, user_id: int, show: Callable[[list[Notification]], list[Item | None]], bounds: Bounds, count: int
    ) -> Page[Item]:
        source = partial(self._graph.inbox.listed, user_id)
        return fill_page(source, lambda rows: show([one for _, one in rows]), bounds, count)

    def _view(self, state: HydrationState, one: Notification, marker: int) -> NotificationView | None:
        if not (actors := notifying_actors(state, one)):
            return None
        tweet, (newest_id, _) = visible_tweet(state, one.tweet_id), actors[0]
        return NotificationView(
            str(one.id),
            one.kind,
            one.group,
            to_iso(time_of(newest_id)),
            newest_id <= marker,
            [self._views.author(actor) for _, actor in actors[:SHOWN_ACTORS]],
            one.size - len(one.actor_ids) + len(actors),
            self._views.tweet(state, tweet) if tweet else None,
        )


def _request_for(notifications: Sequence[Notification], actors: int | None = None) -> HydrationRequest:
    return HydrationRequest(
        tuple(one.tweet_id for one in notifications),
        tuple(id_ for one in notifications for id_ in (one.recipient_id, *one.actor_ids[:actors])),
    )
