"""Walking a list that is sorted by id."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from core.errors import Unavailable
from core.ids import MAX_ID

DEFAULT_COUNT = 20
MAX_COUNT = 100

# Bounds on what a flood of hidden items can cost one page: the rows that the gate hides, and the rows that a query
# which leaves out hidden ones itself looks at. docs/privacy.md says what a reader can tell when one is reached.
MAX_HIDDEN = 2000
MAX_SCANNED = 20_000
MAX_FETCH_SIZE = 400

# A timeline entry: a tweet's id and its author's.
Entry = tuple[int, int]

# The first member of a row is its position in the list.
Row = TypeVar("Row", bound=tuple[Any, ...])
Item = TypeVar("Item")


class Bounds(NamedTuple):
    """The positions strictly between `after` and `before`, walked from the newest or, if `upward`, the oldest."""

    after: int = 0
    before: int = MAX_ID
    upward: bool = False

    @property
    def ids(self) -> range:
        return range(self.after + 1, self.before)

    def past(self, position: int) -> "Bounds":
        return Bounds(position, self.before, True) if self.upward else Bounds(self.after, position)


class Window(NamedTuple, Generic[Row]):
    """The next rows of a walk, with no gaps. It may be short without being `last`."""

    rows: Sequence[Row]
    last: bool
    # Where the source gave up looking for more. Only then may a window be empty without being `last`.
    gave_up_at: int | None = None


class Page(NamedTuple, Generic[Item]):
    items: list[Item]
    # What is left to walk, or None at the end.
    rest: Bounds | None


def window_of(rows: Sequence[Row], asked: int) -> Window[Row]:
    return Window(rows, last=len(rows) < asked)


def page_of(items: Sequence[Item], bounds: Bounds, count: int, position: Callable[[Item], int]) -> Page[Item]:
    """Make a page of a list with nothing to hide. `items` has one more than `count`, if the list goes on."""
    return Page(list(items[:count]), bounds.past(position(items[count - 1])) if len(items) > count else None)


class PageBuilder(Generic[Item]):
    """Fills one page from a list whose rows may turn out to be hidden.

        builder = PageBuilder(bounds, count)
        with builder:
            while builder.wants_more:
                window = source(builder.unread, builder.fetch_size)
                builder.add(window, [the item of each row, or None if it is hidden])
        return builder.page()

    Hidden rows leave no mark on the page: it goes on only if one more item is visible, and from its own last item.
    Only when `budget` rows were hidden does it stop early, and go on from there.
    """

    def __init__(self, bounds: Bounds, count: int, budget: int | None = MAX_HIDDEN) -> None:
        self.wants_more = True
        self.unread = bounds
        self.fetch_size = count + 1
        self._bounds = bounds
        self._count = count
        self._budget = budget
        self._items: list[Item] = []
        self._hidden = 0
        self._last_shown = 0
        self._is_end = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        """Swallow a store's outage if the page is full. That is worth more than knowing whether it is the last."""
        return isinstance(error, Unavailable) and len(self._items) == self._count

    def add(self, window: Window[Any], shown: Sequence[Item | None]) -> None:
        """Take the next rows, with the item of each, or None for one that is hidden."""
        items = self._items
        for row, item in zip(window.rows, shown, strict=True):
            if item is None:
                self._hidden += 1
            elif len(items) == self._count:
                self.wants_more = False
                return
            else:
                items.append(item)
                self._last_shown = row[0]
        if window.last:
            self.wants_more, self._is_end = False, True
            return
        self.unread = self._bounds.past(window.gave_up_at or window.rows[-1][0])
        is_spent = self._budget is not None and self._hidden >= self._budget
        self.wants_more = not (window.gave_up_at or is_spent)
        self.fetch_size = min(self._count + 1 - len(items) + 2 * self._hidden, MAX_FETCH_SIZE)

    def page(self) -> Page[Item]:
        """Return the page, newest first."""
        items = self._items[::-1] if self._bounds.upward else self._items
        if self._is_end:
            return Page(items, None)
        return Page(items, self._bounds.past(self._last_shown) if len(items) == self._count else self.unread)


def walk(read: Callable[[Bounds, int], Page[Item]], start: Bounds | None = None) -> Iterator[Item]:
    """Yield every item of a paged list in the order of the walk, holding one page at a time."""
    bounds: Bounds | None = start or Bounds()
    while bounds is not None:
        page = read(bounds, MAX_FETCH_SIZE)
        yield from page.items[::-1] if bounds.upward else page.items
        bounds = page.rest
