"""`wrenfeed up`: all of Wrenfeed on one machine."""

import os
import sys
import time
from contextlib import ExitStack
from http import HTTPStatus

import click

from app.local.console import progress, say, waiting
from app.local.home import Home
from app.local.ports import free_ports, require_free
from app.local.preparing import prepare
from app.local.process import Command, Process, stop_all
from app.local.server import http_status
from app.local.signals import stopping_on_signals
from app.local.stores import LocalStores
from app.local.supervisor import Supervisor
from core.errors import SetupError
from core.settings import Settings, load_settings

# The application's processes: a name, which is also that of the log file, and the `wrenfeed` command that runs it.
COMMANDS = {"API": "serve", "Worker": "worker", "Stream": "stream"}

# How long a process may say that a Valkey of the operator's own is down. One that is only slow has no limit.
VALKEY_SECONDS = 120


def run_everything(demo: bool) -> None:
    """Start the stores and the application, and keep them running until a signal stops them."""
    settings = load_settings()
    stores = LocalStores(settings, preflight=lambda: require_free(settings.host, settings.port))
    with stopping_on_signals(), ExitStack() as running:
        with waiting("Starting"):
            running.enter_context(stores)
            demo_text = prepare(stores, demo)

            stream_port = _stream_port(settings)
            children = {name: _child(name, command, stores.home, stream_port) for name, command in COMMANDS.items()}
            running.callback(stop_all, children.values())
            running.callback(say, "Stopping")
            for child in children.values():
                child.start()

            supervisor = Supervisor([*stores.servers.values(), *children.values()])
            for name, url in (("API", settings.local_url), ("Stream", settings.local_url_at(stream_port))):
                _wait_until_ready(url, children[name], supervisor, own_valkey="valkey" in stores.servers)
        _announce(settings.local_url, stores.home, demo_text)
        supervisor.run()


def _stream_port(settings: Settings) -> int:
    """Choose the gateway's port.

    Clients learn this port from the API. So unless it is set, or a proxy relies on it, any free one will do.
    """
    try:
        require_free(settings.host, settings.gateway_port, "WRENFEED_STREAM_PORT")
    except SetupError:
        if settings.stream_port or settings.stream_url or settings.public_url:
            raise
        return next(free_ports(reserved=settings.port))
    return settings.gateway_port


def _child(name: str, command: str, home: Home, stream_port: int) -> Process:
    # Without -P, a folder named `app` in the working directory would be run in place of Wrenfeed.
    arguments = [sys.executable, "-P", "-m", "app", command]
    environment = {**os.environ, "PYTHONUNBUFFERED": "1", "WRENFEED_STREAM_PORT": str(stream_port)}
    return Process(name, home, Command(arguments, environment))


def _wait_until_ready(url: str, child: Process, supervisor: Supervisor, own_valkey: bool) -> None:
    """Wait for as long as the supervisor keeps the process alive. Only a lack of Valkey makes it say "not ready"."""
    refusing_since: float | None = None

    def is_ready() -> bool:
        nonlocal refusing_since
        status = http_status(f"{url}/readyz")
        if status == HTTPStatus.SERVICE_UNAVAILABLE and not own_valkey:
            progress("it cannot reach Valkey")
            refusing_since = refusing_since or time.monotonic()
            if time.monotonic() - refusing_since > VALKEY_SECONDS:
                message = f"Valkey did not answer in {VALKEY_SECONDS} s. Check that it runs, and WRENFEED_VALKEY_URL."
                raise SetupError("start_failed", f"{message} {child.log.quote()}")
        return status == HTTPStatus.OK

    with waiting(f"Waiting for {child.name} at {url}"):
        supervisor.run(until=is_ready)


def _announce(url: str, home: Home, demo_text: str | None) -> None:
    click.echo(
        "\nWrenfeed is running. Ctrl-C stops it.\n\n"
        f"  API         {url}\n"
        f"  Docs        {url}/docs\n"
        f"  Dashboards  {url}/dashboard\n"
        f"  Data        {home.path}\n"
        f"  Logs        {home.logs}\n"
    )
    if demo_text:
        click.echo(demo_text)
