"""The whole of `wrenfeed up`, on all three real servers."""

import os
import signal

import psutil
import pytest
import requests

from app.local.ports import free_ports
from core.settings import Settings
from tests.support.servers import QUICK_JAVA
from tests.support.waiting import eventually

QUICK_WRENFEED = f"""
from app.cli.main import main
from app.local.server import ENVIRONMENT

ENVIRONMENT.update({QUICK_JAVA})
main()
"""


@pytest.mark.thorough
def test_up_survives_a_crash_and_kill_9_and_ctrl_c_leaves_nothing(tmp_path, launch, read_until, alive):
    home, port = tmp_path / "home", next(free_ports(reserved=0))
    settings = {"home": home, "programs": Settings().programs, "port": port, "api_workers": 1}

    def up():
        return launch("-c", QUICK_WRENFEED, "up", **settings)

    def is_ready():
        try:
            return requests.get(f"http://127.0.0.1:{port}/readyz", timeout=5).ok
        except requests.ConnectionError:
            return False

    first = up()
    assert f"http://127.0.0.1:{port}/docs" in read_until(first, "Logs")
    assert is_ready()

    refused = up()
    assert "already running" in refused.communicate(timeout=60)[0]
    assert refused.returncode == 1

    (api,) = [child for child in psutil.Process(first.pid).children() if child.cmdline()[-1] == "serve"]
    os.kill(api.pid, signal.SIGKILL)
    read_until(first, "API ended (signal 9)")
    eventually(is_ready)

    orphans = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    first.wait()

    second = up()
    read_until(second, "Wrenfeed is running")
    assert is_ready()
    assert not [orphan for orphan in orphans if alive(orphan.pid)]

    children = psutil.Process(second.pid).children(recursive=True)
    second.send_signal(signal.SIGINT)
    assert second.wait(90) == 0
    assert not [child for child in children if alive(child.pid)]
    assert not (home / "addresses.json").exists()
