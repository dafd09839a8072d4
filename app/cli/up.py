"""`wrenfeed up`: all of Wrenfeed on one machine."""

import os
import sys
import time
from contextlib import ExitStack

import click

from app.local.console import say
from app.local.home import Home
from app.local.ports import require_free
from app.local.process import Command, Process, stop_all
from app.local.server import answers_http
from app.local.signals import stopping_on_signals
from app.local.stores import LocalStores
from app.local.supervisor import Supervisor
from app.startup import prepare
from core.errors import SetupError
from core.settings import load_settings

# The application's processes: a name, which is also that of the log file, and the `wrenfeed` command that runs it.
COMMANDS = {"API": "serve", "Worker": "worker"}

READY_SECONDS = 120


@click.command()
@click.option("--demo", is_flag=True, help="Fill an empty instance with a small generated community.")
def up(demo: bool) -> None:
    """Run the API, the worker, and a server for each store that has no address."""
    settings = load_settings()
    stores = LocalStores(settings, preflight=lambda: require_free(settings.host, settings.port))
    with stopping_on_signals(), stores, ExitStack() as application:
        demo_text = prepare(stores.settings, demo)

        children = {name: _child(name, command, stores.home) for name, command in COMMANDS.items()}
        application.callback(stop_all, children.values())
        application.callback(say, "Stopping")
        for child in children.values():
            child.start()

        supervisor = Supervisor([*stores.servers.values(), *children.values()])
        url = settings.local_url
        _wait_until_ready(url, children["API"], supervisor)
        _announce(url, stores.home, demo_text)
        supervisor.run()


def _child(name: str, command: str, home: Home) -> Process:
    # Without -P, a folder named `app` in the working directory would be run in place of Wrenfeed.
    arguments = [sys.executable, "-P", "-m", "app", command]
    return Process(name, home, Command(arguments, {**os.environ, "PYTHONUNBUFFERED": "1"}))


def _wait_until_ready(url: str, api: Process, supervisor: Supervisor) -> None:
    deadline = time.monotonic() + READY_SECONDS

    def is_ready() -> bool:
        if time.monotonic() > deadline:
            raise SetupError("start_failed", f"{url}/readyz did not succeed in {READY_SECONDS} s. {api.log.quote()}")
        return answers_http(f"{url}/readyz")

    supervisor.run(until=is_ready)


def _announce(url: str, home: Home, demo_text: str | None) -> None:
    click.echo(
        "\nWrenfeed is running. Ctrl-C stops it.\n\n"
        f"  API   {url}\n"
        f"  Docs  {url}/docs\n"
        f"  Data  {home.path}\n"
        f"  Logs  {home.logs}\n"
    )
    if demo_text:
        click.echo(demo_text)
