"""A child process with everything that it forks: started, logged, recorded and stopped as one group."""

import pwd
import secrets
import signal
import subprocess
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from app.local import orphans
from app.local.console import waiting
from app.local.home import Home
from app.local.logs import Log
from core.errors import SetupError

STOP_SECONDS = 30


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path]
    environment: Mapping[str, str]
    folder: Path | None = None
    user: pwd.struct_passwd | None = None
    umask: int = -1
    shared_files: Collection[int] = ()


class Process:
    def __init__(self, name: str, home: Home, command: Command) -> None:
        self.name = name
        self.log = Log(home.logs / f"{name.lower()}.log")
        self._record = home.records / f"{name.lower()}.json"
        self._command = command
        self._child: subprocess.Popen[bytes] | None = None
        self.exit_code = 0
        self._spawning = threading.Lock()

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    @property
    def ending(self) -> str:
        """Say how the latest run ended, in words."""
        return f"signal {-self.exit_code}" if self.exit_code < 0 else f"exit code {self.exit_code}"

    def is_running(self) -> bool:
        if self._child and self._child.poll() is not None:
            self.kill()  # Its own children may have outlived it.
        return self._child is not None

    def start(self) -> None:
        if not self.is_running():
            # Ctrl-C raises in the main thread only, so it cannot fall between the fork and the record of it.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(self._spawn).result()

    def wait(self, seconds: float) -> bool:
        """Wait for the process to end, and say whether it did in that time."""
        if self._child:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(seconds)
        return not self.is_running()

    def wait_for_end(self) -> None:
        """Wait without a limit."""
        while not self.wait(60):
            pass

    def terminate(self) -> None:
        if self._child:
            self._child.terminate()
            self._child.send_signal(signal.SIGCONT)

    def stop(self) -> None:
        stop_all([self])

    def kill(self) -> None:
        with self._spawning:
            if self._child:
                orphans.kill_group(self._child.pid)
                self.exit_code = self._child.wait()
                self._follower.join(timeout=2)
                self._record.unlink(missing_ok=True)
                self._child = None

    def _spawn(self) -> None:
        command, user, mark = self._command, self._command.user, secrets.token_hex(8)
        with self._spawning:
            try:
                child = subprocess.Popen(
                    command.arguments,
                    env={**command.environment, orphans.MARK_VARIABLE: mark},
                    cwd=command.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=command.shared_files,
                    # The terminal's Ctrl-C must reach `up` alone, which then stops its children in order.
                    start_new_session=True,
                    umask=command.umask,
                    user=user.pw_uid if user else None,
                    group=user.pw_gid if user else None,
                    extra_groups=[] if user else None,
                )
            except OSError as error:
                raise SetupError("start_failed", f"{self.name} could not be started: {error}.") from None
            self._follower = threading.Thread(target=self.log.follow, args=[child.stdout], daemon=True)
            self._follower.start()
            self._child = child
            orphans.remember(self._record, child.pid, mark)


def stop_all(processes: Collection[Process]) -> None:
    """Ask all at once, and kill whatever is left when the time is up or the wait is interrupted."""
    with waiting("Stopping"), ExitStack() as afterwards:
        for process in processes:
            afterwards.callback(process.kill)
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in processes:
            with waiting(f"Waiting for {process.name} to stop"):
                process.wait(max(0, deadline - time.monotonic()))
