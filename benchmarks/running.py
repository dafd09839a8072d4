"""A running `wrenfeed up`, and the processes that it has started."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import psutil

from app.local.home import Home
from app.local.orphans import Record

APPLICATION = ("api", "worker", "stream")

_START_SECONDS = 900


class Up:
    """Its processes are those of APPLICATION, "neo4j", "valkey" and "search"."""

    def __init__(self, process: psutil.Popen, home: Home) -> None:
        self.process = process
        self._home = home

    def pid_of(self, name: str) -> int:
        record = self._home.records / f"{'opensearch' if name == 'search' else name}.json"
        return msgspec.json.decode(record.read_bytes(), type=Record).pid

    def wait_for(self, is_done: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not is_done():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Gave up waiting for {what}. See {self._home.logs}.")
            time.sleep(0.05)

    @contextmanager
    def frozen(self, *names: str) -> Iterator[None]:
        groups = list(map(self.pid_of, names))
        for group in groups:
            os.killpg(group, signal.SIGSTOP)
        try:
            yield
        finally:
            for group in groups:
                os.killpg(group, signal.SIGCONT)

    @contextmanager
    def without_worker(self) -> Iterator[None]:
        """Stop the worker, and freeze the one that `up` starts in its place before that can hold any lock."""
        old = self.pid_of("worker")

        def is_replaced() -> bool:
            with suppress(FileNotFoundError, msgspec.DecodeError):
                return self.pid_of("worker") != old
            return False

        os.kill(old, signal.SIGTERM)
        self.wait_for(is_replaced, "a new worker")
        with self.frozen("worker"):
            yield


@contextmanager
def running_up(command: Sequence[str | Path], home: Path, environment: Mapping[str, str]) -> Iterator[Up]:
    """Run `up` of the `wrenfeed` command given. It may not be ready yet."""
    given = {**environment, "WRENFEED_HOME": str(home.resolve())}
    # In an empty folder it finds no `.env` file, which could name someone's real stores.
    with (
        TemporaryDirectory() as folder,
        psutil.Popen([*command, "up"], env=given, cwd=folder, stdout=subprocess.DEVNULL) as process,
    ):
        try:
            yield Up(process, Home(home))
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def cpu_seconds(pid: int) -> float:
    """Return the processor time that a process and its children have used."""
    parent = psutil.Process(pid)
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children(recursive=True)))
