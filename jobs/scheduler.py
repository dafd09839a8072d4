"""The worker process: one thread for each consumer and job, so that none waits for another."""

import logging
import threading
from collections.abc import Callable, Sequence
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

log = logging.getLogger(__name__)


# Something to do, and the milliseconds between runs.
Task = tuple[Callable[[], object], int]


class Worker:
    def __init__(
        self, outbox: OutboxRunner, deliveries: Sequence[DeliveryWorker], batch: BatchRunner, upkeep: Sequence[Task]
    ) -> None:
        self.outbox = outbox
        self.deliveries = deliveries
        self.batch = batch
        self._upkeep = upkeep

    def run(self, stop: threading.Event) -> None:
        def consume(step: Callable[[], int], batch: int) -> None:
            try:
                # After a batch that was not full it waits, or a steady trickle would be taken event by event.
                while step() >= batch and not stop.is_set():
                    pass
            except Unavailable:
                # Each try leases a batch and gives it back, which is work for Neo4j.
                stop.wait(1)
            except SetupError as error:
                log.error(error.message)
                stop.wait(10)

        tasks = list(self._upkeep)
        for name, consumer in self.outbox.consumers.items():
            tasks.append((partial(consume, partial(self.outbox.step, name), consumer.batch), consumer.every))
        tasks += [(partial(consume, delivery.step, BATCH), SECOND // 2) for delivery in self.deliveries]
        tasks += [(partial(self.batch.run_if_due, name), 5 * SECOND) for name in self.batch.jobs]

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
        scheduler.shutdown()
        self.close()

    def close(self) -> None:
        for delivery in self.deliveries:
            _tick(delivery.close)


def _tick(task: Callable[[], object]) -> None:
    # The store's breaker has logged its loss, and the next tick tries again.
    with suppress(Unavailable):
        task()
