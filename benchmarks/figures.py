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
    """The two take turns, after one round to warm up. The round with the middle ratio counts."""
    rounds = [(ours(), theirs()) for _ in range(1 + ROUNDS)][1:]
    rate, other = sorted(rounds, key=lambda rates: rates[0] / rates[1])[ROUNDS // 2]
    return Figure(work, f"{rate:,.0f}/s", f"{beside}: {other:,.0f}/s", f"{rate / other:.2f}")
