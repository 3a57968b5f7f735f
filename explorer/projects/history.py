"""The edits that Undo can take back on one page. They are stored with the project, so they outlive a reload."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

from explorer.core import InputError
from explorer.projects.store import GONE, UNDO, Shelf

MOST_EDITS = 50
Edit = tuple[list[str], dict[str, Any]]
"""The names of the values that changed, and what they were before. One that was at its default has no entry."""
Edits = Mapping[str, Edit | None]
"""By time, oldest first. None stands for an edit of an earlier visit, which is read only when it is undone."""


class History:
    """`edits` is replaced and never changed, so the thread that stores it may hold on to it."""

    def __init__(self, page: str) -> None:
        self.edits: Edits = {}
        self._row = f"{UNDO} {page}"
        self._stored: set[str] = set()

    def load(self, shelf: Shelf, key: str) -> None:
        self.edits = dict.fromkeys(sorted(shelf.texts(key, self._row), key=int))
        self._stored = set(self.edits)

    def record(self, names: Iterable[str], before: dict[str, Any]) -> None:
        edit = sorted(names), {name: before[name] for name in names if name in before}
        when = max([time.time_ns(), *(int(earlier) + 1 for earlier in self.edits)])
        self.edits = dict([*self.edits.items(), (str(when), edit)][-MOST_EDITS:])

    def undone(self, state: dict[str, Any], shelf: Shelf, key: str | None) -> dict[str, Any]:
        """The state without the last edit."""
        *earlier, (when, edit) = self.edits.items()
        self.edits = dict(earlier)
        if edit is None:
            texts = shelf.texts(key, self._row) if key else {}
            if when not in texts:
                self.edits = {when: edit for when, edit in earlier if when in texts}
                raise InputError("Another tab has undone that change, or it is no longer kept.")
            edit = shelf.value(str(key), texts[when])
        names, before = edit
        return {name: value for name, value in state.items() if name not in names} | before

    def changes(self, edits: Edits) -> dict[tuple[str, str], Any]:
        """What to write, for the project to hold just these edits."""
        return {(self._row, when): edits.get(when) or GONE for when in self._stored ^ edits.keys()}

    def mark_stored(self, edits: Edits) -> None:
        self._stored = set(edits)
