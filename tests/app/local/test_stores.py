import os
import shutil
import signal
import stat

import psutil
import pytest
import redis

from app.local.addresses import with_local_addresses
from app.local.stores import LocalStores
from core.errors import SetupError

HOLD_STORES = """
import signal, time
from app.local.signals import stopping_on_signals
from app.local.stores import LocalStores
from core.settings import load_settings

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may run under nohup.
with stopping_on_signals(), LocalStores(load_settings()):
    print("running")
    while True:
        time.sleep(0.05)
"""


@pytest.fixture
def other_process(only_valkey, launch, read_until):
    process = launch(
        "-c", HOLD_STORES, **only_valkey.model_dump(include={"home", "programs", "neo4j_url", "search_url"})
    )
    read_until(process, "running")
    (valkey,) = psutil.Process(process.pid).children()
    return process, valkey.pid


def test_only_a_store_without_an_address_gets_a_server_and_leaving_stops_it(only_valkey, alive):
    with LocalStores(only_valkey) as stores:
        assert list(stores.servers) == ["valkey"]
        assert stores.settings.neo4j_url == only_valkey.neo4j_url
        assert redis.from_url(stores.settings.valkey_url).ping()
        pid = stores.servers["valkey"].pid
    assert not alive(pid)
    assert with_local_addresses(only_valkey).valkey_url is None


def test_nothing_is_installed_when_every_store_has_an_address(only_valkey, tmp_path):
    settings = only_valkey.model_copy(update={"valkey_url": "redis://127.0.0.1:1", "programs": tmp_path / "programs"})
    with LocalStores(settings) as stores:
        assert stores.settings == settings
    assert not settings.programs.exists()


def test_valkey_is_a_bounded_cache_on_loopback(only_valkey):
    with LocalStores(only_valkey) as stores:
        valkey = redis.from_url(stores.settings.valkey_url, decode_responses=True)
        expected = {"bind": "127.0.0.1", "save": "", "maxmemory": str(32 * 2**20), "maxmemory-policy": "allkeys-lru"}
        assert valkey.config_get(*expected) == expected


def test_the_password_is_required_and_hidden_from_other_users(only_valkey):
    with LocalStores(only_valkey) as stores:
        address = redis.connection.parse_url(stores.settings.valkey_url)
        password = address.pop("password")
        with pytest.raises(redis.AuthenticationError):
            redis.Redis(**address, retry=None).ping()

        assert password not in " ".join(psutil.Process(stores.servers["valkey"].pid).cmdline())
        files = [path for path in only_valkey.home.rglob("*") if path.is_file() and password in path.read_text()]
        assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}


def test_a_killed_server_comes_back_empty_at_the_same_address(only_valkey):
    with LocalStores(only_valkey) as stores:
        valkey, server = redis.from_url(stores.settings.valkey_url), stores.servers["valkey"]
        valkey.set("before", 1)
        server.kill()
        server.start()
        server.wait_ready()
        assert valkey.get("before") is None


def test_a_failed_start_quotes_the_log(only_valkey):
    with LocalStores(only_valkey) as stores:
        server = stores.servers["valkey"]
        server.stop()
        (only_valkey.home / "valkey/valkey.conf").write_text("no-such-directive 1\n")
        server.start()
        with pytest.raises(
            SetupError, match=r"(?s)Valkey did not start \(exit code 1\).*valkey.log.*no-such-directive"
        ):
            server.wait_ready()


def test_two_homes_run_side_by_side(only_valkey, tmp_path):
    with LocalStores(only_valkey) as one, LocalStores(only_valkey.model_copy(update={"home": tmp_path / "b"})) as two:
        redis.from_url(one.settings.valkey_url).set("mine", 1)
        assert redis.from_url(two.settings.valkey_url).get("mine") is None


def test_a_second_start_on_one_home_is_refused_and_disturbs_nothing(only_valkey, other_process):
    process, _ = other_process
    with pytest.raises(SetupError, match=rf"already running .*process {process.pid}.*WRENFEED_HOME"):
        LocalStores(only_valkey).__enter__()
    assert redis.from_url(with_local_addresses(only_valkey).valkey_url).ping()


def test_a_home_that_cannot_be_made_is_explained(only_valkey):
    only_valkey.home.write_text("a file")
    with pytest.raises(SetupError, match="Set WRENFEED_HOME"):
        LocalStores(only_valkey).__enter__()


def test_after_kill_9_the_addresses_do_not_count_and_the_next_start_ends_the_orphan(only_valkey, other_process, alive):
    process, orphan = other_process
    process.kill()
    process.wait()
    assert alive(orphan)
    assert (only_valkey.home / "addresses.json").exists()
    assert with_local_addresses(only_valkey).valkey_url is None

    with LocalStores(only_valkey) as stores:
        assert not alive(orphan)
        assert redis.from_url(stores.settings.valkey_url).ping()


def test_starting_a_copy_of_a_running_home_leaves_the_original_running(only_valkey, other_process, alive, tmp_path):
    _, original = other_process
    copy = shutil.copytree(only_valkey.home, tmp_path / "copy")
    with LocalStores(only_valkey.model_copy(update={"home": copy})):
        assert alive(original)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_everything_even_a_frozen_server(other_process, alive, number):
    process, valkey = other_process
    os.kill(valkey, signal.SIGSTOP)
    process.send_signal(number)
    assert process.wait(20) == 0
    assert not alive(valkey)
