"""The data folder of one instance, which one `up` at a time may use."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from app.local import orphans
from app.local.console import say
from core.errors import SetupError


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.logs = path / "logs"
        self.records = path / "processes"

    def private_folder(self, name: str) -> Path:
        folder = self.path / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Take the folder for this process, and end what a killed predecessor left running in it."""
        with ExitStack() as held:
            try:
                # Others may pass through, as OpenSearch's user must. Everything inside is closed to them.
                self.path.mkdir(mode=0o711, parents=True, exist_ok=True)
                self.private_folder(self.logs.name)
                lock = held.enter_context((self.private_folder(self.records.name) / "up.lock").open("a+"))
            except OSError as error:
                raise SetupError(
                    "home_not_writable",
                    f"Wrenfeed cannot keep its data in {self.path}: {error.strerror}. "
                    "Set WRENFEED_HOME to a folder that you may write to.",
                ) from None
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                lock.seek(0)
                raise SetupError(
                    "already_running",
                    f"Wrenfeed is already running on {self.path} (process {lock.read()}). Stop it first, "
                    "or set WRENFEED_HOME and WRENFEED_PORT to run a second instance beside it.",
                ) from None
            lock.truncate(0)
            print(os.getpid(), end="", file=lock, flush=True)
            if orphans.reap(self.records):
                say("Stopped the processes that the last run left behind.")
            yield
