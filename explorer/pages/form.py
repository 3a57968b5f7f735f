"""Any number of controls as one component.

A Panel widget for each control would cost more to build, send and draw than all the rest of a page.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import panel as pn
import param

from explorer.core import InputError
from explorer.pages.component import Component
from explorer.pages.panes import static

_ids = count()
_DESCRIBED = "id", "kind", "label", "help", "value", "bounds", "step", "look", "width", "disabled"
_STYLES = static("content.css", "form.css")


@dataclass(eq=False)
class Field:
    """One control, or a group of them. Set an attribute and the browser follows; `on_edit` hears only the user."""

    kind: str
    """"row", "column", "fold", or one of the kinds in static/fields.js."""
    label: str = ""
    help: str = ""
    value: Any = None
    options: Mapping[str, Any] = field(default_factory=dict)
    bounds: tuple[float | None, float | None] = (None, None)
    step: float = 1
    children: Sequence["Field"] = ()
    look: str = ""
    """Classes from static/form.css."""
    width: int | None = None
    disabled: bool = False
    visible: bool = True
    on_edit: Callable[[Any], object] = lambda value: None
    id: int = field(default_factory=_ids.__next__, init=False)
    form: "Form | None" = field(default=None, init=False, repr=False)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if self.form is not None and name != "form" and not name.startswith("_"):
            self.form.refresh()

    def update(self, **values: Any) -> "Field":
        vars(self).update(values)
        if self.form is not None:
            self.form.refresh()
        return self

    def changing(self) -> AbstractContextManager[None]:
        """Describe the form to the browser once, after many changes."""
        return nullcontext() if self.form is None else self.form.changing()

    def shown(self) -> Iterator["Field"]:
        """This field and those inside it, but for hidden ones."""
        if self.visible:
            yield self
            for child in self.children:
                yield from child.shown()

    def describe(self) -> dict[str, Any]:
        description = {name: getattr(self, name) for name in _DESCRIBED}
        if self.options:
            chosen = self.value if self.kind == "checklist" else [self.value]
            description["options"] = list(self.options)
            description["value"] = [label for label, option in self.options.items() if option in chosen]
        if self.children:
            description["children"] = [child.describe() for child in self.children if child.visible]
        return description

    def edit(self, value: Any) -> None:
        """Take what the browser sent, unless this kind of field could not have sent it."""
        match self.kind, value:
            case "select" | "tabs", str() if value in self.options:
                value = self.options[value]
            case "checklist", list():
                value = [option for label, option in self.options.items() if label in value]
            case (
                ("slider" | "number", int() | float() | None) | ("switch", bool()) | ("text" | "lines", str())
            ):
                pass
            case "grid", dict():
                pass
            case "button", _:
                self.on_edit(None)
                return
            case _:
                return
        before, self.value = self.value, value
        try:
            if value != before:
                self.on_edit(value)
        except InputError as error:
            self.value = before
            self.complain(str(error))

    def complain(self, problem: str) -> None:
        """Show a problem under the field, until the user's next click or key."""
        if self.form is not None:
            self.form.send({"id": self.id, "problem": problem})

    def receive(self, message: dict[str, Any]) -> None:
        """Take a part of something too large for `edit`."""


class Form(Component):
    """Shows fields from top to bottom, as the browser's own inputs."""

    description = param.String(doc="The fields as JSON, and the number of the last edit that they reflect.")
    edits = param.List(doc="[number, field id, value] of every edit that the browser has not seen reflected.")

    _esm = "\n".join(static("menus.js", "help.js", "upload.js", "fields.js", "form.js"))

    def __init__(self, *fields: Field, stylesheets: Sequence[str] = (), **layout: Any) -> None:
        self._root, self._heard, self._editing = Field("column", children=fields), 0, False
        layout = {"sizing_mode": "stretch_width", "margin": 0} | layout
        super().__init__(description=self._describe(), stylesheets=[*_STYLES, *stylesheets], **layout)
        self.param.watch(self._on_edits, "edits")

    def refresh(self) -> None:
        if not self._editing:
            self.description = self._describe()

    @contextmanager
    def changing(self) -> Iterator[None]:
        nested, self._editing = self._editing, True
        try:
            yield
        finally:
            self._editing = nested
            self.refresh()

    def receive(self, message: dict[str, Any]) -> None:
        # Edits come as messages, because Panel waits up to 50 ms before it passes on a changed parameter.
        if isinstance(message.get("edits"), list):
            with pn.io.hold():
                self.edits = message["edits"]
        elif target := self._usable(message.get("id")):
            target.receive(message)

    def _describe(self) -> str:
        waiting = [self._root]
        while waiting:
            waiting[-1].form = self
            waiting += waiting.pop().children
        return json.dumps({"heard": self._heard, "root": self._root.describe()}, separators=(",", ":"))

    def _usable(self, key: object) -> Field | None:
        return next((shown for shown in self._root.shown() if shown.id == key and not shown.disabled), None)

    def _on_edits(self, _: object) -> None:
        with pn.io.hold(), self.changing():
            for edit in self.edits:
                match edit:
                    case [int(number), key, value] if number > self._heard:
                        self._heard = number
                        if target := self._usable(key):
                            target.edit(value)
