"""What a benchmark reports."""

from collections.abc import Callable, Sequence
from statistics import median, quantiles
from typing import NamedTuple

ROUNDS = 3


class Figure(NamedTuple):
    work: str
    measured: str
    beside: str = ""
    ratio: str = ""


class Cost(NamedTuple):
    seconds: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s in {self.peak_mib:,.0f} MiB"


def p99(values: Sequence[float]) -> float:
    return quantiles(values, n=100, method="inclusive")[98]


def spread(ms: Sequence[float]) -> str:
    return f"median {median(ms):,.0f} ms, p99 {p99(ms):,.0f} ms"


def compare_rates(work: str, ours: Callable[[], float], beside: str, theirs: Callable[[], float]) -> Figure:
    """Measure two rates in turns, after one round to warm up."""
    return figure_of_rounds(work, beside, [(ours(), theirs()) for _ in range(1 + ROUNDS)][1:])


def figure_of_rounds(work: str, beside: str, rounds: Sequence[tuple[float, float]]) -> Figure:
    """Report the pair of rates with the middle ratio, and the lowest and highest ratio of any pair."""
    ordered = sorted((rate / other, rate, other) for rate, other in rounds)
    ratio, rate, other = ordered[len(ordered) // 2]
    lowest, highest = ordered[0][0], ordered[-1][0]
    return Figure(work, f"{rate:,.0f}/s", f"{beside}: {other:,.0f}/s", f"{ratio:.2f} ({lowest:.2f} to {highest:.2f})")
