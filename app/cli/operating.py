"""`wrenfeed verify`, `backup` and `restore`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli.connection import connected
from app.cli.tables import print_table
from app.local.console import progress, waiting
from core.errors import SetupError

if TYPE_CHECKING:
    from app.backup import Manifest

# The exit code when faults were found and left. 1 is any other failure, and 2 wrong usage.
FAULTS_FOUND = 3


@click.command()
@click.option("--repair", is_flag=True, help="Mend what is wrong.")
def verify(repair: bool) -> None:
    """Compare counters, cached timelines and the search index with the graph. It is safe while Wrenfeed runs."""
    with connected("Verifying") as wrenfeed:
        from jobs.verify import Verifier

        faults = Verifier(wrenfeed.graph, wrenfeed.cache, wrenfeed.search).everything(repair, progress)
    rows = [(name, f"{len(ids):,}", " ".join(map(str, ids[:3]))) for name, ids in faults.items()]
    print_table(("Check", "Mended" if repair else "Faults", "First ids"), rows)
    if any(faults.values()) and not repair:
        click.echo("`wrenfeed verify --repair` mends these.", err=True)
        sys.exit(FAULTS_FOUND)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def backup(folder: Path) -> None:
    """Copy every fact and media file of the stopped instance into a new folder."""
    with waiting("Backing up"):
        from app.backup import back_up
        from core.settings import load_settings

        try:
            manifest = back_up(load_settings(), folder)
        except OSError as error:
            raise SetupError("backup_failed", f"The backup could not be written, and is incomplete: {error}.") from None
    click.echo(f"Backed up {_contents(manifest)} to {folder}.")


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def restore(folder: Path) -> None:
    """Load a backup into a stopped instance that has no users, and empty its cache and search index."""
    with waiting("Restoring"):
        from app import backup as backups
        from core.settings import load_settings

        manifest = backups.restore(load_settings(), folder)
    click.echo(f"Restored {_contents(manifest)} as of {manifest.made_at}. `wrenfeed up` rebuilds the search index.")


def _contents(manifest: "Manifest") -> str:
    return f"{manifest.users:,} users, {manifest.tweets:,} tweets and {len(manifest.files) - 1:,} media files"
