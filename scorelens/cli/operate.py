"""The commands that run the app and look after its database."""

import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scorelens import settings
from scorelens.metrics import InputError

if TYPE_CHECKING:
    from scorelens.storage import Database

_PACKAGE = Path(__file__).parent.parent


def _database() -> "Database":
    from scorelens.storage import Database  # SQLAlchemy would slow every other command's start

    return Database.default()


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 shares the app on your network.")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(host: str, port: int | None, no_browser: bool) -> None:
    """Start the app."""
    installed = _PACKAGE / "streamlit-app" / "app.py"
    app = installed if installed.exists() else _PACKAGE.parent / "app.py"
    sys.argv = ["streamlit", "run", str(app), f"--server.address={host}"]
    sys.argv += [f"--server.port={port}"] * bool(port) + ["--server.headless=true"] * no_browser
    runpy.run_module("streamlit", run_name="__main__")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write all evaluations, studies and ratings to one new file."""
    from scorelens.storage import backup

    backup.backup(_database(), file)
    click.echo(f"Backed up {_database().location} to {file}.", err=True)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Read a backup into an empty database."""
    from scorelens.storage import backup

    backup.restore(_database(), file)
    click.echo(f"Restored {file} to {_database().location}.", err=True)


@click.command("reset-key")
def reset_key() -> None:
    """Print a new owner key, and sign every browser out."""
    from scorelens import access

    if settings.owner_key():
        raise InputError("The key comes from SCORELENS_OWNER_KEY. Change it there, and restart the app.")
    click.echo(access.reset_key(_database()))


COMMANDS = (serve, backup, restore, reset_key)
