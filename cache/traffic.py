"""Traffic figures: running totals, the same counts by period, each process's heartbeat, and each day's visitors."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec

from cache.calls import Argument, Call, Script, as_is
from cache.valkey import Valkey
from core.clock import DAY, SECOND
from core.traffic import RESOLUTIONS, Heartbeat, Measure
from core.usage import day_of

# A process that has been silent for this long is taken to be gone.
HEARTBEAT_LIFE = 10 * SECOND

_ADD = Script("traffic_add")
_TOTALS, _HEARTBEATS = b"{load}totals", b"{load}pulses"

# As they come back, all parts of a measure are text.
Counts = dict[tuple[str, ...], int]


class Report(NamedTuple):
    """What one process has counted since its last."""

    name: str
    at: int
    counts: Mapping[Measure, int]
    visitors: Collection[int]


def _period(step: int, at: int) -> bytes:
    return b"{load}%d:%d" % (step, at // step)


def _visitors(day: int) -> bytes:
    return b"{visitors:%d}" % (day // DAY)


def _counts(reply: list[bytes]) -> Counts:
    return {tuple(name.decode().split("|")): int(value) for name, value in zip(reply[::2], reply[1::2], strict=True)}


class TrafficCounts:
    def __init__(self, valkey: Valkey) -> None:
        self._valkey = valkey

    def add(self, report: Report) -> None:
        """Add a process's report to the counts. It is safe to repeat."""
        keys = [b"{load}seen:" + report.name.encode(), _TOTALS, *(_period(step, report.at) for step, _ in RESOLUTIONS)]
        arguments: list[Argument] = [365 * DAY // SECOND, *(kept // SECOND for _, kept in RESOLUTIONS)]
        for measure, amount in report.counts.items():
            arguments += "|".join(map(str, measure)), amount
        calls: list[Call[object]] = [_ADD.call(keys, arguments)]
        if report.visitors:
            today = [_visitors(day_of(report.at))]
            calls.append(Call((b"SADD",), today, list(report.visitors), as_is))
            calls.append(Call((b"EXPIRE",), today, [3 * DAY // SECOND], as_is))
        self._valkey.many(calls)

    def totals(self) -> Counts:
        return self._valkey.one(Call((b"HGETALL",), [_TOTALS], (), _counts))

    def periods(self, starts: range) -> list[Counts]:
        return self._valkey.many([Call((b"HGETALL",), [_period(starts.step, at)], (), _counts) for at in starts])

    def visitors(self, day: int) -> set[int]:
        found, cursor = set[int](), b"0"
        while True:
            cursor, members = self._valkey.one(Call((b"SSCAN",), [_visitors(day)], [cursor, b"COUNT", 5000], as_is))
            found.update(map(int, members))
            if cursor == b"0":
                return found

    def beat(self, process: str, heartbeat: Heartbeat) -> None:
        self._valkey.one(Call((b"HSET",), [_HEARTBEATS], [process, msgspec.msgpack.encode(heartbeat)], as_is))

    def heartbeats(self, now: int) -> list[Heartbeat]:
        """Return the heartbeats of the processes that run now, and forget the others."""
        reply = self._valkey.one(Call((b"HGETALL",), [_HEARTBEATS], (), as_is))
        heartbeats = {
            k: msgspec.msgpack.decode(v, type=Heartbeat) for k, v in zip(reply[::2], reply[1::2], strict=True)
        }
        if gone := [process for process, heartbeat in heartbeats.items() if heartbeat.at < now - HEARTBEAT_LIFE]:
            self._valkey.one(Call((b"HDEL",), [_HEARTBEATS], gone, as_is))
        return [heartbeat for process, heartbeat in heartbeats.items() if process not in gone]
