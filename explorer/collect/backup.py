"""A copy of the data folder that is safe to take while a server writes to it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.collect.database import DAMAGE, diagnosis
from explorer.collect.records import Damaged
from explorer.core import InputError


def back_up(folder: Path, out: Path) -> list[str]:
    """Make the new folder `out`, whole or not at all, and return the names of its databases."""
    files = sorted(folder.glob("*.sqlite"))
    if not files:
        raise InputError(f"There is nothing to back up in {folder}.")
    try:
        if out.exists():
            raise InputError(f"{out} exists already. Name a new folder.")
        with TemporaryDirectory(dir=out.parent) as scratch:
            (draft := Path(scratch, "backup")).mkdir(mode=0o700)
            for file in files:
                _copy(file, draft / file.name)
            draft.rename(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Choose another place.") from error
    return [file.name for file in files]


def _copy(file: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
            (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        kind, cause = diagnosis(error, file.name)
        raise kind(f"No backup was made: {cause}.") from error
    if verdict != "ok":
        raise Damaged(f"No backup was made: {DAMAGE.format(file=file.name)}.")
