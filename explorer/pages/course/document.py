"""One HTML file that holds its controls, all its states, and the script that shows them."""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import param
from markupsafe import Markup

from explorer.pages.course.steps import Settings, Steps
from explorer.pages.panes import static
from explorer.plots.tables import tag

Parts = dict[str, str]
"""A state's HTML by slot. The part "slot:guess" is for that prediction only, and "slot:" for none yet."""

ONE_AT_A_TIME = "On this page one setting changes at a time: moving one puts the others back."
_STYLES = "\n".join(static("content.css", "lessons.css", "course.css")).replace(":host", "body")
(_SCRIPT,) = static("course.js")
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    f"script-src 'sha256-{b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
)


def document(title: str, *body: object) -> bytes:
    """Its policy lets the browser fetch nothing, whatever a lesson's own HTML names."""
    head = Markup(
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" content="{}"><link rel="icon" href="data:,">'
    ).format(_POLICY)
    return (head + tag("title", title) + tag("style", Markup(_STYLES)) + tag("body", *body)).encode()


def slot(name: str) -> Markup:
    return tag("div", data_slot=name)


def control(setting: Any, values: Sequence[Any], moves: str = "") -> Markup:
    """A slider or a list for a parameter's steps. With `moves`, it is another view of that setting."""
    shared = {"name_": moves or setting.name}
    if isinstance(setting, param.Number):
        texts = [f"{value:,}" if isinstance(value, int) else f"{value:g}" for value in values]
        slider = tag(
            "input", type="range", min=0, max=len(values) - 1, data_texts=json.dumps(texts), **shared
        )
        return tag("label", tag("span", f"{setting.label}: ", tag("b")), slider, title=setting.doc or "")
    options = (tag("option", _option_text(setting, value), value=at) for at, value in enumerate(values))
    return tag(
        "label", tag("span", setting.label), tag("select", *options, **shared), title=setting.doc or ""
    )


def layout(heading: Markup, controls: Sequence[Markup], *content: Markup) -> Markup:
    """The slot "story" stays beside the controls on a phone."""
    reset = tag("button", "Reset", id="reset")
    needs_script = tag("noscript", "This page needs JavaScript to show its results.")
    top = tag("header", heading, needs_script, slot("story"))
    return tag("main", top, tag("aside", *controls, reset), tag("article", *content))


def states_script(
    steps: Steps, states: Sequence[tuple[Settings, Parts]], opening: Settings, guess: str = ""
) -> Markup:
    """A setting that a state leaves out has no effect there, and its control is disabled."""
    # States share most of their tags and many of their pictures, so each is stored once.
    pieces: dict[str, int] = {}

    def numbered(html: str) -> list[int]:
        return [pieces.setdefault(piece, len(pieces)) for piece in re.split("(?=<)", html) if piece]

    stored = [
        {"at": positions(steps, settings), "parts": {name: numbered(html) for name, html in parts.items()}}
        for settings, parts in states
    ]
    data = {
        "steps": {name: list(map(str, values)) for name, values in steps.items()},
        "opening": positions(steps, opening),
        "guess": guess,
        "states": stored,
        "pieces": list(pieces),
    }
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", r"\u003c")
    return tag("script", Markup(text), type="application/json", id="states") + tag("script", Markup(_SCRIPT))


def positions(steps: Steps, settings: Mapping[str, Any]) -> dict[str, int]:
    return {name: steps[name].index(value) for name, value in settings.items() if name in steps}


def _option_text(setting: Any, value: Any) -> str:
    if isinstance(setting, param.Boolean):
        return "Yes" if value else "No"
    if isinstance(setting, param.Selector):
        chosen = value if isinstance(setting, param.ListSelector) else [value]
        return ", ".join(label for label, option in setting.get_range().items() if option in chosen) or "None"
    return str(value)
