"""A copy of the data folder that is safe to take while a server writes to it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.collect.database import diagnosis
from explorer.collect.records import Damaged
from explorer.core import InputError

DAMAGED_FOLDER = "damaged"


def back_up(folder: Path, out: Path) -> tuple[list[str], list[str]]:
    """Make the new folder `out`, all or none of it. Returns the names of the whole databases, and of the damaged.

    A damaged one may still hold whole studies, so it is copied too, into a folder of its own.
    """
    files = sorted(folder.glob("*.sqlite"))
    if not files:
        raise InputError(f"There is nothing to back up in {folder}.")
    whole, damaged = [], []
    try:
        if out.exists():
            raise InputError(f"{out} exists already. Name a new folder.")
        with TemporaryDirectory(dir=out.parent) as scratch:
            (draft := Path(scratch, "backup")).mkdir(mode=0o700)
            for file in files:
                if _copies_whole(file, draft / file.name):
                    whole.append(file.name)
                else:
                    damaged.append(file.name)
                    (draft / file.name).unlink(missing_ok=True)
                    _copy_bytes(file, draft / DAMAGED_FOLDER)
            draft.rename(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Choose another place.") from error
    return whole, damaged


def _copies_whole(file: Path, target: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
            return bool(copy.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.Error as error:
        kind, cause = diagnosis(error, file.name)
        if kind is Damaged:
            return False
        raise kind(f"No backup was made: {cause}.") from error


def _copy_bytes(file: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for part in (file, file.with_name(f"{file.name}-wal")):
        if part.exists():
            shutil.copy(part, folder)
