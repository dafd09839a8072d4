"""Runs a heavy batch job in a child process, where it takes neither the worker's interpreter lock nor its turn at the
processor, and from where its memory goes back to the system."""

import os
import subprocess
import sys
import threading

from app.background import build_worker
from app.startup import current_settings
from app.wiring import Wrenfeed
from core.logs import configure_logging
from core.time_limits import COMMANDS


def run_in_subprocess(stop: threading.Event, name: str, at: int, lease_lost: threading.Event) -> str:
    """Run a batch job in a child process, and return its summary.

    The worker keeps the job's lease, and records how it went.
    """
    command = [sys.executable, "-P", "-m", "app.job_subprocess", name, str(at)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        while child.poll() is None:
            if stop.wait(0.2) or lease_lost.is_set():
                child.terminate()
                child.wait()
        assert child.stdout is not None
        said = child.stdout.read().strip()
    if child.returncode:
        cause = "another process took the job over" if lease_lost.is_set() else said
        raise ChildProcessError(cause or f"its process ended with the status {child.returncode}")
    return said


def _end_with_worker() -> None:
    """Exit when the worker does. A killed worker's lease runs out, and the job must not go on beside its next run."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(name: str, at: int) -> None:
    os.nice(19)
    threading.Thread(target=_end_with_worker, daemon=True).start()
    settings = current_settings()
    configure_logging(settings.log_level)
    with Wrenfeed(settings, time_limits=COMMANDS) as wrenfeed:
        try:
            print(build_worker(wrenfeed).batch.jobs[name].run(at))
        except Exception as error:
            print(repr(error)[:1000])
            raise


if __name__ == "__main__":
    _main(sys.argv[1], int(sys.argv[2]))
