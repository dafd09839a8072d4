"""The long-running processes, and migrations."""

import asyncio
import gc
import resource
import signal
import threading
from functools import partial

import click

from app.api.server import run_server
from app.background import build_worker
from app.heavy import run_apart
from app.local.ports import require_free
from app.startup import PATIENCE_SECONDS, connected, current_settings
from app.stream.gateway import Gateway
from app.wiring import Wrenfeed
from core.logs import configure_logging
from migrations import runner


@click.command()
def serve() -> None:
    """Run the API. It holds no state, so run as many as you need."""
    settings = current_settings()
    configure_logging(settings.log_level)
    # The server shares its port among its workers, and would silently share it with another instance too.
    require_free(settings.host, settings.port)
    with connected(PATIENCE_SECONDS):
        pass  # Each of the server's processes makes connections of its own.
    run_server(settings)


@click.command()
def worker() -> None:
    """Deliver tweets and run the batch jobs. Several workers share the work."""
    configure_logging(current_settings().log_level)
    with connected(PATIENCE_SECONDS) as wrenfeed:
        stop = _stop_on_signals()
        wrenfeed.reporter.start("worker")
        tasks = build_worker(wrenfeed)
        tasks.batch.move_heavy_jobs(partial(run_apart, stop))
        tasks.run(stop)


@click.command()
def stream() -> None:
    """Run a gateway for the live stream. Any gateway serves any user."""
    settings = current_settings()
    configure_logging(settings.log_level)
    require_free(settings.host, settings.gateway_port, "WRENFEED_STREAM_PORT")
    # Each stream is an open file, and the usual soft limit is 1,024 of them.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # A full collection visits every stream and stalls them all. What one delivery makes must not live to cause one.
    gc.set_threshold(5000)
    with connected(PATIENCE_SECONDS) as wrenfeed:
        gateway = Gateway(wrenfeed)
        wrenfeed.reporter.start("stream", lambda: gateway.open_streams)
        asyncio.run(gateway.run(_stop_on_signals()))


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


@click.command()
def migrate() -> None:
    """Bring the store up to this release's schema. Starting any process does so too."""
    with Wrenfeed(current_settings()) as wrenfeed:
        applied = runner.migrate(wrenfeed.graph)
        finished = wrenfeed.graph.instance.is_upgraded(runner.LATEST)
    done = f"Applied {', '.join(map(str, applied))}" if applied else "Nothing to apply"
    click.echo(f"{done}. The schema is at version {runner.LATEST}.")
    if not finished:
        click.echo("A worker finishes the upgrade once no process of the older release runs.", err=True)
