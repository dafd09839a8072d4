"""`wrenfeed up`: all of Wrenfeed on one machine."""

import os
import sys
import time
from contextlib import ExitStack

import click

from app.local.console import say
from app.local.home import Home
from app.local.ports import free_ports, require_free
from app.local.process import Command, Process, stop_all
from app.local.server import answers_http
from app.local.signals import stopping_on_signals
from app.local.stores import LocalStores
from app.local.supervisor import Supervisor
from app.startup import prepare
from core.errors import SetupError
from core.settings import Settings, load_settings

# The application's processes: a name, which is also that of the log file, and the `wrenfeed` command that runs it.
COMMANDS = {"API": "serve", "Worker": "worker", "Stream": "stream"}

READY_SECONDS = 120


@click.command()
@click.option("--demo", is_flag=True, help="Fill an empty instance with a small generated community.")
def up(demo: bool) -> None:
    """Run the API, the worker, the stream, and a server for each store that has no address."""
    settings = load_settings()
    stores = LocalStores(settings, preflight=lambda: require_free(settings.host, settings.port))
    with stopping_on_signals(), stores, ExitStack() as application:
        demo_text = prepare(stores.settings, demo, own_graph="neo4j" in stores.servers)

        stream_port = _stream_port(settings)
        children = {name: _child(name, command, stores.home, stream_port) for name, command in COMMANDS.items()}
        application.callback(stop_all, children.values())
        application.callback(say, "Stopping")
        for child in children.values():
            child.start()

        supervisor = Supervisor([*stores.servers.values(), *children.values()])
        url = settings.local_url
        _wait_until_ready(url, children["API"], supervisor)
        _wait_until_ready(settings.local_url_at(stream_port), children["Stream"], supervisor)
        _announce(url, stores.home, demo_text)
        supervisor.run()


def _stream_port(settings: Settings) -> int:
    """Clients learn this port from the API. So unless it is set, or a proxy relies on it, any free one will do."""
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


def _wait_until_ready(url: str, child: Process, supervisor: Supervisor) -> None:
    deadline = time.monotonic() + READY_SECONDS

    def is_ready() -> bool:
        if time.monotonic() > deadline:
            raise SetupError("start_failed", f"{url}/readyz did not succeed in {READY_SECONDS} s. {child.log.quote()}")
        return answers_http(f"{url}/readyz")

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
