"""Most tests here give Neo4j and search an address that is never dialled, so that only Valkey is local."""

import os
import socket
import subprocess
import sys

import psutil
import pytest

from app.local.home import Home
from app.local.process import Command, Process
from core.settings import Settings


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture
def only_valkey(tmp_path, closed_port):
    return Settings(
        _env_file=None,
        home=tmp_path / "home",
        neo4j_url=f"bolt://127.0.0.1:{closed_port}",
        search_url=f"http://127.0.0.1:{closed_port}",
        valkey_url=None,
        valkey_memory_mb=32,
    )


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    with home.claim():
        yield home


@pytest.fixture
def shell(home):
    """Makes a process, not yet started, out of a shell script."""
    made = []

    def make(script):
        made.append(Process("Script", home, Command(["sh", "-c", script], os.environ, home.path)))
        return made[-1]

    yield make
    for process in made:
        process.kill()


@pytest.fixture
def launch(tmp_path):
    """Runs Python in a process of its own, with these settings and no others."""
    launched = []

    def run(*arguments, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("WRENFEED_")}
        given = {f"WRENFEED_{name.upper()}": str(value) for name, value in settings.items()}
        process = subprocess.Popen(
            [sys.executable, "-u", *arguments],
            env=inherited | given,
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        launched.append(process)
        return process

    yield run
    for process in launched:
        process.terminate()
        process.communicate(timeout=90)


@pytest.fixture
def read_until():
    def read(process, text):
        output = ""
        for line in process.stdout:
            output += line
            if text in line:
                return output
        pytest.fail(f"It ended without saying {text!r}:\n{output}")

    return read


@pytest.fixture
def alive():
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return is_alive
