"""Shows the stored trends, without those that an admin hid or whose tweets are no longer public."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from app.feed.hydration import Hydrator
from app.services.admin.runtime_settings import LiveSettings
from core.clock import to_iso
from core.errors import Invalid
from core.ids import time_of
from core.language import Language
from core.paging import Bounds, Page, page_of
from core.text import fold_case
from core.text.entities import MAX_HASHTAG_LENGTH
from core.trends.results import Kind, Term, TrendRun
from core.trends.terms import TermReader
from core.users import NOBODY
from core.visibility import HydrationState, is_public
from graph.store import Graph

# Every read of the trends goes through them all.
MAX_HIDDEN = 1000
MAX_NAME_LENGTH = MAX_HASHTAG_LENGTH + 1


class TrendView(Struct):
    name: str
    kind: Kind
    authors: int
    expected_authors: float
    score: float
    related: list[str]
    query: str


class HiddenTrendView(Struct):
    name: str
    hidden_at: str


class CurrentTrends(NamedTuple):
    items: list[TrendView]
    as_of: str | None


class Trends:
    def __init__(self, graph: Graph, hydrator: Hydrator, runtime_settings: LiveSettings, language: Language) -> None:
        self._graph = graph
        self._hydrator = hydrator
        self._runtime_settings = runtime_settings
        self._language = language

    def current(self) -> CurrentTrends:
        if (stored := self._graph.trends.latest()) is None:
            return CurrentTrends([], None)
        [run] = self._gated([stored])
        items = [
            TrendView(
                trend.term.name,
                trend.kind,
                trend.authors,
                trend.expected_authors,
                trend.score,
                [term.name for term in trend.related],
                trend.term.query,
            )
            for trend in run.trends
        ]
        return CurrentTrends(items, to_iso(run.as_of))

    def history(self, start: int, end: int, step: int = 1) -> list[TrendRun]:
        return self._gated(self._graph.trends.history(start, end, step))

    def hide(self, name: str) -> bool:
        name, hidden = _checked(name), {name for _, name in self._graph.trends.hidden()}
        if name not in hidden and len(hidden) >= MAX_HIDDEN:
            raise Invalid("too_many_hidden_trends", f"{MAX_HIDDEN:,} names are hidden, which is the limit.")
        return self._graph.trends.hide(name)

    def show(self, name: str) -> bool:
        return self._graph.trends.show(_checked(name))

    def hidden(self, bounds: Bounds, count: int) -> Page[HiddenTrendView]:
        rows = [row for row in self._graph.trends.hidden() if row[0] < bounds.before]
        rows, rest = page_of(rows, bounds, count, lambda row: row[0])
        return Page([HiddenTrendView(name, to_iso(time_of(id_))) for id_, name in rows], rest)

    def _gated(self, runs: Sequence[TrendRun]) -> list[TrendRun]:
        reader = TermReader(self._language)
        hidden = {reader.stems(name) for _, name in self._graph.trends.hidden()}
        terms = [term for run in runs for trend in run.trends for term in (trend.term, *trend.related)]
        state = self._hydrator.hydrate(HydrationState(NOBODY), [id_ for term in terms for id_ in term.witnesses])
        floor = self._runtime_settings.get().trend_min_authors

        def shown(term: Term) -> bool:
            stems = reader.stems(term.name)
            if stems in hidden or any((stem,) in hidden for stem in stems):
                return False
            return sum(is_public(state, id_) for id_ in term.witnesses) >= min(floor, len(term.witnesses))

        def gated(run: TrendRun) -> TrendRun:
            kept = [trend for trend in run.trends if shown(trend.term)]
            return TrendRun(run.as_of, tuple(replace(t, related=tuple(filter(shown, t.related))) for t in kept))

        return [gated(run) for run in runs]


def _checked(name: str) -> str:
    words = fold_case(name).split()
    if len(name) > MAX_NAME_LENGTH or not 1 <= len(words) <= 2 or min("".join(words)) < " ":
        raise Invalid(
            "invalid_trend_name",
            f"A trend's name is a hashtag, a word or two words, of at most {MAX_NAME_LENGTH} characters.",
        )
    return " ".join(words)
