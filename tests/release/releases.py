"""The releases that the working tree must stay compatible with, each installed from the repository's history."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

# The commit of each release, by its version. Every test in this folder runs once for each.
RELEASES = {
    "0.1.0": "88b2717fd2bd9eb56ab52702e9445a050b6c8e75",
}

REPOSITORY = Path(__file__).parents[2]


@dataclass(frozen=True)
class Release:
    name: str
    source: Path
    python: Path

    @property
    def command(self):
        return self.python.with_name("wrenfeed")

    def environment(self):
        """Return this process's variables, without those that could bring in other code or other settings."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "WRENFEED_"))}
        if programs := os.environ.get("WRENFEED_PROGRAMS"):
            kept["WRENFEED_PROGRAMS"] = programs
        # The environment's editable install may be that of another checkout.
        return kept | {"PYTHONPATH": str(REPOSITORY)} if self is HEAD else kept


HEAD = Release("HEAD", REPOSITORY, Path(sys.executable))


class MissingCommit(Exception):
    """The clone does not have a release's commit."""


def install(version, cache, repository=REPOSITORY):
    """Install a release into a virtual environment under `cache`, unless it is there already."""
    commit = RELEASES[version]
    _require_commit(version, repository)
    shares_packages = _are_installed(_output("git", "-C", repository, "show", f"{commit}:requirements.txt"))
    setup = hashlib.sha256(repr((str(cache), sys.prefix, sys.version, shares_packages)).encode()).hexdigest()
    folder = cache / f"{commit[:7]}-{setup[:8]}"
    release = Release(version, folder / "source", folder / "venv/bin/python")
    with (cache / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            release.source.mkdir(parents=True)
            _output("git", "-C", repository, "archive", f"--output={folder / 'source.tar'}", commit)
            _output("tar", "-xf", folder / "source.tar", "-C", release.source)
            _create_environment(release, shares_packages)
            (folder / "complete").touch()
    return release


def _require_commit(version, repository):
    commit = RELEASES[version]
    if subprocess.run(["git", "-C", repository, "cat-file", "-e", commit], capture_output=True).returncode:
        raise MissingCommit(
            f"The release tests install {version} from the commit {commit[:7]}, which this clone lacks. "
            f"Run `git fetch --unshallow`, or `git fetch --depth=1 origin {commit}`."
        )


def _are_installed(requirements):
    """Tell whether the tests' own environment has exactly the pinned version of every requirement."""
    installed = {_normalized(package.name): package.version for package in metadata.distributions()}
    pins = [Requirement(line) for line in requirements.splitlines() if line.strip() and not line.startswith("#")]
    return all(
        installed.get(_normalized(pin.name), "0") in pin.specifier
        for pin in pins
        if not pin.marker or pin.marker.evaluate()
    )


def _normalized(package):
    return package.lower().replace("_", "-").replace(".", "-")


def _create_environment(release, shares_packages):
    _output(sys.executable, "-m", "venv", "--without-pip", release.python.parents[1])
    pip = [sys.executable, "-m", "pip", "--python", release.python, "install", "--quiet"]
    _output(*pip, "--no-deps", release.source, env=release.environment())
    shutil.rmtree(release.source / "build", ignore_errors=True)
    if shares_packages:
        # Python does not read the .pth files of a folder that is added in this way, so the editable install stays out.
        own = _output(release.python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
        Path(own, "shared.pth").write_text(sysconfig.get_path("purelib"))
    else:
        # The benchmarks, whose flags are compared too, need some of the development packages.
        _output(*pip, "--no-compile", "-r", release.source / "requirements-dev.txt", env=release.environment())


def _output(*command, env=None):
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    assert done.returncode == 0, f"{command} failed:\n{done.stderr}"
    return done.stdout
