"""The projects that a server keeps, each for the one browser that made it."""

import hashlib
import json
import os
import secrets
import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from explorer.collect.database import Database, data_folder
from explorer.core import MAX_FILE_BYTES, InputError
from explorer.models.project_state import UNTITLED, Changes, ProjectState
from explorer.projects import format_1
from explorer.projects.project import LONGEST_NAME, STEPS, VERSION, Project
from explorer.projects.values import Packed, digest, pack, unpack

MOST_PROJECTS, MOST_BYTES = 20, MAX_FILE_BYTES
_NEARLY, _MB = 0.8, 2**20
_FILES_IN_USE = "SELECT used.value FROM facts, json_each(facts.files) AS used WHERE facts.project = :key"
_DAMAGED = (
    "projects.sqlite in the server's data folder is damaged, so this project lacks {}. The rest is open. Save it "
    "with Download → Project file. Then stop the server, and put back a backup of projects.sqlite or move it away."
)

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
    """,
    """
    ALTER TABLE projects ADD COLUMN format INTEGER NOT NULL DEFAULT 1;
    CREATE TABLE facts (
        project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE, fact TEXT NOT NULL, key TEXT NOT NULL,
        value TEXT NOT NULL, files TEXT NOT NULL, PRIMARY KEY (project, fact, key)
    )
    """,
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
    study: str


@dataclass(frozen=True)
class Loaded:
    """`damage` says what could not be read. A project that could not leave format 1 is not `writable`."""

    project: ProjectState
    damage: str
    writable: bool


def server_megabytes() -> int:
    return int(os.environ.get("EXPLORER_PROJECTS_MB") or 5_000)


class Shelf:
    """One browser's projects. Every query names the owner, so another's id finds nothing.

    The server's space is no limit for the host, so that visitors cannot take it from her.
    """

    def __init__(
        self, token: str, folder: Path | None = None, is_host: Callable[[], bool] = lambda: False
    ) -> None:
        self._owner, self._is_host = hashlib.sha256(token.encode()).hexdigest(), is_host
        self._database = _database_in(folder or data_folder())

    @classmethod
    def of_all_browsers(cls) -> list["Shelf"]:
        """For whoever can read the data folder; never for a page. The one that was used last comes first."""
        return cls._of_owners("SELECT owner FROM projects GROUP BY owner ORDER BY max(opened) DESC")

    @classmethod
    def holding(cls, key: str) -> "Shelf":
        """The shelf of that project, whoever's it is; never for a page."""
        if not (found := cls._of_owners("SELECT owner FROM projects WHERE id = ?", key)):
            raise InputError(f"No project has the id {key!r}. `cluster-explorer projects` lists the ids.")
        return found[0]

    @classmethod
    def _of_owners(cls, query: str, *values: object) -> list["Shelf"]:
        nobodys, shelves = cls(""), []
        for (owner,) in nobodys._rows(query, *values) if nobodys._database.path.exists() else []:
            shelves.append(shelf := cls(""))
            shelf._owner = owner
        return shelves

    @property
    def identity(self) -> object:
        return self._database, self._owner

    def entries(self) -> list[Entry]:
        """The one opened last comes first, and is the open one."""
        if not self._database.path.exists():
            return []
        for key, name in self._rows(
            "SELECT id, name FROM projects WHERE owner = ? AND format = 1", self._owner
        ):
            with suppress(InputError):  # it then stays as it is, and `load` reads it so
                self._migrate(key, name)
        query = "SELECT id, name, opened FROM projects WHERE owner = ? ORDER BY opened DESC"
        return [self._entry(*row) for row in self._rows(query, self._owner)]

    def create(self, name: str = UNTITLED, key: str = "") -> str:
        key = key or secrets.token_hex(8)
        with self._database.transaction() as db:
            (count,) = db.execute("SELECT count(*) FROM projects WHERE owner = ?", (self._owner,)).fetchone()
            if count >= MOST_PROJECTS:
                raise InputError(
                    f"This browser has {MOST_PROJECTS} projects already. Delete one under “Open a file”."
                )
            if lack := self._lack_of_room(db, key):
                raise InputError(lack)
            self._insert(db, key, name, time.time())
        return key

    def touch(self, key: str) -> None:
        """Make it the open project."""
        with self._database.transaction() as db:
            self._check(db, key)
            db.execute("UPDATE projects SET opened = ? WHERE id = ?", (time.time(), key))

    def rename(self, key: str, name: str) -> str:
        with self._database.transaction() as db:
            self._check(db, key)
            db.execute("UPDATE projects SET name = ? WHERE id = ?", (_tidy(name), key))
        return _tidy(name)

    def delete(self, key: str) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM projects WHERE id = ? AND owner = ?", (key, self._owner))
        self._database.forget_deleted()

    def write(self, key: str, changes: Changes) -> None:
        """Store the changes, all or none. Files that only Undo needs give way to new work."""
        packed = _packed(changes)
        with self._database.transaction() as db:
            self._check(db, key)
            _put(db, key, packed)
            if any(value and value.files for value in packed.values()) and self._lack_of_room(db, key):
                db.execute("DELETE FROM facts WHERE project = ? AND fact = 'history'", (key,))
                _put(db, key, {})
                if lack := self._lack_of_room(db, key):
                    raise InputError(lack)

    def load(self, key: str) -> Loaded:
        """All that is whole."""
        with self._database.transaction(write=False) as db:
            self._check(db, key)
            name, version = db.execute("SELECT name, format FROM projects WHERE id = ?", (key,)).fetchone()
        if version == 1:
            old, lost = self._of_format_1(key, name)
            return Loaded(old.by_study()[0], _damage(lost), False)
        values, lost = self._values(key, "facts", "fact, key", {})
        project = ProjectState(name=name)
        project.apply(values)
        return Loaded(project, _damage(lost), True)

    def export(self, key: str) -> tuple[Project, list[str]]:
        """All that is whole, to be saved as a file; and the facts that are damaged."""
        ((name, version),) = self._rows(
            "SELECT name, format FROM projects WHERE id = ? AND owner = ?", key, self._owner
        )
        if version == 1:
            project, lost = self._of_format_1(key, name)
        else:
            values, lost = self._values(key, "facts", "fact, key", {})
            (project := Project(name)).apply(values)
        return project, list(dict.fromkeys(lost))

    def warnings(self, entries: list[Entry]) -> list[str]:
        """About each limit that is near."""
        found = []
        if entries and entries[0].size > _NEARLY * MOST_BYTES:
            found.append(
                f"This project has {entries[0].size / _MB:.0f} MB, and may have {MOST_BYTES / _MB:.0f} MB."
            )
        if len(entries) > _NEARLY * MOST_PROJECTS:
            found.append(f"This browser has {len(entries)} projects, and may have {MOST_PROJECTS}.")
        if entries and not self._is_host():
            with self._database.transaction(write=False) as db:
                if _used(db) > _NEARLY * server_megabytes() * _MB:
                    found.append("The server's space for projects is nearly used up. Save yours as a file.")
        return found

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._database.transaction(write=False) as db:
            return db.execute(query, values).fetchall()

    def _entry(self, key: str, name: str, opened: float) -> Entry:
        size, pages, study = 0, set(), ""
        with suppress(InputError, ValueError), self._database.transaction(write=False) as db:  # damage
            query = "SELECT fact, key, value FROM facts WHERE project = ? AND fact IN ('pages', 'settings', 'study')"
            for fact, entry, value in db.execute(query, (key,)):
                pages.add(entry.partition("/")[0])
                study = json.loads(value) if fact == "study" else study
            query = (
                f"SELECT total(length(content)) FROM files WHERE project = :key AND name IN ({_FILES_IN_USE}"
            )
            (size,) = db.execute(f"{query} AND fact != 'history')", {"key": key}).fetchone()
        return Entry(key, name, opened, int(size), tuple(page for page in STEPS if page in pages), study)

    def _insert(self, db: sqlite3.Connection, key: str, name: str, opened: float) -> None:
        query = "INSERT INTO projects (id, owner, name, opened, format) VALUES (?, ?, ?, ?, ?)"
        db.execute(query, (key, self._owner, _tidy(name), opened, VERSION))

    def _values(
        self, key: str, table: str, place: str, older: Mapping[str, Callable[..., Any]]
    ) -> tuple[dict[tuple[str, str], Any], list[str]]:
        """A table's values by their place, and the places that are damaged. Each row is read on its own."""

        def file(name: str) -> bytes:
            ((content,),) = self._rows("SELECT content FROM files WHERE project = ? AND name = ?", key, name)
            if digest(content) != Path(name).stem:  # SQLite has no checksums
                raise ValueError(name)
            return bytes(content)

        value_of = cache(lambda text: unpack(json.loads(text), file, older))
        values, lost = {}, []
        for row, first, second in sorted(
            self._rows(f"SELECT rowid, {place} FROM {table} WHERE project = ?", key)
        ):
            try:
                values[first, second] = value_of(
                    self._rows(f"SELECT value FROM {table} WHERE rowid = ?", row)[0][0]
                )
            except Exception:  # damaged bytes may fail in any reader
                lost.append(first)
        return values, lost

    def _of_format_1(self, key: str, name: str) -> tuple[Project, list[str]]:
        values, lost = self._values(key, "settings", "page, name", format_1.MAKERS)
        rows: dict[str, dict[str, Any]] = {}
        for (page, setting), value in values.items():
            rows.setdefault(page, {})[setting] = value
        edits = {page: rows.get(f"undo {page}", {}) for page in STEPS}
        return Project.of_format_1(name, {page: rows[page] for page in STEPS if page in rows}, edits), lost

    def _migrate(self, key: str, name: str) -> None:
        """In one transaction, so that a kill leaves either format whole."""
        project, lost = self._of_format_1(key, name)
        if lost:
            return
        parts = [(part.name, _packed(part.contents())) for part in project.by_study()]
        with self._database.transaction() as db:
            query = "UPDATE projects SET format = ? WHERE id = ? AND format = 1 RETURNING opened"
            for (opened,) in db.execute(
                query, (VERSION, key)
            ).fetchall():  # none if another process was first
                db.execute("DELETE FROM settings WHERE project = ?", (key,))
                _put(db, key, parts[0][1])
                for number, (title, packed) in enumerate(parts[1:], start=1):
                    self._insert(db, other := secrets.token_hex(8), title, opened - number / 1000)
                    _put(db, other, packed)

    def _lack_of_room(self, db: sqlite3.Connection, key: str) -> str:
        (size,) = db.execute("SELECT total(length(content)) FROM files WHERE project = ?", (key,)).fetchone()
        if size > MOST_BYTES:
            return f"The project would have {size / _MB:.0f} MB, and may have {MOST_BYTES / _MB:.0f} MB."
        if not self._is_host() and _used(db) > server_megabytes() * _MB:
            return (
                f"The server's {server_megabytes():,} MB for projects are used up. "
                "If the server is yours, choose “Host a study” under “Ask people”, in a new tab."
            )
        return ""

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


