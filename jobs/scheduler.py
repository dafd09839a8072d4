"""The worker process: one thread for each consumer and job, so that none waits for another."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from core.clock import SECOND
from core.errors import SetupError, Unavailable
from jobs.batch import BatchRunner
from jobs.consumer import OutboxRunner
from jobs.delivery import BATCH, DeliveryWorker
from jobs.dispatch import Dispatcher

log = logging.getLogger(__name__)


# Something to do, and the milliseconds between runs.
Task = tuple[Callable[[], object], int]


class Worker:
    def __init__(
        self,
        outbox: OutboxRunner,
        deliveries: Sequence[DeliveryWorker],
        dispatcher: Dispatcher,
        batch: BatchRunner,
        upkeep: Sequence[Task],
    ) -> None:
        self.outbox = outbox
        self.deliveries = deliveries
        self.batch = batch
        self._dispatcher = dispatcher
        self._upkeep = upkeep

    def run(self, stop: threading.Event) -> None:
        """Work until `stop` is set, and then finish what is under way."""
        loops, running = self._loops(stop), dict[str, Future[None]]()
        job_threads = futures.ThreadPoolExecutor(len(self.batch.jobs), "job")

        def start_due_jobs() -> None:
            for name in self.batch.maybe_due():
                if name not in running or running[name].done():
                    running[name] = job_threads.submit(self._run_job, name)

        # A loop runs until the worker stops. Its interval starts it again after an error.
        tasks = [*((loop, 5 * SECOND) for loop in loops), *self._upkeep, (start_due_jobs, 5 * SECOND)]
        scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(len(tasks))},
            job_defaults={"coalesce": True, "max_instances": 1, "misfire_grace_time": None},
            timezone=UTC,
        )
        for task, every in tasks:
            scheduler.add_job(_tick, "interval", [task], seconds=every / SECOND, next_run_time=datetime.now(UTC))
        scheduler.start()
        log.info("worker started")
        stop.wait()
        self._dispatcher.release()
        scheduler.shutdown()
        job_threads.shutdown()
        self.close()

    def close(self) -> None:
        for delivery in self.deliveries:
            _tick(delivery.close)

    def _run_job(self, name: str) -> None:
        try:
            _tick(partial(self.batch.run_if_due, name))
        except Exception:
            log.exception("job failed", extra={"fields": {"job": name}})

    def _loops(self, stop: threading.Event) -> list[Callable[[], None]]:
        consumers = self.outbox.consumers
        has_work = self._dispatcher.signals_for([*consumers, *(delivery.name for delivery in self.deliveries)])
        return [
            partial(self._dispatcher.listen, stop),
            partial(self._dispatcher.run, stop),
            *(
                partial(_consume, partial(self.outbox.step, name), one.batch, one.every, has_work[name], stop)
                for name, one in consumers.items()
            ),
            *(
                partial(_consume, one.step, BATCH, SECOND // 2, has_work[one.name], stop, one.is_busy)
                for one in self.deliveries
            ),
        ]


def _consume(
    step: Callable[[], int],
    batch: int,
    pause: int,
    has_work: threading.Event,
    stop: threading.Event,
    is_busy: Callable[[], bool] = lambda: False,
) -> None:
    """Run one consumer whenever it has work, until `stop` is set."""
    while not stop.is_set():
        if not (is_busy() or has_work.wait(1)) or stop.is_set():
            continue
        has_work.clear()
        next_look = time.monotonic() + pause / SECOND
        try:
            while step() >= batch and not stop.is_set():
                pass
        except Unavailable:
            # Each try leases a batch and gives it back, which is work for Neo4j.
            stop.wait(1)
        except SetupError as error:
            log.error(error.message)
            stop.wait(10)
        # Without a pause, a steady trickle would be taken event by event.
        stop.wait(next_look - time.monotonic())


def _tick(task: Callable[[], object]) -> None:
    # The store's breaker has logged its loss, and the next tick tries again.
    with suppress(Unavailable):
        task()
