"""`reel-db db`: the managed Neo4j server."""

import logging
import shlex
from pathlib import Path
from typing import Annotated

import typer

from reel_db import folders
from reel_db.errors import InputError
from reel_db.server import locate, own_server
from reel_db.server.home import Home

log = logging.getLogger(__name__)
app = typer.Typer(help="Start, stop, back up and restore reel-db's own Neo4j.", no_args_is_help=True)


@app.command()
def start() -> None:
    """Start the server. Other commands do so when they need it."""
    from reel_db.server import lifecycle

    lifecycle.start(Home(folders.home()))
    status()


@app.command()
def stop() -> None:
    """Stop the server. The graph stays on disk."""
    from reel_db.server import lifecycle

    typer.echo("Neo4j has stopped." if lifecycle.stop(Home(folders.home())) else "Neo4j was not running.")


@app.command()
def status() -> None:
    """Say whether the server is running, and where."""
    from reel_db.server import java

    home = Home(folders.home())
    if _names_another(home):
        log.warning("NEO4J_URI is set, so other commands use that server, not this one.")
    server = java.find(home)
    if server and home.is_serving():
        login = home.login()
        typer.echo(f"Neo4j is running (pid {server.pid}).\nBolt:    {login.address.uri}\nBrowser: {login.http}")
    elif server:
        typer.echo(f"Neo4j is starting or stopping (pid {server.pid}).")
    elif home.is_locked():
        typer.echo("Neo4j is running on another machine, or as another user.")
    else:
        typer.echo("Neo4j is stopped.")
    typer.echo(f"Data:    {home.path}")


@app.command()
def env() -> None:
    """Print the server's address and login as NEO4J_* settings, starting it if need be."""
    address = locate()
    for name, value in (("URI", address.uri), ("USERNAME", address.username), ("PASSWORD", address.password)):
        typer.echo(f"NEO4J_{name}={shlex.quote(value)}")


@app.command()
def backup(
    path: Annotated[Path, typer.Argument(help="The file to write, or a folder for a dated one.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file if it exists.")] = False,
) -> None:
    """Write the whole graph to one file. The server pauses meanwhile."""
    from reel_db.server import backups

    typer.echo(f"Backed up to {backups.backup(_managed(), path, replace)}.")


@app.command()
def restore(path: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Go back to a backup. The present graph is set aside, not deleted."""
    from reel_db.server import backups

    aside = backups.restore(_managed(), path)
    typer.echo(f"Restored {path}." + (f" The graph that it replaced is kept in {aside}." if aside else ""))


def _managed() -> Home:
    """A user who works on another server must not take a copy of this one for their backup."""
    home = Home(folders.home())
    if _names_another(home):
        raise InputError(
            "NEO4J_URI names a server that reel-db does not manage: use that server's neo4j-admin, "
            "or unset NEO4J_URI to act on reel-db's own."
        )
    return home


def _names_another(home: Home) -> bool:
    """Whether NEO4J_URI is set, other than from `reel-db db env`."""
    external = own_server()
    return external is not None and not home.is_at(external)
