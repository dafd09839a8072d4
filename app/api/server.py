"""The production server."""

import gc
from contextlib import suppress

from flask import Flask
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from app.api.application import create_app
from app.local.addresses import with_local_addresses
from app.wiring import Wrenfeed
from core.errors import Unavailable
from core.logs import configure_logging
from core.settings import Settings, load_settings


def load_app() -> Flask:
    """Runs in each worker process, so that none shares a connection."""
    settings = with_local_addresses(load_settings())
    configure_logging(settings.log_level)
    wrenfeed = Wrenfeed(settings)
    wrenfeed.reporter.start("api")
    with suppress(Unavailable):
        wrenfeed.graph.warm_up()
    app = create_app(wrenfeed)
    # What exists by now lives as long as the process, so the collector need not look through it again and again.
    gc.freeze()
    return app


def run_server(settings: Settings, factory: str = f"{__name__}:load_app") -> None:
    Granian(
        factory,
        factory=True,
        interface=Interfaces.WSGI,
        address=settings.host,
        port=settings.port,
        workers=settings.api_workers,
        blocking_threads=settings.api_threads,
        backpressure=1024,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=10,
        log_level=LogLevels(settings.log_level),
        log_dictconfig={
            "formatters": {"json": {"()": "core.logs.JsonFormatter"}},
            "handlers": {
                name: {"class": "logging.StreamHandler", "formatter": "json"} for name in ("console", "access")
            },
        },
    ).serve()
