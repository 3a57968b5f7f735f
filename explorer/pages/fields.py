"""The fields of a form: made from a model's parameters, or on their own."""

from collections.abc import Callable, Iterable
from typing import Any

import param

from explorer.core import InputError
from explorer.models.base import Model
from explorer.pages.form import Field
from explorer.pages.url import allowed_values
from explorer.plots.tables import tag


def across(*children: Field, **details: Any) -> Field:
    return Field("row", children=children, **details)


def down(*children: Field, **details: Any) -> Field:
    return Field("column", children=children, **details)


def button(label: str, on_click: Callable[[], object], **details: Any) -> Field:
    return Field("button", label, on_edit=lambda _: on_click(), **details)


def note(markup: str = "") -> Field:
    """Shows Markup, which must come from `plots.tables.tag`."""
    return Field("note", value=markup)


def section(title: str) -> Field:
    return note(tag("h3", title, class_="section"))


def text(label: str, **details: Any) -> Field:
    return Field("text", label, value="", **details)


def select(label: str, choices: Iterable[str], **details: Any) -> Field:
    """The first choice is chosen."""
    options = {choice: choice for choice in choices}
    return Field("select", label, value=next(iter(options)), options=options, **details)


def tabs(model: Model, **details: Any) -> Field:
    """A strip of buttons that follows the model's `view` both ways."""
    return control(model, "view").update(kind="tabs", help="", **details)


def control(model: Model, name: str, typed: bool = False) -> Field:
    """A labelled field that follows one parameter both ways. Numbers get a slider unless `typed`."""
    parameter = model.param[name]

    def to_model(value: Any) -> None:
        if type(parameter) is param.Number and value is not None:
            value = round(float(value), 9)
        try:
            setattr(model, name, value)
        except ValueError as error:
            if isinstance(error, InputError) or not isinstance(parameter, param.Number):
                raise InputError(str(error)) from error
            raise InputError(f"Not changed: {allowed_values(parameter)}.") from error

    field = Field("text", parameter.label, parameter.doc or "", getattr(model, name), on_edit=to_model)
    field.disabled = name in model.ignored()
    if isinstance(parameter, param.Boolean):
        field.kind = "switch"
    elif isinstance(parameter, param.Selector):
        field.kind = "checklist" if isinstance(parameter, param.ListSelector) else "select"
        field.options = parameter.get_range()
        model.param.watch(lambda _: field.update(options=parameter.get_range()), name, what="objects")
    elif isinstance(parameter, param.Number):
        field.kind = "number" if typed else "slider"
        field.look = "whole" if isinstance(parameter, param.Integer) else ""

        def follow_range(_: object = None) -> None:
            field.update(bounds=parameter.bounds, step=parameter.step or 1)

        follow_range()
        for detail in ("bounds", "step"):
            model.param.watch(follow_range, name, what=detail)

    def follow(*_: object) -> None:
        now = {"value": getattr(model, name), "disabled": name in model.ignored()}
        if now != {"value": field.value, "disabled": field.disabled}:
            field.update(**now)

    model.param.watch(follow, name)
    model.on_change(follow, follow)
    return field
