"""`cluster-explorer projects`."""

from datetime import datetime
from pathlib import Path

import click

from explorer.cli import shared
from explorer.core import InputError


@click.command(short_help="List the projects stored on this machine, or save or delete one.")
@click.argument("key", metavar="[ID]", required=False)
@click.option("--delete", is_flag=True, help="Delete the project with that ID, for good.")
@click.option(
    "--out",
    type=shared.FILE,
    metavar="FILE",
    help="Write the list here, not to standard output. With an ID, the project's file; by default ID.project.zip.",
)
def projects(key: str | None, delete: bool, out: Path | None) -> None:
    """List the projects of all browsers in the data folder. With an ID, save that one as a project file."""
    from explorer.collect.database import data_folder

    if delete and (out or not key):
        raise InputError("--delete needs a project's id, and takes no --out.")
    shared.check_out(out, [data_folder() / "projects.sqlite", data_folder() / "studies.sqlite"])
    if key is None:
        _list(None if out == Path("-") else out)
    elif delete:
        _delete(key)
    else:
        _save(key, Path("/dev/stdout") if out == Path("-") else out)


def _list(out: Path | None) -> None:
    import pandas as pd

    from explorer.projects.store import Shelf

    rows = [
        (
            entry.id,
            entry.name,
            f"{datetime.fromtimestamp(entry.opened):%Y-%m-%d %H:%M}",
            round(entry.size / 2**20, 2),
            " ".join(entry.pages),
            number,
        )
        for number, shelf in enumerate(Shelf.of_all_browsers(), start=1)
        for entry in shelf.entries()
    ]
    columns = ["id", "name", "opened", "megabytes", "pages", "browser"]
    shared.write_result(pd.DataFrame(rows, columns=columns), out)


def _delete(key: str) -> None:
    from explorer.projects.store import Shelf

    Shelf.holding(key).delete(key)
    shared.report([f"Deleted the project {key}."])


def _save(key: str, out: Path | None) -> None:
    from explorer.files.writing import write_bytes
    from explorer.projects.store import Shelf

    project, lost = Shelf.holding(key).export(key)
    out = out or Path(f"{key}.project.zip")
    write_bytes(project.to_bytes(), out)
    shared.report([f"Saved “{project.name}” as {out}. “Open any file” in the app opens it."])
    if lost:
        shared.end_incomplete(
            [f"projects.sqlite is damaged, so the file lacks some or all of: {', '.join(lost)}."]
        )
