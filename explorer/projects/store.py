"""The projects that a server keeps, each for the one browser that made it."""

import hashlib
import json
import os
import secrets
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from explorer.collect.database import Database, data_folder
from explorer.core import MAX_FILE_BYTES, InputError
from explorer.projects.project import LONGEST_NAME, STEPS, UNTITLED, Project
from explorer.projects.values import pack, unpack

MOST_PROJECTS, MOST_BYTES, DAYS_KEPT, DAYS_OF_NOTICE = 20, MAX_FILE_BYTES, 180, 30
_NEARLY, _DAY, _MB = 0.8, 86_400, 2**20
GONE = object()
"""In place of a value: the setting is back at its default."""
UNDO = "undo"
"""Begins the name of each page's rows of edits. Files that only these use give way to new work."""
_FILES_IN_USE = "SELECT used.value FROM settings, json_each(settings.files) AS used WHERE settings.project ="

MIGRATIONS = [
    """
    CREATE TABLE projects (id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, opened REAL NOT NULL);
    CREATE TABLE settings (
        project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE, page TEXT NOT NULL, name TEXT NOT NULL,
        value TEXT NOT NULL, files TEXT NOT NULL, PRIMARY KEY (project, page, name)
    );
    CREATE TABLE files (
        project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE, name TEXT NOT NULL, content BLOB NOT NULL,
        PRIMARY KEY (project, name)
    );
    CREATE INDEX projects_of_owner ON projects (owner)
    """
]
"""Entry i takes a file from schema version i to i + 1. Add to this list; never change an entry."""


@dataclass(frozen=True)
class Entry:
    """A project in a browser's list. `opened` is in Unix seconds."""

    id: str
    name: str
    opened: float
    size: int
    pages: tuple[str, ...]

    @property
    def days_left(self) -> int:
        return max(round(DAYS_KEPT - (time.time() - self.opened) / _DAY), 0)


def server_megabytes() -> int:
    return int(os.environ.get("EXPLORER_PROJECTS_MB") or 5_000)


