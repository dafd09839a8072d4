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
    """For a list with nothing to hide. `items` has one more than `count`, if the list goes on."""
    return Page(list(items[:count]), bounds.past(position(items[count - 1])) if len(items) > count else None)


def fill_page(
    source: Callable[[Bounds, int], Window[Row]],
    show: Callable[[Sequence[Row]], Sequence[Item | None]],
    bounds: Bounds,
    count: int,
    budget: int | None = MAX_HIDDEN,
) -> Page[Item]:
    """Walk `source` until `show`, which gives None for a hidden row, has let `count` items through. Newest first.

    Hidden rows leave no mark on the page: it goes on only if one more item is visible, and from its own last item.
    Only when `budget` rows were hidden does it stop early, and go on from there.
    """
    items: list[Item] = []
    hidden, size, last_shown, unread = 0, count + 1, 0, bounds
    while True:
        try:
            rows, last, gave_up_at = source(unread, size)
            shown = show(rows) if rows else ()
        except Unavailable:
            # A full page is worth more than knowing whether it is the last.
            if len(items) < count:
                raise
            return _page(items, bounds, bounds.past(last_shown))
        for row, item in zip(rows, shown, strict=True):
            if item is None:
                hidden += 1
            elif len(items) == count:
                return _page(items, bounds, bounds.past(last_shown))
            else:
                items.append(item)
                last_shown = row[0]
        if last:
            return _page(items, bounds, None)
        unread = bounds.past(gave_up_at or rows[-1][0])
        if gave_up_at or (budget is not None and hidden >= budget):
            return _page(items, bounds, bounds.past(last_shown) if len(items) == count else unread)
        size = min(count + 1 - len(items) + 2 * hidden, MAX_FETCH_SIZE)


def walk(read: Callable[[Bounds, int], Page[Item]], start: Bounds | None = None) -> Iterator[Item]:
    """Every item of a paged list in the order of the walk, holding one page at a time."""
    bounds: Bounds | None = start or Bounds()
    while bounds is not None:
        page = read(bounds, MAX_FETCH_SIZE)
        yield from page.items[::-1] if bounds.upward else page.items
        bounds = page.rest


def _page(items: list[Item], walked: Bounds, rest: Bounds | None) -> Page[Item]:
    return Page(items[::-1] if walked.upward else items, rest)
