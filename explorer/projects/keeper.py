"""Keeps one open page in its project: restores it, saves each change, lends its files, and undoes."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from explorer.core import InputError
from explorer.models.base import Model, is_same
from explorer.projects.history import Edits, History
from explorer.projects.materials import SLOTS, describe, is_free, sources_of
from explorer.projects.project import UNTITLED, Project
from explorer.projects.store import GONE, Deleted, Shelf

LENT, STAMPS, SEEN = "lent files", "stamps", "seen"
"""Rows beside the pages': the newest file of each kind, who lent it, and which of them each page has met."""
_SECONDS_OF_ONE_EDIT = 0.6
WRITER = ThreadPoolExecutor(1, "projects")
"""One thread, so that changes are stored in the order made."""
Lent = dict[str, tuple[str, Any]]
"""By kind, the page that a file comes from, and the file."""


@dataclass(frozen=True)
class Offer:
    """A file from another page, which would replace one of this page's."""

    kind: str
    label: str


@dataclass(frozen=True)
class _Save:
    """What a page hands to the writer's thread."""

    state: dict[str, Any]
    edits: Edits
    lent: Lent = field(default_factory=dict)
    seen: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)


class Keeper:
    """`on_news` is called, from any thread, when `name`, `problem`, `warnings` or `can_undo` may have changed."""

    def __init__(self, shelf: Shelf, page: str, model: Model) -> None:
        self.shelf, self._page, self._model = shelf, page, model
        self.name = self.problem = self.notice = ""
        self.warnings: list[str] = []
        self.offers: list[Offer] = []
        self.on_news: Callable[[], object] = lambda: None
        self._key: str | None = None
        self._stored: dict[str, Any] = {}
        self._state: dict[str, Any] = {}
        self._history = History(page)
        self._edited: tuple[set[str], float] = set(), 0.0
        self._stamps: dict[str, list[str]] = {}
        self._sources = sources_of(page, model)
        self._unlent: Lent = {}
        self._seen: dict[str, str] = {}
        self._undoing, self._study = False, 0

    @property
    def can_undo(self) -> bool:
        return bool(self._history.edits)

    @property
    def project_id(self) -> str:
        return self._key or ""

    @property
    def files(self) -> list[str]:
        files = {kind: slot.get(self._model) for kind, slot in SLOTS[self._page].items()}
        return [describe(kind, file) for kind, file in files.items() if file is not None]

    def restore(self, project_id: str = "") -> None:
        """Give the model what a project has for it, and what other pages have loaded since.

        That is the open project, unless this browser has one with that id, as after a reload of an older tab.
        """
        WRITER.submit(lambda: None).result()  # a reload may follow an edit at once
        try:
            if entries := sorted(self.shelf.entries(), key=lambda entry: entry.id != project_id):
                self._key, self.name = entries[0].id, entries[0].name
                self.warnings = self.shelf.warnings(entries)
                self._stored = self.shelf.read(self._key, self._page)
                self._model.restore(self._stored)
                self._history.load(self.shelf, self._key)
                self._borrow(self._key)
                WRITER.submit(self._touch, self._key)
        except InputError as error:
            self.problem = f"Your project could not be opened. {error}"
        self._sources, self._state = sources_of(self._page, self._model), self._model.state()

    def follow(self) -> None:
        """From now on, keep each change. What a link has changed since `restore` can be undone."""
        earlier = self._history.edits
        if self._stored and (edit := self._edit(self._model.state())):
            self._history.record(edit, self._state)
        self._notice_new_study(earlier)
        self._state = self._model.state()
        self._model.param.watch(self._on_change, self._model.kept(), precedence=30)
        self._lend("collect")  # the only files that a link brings are a live study's
        if self._seen or self._unlent:
            self._save()

    def stored_project(self) -> Project | None:
        with suppress(InputError):
            return next(
                (self.shelf.project(each) for each in self.shelf.entries() if each.id == self._key), None
            )
        return None

    def take(self, offer: Offer) -> None:
        assert self._key is not None
        file = self.shelf.value(self._key, self.shelf.texts(self._key, LENT)[offer.kind])
        self.decline(offer)
        SLOTS[self._page][offer.kind].take(self._model, file)

    def decline(self, offer: Offer) -> None:
        self.offers.remove(offer)
        self._seen[offer.kind] = self._stamps[offer.kind][1]
        self._save()

    def undo(self) -> None:
        if self.can_undo:
            self._undoing, self.notice = True, ""
            try:
                self._model.restore(self._history.undone(self._state, self.shelf, self._key))
            finally:
                self._undoing, self._edited = False, (set(), 0.0)
                self.on_news()

    def _borrow(self, key: str) -> None:
        self._stamps, seen = self.shelf.read(key, STAMPS), self.shelf.read(key, f"{SEEN} {self._page}")
        lent, taken = self.shelf.texts(key, LENT), []
        for kind, slot in SLOTS[self._page].items():
            lender, stamp = self._stamps.get(kind, (self._page, ""))
            if lender == self._page or seen.get(kind) == stamp or kind not in lent:
                continue
            file = self.shelf.value(key, lent[kind])
            label = f"{describe(kind, file)} from {lender.capitalize()}"
            with suppress(InputError):
                if is_free(self._page, kind, self._model):
                    slot.take(self._model, file)
                    self._seen[kind] = stamp
                    taken.append(label)
                else:
                    slot.take(copy(self._model), file)
                    self.offers.append(Offer(kind, label))
        self.notice = f"Using {', '.join(taken)}." if taken else ""

    def _edit(self, state: dict[str, Any]) -> set[str]:
        """The values that the user has changed. Looking elsewhere is no edit."""
        return _differences(state, self._state) - {*self._model.places, *self._model.follows_view}

    def _on_change(self, *_: Any) -> None:
        state, model = self._model.state(), self._model
        if not _differences(state, self._state):
            return
        edit, now, earlier = self._edit(state), time.monotonic(), self._history.edits
        # The steps of one drag are one edit.
        is_drag = edit == self._edited[0] and now - self._edited[1] < _SECONDS_OF_ONE_EDIT
        is_drag = is_drag and all(isinstance(getattr(model, name), int | float) for name in edit)
        if edit and not self._undoing:
            if not is_drag:
                self._history.record(edit, self._state)
            self._edited, self.notice = (edit, now), ""
        self._notice_new_study(earlier)
        self._state = state
        self._lend(self._page)
        if edit or self._key:
            self._save()
        self.on_news()

    def _lend(self, lender: str) -> None:
        sources = sources_of(self._page, self._model)
        for (kind, slot), new, old in zip(SLOTS[self._page].items(), sources, self._sources, strict=True):
            if new is not old and (file := slot.get(self._model)) is not None:
                self._unlent[kind] = lender, file
        self._sources = sources

    def _notice_new_study(self, earlier: Edits) -> None:
        if self._study != (study := getattr(self._model, "studies_begun", 0)):
            self._study, self.offers = study, []
            self.notice = (
                "These answers are about other items, so they begin a new project. The last one is kept."
            )
            WRITER.submit(self._close, self._state, earlier, self._history.edits)

    def _close(self, last: dict[str, Any], its_edits: Edits, all_edits: Edits) -> None:
        if self._key:
            with suppress(InputError):
                self._store(_Save(last, its_edits))
        self._history.mark_stored(all_edits)  # the new project must hold no file of the last one
        self._leave()

    def _save(self) -> None:
        lent, seen, self._unlent, self._seen = self._unlent, self._seen, {}, {}
        WRITER.submit(self._write, _Save(self._state, self._history.edits, lent, seen, self.files))

    def _leave(self) -> None:
        self._key, self._stored, self.name = None, {}, ""

    def _touch(self, key: str) -> None:
        with suppress(InputError):  # the first change will say what is wrong
            self.shelf.touch(key)

    def _write(self, save: _Save) -> None:
        if save.state is not self._state and not save.lent and not save.seen:
            return  # a newer state is waiting
        try:
            try:
                self._store(save)
            except Deleted:  # in another tab; what is on this screen becomes a project again
                self._leave()
                self._store(save)
            self.problem = ""
        except InputError as error:
            self.problem = (
                f"Your work is not being kept. {error} Before you leave, use Download → Project file."
            )
        self.on_news()

    def _store(self, save: _Save) -> None:
        state, edits = save.state, save.edits
        key = self._key = self._key or self.shelf.create()
        changes = {(self._page, name): state.get(name, GONE) for name in _differences(state, self._stored)}
        changes |= {(f"{SEEN} {self._page}", kind): stamp for kind, stamp in save.seen.items()}
        for kind, (lender, file) in save.lent.items():
            stamp = changes[f"{SEEN} {self._page}", kind] = secrets.token_hex(6)
            changes |= {(LENT, kind): file, (STAMPS, kind): [lender, stamp]}
        self.shelf.write(key, changes | self._history.changes(edits))
        self._history.mark_stored(edits)
        self.shelf.touch(key)  # a new tab opens the project that was worked on last
        self._stored, entries = state, self.shelf.entries()
        self.name = next((entry.name for entry in entries if entry.id == key), UNTITLED)
        if self.name == UNTITLED and save.files:
            self.shelf.rename(key, name := save.files[0].partition(" (")[0])
            self.name = name
        self.warnings = self.shelf.warnings(entries)


def add_project(shelf: Shelf, project: Project) -> None:
    """As a new project, which is then the open one. Pages that it has not used yet may borrow its files."""
    changes = {(page, name): value for page, state in project.pages.items() for name, value in state.items()}
    for page in project.pages:
        model = project.model(page)
        for kind, slot in SLOTS[page].items():
            changes[f"{SEEN} {page}", kind] = "opened"
            if (file := slot.get(model)) is not None:
                changes |= {(LENT, kind): file, (STAMPS, kind): [page, "opened"]}
    key = shelf.create(project.name)
    try:
        shelf.write(key, changes)
    except InputError:
        shelf.delete(key)
        raise


def _differences(one: dict[str, Any], other: dict[str, Any]) -> set[str]:
    return {
        name for name in one.keys() | other.keys() if not is_same(one.get(name, GONE), other.get(name, GONE))
    }
