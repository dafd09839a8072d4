"""What a run of the trends job leaves. It is stored as JSON, so fields may only be added."""

from typing import Literal

from msgspec import Struct

Kind = Literal["trending", "popular"]


class Term(Struct, frozen=True):
    # The same for every spelling, and so from run to run.
    key: str
    name: str
    # A few tweets that have the term, each by another author. A read checks that enough of them are still public.
    witnesses: tuple[int, ...]

    @property
    def query(self) -> str:
        # In lower case, no word can be taken for the operator OR.
        return f'"{self.name.lower()}"' if " " in self.name else self.name.lower()


class Trend(Struct, frozen=True):
    term: Term
    kind: Kind
    authors: int
    expected_authors: float
    score: float
    related: tuple[Term, ...] = ()


class TrendRun(Struct, frozen=True):
    as_of: int
    # Strongest first.
    trends: tuple[Trend, ...]


class HourCounts(Struct, frozen=True):
    """How many authors used each term in one hour. core/trends/counting.py packs and reads it."""

    authors: int = 0
    packed: bytes = b""
    # No term that was left out had more authors than this.
    unlisted: int = 0
