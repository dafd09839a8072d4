"""Finding tweets and people. The index gives ids, and the gate decides which of them the viewer gets."""

from collections.abc import Callable

from app.feed.reader import Reader
from app.feed.views import TweetView, UserView
from app.services.directory import Directory
from core.paging import Bounds, Page, Window, window_of
from core.search import Order, Search, Term, check_query, parse_search
from core.users import NOBODY
from search.store import TOP, SearchStore


class Searching:
    def __init__(self, search: SearchStore, directory: Directory, reader: Reader) -> None:
        self._search = search
        self._directory = directory
        self._reader = reader

    def tweets(self, viewer_id: int, typed: str, order: Order, cursor: int | None, count: int) -> Page[TweetView]:
        if not (search := self._with_user_ids(parse_search(typed))):
            return Page([], None)
        positions: dict[int, int] = {}

        def source(bounds: Bounds, limit: int) -> Window[tuple[int, int, int]]:
            hits = self._search.tweets(search, order, bounds, limit)
            positions.update((id_, position) for position, id_ in hits)
            return window_of([(position, id_, NOBODY) for position, id_ in hits], limit)

        page = self._reader.tweets(viewer_id, source, _start(cursor), count + 1)
        return _without_look_ahead(page, count, lambda tweet: positions[int(tweet.id)])

    def users(self, viewer_id: int, typed: str, cursor: int | None, count: int) -> Page[UserView]:
        query = check_query(typed)
        return self._reader.users(
            viewer_id,
            lambda bounds, limit: window_of(self._search.users(query, bounds, limit), limit),
            _start(cursor),
            count,
        )

    def _with_user_ids(self, search: Search) -> Search:
        named = {str(term.value) for group in search for term in group if term.kind in ("mention", "from")}
        ids = self._directory.mentionable(named)

        def resolve(term: Term) -> Term:
            if term.kind == "mention" and term.value not in ids:
                # In a tweet, too, an @name that is nobody's is plain text.
                return term._replace(kind="phrase")
            return term._replace(value=ids.get(str(term.value), NOBODY)) if term.kind in ("mention", "from") else term

        return [list(map(resolve, group)) for group in search]


def _start(cursor: int | None) -> Bounds:
    return Bounds(before=TOP if cursor is None else cursor)


def _without_look_ahead(page: Page[TweetView], count: int, position: Callable[[TweetView], int]) -> Page[TweetView]:
    """One more visible hit was sought than is shown, so that `next` does not give away that a hidden tweet matches."""
    if len(page.items) <= count:
        return page
    return Page(page.items[:count], Bounds(before=position(page.items[count - 1])))
