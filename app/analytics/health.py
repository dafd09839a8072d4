"""How things stand now. These take no notice of a range."""

from msgspec import Struct

from app.wiring import Wrenfeed
from core.clock import SECOND, to_iso
from core.ids import time_of
from core.work import CONSUMERS, JOBS


class StoreRow(Struct):
    store: str
    up: bool


class ProcessRow(Struct):
    kind: str
    running: int
    open_streams: int


class ConsumerRow(Struct):
    consumer: str
    depth: int
    lag_seconds: float
    parked: int


class JobRow(Struct):
    job: str
    summary: str
    state: str
    last_run: str | None
    seconds: float | None
    result: str | None
    error: str | None


def stores(wrenfeed: Wrenfeed, *_: object) -> list[StoreRow]:
    """Whether each store answers now"""
    return [StoreRow(*state) for state in wrenfeed.operations.stores_up().items()]


def processes(wrenfeed: Wrenfeed, *_: object) -> list[ProcessRow]:
    """The API processes, workers and gateways that run now"""
    heartbeats = wrenfeed.cache.traffic.heartbeats(wrenfeed.clock())
    kinds = {
        kind: [heartbeat for heartbeat in heartbeats if heartbeat.kind == kind] for kind in ("api", "worker", "stream")
    }
    return [ProcessRow(kind, len(ones), sum(one.open_streams for one in ones)) for kind, ones in kinds.items()]


def outbox(wrenfeed: Wrenfeed, *_: object) -> list[ConsumerRow]:
    """Each consumer's waiting and parked events now, and the age of the oldest that it has not tried"""
    now = wrenfeed.clock()
    return [
        ConsumerRow(consumer, depth, max(now - time_of(oldest), 0) / SECOND if oldest else 0, parked)
        for consumer, depth, oldest, parked in wrenfeed.graph.outbox.backlogs(CONSUMERS)
    ]


def jobs(wrenfeed: Wrenfeed, *_: object) -> list[JobRow]:
    """Each batch job's last run, and whether it is idle, requested or running now"""
    graph, rows = wrenfeed.graph, []
    runs, requested, held = graph.instance.job_runs(), graph.instance.requested_jobs(), graph.leases.held()
    for name, summary in JOBS.items():
        state = "running" if f"job:{name}" in held else "requested" if name in requested else "idle"
        if run := runs.get(name):
            rows.append(JobRow(name, summary, state, to_iso(run.started), run.duration / SECOND, run.result, run.error))
        else:
            rows.append(JobRow(name, summary, state, None, None, None, None))
    return rows
