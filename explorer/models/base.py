"""What all Param models share: inputs in, a result out, with or without a page."""

from collections import deque
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import param
from param.parameterized import discard_events

from explorer.core import MAX_SEED, Progress, no_progress
from explorer.models.lazy import LazyParameterized, LazyResult
from explorer.models.open_selector import OpenSelector

Job = Callable[[Progress], Iterator[Any]]
"""Computes from a snapshot of the inputs. It yields ever more complete results; the last is final."""

HIDDEN = -1
"""The precedence of a parameter that `pn.Param` leaves out of its form."""

_PLACES = {"view", "lesson", "study"}
"""Settings that say where the user is."""


def final_result(job: Job, progress: Progress = no_progress) -> Any:
    return deque(job(progress), maxlen=1)[0]


class Model(LazyParameterized):
    """Set inputs, read `result`.

    `result` is a Parameter that is computed when it is read, and kept until an input changes. While
    something watches or depends on it, each change of the inputs computes it at once, and inputs that
    allow no result raise their InputError where they are set.

    A copy or a pickle has the model's settings and files, but neither its result nor its listeners.
    A subclass that keeps inputs in step with each other does so with `param.depends(..., watch=True)`,
    which runs before anyone else hears of the change.

    Parameters
    ----------
    **values
        The inputs that differ from their defaults.
    """

    seed = param.Integer(
        0,
        bounds=(0, MAX_SEED),
        softbounds=(0, 100),
        precedence=1,
        label="Seed",
        doc="Another seed gives another random draw.",
    )
    _revision = param.Integer(0, precedence=HIDDEN, doc="Goes up by one whenever the inputs change.")
    _redraws = param.Integer(0, precedence=HIDDEN, doc="Goes up by one whenever the appearance changes.")
    result: Any = LazyResult(precedence=HIDDEN, doc="The result for the current inputs.")

    _inputs: dict[str, Any] = {}
    """The inputs at this revision. A watcher of an input still finds the old values here."""
    _known: tuple[dict[str, Any], Any] = ({}, None)
    """The last result, after the inputs that it is for."""

    def __init__(self, **values: Any) -> None:
        if unknown := set(values) - set(type(self).param):
            raise TypeError(f"{type(self).__name__} has no input called {', '.join(sorted(unknown))}.")
        # A model has menus of its own, to add to, only once it is made.
        chosen = {n: value for n, value in values.items() if isinstance(type(self).param[n], OpenSelector)}
        super().__init__(**without(values, *chosen))
        with discard_events(self):
            for name, value in chosen.items():
                setattr(self, name, value)
        self._inputs, self._appearance = self.inputs(), self.appearance()
        # Late, so that a change and the changes that it brings along are one revision.
        self.param.watch(self._announce_change, list(self.setting_values()), precedence=10)

    def job(self) -> Job:
        """The computation of the result, to run elsewhere. Later changes of the inputs do not affect it."""
        raise NotImplementedError

    def remember(self, result: Any) -> None:
        """Keep the last value of a `job` that ran elsewhere, and tell those who listen to `result`."""
        self._known = (self.inputs(), result)
        self.result = result

    def setting_values(self) -> dict[str, Any]:
        """All that the user can set, by parameter name."""
        return {
            name: copy(value) if isinstance(value, list) else value
            for name, value in self.param.values().items()
            if name != "name" and not name.startswith("_")
        }

    def inputs(self) -> dict[str, Any]:
        """All that the result depends on, by name. A subclass leaves out what only changes how it is shown."""
        return self.setting_values()

    def appearance(self) -> dict[str, Any]:
        """All that changes how the result is shown, and not the result."""
        inputs = self.inputs()
        return {name: value for name, value in self.setting_values().items() if name not in inputs}

    def on_change(self, inputs: Callable[[], object], appearance: Callable[[], object] | None = None) -> None:
        """Have a function called after each change of the inputs, and another after each of the appearance."""
        self.param.watch(lambda _: inputs(), "_revision")
        if appearance is not None:
            self.param.watch(lambda _: appearance(), "_redraws")

    def ignored(self) -> set[str]:
        """The inputs that have no effect in the current state."""
        return set()

    def shareable(self) -> dict[str, Any]:
        """The settings that a link can carry: everything but files."""
        plain = (param.Number, param.Boolean, param.Selector, param.String)
        declared, values = type(self).param, self.setting_values()
        return {
            name: values[name] for name in declared if name in values and isinstance(declared[name], plain)
        }

    def changed_settings(self) -> dict[str, Any]:
        """The seed, and each shareable setting that differs from its default."""
        defaults = type(self).param
        return {
            n: value for n, value in self.shareable().items() if n == "seed" or value != defaults[n].default
        }

    def reset(self) -> None:
        """Put the settings back to their defaults. Files and the open view stay."""
        changed = self.changed_settings().keys() - _PLACES
        self.param.update({name: copy(type(self).param[name].default) for name in changed})

    def table(self) -> Any:
        """The result's main table, under the user's names.

        Returns
        -------
        DataFrame
        """
        return self.result.to_frame()

    def file_lines(self) -> list[str]:
        """Python that gives a new `model` this one's files, through `explorer.files`."""
        return []

    def __getstate__(self) -> Any:
        # Param's own state includes every watcher, and with them the pages and widgets of the original.
        return self.param.values()

    def __setstate__(self, values: Any) -> None:
        type(self).__init__(self, **values)

    def _current_result(self) -> Any:
        inputs = self.inputs()
        if not is_same(inputs, self._known[0]):
            self._known = (inputs, final_result(self.job()))
            if is_same(
                inputs, self._inputs
            ):  # otherwise a change is under way, and will announce this result
                with discard_events(self):
                    self.result = self._known[1]
        return self._known[1]

    def _is_result(self, value: Any) -> bool:
        return value is self._known[1]

    def _announce_change(self, *events: Any) -> None:
        inputs, appearance = self.inputs(), self.appearance()
        if any(event.type == "triggered" for event in events):  # as after a table was edited in place
            self._inputs, self._known = {}, ({}, None)
        news: dict[str, Any] = {}
        if not is_same(appearance, self._appearance):
            self._appearance, news["_redraws"] = appearance, self._redraws + 1
        try:
            if not is_same(inputs, self._inputs):
                news["_revision"] = self._revision + 1
                if self.param.watchers.get("result", {}).get("value"):
                    news["result"] = self.result
        finally:
            self._inputs = inputs
            self.param.update(news)


def is_same(new: Any, old: Any) -> bool:
    """Settings and collections are compared by value, and tables and answers by identity."""
    if new is old:
        return True
    if isinstance(new, dict) and isinstance(old, dict):
        return new.keys() == old.keys() and all(is_same(value, old[key]) for key, value in new.items())
    if isinstance(new, list | tuple) and isinstance(old, list | tuple):
        return len(new) == len(old) and all(map(is_same, new, old))
    plain = int | float | str | bytes
    return isinstance(new, plain) and isinstance(old, plain) and new == old


def without(values: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
