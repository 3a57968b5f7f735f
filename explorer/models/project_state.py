"""All that a user brought and made for one study. Models read it and edit it, and keep no copy of it."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd
import param

from explorer.data import Constraints, Features, Items, Seeds
from explorer.data.items import as_items
from explorer.data.pictures import without_picture_extension
from explorer.datasets.own_answers import AnswersBatch, OwnAnswers
from explorer.models.base import is_same

UNTITLED, MOST_EDITS = "Untitled project", 50
UPLOAD = "upload"
"""The subject of names, pins and picks that are about the user's own files. Any other subject is an example."""
Place = tuple[str, str]
"""A fact's name, and the key of one of its entries. The key of a fact without entries is empty."""
Changes = Mapping[Place, Any]
"""The new value of each place. None empties it."""
Derived = TypeVar("Derived")


@dataclass(frozen=True, eq=False)
class Operation:
    """One edit of the user's, with what its places held `before`."""

    label: str
    before: Changes


class Entries(param.Dict):
    """A fact whose entries are edited and stored one by one. The dict is replaced, and never changed."""

    def __init__(self, doc: str) -> None:
        super().__init__({}, doc=doc)


class ProjectState(param.Parameterized):
    """The facts of a project, and the operations that Undo can reverse."""

    name: Any = param.String(UNTITLED, constant=False)
    study = param.String(None, allow_None=True, doc="The id of the live study that the answers come from.")
    items = param.ClassSelector(class_=(Items, pd.DataFrame), doc="Items, or the table of `read_items`.")
    images = param.Dict(None, doc="Pictures by item id or file name, as `read_images` gives them.")
    features = param.ClassSelector(class_=Features)
    truth = param.Series(None, allow_None=True, doc="True classes by item id, or matches by pair.")
    batches = Entries("Each AnswersBatch, in the order of arrival.")
    second = param.ClassSelector(class_=AnswersBatch, doc="Answers to compare with.")
    hints = param.ClassSelector(class_=(Seeds, Constraints))
    true_groups = param.DataFrame(None, doc="The truth for the hints, whose groups may overlap.")
    new_items = param.ClassSelector(
        class_=(Features, Items), doc="Items to place in groups that stay as they are."
    )
    waiting = Entries("Hints or true groups that do not fit the items yet, as (file, its name).")
    file_names = Entries("What the files of the features, hints, true groups and new items were called.")
    names = Entries("By subject/name, the items that a name was given to.")
    pins = Entries("By subject/item, some members of the cluster that the item is pinned to.")
    verdicts = Entries("By subject/pair, the user's final word: same, different or unsure.")
    picks = Entries("By subject, the corrections to the seeds, as JSON.")
    sort_edits = Entries("By subject/field, what the user has done to a sort.")
    settings = Entries("By page/setting, each value that the user has chosen.")
    pages = Entries("The pages on which something was loaded or made.")
    history = Entries("By its time, each Operation that can be undone.")

    def __init__(self, **facts: Any) -> None:
        super().__init__(**facts)
        self._derived: dict[Callable[..., Any], tuple[tuple[Any, ...], Any]] = {}

    @property
    def answers(self) -> OwnAnswers | None:
        """All batches as one."""
        return self.derived(OwnAnswers.merged, tuple(self.batches.values())) if self.batches else None

    @property
    def item_ids(self) -> Collection[str]:
        """What the project is about. It is empty until a file says so."""
        if self.answers is not None:
            return self.answers.answers.items
        return next(filter(None, map(ids_in, (self.features, self.items, self.images))), ())

    @property
    def last_operation(self) -> Operation | None:
        return self.history[max(self.history, key=int)] if self.history else None

    def derived(self, make: Callable[..., Derived], *facts: Any) -> Derived:
        """`make(*facts)`, computed once for all tabs, and the same object until the facts change."""
        if make not in self._derived or not is_same(facts, self._derived[make][0]):
            self._derived[make] = facts, make(*facts)
        return self._derived[make][1]

    def about(self, fact: str, subject: str) -> dict[str, Any]:
        """The entries under `subject/`, by the rest of their keys."""
        start, entries = f"{subject}/", getattr(self, fact)
        return {key.removeprefix(start): value for key, value in entries.items() if key.startswith(start)}

    def replacing(self, fact: str, subject: str, entries: Mapping[str, Any]) -> dict[Place, Any]:
        """The changes after which `about` gives these entries."""
        emptied = dict.fromkeys(self.about(fact, subject))
        return {(fact, f"{subject}/{key}"): value for key, value in (emptied | dict(entries)).items()}

    def contents(self) -> dict[Place, Any]:
        """Every place that holds something, apart from the name."""
        found: dict[Place, Any] = {}
        for fact, value in self.param.values().items():
            if isinstance(self.param[fact], Entries):
                found |= {(fact, key): entry for key, entry in value.items()}
            elif value is not None and fact != "name":
                found[fact, ""] = value
        return found

    def apply(self, changes: Changes, label: str = "") -> None:
        """Make the changes at once. With a `label`, they are an operation that can be undone."""
        now = self.contents()
        changes = {place: value for place, value in changes.items() if not is_same(value, now.get(place))}
        if not changes:
            return
        if label:
            times = sorted(map(int, self.history))
            operation = Operation(label, {place: now.get(place) for place in changes})
            changes["history", str(max([time.time_ns(), *times]) + 1)] = operation
            changes |= {("history", str(old)): None for old in times[: 1 - MOST_EDITS]}
        facts: dict[str, Any] = {}
        for (fact, key), value in changes.items():
            if not isinstance(self.param[fact], Entries):
                facts[fact] = value
                continue
            entries = facts.setdefault(fact, dict(getattr(self, fact)))
            entries[key] = value
            if value is None:
                del entries[key]
        type(self)(**facts)  # refuses a wrong type before anything is changed
        self.param.update(facts)

    def undo(self) -> Operation | None:
        """Reverse the last operation, and return it."""
        if (operation := self.last_operation) is not None:
            self.apply({**operation.before, ("history", max(self.history, key=int)): None})
        return operation

    def __getstate__(self) -> Any:
        # Param's own state includes the watchers, and with them every model and page.
        return self.param.values()

    def __setstate__(self, facts: Any) -> None:
        type(self).__init__(self, **facts)


def whole(**facts: Any) -> dict[Place, Any]:
    """The changes that set facts without entries."""
    return {(fact, ""): value for fact, value in facts.items()}


def ids_in(file: Any) -> Collection[str]:
    """The items that a file names, without the extensions of pictures."""
    match file:
        case Features():
            ids: Any = file.items
        case Items() | pd.DataFrame():
            ids = as_items(file).ids
        case pd.Series():
            ids = file.index.to_frame().to_numpy().ravel()
        case _:
            ids = file or ()
    return [without_picture_extension(str(item)) for item in ids]
