"""Decodes uploads in child processes, within limits of memory and time, so that no file can harm an API process.

A child that has had only light work stays for the next upload, which then need not wait for an interpreter to start.
After heavy work it is ended, and the system gets all its memory back.
"""

import logging
import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, LifoQueue
from typing import NamedTuple

import msgspec
import psutil

from core.errors import Invalid, Unavailable
from media.cleaned import Cleaned, damaged
from media.decoder_messages import Answer, Done, Job, Refused

log = logging.getLogger(__name__)

_CHECK_SECONDS = 0.02
# Work is heavy once it has taken this much processor time, or left this much memory in use.
_LIGHT_CPU_SECONDS = 0.3
_LIGHT_BYTES = 128 * 2**20
# About a tenth of a request's share of a busy core. At 19 a large photo would outlast its time limit.
_NICENESS = 10
_CRASHES = {-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGFPE, -signal.SIGILL}


class Limits(NamedTuple):
    decoders: int = 2
    # For a free decoder.
    wait_seconds: float = 20
    # For one upload.
    memory_bytes: int = 2 * 2**30
    cpu_seconds: float = 60
    seconds: float = 180


class DecoderPool:
    """A pool of processes that decode uploads.

    Threads may share it. It starts a process only when an upload needs one.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._turns = threading.BoundedSemaphore(limits.decoders)
        self._idle: LifoQueue[_Decoder] = LifoQueue()

    def run(self, job: Job) -> Cleaned:
        """Wait for a free decoder, and have it do the job."""
        if not self._turns.acquire(timeout=self._limits.wait_seconds):
            raise _busy()
        try:
            answer = self._ask(job)
        finally:
            self._turns.release()
        if isinstance(answer, Refused):
            raise Invalid(answer.reason, answer.message)
        assert isinstance(answer, Done)
        folder = Path(job.folder)
        return Cleaned(job.type, answer.width, answer.height, folder / answer.file, folder / answer.preview)

    def close(self) -> None:
        """End the idle decoders."""
        with suppress(Empty):
            while True:
                self._idle.get_nowait().close()

    def _ask(self, job: Job) -> Answer:
        decoder, keep = self._take(), False
        try:
            answer = decoder.ask(job)
            keep = decoder.is_reusable()
            return answer
        finally:
            if keep:
                self._idle.put(decoder)
            else:
                decoder.close()

    def _take(self) -> "_Decoder":
        with suppress(Empty):
            while not (decoder := self._idle.get_nowait()).is_reusable():
                decoder.close()
            return decoder
        try:
            return _Decoder(self._limits)
        except OSError as error:
            raise _failed(repr(error)) from error


class _Decoder:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "media.decoder"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            # NumPy would start a thread for every core.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._usage = psutil.Process(self._child.pid)
        self._is_ready = False
        self._is_demoted = False

    def ask(self, job: Job) -> Answer:
        assert self._child.stdin is not None
        deadline = time.monotonic() + self._limits.seconds
        try:
            if not self._is_ready:
                # Its start is not held against the job's processor time.
                self._receive(deadline, cpu_before=None)
                self._is_ready = True
            cpu_before = self._cpu_seconds()
            self._child.stdin.write(msgspec.json.encode(job) + b"\n")
            return self._receive(deadline, cpu_before)
        except (EOFError, BrokenPipeError, psutil.NoSuchProcess):
            status = self._child.wait()
        if status in _CRASHES and self._is_ready:
            log.warning("an upload crashed its decoder", extra={"fields": {"format": job.format, "signal": -status}})
            raise damaged(job.type)
        raise _failed(f"it ended with the status {status}")

    def is_reusable(self) -> bool:
        """Say whether it is alive and has had only light work. A lowered priority cannot be raised again."""
        with suppress(psutil.NoSuchProcess):
            return not self._is_demoted and self._child.poll() is None and self._memory_bytes() <= _LIGHT_BYTES
        return False

    def close(self) -> None:
        # Leaving the block closes the pipes and waits for the process.
        with self._child:
            self._child.kill()

    def _receive(self, deadline: float, cpu_before: float | None) -> Answer:
        """Wait for the next line, and enforce the limits meanwhile."""
        assert self._child.stdout is not None
        line = b""
        with selectors.DefaultSelector() as selector:
            selector.register(self._child.stdout, selectors.EVENT_READ)
            while not line.endswith(b"\n"):
                if selector.select(_CHECK_SECONDS):
                    if not (part := self._child.stdout.read(4096)):
                        raise EOFError
                    line += part
                elif time.monotonic() > deadline:
                    raise _busy()
                elif cpu_before is not None:
                    self._enforce(self._cpu_seconds() - cpu_before)
        answer: Answer = msgspec.json.decode(line, type=Answer)
        return answer

    def _enforce(self, cpu_seconds: float) -> None:
        # Measured from outside: under an rlimit, the libraries would report a failed allocation as a damaged file.
        if self._memory_bytes() > self._limits.memory_bytes:
            raise _too_complex(f"{self._limits.memory_bytes // 2**20:,} MiB of memory")
        if cpu_seconds > self._limits.cpu_seconds:
            raise _too_complex(f"{self._limits.cpu_seconds:g} seconds of processor time")
        if cpu_seconds > _LIGHT_CPU_SECONDS and not self._is_demoted:
            self._is_demoted = True
            self._usage.nice(max(_NICENESS, self._usage.nice()))

    def _memory_bytes(self) -> int:
        return self._usage.memory_info().rss

    def _cpu_seconds(self) -> float:
        times = self._usage.cpu_times()
        return times.user + times.system


def _busy() -> Unavailable:
    return Unavailable("uploads_busy", "Too many uploads are being processed. Try again shortly.")


def _too_complex(limit: str) -> Invalid:
    return Invalid("media_too_complex", f"Decoding the file takes more than the limit of {limit}. Send a smaller one.")


def _failed(cause: str) -> Unavailable:
    log.error("a decoder failed", extra={"fields": {"cause": cause}})
    return Unavailable("decoder_failed", "The server could not finish decoding the file. Try again shortly.")
