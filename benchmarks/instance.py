"""A whole instance for a benchmark: real stores, the production server, a worker and a gateway."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from app.local.ports import free_ports
from app.local.server import answers_http
from app.local.stores import LocalStores
from app.wiring import Wrenfeed
from benchmarks.figures import Cost
from cache.calls import Call, as_is
from core.runtime_settings import MAX_RATE
from core.settings import Settings
from core.time_limits import WORKER
from migrations.runner import migrate

# Every request is counted, as in production, and none is refused.
_LIMITS = {"WRENFEED_RATE_LIMITS": "on"} | {
    f"WRENFEED_{name}": str(MAX_RATE)
    for name in ("READS_PER_MINUTE", "WRITES_PER_MINUTE", "SIGN_INS_PER_MINUTE", "UPLOADS_PER_HOUR")
}
_STORES = ("neo4j_url", "neo4j_user", "neo4j_password", "valkey_url", "search_url")
_PROCESSES = {"api": ["benchmarks.served"], "worker": ["app", "worker"], "stream": ["app", "stream"]}

# A run of one of these would fall into some measurements and not others. They run only where they are timed.
_HELD_JOBS = ("trends", "rollup", "suggestions", "communities")


class Instance:
    def __init__(self, stores: LocalStores, wrenfeed: Wrenfeed, seconds: int, scratch: Path) -> None:
        settings = stores.settings
        given = settings.model_dump() | {"neo4j_password": settings.neo4j_password.get_secret_value()}
        names = ("home", "host", "port", "stream_port", *_STORES)
        self.environment = os.environ | _LIMITS | {f"WRENFEED_{name.upper()}": str(given[name]) for name in names}
        self.wrenfeed = wrenfeed
        self.token_of = cache(wrenfeed.access.issue_token)
        self.url = settings.local_url
        # The length of a timed run.
        self.seconds = seconds
        self.scratch = scratch
        self.processes: dict[str, psutil.Popen] = {}
        self._stores = stores

    def start(self, name: str) -> None:
        with (self._stores.home.logs / f"bench-{name}.log").open("w") as log:
            command = [sys.executable, "-m", *_PROCESSES[name]]
            self.processes[name] = psutil.Popen(command, env=self.environment, stdout=log, stderr=log)

    def stop(self, name: str) -> None:
        with self.processes.pop(name) as process:
            process.terminate()

    def pid_of(self, name: str) -> int:
        pid = (self.processes.get(name) or self._stores.servers[name]).pid
        assert pid is not None
        return pid

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + 60
        while not (answers_http(f"{self.url}/readyz") and all(self.wrenfeed.operations.stores_up().values())):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The API did not start. See {self._stores.home.logs}.")
            time.sleep(0.2)

    def wait_for_outbox(self, *consumers: str) -> None:
        while any(self.wrenfeed.graph.outbox.oldest(consumer) for consumer in consumers):
            time.sleep(0.2)

    def flush(self) -> None:
        self.wrenfeed.cache.valkey.one(Call((b"FLUSHALL",), (), (), as_is))

    def run(self, *arguments: str, accepted: tuple[int, ...] = (0,)) -> Cost:
        """A module as a process of its own, from its start to its exit."""
        began, peak = time.perf_counter(), 0
        with psutil.Popen([sys.executable, "-m", *arguments], env=self.environment, stdin=subprocess.PIPE) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, process.memory_info().rss)
                time.sleep(0.05)
        if process.returncode not in accepted:
            raise RuntimeError(f"{' '.join(arguments)} failed.")
        return Cost(time.perf_counter() - began, peak / 2**20)

    @contextmanager
    def without_worker(self) -> Iterator[None]:
        self.stop("worker")
        try:
            yield
        finally:
            self.start("worker")

    @contextmanager
    def frozen(self, store: str) -> Iterator[None]:
        pid = self.pid_of(store)
        os.killpg(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(pid, signal.SIGCONT)
        self.wait_until_ready()


def own_settings(home: Path) -> Settings:
    """A benchmark writes and flushes, so it never takes the address of anyone's real store."""
    ports = free_ports(reserved=0)
    return Settings(
        home=home, port=next(ports), stream_port=next(ports), neo4j_url=None, valkey_url=None, search_url=None
    )


@contextmanager
def running_instance(home: Path, seconds: int, scratch: Path) -> Iterator[Instance]:
    with (
        LocalStores(own_settings(home)) as stores,
        Wrenfeed(stores.settings, time_limits=WORKER) as wrenfeed,
        ExitStack() as stack,
    ):
        migrate(wrenfeed.graph)
        for job in _HELD_JOBS:
            while not stack.enter_context(wrenfeed.graph.leases.attempt(f"job:{job}")):
                time.sleep(1)
        instance = Instance(stores, wrenfeed, seconds, scratch)
        for name in _PROCESSES:
            instance.start(name)
            stack.callback(instance.stop, name)
        instance.wait_until_ready()
        yield instance
