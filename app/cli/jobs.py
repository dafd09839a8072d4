"""`wrenfeed jobs` and `wrenfeed reindex`"""

from datetime import timedelta
from typing import TYPE_CHECKING

import click

from app.cli.connection import connected
from app.cli.tables import print_table
from app.local.console import progress, say
from core.clock import to_iso
from core.errors import Invalid
from core.work import JOBS

if TYPE_CHECKING:
    from graph.admin.instance import JobRun


@click.group()
def jobs() -> None:
    """The batch jobs. A worker runs them on their schedule."""


@jobs.command()
@click.argument("name")
@click.option("--at", metavar="TIME", help="Run as of a past time, such as 2026-12-24T18:45:00Z.")
def run(name: str, at: str | None) -> None:
    """Run a job now."""
    from app.importing.dates import parse_time

    moment = None if at is None else parse_time(at, None, None)
    with connected(f"Running {name}") as wrenfeed:
        from app.background import build_worker

        if moment is not None and not 0 <= moment <= wrenfeed.clock():
            raise Invalid("invalid_time", f"--at takes a time between 1970 and now, not {to_iso(moment)}.")
        say(f"Running {name}")
        done = build_worker(wrenfeed, progress).batch.run(name, moment)
    click.echo(f"{name}: {_outcome(done)}")


@click.command()
@click.pass_context
def reindex(context: click.Context) -> None:
    """Build the search index afresh from the graph. The old one serves until the new one is complete."""
    context.invoke(run, name="reindex")


@jobs.command("list")
def list_jobs() -> None:
    """List the jobs, and how each last went."""
    with connected("Reading the jobs") as wrenfeed:
        from app.background import build_worker

        runs = wrenfeed.graph.instance.job_runs()
        rows = []
        for name, job in build_worker(wrenfeed).batch.jobs.items():
            last = (to_iso(runs[name].started), _outcome(runs[name])) if name in runs else ("never", "")
            rows.append((name, JOBS[name], str(timedelta(milliseconds=job.every)), *last))
    print_table(("Job", "Does", "Every", "Last run", "Outcome"), rows)


def _outcome(run: "JobRun") -> str:
    return f"failed: {run.error}" if run.error else f"{run.result} in {run.duration / 1000:.1f} s"
