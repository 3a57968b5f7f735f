"""`cluster-explorer backup`."""

from pathlib import Path

import click

from explorer.cli import shared


@click.command(short_help="Copy all studies and projects, also while the server runs.")
@click.argument("folder", type=click.Path(path_type=Path))
def backup(folder: Path) -> None:
    """Copy the data folder's studies and projects into a new FOLDER. This is safe while the server runs."""
    from explorer.collect.backup import DAMAGED_FOLDER, back_up
    from explorer.collect.database import data_folder

    whole, damaged = back_up(data_folder(), folder)
    if whole:
        shared.report([f"Copied {' and '.join(whole)} to {folder}."])
    if damaged:
        shared.end_incomplete(
            f"{name} in the data folder is damaged. It was copied as it is to {folder / DAMAGED_FOLDER}. "
            "Keep your earlier backups."
            for name in damaged
        )
