import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import GraphUnavailable
from core.paging import Bounds, PageBuilder, Window, window_of


def fill_page(source, show, bounds, count, **options):
    builder = PageBuilder(bounds, count, **options)
    with builder:
        while builder.wants_more:
            window = source(builder.unread, builder.fetch_size)
            builder.add(window, show(window.rows))
    return builder.page()


def pages(positions, visible, count, upward=False, **options):
    def source(bounds, limit):
        within = sorted((at for at in positions if bounds.after < at < bounds.before), reverse=not bounds.upward)
        return window_of([(at,) for at in within[:limit]], limit)

    def show(rows):
        return [at if at in visible else None for (at,) in rows]

    found = [fill_page(source, show, Bounds(upward=upward), count, **options)]
    while found[-1].rest:
        found.append(fill_page(source, show, found[-1].rest, count, **options))
    return found


positions = st.sets(st.integers(1, 200))


@settings(derandomize=True)
@given(visible=positions, hidden=positions, count=st.integers(1, 8), upward=st.booleans())
def test_hidden_rows_change_no_page_and_no_cursor(visible, hidden, count, upward):
    assert pages(visible | hidden, visible, count, upward) == pages(visible, visible, count, upward)


def test_only_a_budget_cuts_a_page_short_and_nothing_is_skipped():
    everything, visible = range(1, 1001), {1, 500, 1000}

    cut = pages(everything, visible, 3, budget=100)

    assert len(cut) > 1
    assert [at for page in cut for at in page.items] == [1000, 500, 1]
    assert pages(everything, visible, 3, budget=None) == [([1000, 500, 1], None)]


def test_an_outage_fails_a_page_only_if_it_would_be_short():
    def source(bounds, _):
        if bounds != Bounds():
            raise GraphUnavailable
        return Window([(9,), (8,)], last=False)

    assert fill_page(source, list, Bounds(), 2) == ([(9,), (8,)], Bounds(before=8))
    with pytest.raises(GraphUnavailable):
        fill_page(source, list, Bounds(), 3)
