"""Walking a list that is sorted by id."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from core.ids import MAX_ID

DEFAULT_COUNT = 20
MAX_COUNT = 100

# A page is refilled this often at most, so that a flood of hidden items costs a bounded time.
MAX_FETCHES = 8
MAX_FETCH_SIZE = 400

# A timeline entry: a tweet's id and its author's.
Entry = tuple[int, int]

# The first member of a row is its position in the list.
Row = TypeVar("Row", bound=tuple[int, ...])
Item = TypeVar("Item")


class Bounds(NamedTuple):
    """The positions strictly between `after` and `before`, walked from the newest or, if `upward`, the oldest."""

    after: int = 0
    before: int = MAX_ID
    upward: bool = False

    def past(self, position: int) -> "Bounds":
        return Bounds(position, self.before, True) if self.upward else Bounds(self.after, position)


class Window(NamedTuple, Generic[Row]):
    """The next rows of a walk, with no gaps. It may be short without being `last`, but not empty."""

    rows: Sequence[Row]
    last: bool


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
) -> Page[Item]:
    """Walk `source` until `show`, which gives None for a hidden row, has let `count` items through. Newest first."""
    items: list[Item] = []
    size = count
    for _ in range(MAX_FETCHES):
        # One row more than is shown tells whether the list goes on.
        rows, last = source(bounds, size + 1)
        scanned = 0
        for item in show(rows[:size]) if rows else ():
            scanned += 1
            if item is not None:
                items.append(item)
                if len(items) == count:
                    break
        if last and scanned == len(rows):
            return _page(items, bounds, None)
        bounds = bounds.past(rows[scanned - 1][0])
        if len(items) == count:
            break
        size = min(2 * size + 10, MAX_FETCH_SIZE) if len(items) < count // 2 + 1 else count
    return _page(items, bounds, bounds)


def walk(read: Callable[[Bounds, int], Page[Item]], start: Bounds | None = None) -> Iterator[Item]:
    """Every item of a paged list in the order of the walk, holding one page at a time."""
    bounds: Bounds | None = start or Bounds()
    while bounds is not None:
        page = read(bounds, MAX_FETCH_SIZE)
        yield from page.items[::-1] if bounds.upward else page.items
        bounds = page.rest


def _page(items: list[Item], walked: Bounds, rest: Bounds | None) -> Page[Item]:
    return Page(items[::-1] if walked.upward else items, rest)
