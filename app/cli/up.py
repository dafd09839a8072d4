"""`wrenfeed up`"""

import click

from app.cli.connection import LOADING
from app.local.console import waiting


@click.command()
@click.option("--demo", is_flag=True, help="Fill an empty instance with a small generated community.")
def up(demo: bool) -> None:
    """Run the API, the worker, the stream, and a server for each store that has no address."""
    with waiting(LOADING):
        from app.local.up import run_everything
    run_everything(demo)
