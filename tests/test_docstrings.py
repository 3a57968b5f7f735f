"""Every callable that the manual names says what each argument is, and what it returns."""

import inspect
import re
from enum import Enum
from importlib import import_module

import param
import pytest

from tests.release.record import manual
from tests.test_docs import PACKAGES

SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)


def public_callables():
    """Each callable of an `__all__`, and those of our methods on its classes that the manual names."""
    found = {}
    for package in map(import_module, PACKAGES):
        for value in filter(callable, (getattr(package, name) for name in package.__all__)):
            found[value] = value.__qualname__
            if inspect.isclass(value):
                for name, member in vars(value).items():
                    method = getattr(member, "__func__", member)
                    if name in manual() and inspect.isfunction(method) and is_ours(method):
                        found[getattr(value, name)] = f"{value.__qualname__}.{name}"
    return [pytest.param(value, id=name) for value, name in found.items()]


def is_ours(function):
    return function.__module__.startswith("explorer.")


def sections(docstring):
    _, *parts = SECTION.split(inspect.cleandoc(docstring))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def described_names(section):
    """The names of the entries `a, b : text`, whose text may also start on the next line."""
    entries = re.findall(r"^([\w*]+(?:, [\w*]+)*)(?: :\s+\S|\n +\S)", section, re.M)
    return {name.lstrip("*") for entry in entries for name in entry.split(", ")}


def arguments(value):
    if inspect.isclass(value) and issubclass(value, Enum | Exception | param.Parameterized):
        return own_arguments(value)
    return {name for name in inspect.signature(value).parameters if name != "self" and name[0] != "_"}


def own_arguments(cls):
    """What a class's own `__init__` names, apart from Param's Parameters, which have their `doc`."""
    init = vars(cls).get("__init__")
    named = list(inspect.signature(init).parameters.values())[1:] if init else []
    return {each.name for each in named if each.kind != each.VAR_KEYWORD} - set(getattr(cls, "param", ()))


def returns_something(value):
    return not inspect.isclass(value) and inspect.signature(value).return_annotation not in (None, "None")


def faults(value):
    # As in `help`, a method without a docstring has that of the method that it overrides.
    docstring = value.__doc__ if inspect.isclass(value) else inspect.getdoc(value)
    if not (docstring or "").strip():
        return ["no docstring"]
    parts = sections(docstring)
    undescribed = arguments(value) - described_names(parts.get("Parameters", ""))
    found = [f"{name} is not under Parameters" for name in sorted(undescribed)]
    if returns_something(value) and not (parts.get("Returns") or parts.get("Yields") or "").strip():
        found.append("no Returns")
    if inspect.isclass(value) and issubclass(value, param.Parameterized):
        declared = (name for name in vars(value) if name in value.param and name != "name")
        found += [f"{name} has no doc" for name in declared if name[0] != "_" and not value.param[name].doc]
    return found


@pytest.mark.parametrize("value", public_callables())
def test_arguments_and_results_are_described(value):
    assert faults(value) == []


def test_what_is_missing_is_named():
    def scale(values, low, high, *more, clip=False) -> list:
        """Scale the values, and clip them.

        Parameters
        ----------
        values : array
            The numbers.
        low, high : the range.
        *more :
        """

    class Model(param.Parameterized):
        """A model."""

        described = param.Number(doc="A number.")
        bare = param.Number()

    assert faults(scale) == ["clip is not under Parameters", "more is not under Parameters", "no Returns"]
    assert faults(Model) == ["bare has no doc"]
    assert faults(lambda: None) == ["no docstring"]
