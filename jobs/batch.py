"""Runs batch jobs, each on one worker at a time, and records how each last went."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import asdict

from core.clock import MINUTE, Clock
from core.errors import Conflict, NotFound
from graph.admin.instance import JobRun
from graph.leases import Lease
from graph.store import Graph

log = logging.getLogger(__name__)

# A job that failed is tried again this soon, if its schedule would take longer.
RETRY = 5 * MINUTE

# Runs the named job as of a time in another process, and ends that if the event is set.
RunInSubprocess = Callable[[str, int, threading.Event], str]


@dataclass(frozen=True)
class BatchJob:
    name: str
    every: int
    # Takes the time as of which it runs, and says in a few words what it did.
    run: Callable[[int], str]
    # A worker runs a heavy job in a process of its own.
    in_subprocess: bool = False
    # Asked whenever the job is due. It is skipped while this says no.
    needed: Callable[[], bool] = lambda: True


class BatchRunner:
    def __init__(self, graph: Graph, clock: Clock, jobs: Sequence[BatchJob]) -> None:
        self._graph = graph
        self._clock = clock
        self.jobs = {job.name: job for job in jobs}
        self._run_in_subprocess: RunInSubprocess | None = None

    def use_subprocesses(self, run_in_subprocess: RunInSubprocess) -> None:
        self._run_in_subprocess = run_in_subprocess

    def run(self, name: str, at: int | None = None) -> JobRun:
        if name not in self.jobs:
            raise NotFound("job_not_found", f"No job is named {name!r}. There are: {', '.join(self.jobs)}.")
        with self._graph.leases.attempt(f"job:{name}") as lease:
            if not lease:
                raise Conflict("job_running", f"The job {name} is running already. Try again when it has ended.")
            return self._record(self.jobs[name], self._clock() if at is None else at, lease)

    def run_if_due(self, name: str) -> JobRun | None:
        """Run a job if it is due. The schedule is in the graph, so it holds across workers and restarts."""
        if self._is_due(name):
            with self._graph.leases.attempt(f"job:{name}") as lease:
                # Another worker may have run it between the two looks.
                if lease and self._is_due(name):
                    return self._record(self.jobs[name], self._clock(), lease)
        return None

    def maybe_due(self) -> list[str]:
        """Return the jobs that are requested or whose pause is over, by one look at the graph for all."""
        requested, runs = self._graph.instance.schedule()
        return [name for name, job in self.jobs.items() if name in requested or self._has_rested(job, runs)]

    def _is_due(self, name: str) -> bool:
        requested, runs = self._graph.instance.schedule()
        return name in requested or (self._has_rested(self.jobs[name], runs) and self.jobs[name].needed())

    def _has_rested(self, job: BatchJob, runs: Mapping[str, JobRun]) -> bool:
        last = runs.get(job.name)
        pause = min(job.every, RETRY) if last and last.error else job.every
        return last is None or last.started + pause <= self._clock()

    def _record(self, job: BatchJob, at: int, lease: Lease) -> JobRun:
        started, began = self._clock(), time.monotonic()

        def record(**outcome: str) -> JobRun:
            run = JobRun(job.name, started, round(1000 * (time.monotonic() - began)), **outcome)
            # Whoever took the lease has the later run to record.
            if not lease.lost.is_set():
                self._graph.instance.record_run(run)
            log.log(logging.DEBUG if job.every < MINUTE else logging.INFO, "job ended", extra={"fields": asdict(run)})
            return run

        # A request that comes from now on gets a run of its own.
        self._graph.instance.take_request(job.name)
        try:
            result = (
                self._run_in_subprocess(job.name, at, lease.lost)
                if job.in_subprocess and self._run_in_subprocess
                else job.run(at)
            )
        except Exception as error:
            record(error=repr(error)[:1000])
            raise
        return record(result=result)
