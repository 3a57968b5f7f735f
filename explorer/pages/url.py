"""A model's settings to and from a query string."""

import math
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import param

from explorer.core import InputError
from explorer.data.own_methods import method_name
from explorer.models.base import Model
from explorer.models.open_selector import NumbersSelector
from explorer.models.scenario import MIRRORS

NO_PROJECT = "none"
"""As a link's `project`: show the link's own example, and leave the projects alone."""
_NOT_SETTINGS = {"page", "present", "project", "theme"}
_BOOLEANS = {"1": True, "true": True, "0": False, "false": False}


def to_query(page: str, model: Model) -> str:
    return urlencode({"page": page} | _spelled(model), safe=",/:")


def is_link_of(model: Model, query: Mapping[str, str]) -> bool:
    """Whether the link has just the model's settings, as after a reload."""
    known = type(model).param
    return _spelled(model) == {name: text for name, text in query.items() if name in known}


def _spelled(model: Model) -> dict[str, str]:
    return {name: _text(value) for name, value in model.changed_settings().items()}


def apply_query(model: Model, query: Mapping[str, str]) -> list[str]:
    """Set each value that the controls would allow. Returns a sentence for each one that they would not."""
    values, problems = {}, []
    for name in model.shareable():
        if name in query:
            try:
                values[name] = _parsed(model.param[name], query[name])
            except InputError as error:
                problems.append(f"The link's {name} was ignored. {error}")
            except (ValueError, KeyError):
                problems.append(
                    f"The link's {name}={query[name][:40]} was ignored: {allowed_values(model.param[name])}."
                )
    try:
        model.param.update(**values)
    except InputError as error:
        problems.append(str(error))
    for name in sorted(query.keys() - values.keys() - model.shareable().keys() - _NOT_SETTINGS):
        if name in model.param and _text(getattr(model, name)) == query[name]:
            continue
        if name not in MIRRORS or name not in model.param or name in model.setting_values():
            if name.isalpha() and not name.endswith("clid"):  # not what a server or a tracker adds
                problems.append(f"The link's {name[:40]} was ignored: this page takes no such setting.")
        elif name == "budget" and "r" in query:
            problems.append("The link's budget was ignored: r says the same, and was used.")
        else:
            try:
                setattr(model, name, _parsed(model.param[name], query[name]))
            except (ValueError, KeyError):
                problems.append(
                    f"The link's {name}={query[name][:40]} was ignored: {allowed_values(model.param[name])}."
                )
    return problems


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ("/" if value and isinstance(value[0], tuple) else ",").join(map(_text, value))
    if callable(value):  # a server has no such choice, and says so
        return f"own:{method_name(value)}"
    return str(int(value) if isinstance(value, bool) else value)


def _parsed(parameter: Any, text: str) -> object:
    if isinstance(parameter, param.Boolean):
        return _BOOLEANS[text.lower()]
    if isinstance(parameter, param.Selector):
        choices = {_text(choice): choice for choice in parameter.objects}
        if isinstance(parameter, param.ListSelector):
            return [choices[part] for part in dict.fromkeys(text.split(",")) if part]
        if isinstance(parameter, NumbersSelector) and text not in choices:
            return parameter.from_rows([list(map(float, row.split(","))) for row in text.split("/")])
        return choices[text]
    if isinstance(parameter, param.Number):
        value = int(text) if isinstance(parameter, param.Integer) else float(text)
        least, most = parameter.bounds
        if not least <= value <= (math.inf if most is None else most) or value == math.inf:
            raise ValueError
        return value
    return text


def allowed_values(parameter: Any) -> str:
    if isinstance(parameter, param.Boolean):
        return "it must be 1 or 0"
    if isinstance(parameter, NumbersSelector):
        named = "".join(f"{choice}, " for choice in parameter.objects if isinstance(choice, str))
        return f"the choices are {named}or numbers with commas" if named else "it must be numbers with commas"
    if isinstance(parameter, param.Selector):
        return f"the choices are {', '.join(map(_text, parameter.objects))}"
    least, most = parameter.bounds
    kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
    return f"it must be {kind} from {least:,} " + ("up" if most is None else f"to {most:,}")
