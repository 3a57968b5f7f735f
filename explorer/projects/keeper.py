"""Stores a project as it is edited. All of a browser's tabs share one Keeper for it, and so one project."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import param

from explorer.core import InputError
from explorer.models.project_state import UNTITLED, Place, ProjectState
from explorer.projects.project import Project, file_names
from explorer.projects.store import Deleted, Shelf

WRITER = ThreadPoolExecutor(1, "projects")
"""One thread, so that edits are stored in the order made."""
_OPEN: "WeakValueDictionary[tuple[object, str], Keeper]" = WeakValueDictionary()
"""By shelf and id. The empty id stands for the project that a browser without any is about to begin."""


class Keeper(param.Parameterized):
    """A new project reaches the disk with its first edit. The parameters are set from the writer's thread."""

    is_stored = param.Boolean(False)
    problem = param.String(doc="Why the last edit was not stored.")
    warnings = param.List(doc="About each limit that is near.")

    def __init__(self, shelf: Shelf, project: ProjectState | None = None, key: str = "") -> None:
        super().__init__(is_stored=bool(key))
        self.shelf, self.project, self.key = shelf, project or ProjectState(), key or secrets.token_hex(8)
        self.damage = self.notice = ""
        """What could not be read, and what the next page to open should say."""
        self._stored, self._name = self.project.contents() if key else {}, self.project.name
        self.project.param.watch(self.save, list(self.project.param))
        _OPEN[shelf.identity, self.key] = self

    @classmethod
    def of(cls, shelf: Shelf, key: str) -> "Keeper":
        if (keeper := _OPEN.get((shelf.identity, key))) is None:
            loaded = shelf.load(key)
            keeper = cls(shelf, loaded.project, key if loaded.writable else "")
            keeper.damage = loaded.damage
        return keeper

    @classmethod
    def opened(cls, shelf: Shelf, key: str = "", study: str = "") -> "Keeper":
        """That of a live study; or else the project with that id, or the one that was worked on last."""
        wait_for_writes()  # a reload may follow an edit at once
        try:
            entries = shelf.entries()
            wanted = [entry for entry in entries if (entry.study == study if study else entry.id == key)]
            if not wanted and (study or not entries):
                return cls(shelf) if study else _OPEN.setdefault((shelf.identity, ""), cls(shelf))
            keeper = cls.of(shelf, (wanted or entries)[0].id)
            WRITER.submit(keeper._touch)
        except InputError as error:
            keeper = cls(shelf)
            keeper.damage = f"Your project could not be opened. {error}"
        return keeper

    def save(self, *_: Any) -> None:
        project = self.project
        if project.name == UNTITLED and (names := file_names(project)):
            project.name = names[0]  # which calls this again
        else:
            self._unwritten = project.name, project.contents()
            WRITER.submit(self._write, self._unwritten)

    def _touch(self) -> None:
        with suppress(InputError):  # the first edit will say what is wrong
            self.shelf.touch(self.key)
            self.warnings = self.shelf.warnings(self.shelf.entries())

    def _write(self, state: tuple[str, dict[Place, Any]]) -> None:
        if state is not self._unwritten:
            return  # a newer one is waiting
        name, contents = state
        try:
            try:
                self._store(name, contents)
            except Deleted:  # in another tab; what is on this screen becomes a project again
                self.is_stored, self._stored = False, {}
                self._store(name, contents)
            self.problem = ""
        except InputError as error:
            self.problem = (
                f"Your work is not being kept. {error} Before you leave, use Download → Project file."
            )

    def _store(self, name: str, contents: dict[Place, Any]) -> None:
        if not self.is_stored:
            self.shelf.create(name, self.key)
            self.is_stored = True
            _OPEN.pop((self.shelf.identity, ""), None)
        elif name != self._name:
            self.shelf.rename(self.key, name)
        places = self._stored | contents
        self.shelf.write(
            self.key, {p: contents.get(p) for p in places if contents.get(p) is not self._stored.get(p)}
        )
        self._stored, self._name = contents, name
        self._touch()  # a new tab opens the project that was worked on last


def wait_for_writes() -> None:
    WRITER.submit(lambda: None).result()


def add_project(shelf: Shelf, project: Project) -> str:
    """As a new project, which is then the open one. Returns its id."""
    keys: list[str] = []
    try:
        for part in reversed(project.by_study()):
            keys.append(shelf.create(part.name))
            shelf.write(keys[-1], part.contents())
    except InputError:
        for key in keys:
            shelf.delete(key)
        raise
    return keys[-1]


def rename_project(shelf: Shelf, key: str, name: str) -> None:
    """Tabs that have it open follow."""
    name = shelf.rename(key, name)
    if (keeper := _OPEN.get((shelf.identity, key))) is not None:
        keeper.project.name = name
