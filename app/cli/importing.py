"""`wrenfeed import`"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import tzinfo
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from app.importing.dates import DateOrder
from app.importing.load import Loader
from app.importing.rows import BadRow, read_favorites, read_follows, read_tweets, read_users
from app.importing.table import Table
from app.startup import connected
from app.wiring import Wrenfeed

# The exit code when the good rows have loaded and some were refused. 1 is any other failure, and 2 wrong usage.
SOME_ROWS_REFUSED = 3

# How often progress is written where there is no terminal to draw a bar on.
_LOG_SECONDS = 5


class _Run(NamedTuple):
    wrenfeed: Wrenfeed
    table: Table
    loader: Loader
    progress: Callable[[], None]


def _zone(_: click.Context, __: click.Parameter, name: str | None) -> tzinfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise click.BadParameter(f"{name!r} is not a time zone such as Europe/Berlin.") from None


def _file_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--include-registered", is_flag=True, help="Also write to accounts that registered themselves."),
        click.option("--encoding", default="utf-8-sig", help="The file's encoding, if it is not UTF-8."),
        click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
    ):
        command = option(command)
    return command


@click.group("import")
def import_() -> None:
    """Load a CSV file, plain or gzipped. Users are created as they are met, and a repeat changes nothing."""


@import_.command()
@_file_options
def users(**options: Any) -> None:
    """Columns: username, and optionally external_id and display_name."""
    with _importing("users", **options) as run:
        run.loader.load(read_users(run.table), run.loader.users, run.progress)


@import_.command()
@_file_options
def follows(**options: Any) -> None:
    """Columns: follower, followee."""
    with _importing("follows", **options) as run:
        run.loader.load(read_follows(run.table), run.loader.follows, run.progress)


@import_.command()
@_file_options
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date such as 01/02/2026.")
@click.option("--timezone", "zone", callback=_zone, help="The zone of times that name none. UTC by default.")
def tweets(date_order: DateOrder | None, zone: tzinfo | None, **options: Any) -> None:
    """Columns: author, created_at, text, and optionally id."""
    with _importing("tweets", **options) as run:
        length, now = run.wrenfeed.policy.get().tweet_length, run.wrenfeed.clock()
        rows = read_tweets(run.table, max_length=length, now_ms=now, date_order=date_order, zone=zone)
        run.loader.load(rows, run.loader.tweets, run.progress)


@import_.command()
@_file_options
def favorites(**options: Any) -> None:
    """Columns: user, tweet (its id in the tweets file)."""
    with _importing("favorites", **options) as run:
        run.loader.load(read_favorites(run.table), run.loader.favorites, run.progress)


@contextmanager
def _importing(kind: str, file: Path, encoding: str, include_registered: bool) -> Iterator[_Run]:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    began = logged = time.monotonic()

    def report(row: BadRow) -> None:
        console.print(f"line {row.line}: {row.message}")

    with (
        connected() as wrenfeed,
        Table(file, encoding=encoding) as table,
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        loader = Loader(wrenfeed.graph, report, include_registered)
        tally, task = loader.tally, bar.add_task(f"Importing {kind}", total=table.size or None)

        def progress() -> None:
            nonlocal logged
            bar.update(task, completed=table.position, description=f"{tally.rows:,} rows")
            if not console.is_terminal and time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                console.print(f"{tally.rows:,} rows" + (f", {table.position / table.size:.0%}" if table.size else ""))

        try:
            yield _Run(wrenfeed, table, loader, progress)
        except BaseException:
            if tally.rows:
                console.print(f"Stopped after {tally.rows:,} rows, which are stored. Import the file again to go on.")
            raise
    click.echo(
        f"{tally.rows:,} rows in {time.monotonic() - began:.1f} s: {tally.loaded:,} {kind} loaded, "
        f"{tally.unchanged:,} already there, {tally.bad:,} refused. {tally.new_users:,} users created."
    )
    if tally.bad:
        sys.exit(SOME_ROWS_REFUSED)
