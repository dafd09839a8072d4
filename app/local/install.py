"""Installing each server once, into a folder that all instances share."""

import fcntl
import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from app.local import maven
from app.local.console import progress, say, waiting
from app.local.home import Home
from app.local.process import Command, Process
from app.local.programs import NO_BUILD_EXIT_CODE, Program
from core.errors import SetupError

# Written last. A folder without it is the remains of a broken install.
MARKER = ".installed"

_MEASURE_SECONDS = 2
_STALL_SECONDS = 180


def install(programs: Sequence[Program], folder: Path, home: Home) -> None:
    def missing() -> list[Program]:
        return [program for program in programs if not (folder / program.folder_name / MARKER).exists()]

    if not missing():
        return
    try:
        with _locked(folder) as lock, _scratch_folder(folder / "downloads") as downloads:
            for program in missing():
                _Installation(program, folder / program.folder_name, downloads, home, lock).run()
    except OSError as error:
        raise SetupError(
            "programs_not_writable",
            f"Wrenfeed cannot install its servers in {folder}: {error.strerror}. "
            "Set WRENFEED_PROGRAMS to a folder that you may write to, with 2 GB free.",
        ) from None


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    for path in [*reversed(folder.parents), folder]:
        if not path.exists():
            path.mkdir(exist_ok=True)
            path.chmod(0o755)  # Whatever the umask: OpenSearch may run as another user.
    with (folder / "install.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for another Wrenfeed to finish installing in {folder}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock.fileno()


@contextmanager
def _scratch_folder(path: Path) -> Iterator[Path]:
    """Make a folder for an install to work in.

    It starts empty, because nothing that a broken install downloaded is trusted.
    """
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


class _Installation:
    def __init__(self, program: Program, prefix: Path, downloads: Path, home: Home, lock: int) -> None:
        self._program = program
        self._prefix = prefix
        self._downloads = downloads
        self._home = home
        self._lock = lock
        self._began = time.monotonic()
        self._size_before = _size(downloads)

    def run(self) -> None:
        program, prefix, downloads = self._program, self._prefix, self._downloads
        say(f"Installing {program.name} {program.version} in {prefix} (first start only)")
        shutil.rmtree(prefix, ignore_errors=True)
        conda = [sys.executable, "-P", "-m", "app.local.conda"]
        self._fetch("conda-forge", [*conda, prefix, downloads, *program.conda_packages], os.environ)
        if program.maven_artifact:
            command = maven.copy_jars_command(*program.maven_artifact, program.version, prefix, downloads)
            self._fetch("Maven Central", command, maven.environment(prefix))
        for name in program.empty_folders:
            (prefix / name).mkdir(exist_ok=True)
            (prefix / name).chmod(0o755)
        (prefix / MARKER).touch()
        say(f"  installed in {time.monotonic() - self._began:.0f} s")

    def _fetch(self, source: str, arguments: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        # The child shares the lock, so that no other install starts beside one that has outlived a killed `up`.
        command = Command(arguments, environment, umask=0o022, shared_files=[self._lock])
        child = Process("Install", self._home, command)
        with waiting(f"Fetching from {source}"), ExitStack() as afterwards:
            afterwards.callback(child.kill)
            child.start()
            self._show_progress(child)
        name, variable = self._program.name, self._program.variable
        if child.exit_code == NO_BUILD_EXIT_CODE:
            raise SetupError(
                "unsupported_platform",
                f"{source} has no {name} {self._program.version} for this system. "
                f"Run {name} yourself and set {variable} to its address. {child.log.quote()}",
            )
        if child.exit_code:
            raise SetupError(
                "download_failed",
                f"{name} could not be installed from {source}. Check the network (behind a proxy, set HTTPS_PROXY) "
                f"and the free disk space, then start again; or run {name} yourself and set {variable} to its address. "
                f"{child.log.quote()}",
            )

    def _show_progress(self, child: Process) -> None:
        """Show an install's progress until it has ended, or its download has stalled."""
        size, grew = 0, time.monotonic()
        while not child.wait(_MEASURE_SECONDS) and time.monotonic() - grew < _STALL_SECONDS:
            previous, size = size, _size(self._downloads) - self._size_before
            if size != previous:
                grew = time.monotonic()
            progress(f"{size / 1e6:.0f} MB unpacked")


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).lstat().st_size
    return total
