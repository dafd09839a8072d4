"""A whole instance for a benchmark: real stores, the production server, a worker and a gateway."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

from app.local.ports import free_ports
from app.local.server import answers_http
from app.local.stores import LocalStores
from app.wiring import Wrenfeed
from core.policy import MAX_RATE
from core.settings import Settings
from migrations.runner import migrate

# Every request is counted, as in production, and none is refused.
_LIMITS = {"WRENFEED_RATE_LIMITS": "on"} | {
    f"WRENFEED_{name}_PER_MINUTE": str(MAX_RATE) for name in ("READS", "WRITES")
}
_STORES = ("neo4j_url", "neo4j_user", "neo4j_password", "valkey_url", "search_url")
_PROCESSES = {"api": ["benchmarks.served"], "worker": ["app", "worker"], "stream": ["app", "stream"]}


class Figure(NamedTuple):
    work: str
    measured: str
    beside: str = ""
    ratio: str = ""


class Instance(NamedTuple):
    wrenfeed: Wrenfeed
    environment: dict[str, str]
    pids: dict[str, int]

    @property
    def url(self) -> str:
        return self.wrenfeed.settings.local_url

    def wait_for_outbox(self, *consumers: str) -> None:
        while any(self.wrenfeed.graph.outbox.oldest(consumer) for consumer in consumers):
            time.sleep(0.2)


def p99(values: Sequence[float]) -> float:
    return quantiles(values, n=100, method="inclusive")[98]


def own_settings(home: Path) -> Settings:
    """A benchmark writes and flushes, so it never takes the address of anyone's real store."""
    ports = free_ports(reserved=0)
    return Settings(
        home=home, port=next(ports), stream_port=next(ports), neo4j_url=None, valkey_url=None, search_url=None
    )


@contextmanager
def running_instance(home: Path) -> Iterator[Instance]:
    with LocalStores(own_settings(home)) as stores, Wrenfeed(stores.settings) as wrenfeed, ExitStack() as stack:
        migrate(wrenfeed.graph)
        settings = stores.settings
        given = settings.model_dump() | {"neo4j_password": settings.neo4j_password.get_secret_value()}
        names = ("home", "host", "port", "stream_port", *_STORES)
        environment = os.environ | _LIMITS | {f"WRENFEED_{name.upper()}": str(given[name]) for name in names}
        pids = {}
        for name, module in _PROCESSES.items():
            log = stack.enter_context((stores.home.logs / f"bench-{name}.log").open("w"))
            command = [sys.executable, "-m", *module]
            process = stack.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
            stack.callback(process.terminate)
            pids[name] = process.pid
        deadline = time.monotonic() + 60
        while not answers_http(f"{settings.local_url}/readyz"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The API did not start. See {stores.home.logs}.")
            time.sleep(0.2)
        yield Instance(wrenfeed, environment, pids)
