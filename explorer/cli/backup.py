"""`cluster-explorer backup`."""

from pathlib import Path

import click

from explorer.cli import shared


@click.command(short_help="Copy all studies and projects, also while the server runs.")
@click.argument("folder", type=click.Path(path_type=Path))
def backup(folder: Path) -> None:
    """Copy the data folder's studies and projects into a new FOLDER. This is safe while the server runs."""
    from explorer.collect.backup import back_up
    from explorer.collect.database import data_folder

    names = back_up(data_folder(), folder)
    shared.report([f"Copied {' and '.join(names)} to {folder}."])
