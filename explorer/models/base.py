"""What all Param models share: inputs in, a result out, with or without a page."""

from collections import deque
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, ClassVar

import param
from param.parameterized import discard_events

from explorer.core import MAX_SEED, InputError, Progress, no_progress
from explorer.models.lazy import LazyParameterized, LazyResult

Job = Callable[[Progress], Iterator[Any]]
"""Computes from a snapshot of the inputs. It yields ever more complete results; the last is final."""

HIDDEN = -1
"""The precedence of a parameter that `pn.Param` leaves out of its form."""

_NOT_COPIED = {*vars(param.Parameterized()), "_inputs", "_known"}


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
    revision = param.Integer(0, precedence=HIDDEN, doc="Goes up by one whenever the inputs change.")
    result: Any = LazyResult(precedence=HIDDEN, doc="The result for the current inputs.")

    view_options: ClassVar[tuple[str, ...]] = ()
    """Parameters that change how the result is shown, not the result."""
    mirrors: ClassVar[tuple[str, ...]] = ()
    """Parameters that only restate others."""
    places: ClassVar[tuple[str, ...]] = ("view", "lesson", "study")
    """Parameters that say where the user is."""
    follows_view: ClassVar[tuple[str, ...]] = ()
    """Parameters that the open view sets."""
    disabling: ClassVar[tuple[str, ...]] = ()
    """View options that `ignored` depends on."""
    unkept: ClassVar[tuple[str, ...]] = ()
    """Parameters that a project leaves out."""

    _restoring = False

    _inputs: dict[str, Any] = {}
    """The inputs at this revision. A watcher of an input still finds the old values here."""
    _known: tuple[dict[str, Any], Any] = ({}, None)
    """The last result, after the inputs that it is for."""

    def __init__(self, **values: Any) -> None:
        if unknown := set(values) - set(type(self).param):
            raise TypeError(f"{type(self).__name__} has no input called {', '.join(sorted(unknown))}.")
        super().__init__(**values)
        self._inputs = self.inputs()
        # Late, so that a change and the changes that it brings along are one revision.
        self.param.watch(self._announce_change, list(self._inputs), precedence=10)

    def job(self) -> Job:
        """The computation of the result, to run elsewhere. Later changes of the inputs do not affect it.

        Returns
        -------
        callable
            Takes a progress callback, and yields ever more complete results.
        """
        raise NotImplementedError

    def remember(self, result: Any) -> None:
        """Keep a result that was computed elsewhere, and tell those who listen to `result`.

        Parameters
        ----------
        result : object
            The last value of a `job` for the current inputs.
        """
        self._known = (self.inputs(), result)
        self.result = result

    def inputs(self) -> dict[str, Any]:
        """All that the result depends on.

        Returns
        -------
        dict
            Values by parameter name.
        """
        left_out = {"name", "revision", *self.view_options, *self.mirrors}
        return {
            name: copy(value) if isinstance(value, list) else value
            for name, value in self.param.values().items()
            if name not in left_out
        }

    def ignored(self) -> set[str]:
        """The inputs that have no effect in the current state.

        Returns
        -------
        set of str
            Parameter names.
        """
        return set()

    def shareable(self) -> dict[str, Any]:
        """The settings that a link can carry: everything but files.

        Returns
        -------
        dict
            Values by parameter name.
        """
        plain = (param.Number, param.Boolean, param.Selector, param.String)
        left_out = {"name", "revision", *self.mirrors}
        declared = type(self).param
        return {n: getattr(self, n) for n in declared if n not in left_out and isinstance(declared[n], plain)}

    def changed_settings(self) -> dict[str, Any]:
        """The seed, and each shareable setting that differs from its default.

        Returns
        -------
        dict
            Values by parameter name.
        """
        defaults = type(self).param
        return {
            n: value for n, value in self.shareable().items() if n == "seed" or value != defaults[n].default
        }

    def reset(self) -> None:
        """Put the settings back to their defaults. Files and the open view stay."""
        changed = self.changed_settings().keys() - set(self.places)
        self.param.update({name: copy(type(self).param[name].default) for name in changed})

    def kept(self) -> list[str]:
        """The parameters that a project keeps.

        Returns
        -------
        list of str
        """
        left_out = {"name", "revision", "result", *self.mirrors, *self.unkept}
        return [name for name in type(self).param if name not in left_out]

    def state(self) -> dict[str, Any]:
        """All that the user brought and made: each kept value that is not its default.

        Returns
        -------
        dict
            Values by parameter name.
        """
        declared = type(self).param
        return {
            n: getattr(self, n) for n in self.kept() if not is_same(getattr(self, n), declared[n].default)
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go back to a `state`, in one step.

        Parameters
        ----------
        state : dict
        """
        if unknown := set(state) - set(self.kept()):
            raise InputError(f"{type(self).__name__} has no setting called {', '.join(sorted(unknown))}.")
        declared = type(self).param
        wanted = {name: state.get(name, copy(declared[name].default)) for name in self.kept()}
        self._restoring = True
        try:
            self.param.update(
                {n: value for n, value in wanted.items() if not is_same(value, getattr(self, n))}
            )
        finally:
            self._restoring = False

    def table(self) -> Any:
        """The result's main table, under the user's names.

        Returns
        -------
        DataFrame
        """
        return self.result.to_frame()

    def file_lines(self) -> list[str]:
        """Python that gives a new `model` this one's files, through `explorer.files`.

        Returns
        -------
        list of str
            Lines of code.
        """
        return []

    def __getstate__(self) -> Any:
        # Param's own state includes every watcher, and with them the pages and widgets of the original.
        return self.param.values(), {n: value for n, value in vars(self).items() if n not in _NOT_COPIED}

    def __setstate__(self, state: Any) -> None:
        values, attributes = state
        type(self).__init__(self, **values)
        self.__dict__.update(attributes)

    def _current_result(self) -> Any:
        inputs = self.inputs()
        if not _same(inputs, self._known[0]):
            self._known = (inputs, final_result(self.job()))
            if _same(inputs, self._inputs):  # otherwise a change is under way, and will announce this result
                with discard_events(self):
                    self.result = self._known[1]
        return self._known[1]

    def _is_result(self, value: Any) -> bool:
        return value is self._known[1]

    def _announce_change(self, *events: Any) -> None:
        inputs = self.inputs()
        if any(event.type == "triggered" for event in events):  # as after a table was edited in place
            self._inputs, self._known = {}, ({}, None)
        if _same(inputs, self._inputs):
            return
        news = {"revision": self.revision + 1}
        try:
            if self.param.watchers.get("result", {}).get("value"):
                news["result"] = self.result
        finally:
            self._inputs = inputs
            self.param.update(news)


def is_same(new: Any, old: Any) -> bool:
    """Settings are compared by value, and tables and answers by identity."""
    plain = int | float | str | list
    if isinstance(new, dict) and isinstance(old, dict) and not new and not old:
        return True
    return new is old or (isinstance(new, plain) and isinstance(old, plain) and new == old)


def _same(inputs: dict[str, Any], earlier: dict[str, Any]) -> bool:
    return inputs.keys() == earlier.keys() and all(
        is_same(new, earlier[name]) for name, new in inputs.items()
    )
