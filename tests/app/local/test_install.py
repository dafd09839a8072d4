import signal
import socket

import psutil
import pytest
import redis

from app.local.install import MARKER
from app.local.programs import VALKEY
from app.local.stores import LocalStores
from core.errors import SetupError

START_STORES = """
from app.local.signals import stopping_on_signals
from app.local.stores import LocalStores
from core.settings import load_settings

with stopping_on_signals(), LocalStores(load_settings()):
    pass
"""


@pytest.fixture
def uninstalled(only_valkey, tmp_path):
    return only_valkey.model_copy(update={"programs": tmp_path / "programs"})


def use_proxy(monkeypatch, port):
    for spell in (str.lower, str.upper):
        monkeypatch.setenv(spell("https_proxy"), f"http://127.0.0.1:{port}")
        monkeypatch.delenv(spell("no_proxy"), raising=False)


@pytest.fixture
def downloading(uninstalled, launch, monkeypatch):
    """A start that is in the middle of its install, held there by a proxy that never answers."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(60)
        with monkeypatch.context() as patch:
            use_proxy(patch, proxy.getsockname()[1])
            given = uninstalled.model_dump(include={"home", "programs", "neo4j_url", "search_url"})
            process = launch("-c", START_STORES, **given)
        with proxy.accept()[0]:
            (installer,) = psutil.Process(process.pid).children()
            yield process, installer.pid


def test_a_missing_network_is_explained(uninstalled, closed_port, monkeypatch):
    use_proxy(monkeypatch, closed_port)
    with pytest.raises(SetupError, match=r"Valkey could not be installed.*Check the network.*WRENFEED_VALKEY_URL"):
        LocalStores(uninstalled).__enter__()
    assert not (uninstalled.programs / VALKEY.folder_name / MARKER).exists()


def test_a_programs_folder_that_cannot_be_made_is_explained(uninstalled):
    uninstalled.programs.write_text("a file")
    with pytest.raises(SetupError, match="Set WRENFEED_PROGRAMS"):
        LocalStores(uninstalled).__enter__()


def test_ctrl_c_during_a_download_leaves_nothing(uninstalled, downloading, alive):
    process, installer = downloading
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0
    assert not alive(installer)
    assert [path.name for path in uninstalled.programs.iterdir()] == ["install.lock"]


def test_an_install_broken_by_kill_9_is_made_again_and_then_needs_no_network(
    uninstalled, downloading, alive, closed_port, monkeypatch
):
    process, installer = downloading
    process.kill()
    process.wait()
    half_written = uninstalled.programs / VALKEY.folder_name / "bin/valkey-server"
    half_written.parent.mkdir(parents=True)
    half_written.write_bytes(b"\x7fEL")

    with LocalStores(uninstalled):
        assert not alive(installer)

    use_proxy(monkeypatch, closed_port)
    with LocalStores(uninstalled) as stores:
        assert redis.from_url(stores.settings.valkey_url).ping()
