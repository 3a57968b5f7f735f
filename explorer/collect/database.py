"""The SQLite file: where it is, its schema, and transactions that are on the disk when they return."""

import errno
import os
import shutil
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_data_path

from explorer.collect.records import Damaged, NotStored

MIGRATIONS = [
    """
    CREATE TABLE studies (
        id TEXT PRIMARY KEY, setup TEXT NOT NULL, n_items INTEGER NOT NULL, paused INTEGER NOT NULL DEFAULT 0,
        created REAL NOT NULL, join_code TEXT NOT NULL UNIQUE, secret TEXT NOT NULL UNIQUE,
        changes INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE items (
        study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE, position INTEGER NOT NULL,
        token TEXT NOT NULL UNIQUE, name TEXT NOT NULL, text TEXT NOT NULL, label TEXT NOT NULL, image BLOB,
        PRIMARY KEY (study, position)
    );
    CREATE TABLE participants (
        id INTEGER PRIMARY KEY AUTOINCREMENT, study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
        number INTEGER NOT NULL, token TEXT NOT NULL UNIQUE
    );
    CREATE TABLE questions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
        a INTEGER NOT NULL, b INTEGER NOT NULL, c INTEGER NOT NULL,
        status TEXT NOT NULL CHECK (status IN ('open', 'answered', 'skipped')),
        answer TEXT, seconds REAL, answered_at REAL
    );
    CREATE INDEX participants_of_study ON participants (study);
    CREATE INDEX questions_of_study ON questions (study, status);
    CREATE INDEX questions_of_participant ON questions (participant, status)
    """,
    """
    ALTER TABLE studies ADD COLUMN accurate INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE participants ADD COLUMN platform_id TEXT COLLATE NOCASE;
    ALTER TABLE participants ADD COLUMN stage TEXT NOT NULL DEFAULT 'asking';
    ALTER TABLE participants ADD COLUMN joined REAL;
    ALTER TABLE participants ADD COLUMN finished REAL;
    ALTER TABLE questions ADD COLUMN role TEXT NOT NULL DEFAULT 'real';
    ALTER TABLE questions ADD COLUMN cards TEXT;
    ALTER TABLE questions ADD COLUMN device INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE devices (
        id INTEGER PRIMARY KEY AUTOINCREMENT, participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
        token TEXT NOT NULL UNIQUE
    );
    CREATE INDEX devices_of_participant ON devices (participant);
    CREATE UNIQUE INDEX participants_by_platform_id ON participants (study, platform_id)
    """,
    """
    ALTER TABLE participants ADD COLUMN replies TEXT;
    ALTER TABLE participants ADD COLUMN left_out TEXT NOT NULL DEFAULT '';
    ALTER TABLE questions ADD COLUMN told TEXT;
    CREATE INDEX participants_left_out ON participants (study) WHERE left_out != '';
    UPDATE participants SET left_out = 'preview' WHERE platform_id LIKE 'host-preview%'
    """,
]
"""Entry i takes a file from schema version i to i + 1. Add to this list; never change an entry."""
DAMAGE = (
    "{file} in the server's data folder is damaged. Save what still opens, stop the server, "
    "and move the file away with any {file}-wal. Then put a backup in its place, or start afresh"
)
_SECONDS_TO_CHECKPOINT = 1.0


def data_folder() -> Path:
    return Path(
        os.environ.get("EXPLORER_DATA_DIR") or user_data_path("cluster-explorer", appauthor=False)
    ).expanduser()


class Database:
    """One connection that threads share. The file is made at the first use.

    `write_problem` says why the last change could not be stored, until one can.
    """

    def __init__(
        self,
        folder: Path,
        name: str = "studies.sqlite",
        migrations: list[str] = MIGRATIONS,
        subject: str = "study",
    ) -> None:
        self.path, self._migrations, self._subject = folder / name, migrations, subject
        self.write_problem = ""
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._checkpoint_is_due = False

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                connection = self._connection = self._connection or self._open()
                before = connection.total_changes
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield connection
                if connection.total_changes > before:
                    self.write_problem = ""
                    self._checkpoint_soon()
            except (sqlite3.Error, OSError) as error:
                kind, cause = diagnosis(error, self.path.name)
                problem = f"The {self._subject} could not be {'saved' if write else 'read'}: {cause}."
                self.write_problem = problem if write else self.write_problem
                raise kind(problem) from error

    def forget_deleted(self) -> None:
        """Empty the log, which still holds copies of deleted rows."""
        with self._lock, suppress(sqlite3.Error):
            if self._connection:
                self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _checkpoint_soon(self) -> None:
        """Move changes from the log into the file, which is all that people copy. Many answers share one move."""
        if not self._checkpoint_is_due:
            self._checkpoint_is_due = True
            timer = threading.Timer(_SECONDS_TO_CHECKPOINT, self._checkpoint)
            timer.daemon = True
            timer.start()

    def _checkpoint(self) -> None:
        with self._lock, suppress(sqlite3.Error):  # the log still has everything
            self._checkpoint_is_due = False
            if self._connection:
                self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _open(self) -> sqlite3.Connection:
        read_only = self.path.exists() and not (
            os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)
        )
        if read_only:
            connection = _in_memory(self.path)
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        try:
            if connection.execute("PRAGMA user_version").fetchone()[0] > len(self._migrations):
                raise NotStored(f"{self.path.name} comes from a newer Cluster Explorer. Upgrade to open it.")
            for pragma in (
                "journal_mode = WAL",
                "synchronous = FULL",
                "foreign_keys = ON",
                "secure_delete = ON",
            ):
                connection.execute(f"PRAGMA {pragma}")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                for number, script in enumerate(self._migrations[version:], start=version + 1):
                    for statement in [*script.split(";"), f"PRAGMA user_version = {number}"]:
                        connection.execute(statement)
            connection.execute(f"PRAGMA query_only = {int(read_only)}")
        except BaseException:
            connection.close()
            raise
        weakref.finalize(self, connection.close)
        return connection


def _in_memory(path: Path) -> sqlite3.Connection:
    """A copy with all that the log holds. SQLite would write beside the file even to read it."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    with TemporaryDirectory() as folder:
        for file in (path, path.with_name(f"{path.name}-wal")):
            if file.exists():
                shutil.copyfile(file, Path(folder, file.name))
        with closing(sqlite3.connect(Path(folder, path.name))) as copy:
            copy.backup(connection)
    return connection


def diagnosis(error: sqlite3.Error | OSError, file: str) -> tuple[type[NotStored], str]:
    """The type of error to raise, and the cause. It names no folder, since participants read it too."""
    if isinstance(error, OSError):
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO)
        code, text = sqlite3.SQLITE_FULL if is_full else sqlite3.SQLITE_CANTOPEN, error.strerror
    else:
        # The low byte is the primary code. Errors of Python's own module have none.
        code, text = getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error)
    match code:
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return Damaged, DAMAGE.format(file=file)
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return NotStored, f"the server's disk is full or failing ({text})"
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return NotStored, f"the server's data folder is read-only or out of reach ({text})"
    return NotStored, str(text)
