"""A record of each running child, by which the next start ends what a killed `up` left behind."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil

# Every child gets a random value in this variable, and its own children inherit it.
MARK_VARIABLE = "LAUNCHED_BY_WRENFEED"

_EXIT_SECONDS = 10


class Record(msgspec.Struct):
    pid: int
    started: float
    parent: int
    mark: str


def remember(path: Path, pid: int, mark: str) -> None:
    path.write_bytes(msgspec.json.encode(Record(pid, psutil.Process(pid).create_time(), os.getpid(), mark)))


def reap(folder: Path) -> int:
    """Kill the recorded process groups that have lost their parent, and count them."""
    count = 0
    for path in folder.glob("*.json"):
        with suppress(msgspec.DecodeError):
            record = msgspec.json.decode(path.read_bytes(), type=Record)
            if _is_orphaned(record):
                kill_group(record.pid)
                count += 1
        path.unlink()
    return count


def kill_group(group: int) -> None:
    """Kill a process group, and wait until its members have let go of their ports and files."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    deadline = time.monotonic() + _EXIT_SECONDS
    while _members(group) and time.monotonic() < deadline:
        time.sleep(0.02)


def _is_orphaned(record: Record) -> bool:
    """Say whether a recorded server outlived its supervisor.

    A pid alone proves nothing, because pids are used again. The mark identifies a group whose leader has died.
    """
    orphaned = False
    for member in _members(record.pid):
        with suppress(psutil.Error):
            is_leader = member.pid == record.pid and member.create_time() == record.started
            if is_leader and member.ppid() == record.parent:
                return False  # This folder is a copy of one whose `up` is still running.
            orphaned = orphaned or is_leader or member.environ().get(MARK_VARIABLE) == record.mark
    return orphaned


def _members(group: int) -> list[psutil.Process]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid and os.getpgid(pid) == group:
                process = psutil.Process(pid)
                # A process shows as a zombie once its first thread ends, while the others still hold its files.
                if process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                    members.append(process)
    return members
