"""`wrenfeed keys`"""

import click

from app.cli.connection import connected
from app.cli.tables import print_table
from core.clock import to_iso
from core.ids import time_of
from core.users import SCOPES, Scope

_SCOPE = click.Choice(SCOPES, case_sensitive=False)


@click.group()
def keys() -> None:
    """Server keys, for your own backend and tools."""


@keys.command()
@click.argument("name")
@click.option("--scope", "scopes", multiple=True, required=True, type=_SCOPE, help="One or more.")
@click.argument("more_scopes", nargs=-1, type=_SCOPE, metavar="")
def create(name: str, scopes: tuple[Scope, ...], more_scopes: tuple[Scope, ...]) -> None:
    """Create a key and print it. It cannot be shown again."""
    with connected("Creating the key") as wrenfeed:
        key = wrenfeed.access.create_key(name, scopes + more_scopes)
    click.echo(key)


@keys.command("list")
def list_keys() -> None:
    """List the keys."""
    with connected("Reading the keys") as wrenfeed:
        rows = [
            (key.name, " ".join(key.scopes), to_iso(time_of(key.id)))
            for key in wrenfeed.graph.credentials.server_keys()
        ]
    print_table(("Name", "Scopes", "Created"), rows)


@keys.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke a key. It stops working at once."""
    with connected("Revoking the key") as wrenfeed:
        wrenfeed.access.revoke_key(name)
    click.echo(f"Revoked {name}.", err=True)
