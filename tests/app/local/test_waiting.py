"""`wrenfeed up` waits for whatever is alive, and names whatever is gone."""

import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from types import SimpleNamespace

import pytest

from app.local import server, up
from app.local.preparing import prepare
from app.local.stores import LocalStores
from app.local.supervisor import Supervisor
from core.errors import SetupError
from tests.support.waiting import wait_until_frozen


def hours_go_by(monkeypatch, module, on_third_look=lambda: None):
    """Each look that `module` takes at the clock finds it an hour later."""
    hours = count(1)

    def monotonic():
        if (hour := next(hours)) == 3:
            on_third_look()
        return 3600 * hour

    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=monotonic))


@pytest.fixture
def slow_api():
    """Gives its address, and the statuses that it has yet to answer with."""
    statuses = [503, 503, 503, 200]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(statuses.pop(0))
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{http.server_port}", statuses
        http.shutdown()


def test_a_store_is_waited_for_as_long_as_it_lives(only_valkey, monkeypatch):
    with LocalStores(only_valkey) as stores:
        valkey = stores.servers["valkey"]
        os.kill(valkey.pid, signal.SIGSTOP)
        wait_until_frozen(valkey.pid)
        hours_go_by(monkeypatch, server, lambda: os.kill(valkey.pid, signal.SIGCONT))

        valkey.wait_ready()

        assert valkey.answers()


def test_the_api_is_waited_for_as_long_as_it_lives(shell, slow_api, monkeypatch):
    (url, statuses), child = slow_api, shell("sleep 600")
    child.start()
    hours_go_by(monkeypatch, up)

    up._wait_until_ready(url, child, Supervisor([child]), own_valkey=True)

    assert statuses == []


def test_a_valkey_of_the_operators_own_that_never_answers_is_named(shell, slow_api, monkeypatch):
    child = shell("sleep 600")
    child.start()
    hours_go_by(monkeypatch, up)
    with pytest.raises(SetupError, match="WRENFEED_VALKEY_URL"):
        up._wait_until_ready(slow_api[0], child, Supervisor([child]), own_valkey=False)


def test_a_neo4j_of_the_operators_own_that_is_not_there_is_named(only_valkey):
    with LocalStores(only_valkey) as stores, pytest.raises(SetupError, match="WRENFEED_NEO4J_URL"):
        prepare(stores, demo=False)


def test_a_local_neo4j_that_has_died_is_named_with_its_log(only_valkey, shell, tmp_path):
    with LocalStores(only_valkey.model_copy(update={"home": tmp_path / "stores"})) as stores:
        stores.servers["neo4j"] = dead = shell("echo out of memory; exit 3")
        dead.start()
        dead.wait_for_end()
        with pytest.raises(SetupError, match=r"(?s)Neo4j ended \(exit code 3\).*out of memory"):
            prepare(stores, demo=False)
