"""Keeps the test servers running between runs: python -m tests.support.servers FOLDER"""

import os
import signal
import sys
from pathlib import Path

from app.local.ports import free_ports
from app.local.signals import stopping_on_signals
from app.local.stores import LocalStores
from core.settings import Settings


def settings_for(home):
    given = {"neo4j_url": None, "valkey_url": None, "search_url": os.environ.get("WRENFEED_TEST_SEARCH_URL")}
    given["stream_port"] = next(free_ports(reserved=0))
    return Settings(
        _env_file=None, home=home, neo4j_page_cache_mb=128, rate_limits=False, search_prefix="test", **given
    )


if __name__ == "__main__":
    with stopping_on_signals(), LocalStores(settings_for(Path(sys.argv[1]))) as stores:
        print(f"export WRENFEED_TEST_HOME={stores.settings.home}", flush=True)
        signal.pause()
