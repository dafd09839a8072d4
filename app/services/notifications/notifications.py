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
from core.visibility import Facts, Wanted, notifying_actors, visible_tweet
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
        facts, marker = Facts(user_id), self._graph.inbox.read_marker(user_id)
        return Inbox(self._page(facts, marker, bounds, count), self._unread(facts, marker), marker)

    def page(self, user_id: int, bounds: Bounds, count: int) -> Page[NotificationView]:
        return self._page(Facts(user_id), self._graph.inbox.read_marker(user_id), bounds, count)

    def mark_read(self, user_id: int, up_to_id: int) -> None:
        """Move the marker, as far as the newest visible notification. A hidden one must not show through it."""
        for newest in self._page(Facts(user_id), 0, Bounds(), 1).items:
            self._graph.inbox.mark_read(user_id, min(up_to_id, int(newest.id)))

    def shown(self, notifications: Sequence[Notification]) -> list[NotificationView | None]:
        """New ones of any recipients, each as its own sees it now."""
        by_recipient: dict[int, list[Notification]] = {}
        for one in notifications:
            by_recipient.setdefault(one.recipient_id, []).append(one)
        facts = self._hydrator.load_each({id_: _wanted(theirs) for id_, theirs in by_recipient.items()})
        return [self._view(facts[one.recipient_id], one, marker=0) for one in notifications]

    def _page(self, facts: Facts, marker: int, bounds: Bounds, count: int) -> Page[NotificationView]:
        def show(notifications: list[Notification]) -> list[NotificationView | None]:
            self._hydrator.load(facts, *_wanted(notifications))
            return [self._view(facts, one, marker) for one in notifications]

        return self._walk(facts.viewer_id, show, bounds, count)

    def _unread(self, facts: Facts, marker: int) -> int:
        def show(notifications: list[Notification]) -> list[bool | None]:
            # One visible actor is enough to count a group, and that is nearly always the first.
            self._hydrator.load(facts, *_wanted(notifications, actors=1))
            self._hydrator.load(facts, *_wanted([one for one in notifications if not notifying_actors(facts, one)]))
            return [any(id_ > marker for id_, _ in notifying_actors(facts, one)) or None for one in notifications]

        return len(self._walk(facts.viewer_id, show, Bounds(after=marker), MAX_UNREAD).items)

    def _walk(
        self, user_id: int, show: Callable[[list[Notification]], list[Item | None]], bounds: Bounds, count: int
    ) -> Page[Item]:
        source = partial(self._graph.inbox.listed, user_id)
        return fill_page(source, lambda rows: show([one for _, one in rows]), bounds, count)

    def _view(self, facts: Facts, one: Notification, marker: int) -> NotificationView | None:
        if not (actors := notifying_actors(facts, one)):
            return None
        tweet, (newest_id, _) = visible_tweet(facts, one.tweet_id), actors[0]
        return NotificationView(
            str(one.id),
            one.kind,
            one.group,
            to_iso(time_of(newest_id)),
            newest_id <= marker,
            [self._views.author(actor) for _, actor in actors[:SHOWN_ACTORS]],
            one.size - len(one.actor_ids) + len(actors),
            self._views.tweet(facts, tweet) if tweet else None,
        )


def _wanted(notifications: Sequence[Notification], actors: int | None = None) -> Wanted:
    return Wanted(
        tuple(one.tweet_id for one in notifications),
        tuple(id_ for one in notifications for id_ in (one.recipient_id, *one.actor_ids[:actors])),
    )
