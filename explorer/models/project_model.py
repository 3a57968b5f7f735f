"""What the five models of a study share: they hold settings, and read all else from one project."""

import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any, ClassVar

import param

from explorer.analysis.same_study import are_other_items, is_same_study, overlap
from explorer.core import InputError
from explorer.data import Answers
from explorer.datasets.own_answers import AnswersBatch, OwnAnswers
from explorer.models.base import HIDDEN, Model, is_same, without
from explorer.models.grouped_items import following
from explorer.models.project_state import Changes, Place, ProjectState, ids_in, whole

_BESIDE_ANSWERS = ("truth", "items", "features", "images")


class Fact(param.Parameter):
    """One of the project's files, as a model's parameter. To read it reads the project, and to set it is an edit."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(None, precedence=HIDDEN, doc="The project's.")

    def __get__(self, model: Any, model_type: Any = None) -> Any:
        return None if model is None else getattr(model.project, self.name)

    def __set__(self, model: Any, file: Any) -> None:
        file = None if isinstance(file, dict) and not file else file
        with model._editing():
            if file is not getattr(model, self.name):
                label = f"{'removing' if file is None else 'loading'} the {self.name}"
                model.edit(label, {(self.name, ""): file, ("file_names", self.name): None})
            super().__set__(model, file)


class ProjectModel(Model):
    """The project's files, such as `truth`, may be given and set as if they were the model's own."""

    project: Any = param.ClassSelector(
        class_=ProjectState, precedence=HIDDEN, doc="Owns the files, names and pins. By default a new one."
    )

    page: ClassVar[str]
    reads: ClassVar[tuple[str, ...]]
    """The facts that this model uses."""
    with_own_answers: ClassVar[dict[str, Any]] = {}
    """The settings with which it shows the project's answers."""

    def __init__(self, **values: Any) -> None:
        files = {
            name: values.pop(name)
            for name in list(values)
            if name in (*_BESIDE_ANSWERS, "pins") and hasattr(type(self), name)
        }
        project = values.pop("project", None) or ProjectState()
        super().__init__(project=project, **values)
        self.is_editing = False
        """True while settings only follow an edit of the project."""
        self.relay: Callable[[Callable[[], None]], object] = lambda follow: follow()
        """How the model hears of an edit. A page has it wait until the page may be changed."""
        self._watcher: Any = None
        self._seen: dict[str, Any] = {}
        with self._editing():
            self._watch_project()
            self.param.update({n: value for n, value in self.suggested().items() if n not in values})
        for name, file in files.items():
            setattr(self, name, file)

    def suggested(self) -> dict[str, Any]:
        """The settings that the project's files call for. They are taken whenever those files change.

        Returns
        -------
        dict
        """
        return {}

    def setting_values(self) -> dict[str, Any]:
        return without(super().setting_values(), "project", *_BESIDE_ANSWERS)

    def kept_settings(self) -> dict[str, Any]:
        """The settings that a project keeps. It holds no code, so a user's function gives way to the default."""
        values = without(self.setting_values(), "study")
        return {n: type(self).param[n].default if callable(value) else value for n, value in values.items()}

    def usual_settings(self) -> dict[str, Any]:
        """What the kept settings are until the user chooses."""
        return {name: type(self).param[name].default for name in self.kept_settings()} | self.suggested()

    def appearance(self) -> dict[str, Any]:
        return without(super().appearance() | self.facts(*self.reads), *self.inputs())

    def facts(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self.project, name) for name in names}

    def reset(self) -> None:
        changed = self.changed_settings()
        with param.parameterized.batch_call_watchers(self):
            super().reset()
            self.param.update({name: value for name, value in self.suggested().items() if name in changed})

    def edit(self, label: str, changes: Changes, **settings: Any) -> None:
        """One operation on the project, and the settings that go with it."""
        with self._editing():
            self.project.apply(
                {("pages", self.page): True, **following(self.project, changes), **changes}, label
            )
            self._take_suggestions()
            self.param.update(settings)

    def begin_project(self, changes: Changes, **settings: Any) -> None:
        """Go on in a new project. Files that were loaded ahead of it are taken back from the old one."""
        old, new = self.project, ProjectState()
        new.apply({("pages", self.page): True, **changes})
        with self._editing():
            while (last := old.last_operation) and _has_moved(old, last.before, changes):
                old.undo()
            self.project = new
            self._watch_project()
            self._take_suggestions()
            # A pretrained model was chosen for the old items.
            encoder = {"encoder": type(self).param.encoder.default} if "encoder" in self.param else {}
            self.param.update(encoder | self.suggested() | settings)

    def load_items(self, items: Any) -> None:
        """If other pages use the project for other items, these begin a new one."""
        if self._is_shared() and are_other_items(ids_in(self.project.item_ids), ids_in(items)):
            self.begin_project(whole(items=items))
        else:
            self.edit("loading the items", whole(items=items))

    def load_answers(
        self,
        batch: AnswersBatch,
        new_project: bool | None = None,
        bring: Collection[str] = (),
        **settings: Any,
    ) -> None:
        """Put a batch in place of the project's answers. Answers about other items begin a new project."""
        project, ids, changes = self.project, ids_in(batch.answers.items), {new_batch_place(): batch}
        settings |= self.with_own_answers
        if new_project is None and project.answers is not None:
            new_project = not is_same_study(project.answers.answers, batch.answers)
        elif new_project is None:
            new_project = self._is_shared() and not bring and not overlap(ids_in(project.item_ids), ids)
        if not new_project:
            emptied = {("batches", key): None for key in project.batches} | whole(study=None)
            self.edit(f"loading {batch.name}", emptied | changes, **settings)
            return
        # A file that fits the new items better was loaded ahead of their answers.
        old_ids, files = ids_in(project.item_ids), {name: getattr(project, name) for name in _BESIDE_ANSWERS}
        ahead = {
            n for n, file in files.items() if overlap(ids_in(file), ids) > overlap(ids_in(file), old_ids)
        }
        ahead |= {"images"} if "items" in ahead else set()  # it may name the pictures
        self.begin_project(changes | whole(**{name: files[name] for name in (*ahead, *bring)}), **settings)

    def load_batch(self, batch: AnswersBatch, replacing: Answers | None = None) -> None:
        """Add a batch to the project's answers, or put it in place of the one that holds `replacing`."""
        batches = self.project.batches
        place = next(
            (("batches", k) for k, b in batches.items() if b.answers is replacing), new_batch_place()
        )
        self.project.derived(OwnAnswers.merged, tuple((batches | {place[1]: batch}).values()))  # may ask
        self.edit(f"adding {batch.name}", {place: batch}, **self.with_own_answers)

    def leave_project(self) -> None:
        """Stop following it, so that a project that lives on does not keep this model alive."""
        if self._watcher is not None:
            self._watcher.inst.param.unwatch(self._watcher)
        self._watcher = None

    def __copy__(self) -> "ProjectModel":
        return type(self)(**self.param.values() | {"project": copy(self.project)})

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """Listeners hear of the edit and of the settings that follow it as one change."""
        nested, self.is_editing = self.is_editing, True
        try:
            with param.parameterized.batch_call_watchers(self):
                yield
            if not nested:
                self._announce_change()
        finally:
            self.is_editing = nested

    def _is_shared(self) -> bool:
        return bool(self.project.pages.keys() - {self.page} and self.project.item_ids)

    def _watch_project(self) -> None:
        self.leave_project()
        self._watcher = self.project.param.watch(self._on_project, list(self.reads))
        self._seen = self.suggested()

    def _on_project(self, *_: Any) -> None:
        if not self.is_editing:
            self.relay(self._follow_project)

    def _follow_project(self) -> None:
        with self._editing():
            self._take_suggestions()

    def _take_suggestions(self) -> None:
        before, self._seen = self._seen, self.suggested()
        self.param.update({n: value for n, value in self._seen.items() if not is_same(value, before.get(n))})


def new_batch_place() -> Place:
    return "batches", secrets.token_hex(6)


def check_label(label: int, k: int) -> None:
    if not 0 <= label < k:
        raise InputError(f"There is no label {label}: labels run from 0 to {k - 1}.")


def _has_moved(old: ProjectState, places: Mapping[Place, Any], changes: Changes) -> bool:
    """Whether all that an operation brought to the old project is among the new one's files."""
    moved, now = {id(value) for value in changes.values()}, old.contents()
    brought = [now.get(place) for place in places if place[0] not in ("pages", "file_names")]
    return bool(brought) and all(value is not None and id(value) in moved for value in brought)