class Shelf:
    """One browser's projects. Every query names the owner, so another's id finds nothing."""

    def __init__(self, token: str, folder: Path | None = None) -> None:
        self._owner = hashlib.sha256(token.encode()).hexdigest()
        self._database = _database_in(folder or data_folder())

    def entries(self) -> list[Entry]:
        """The one opened last comes first, and is the open one."""
        if not self._database.path.exists():
            return []
        query = (
            "SELECT id, name, opened, (SELECT total(length(content)) FROM files WHERE project = projects.id "
            f"AND name IN ({_FILES_IN_USE} projects.id AND page NOT LIKE '{UNDO} %')), "
            "(SELECT group_concat(DISTINCT page) FROM settings WHERE project = id) "
            "FROM projects WHERE owner = ? AND opened > ? ORDER BY opened DESC"
        )
        with self._database.transaction(write=False) as db:
            rows = db.execute(query, (self._owner, time.time() - DAYS_KEPT * _DAY)).fetchall()
        return [
            Entry(
                key,
                name,
                opened,
                int(size),
                tuple(page for page in STEPS if page in (pages or "").split(",")),
            )
            for key, name, opened, size, pages in rows
        ]

    def create(self, name: str = UNTITLED) -> str:
        key = secrets.token_hex(8)
        with self._database.transaction() as db:
            db.execute("DELETE FROM projects WHERE opened < ?", (time.time() - DAYS_KEPT * _DAY,))
            (count,) = db.execute("SELECT count(*) FROM projects WHERE owner = ?", (self._owner,)).fetchone()
            if count >= MOST_PROJECTS:
                raise InputError(
                    f"This browser has {MOST_PROJECTS} projects already. Delete one under Projects."
                )
            db.execute(
                "INSERT INTO projects VALUES (?, ?, ?, ?)", (key, self._owner, _tidy(name), time.time())
            )
        return key

    def touch(self, key: str) -> None:
        """Make it the open project, and start its days anew."""
        with self._database.transaction() as db:
            self._check(db, key)
            db.execute("UPDATE projects SET opened = ? WHERE id = ?", (time.time(), key))

    def rename(self, key: str, name: str) -> None:
        with self._database.transaction() as db:
            self._check(db, key)
            db.execute("UPDATE projects SET name = ? WHERE id = ?", (_tidy(name), key))

    def delete(self, key: str) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM projects WHERE id = ? AND owner = ?", (key, self._owner))
        self._database.forget_deleted()

    def write(self, key: str, changes: Mapping[tuple[str, str], Any]) -> None:
        """Store values by page and name, all or none. Others stay, so that two tabs do not undo each other."""
        packed = {place: None if value is GONE else pack(value) for place, value in changes.items()}
        with self._database.transaction() as db:
            self._check(db, key)
            for (page, name), value in packed.items():
                db.execute(
                    "DELETE FROM settings WHERE project = ? AND page = ? AND name = ?", (key, page, name)
                )
                if value is not None:
                    row = key, page, name, value.text, json.dumps(list(value.files))
                    db.execute("INSERT INTO settings VALUES (?, ?, ?, ?, ?)", row)
                    files = [(key, *file) for file in value.files.items()]
                    db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", files)
            _drop_unused_files(db, key)
            if any(value and value.files for value in packed.values()) and _lack_of_room(db, key):
                db.execute("DELETE FROM settings WHERE project = ? AND page LIKE ?", (key, f"{UNDO} %"))
                _drop_unused_files(db, key)
                if lack := _lack_of_room(db, key):
                    raise InputError(lack)

    def read(self, key: str, page: str) -> dict[str, Any]:
        return {name: self.value(key, text) for name, text in self.texts(key, page).items()}

    def texts(self, key: str, page: str) -> dict[str, str]:
        """A page's values, still packed."""
        with self._database.transaction(write=False) as db:
            self._check(db, key)
            return dict(
                db.execute("SELECT name, value FROM settings WHERE project = ? AND page = ?", (key, page))
            )

    def value(self, key: str, text: str) -> Any:
        """Of a text from `texts`."""
        return (
            _unpacked(self._database, key, text) if '"file"' in text else unpack(json.loads(text), _no_file)
        )

    def project(self, entry: Entry) -> Project:
        return Project(entry.name, {page: self.read(entry.id, page) for page in entry.pages})

    def warnings(self, entries: list[Entry]) -> list[str]:
        """About each limit that is near."""
        found = [
            f"“{entry.name}” will be deleted in {entry.days_left} days unless you open it."
            for entry in entries[1:]
            if entry.days_left <= DAYS_OF_NOTICE
        ]
        if entries and entries[0].size > _NEARLY * MOST_BYTES:
            found.append(
                f"This project has {entries[0].size / _MB:.0f} MB, and may have {MOST_BYTES / _MB:.0f} MB."
            )
        if len(entries) > _NEARLY * MOST_PROJECTS:
            found.append(f"This browser has {len(entries)} projects, and may have {MOST_PROJECTS}.")
        if entries:
            with self._database.transaction(write=False) as db:
                if _used(db) > _NEARLY * server_megabytes() * _MB:
                    found.append("The server's space for projects is nearly used up. Save yours as a file.")
        return found

    def _check(self, db: sqlite3.Connection, key: str) -> None:
        if not db.execute("SELECT 1 FROM projects WHERE id = ? AND owner = ?", (key, self._owner)).fetchone():
            raise Deleted("That project has been deleted.")


class Deleted(InputError):
    """Or it is another browser's."""


def _tidy(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME] or UNTITLED


def _used(db: sqlite3.Connection) -> int:
    pages, free, size = (
        db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _drop_unused_files(db: sqlite3.Connection, key: str) -> None:
    db.execute(f"DELETE FROM files WHERE project = :key AND name NOT IN ({_FILES_IN_USE} :key)", {"key": key})


def _lack_of_room(db: sqlite3.Connection, key: str) -> str:
    (size,) = db.execute("SELECT total(length(content)) FROM files WHERE project = ?", (key,)).fetchone()
    if size > MOST_BYTES:
        return f"The project would have {size / _MB:.0f} MB, and may have {MOST_BYTES / _MB:.0f} MB."
    if _used(db) > server_megabytes() * _MB:
        return f"The server's {server_megabytes():,} MB for projects are used up."
    return ""


def _no_file(name: str) -> bytes:
    raise KeyError(name)


@lru_cache(maxsize=16)
def _unpacked(database: Database, key: str, text: str) -> Any:
    """Kept, so that moving between pages costs neither reading nor thumbnails."""

    def read(name: str) -> bytes:
        with database.transaction(write=False) as db:
            query = "SELECT content FROM files WHERE project = ? AND name = ?"
            return bytes(db.execute(query, (key, name)).fetchone()[0])

    return unpack(json.loads(text), read)


@cache
def _database_in(folder: Path) -> Database:
    return Database(folder, "projects.sqlite", MIGRATIONS, "project")