def _damage(lost: list[str]) -> str:
    return _DAMAGED.format(f"some or all of its {', '.join(dict.fromkeys(lost))}") if lost else ""


def _packed(changes: Changes) -> dict[tuple[str, str], Packed | None]:
    return {place: None if value is None else pack(value) for place, value in changes.items()}


def _put(db: sqlite3.Connection, key: str, packed: Mapping[tuple[str, str], Packed | None]) -> None:
    """A value that is replaced keeps its row, and so its turn among the batches."""
    for place, value in packed.items():
        if value is None:
            db.execute("DELETE FROM facts WHERE project = ? AND fact = ? AND key = ?", (key, *place))
            continue
        db.execute(
            "INSERT INTO facts VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET value = excluded.value, files = excluded.files",
            (key, *place, value.text, json.dumps(list(value.files))),
        )
        db.executemany(
            # A file that is uploaded again mends a damaged copy.
            "INSERT INTO files VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET content = excluded.content WHERE content != excluded.content",
            [(key, *f) for f in value.files.items()],
        )
    db.execute(f"DELETE FROM files WHERE project = :key AND name NOT IN ({_FILES_IN_USE})", {"key": key})


@cache
def _database_in(folder: Path) -> Database:
    return Database(folder, "projects.sqlite", MIGRATIONS, "project")
