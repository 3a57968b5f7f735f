"""A lesson as one HTML file that keeps its prediction and its main slider, through precomputed states."""

import hashlib
from base64 import b64encode
from typing import Any

import numpy as np
import param
from markupsafe import Markup

from explorer.core import Progress, progress_between
from explorer.models.base import final_result
from explorer.pages.lessons.lesson import Finding, Lesson
from explorer.pages.lessons.verdicts import verdict
from explorer.pages.panes import static
from explorer.plots.static import static_html
from explorer.plots.tables import card, headline, tag

_STATES = 9
_STYLES = "\n".join(static("content.css", "lessons.css", "saved_lesson.css")).replace(":host", "body")
(_SCRIPT,) = static("saved_lesson.js")
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    f"script-src 'sha256-{b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
)


def saved_lesson(lesson: Lesson, progress: Progress) -> bytes:
    settings = {name: getattr(lesson, name) for name in ("seed", *lesson.settings())}
    main = lesson.main_setting or next(iter(lesson.settings()), "seed")
    stops = _stops(lesson.param[main], settings[main])
    states = []
    for at, (label, value) in enumerate(stops.items()):
        job = type(lesson)(**settings | {main: value}).job()
        states.append(
            _state(lesson, final_result(job, progress_between(progress, at / len(stops), 1)), label)
        )
    start = list(stops.values()).index(settings[main])
    slider = tag("input", type="range", min=0, max=len(stops) - 1, value=start)
    choices = (tag("button", label, value=key) for key, label in lesson.choices.items())
    fixed = ", ".join(f"{name} = {value}" for name, value in settings.items() if name != main)
    body = tag(
        "body",
        headline(lesson.title, simulated=True),
        tag("label", f"{lesson.param[main].label}: ", tag("output"), slider),
        tag("p", id="story"),
        tag("h3", "Predict: ", lesson.question, class_="question"),
        tag("div", *choices, id="choices"),
        tag("main"),
        *states,
        tag("p", f"From Cluster Explorer. Other settings: {fixed}.", class_="muted"),
        tag("script", Markup(_SCRIPT)),
        data_guess=lesson.guess,
    )
    head = Markup(
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        '<meta http-equiv="Content-Security-Policy" content="{}">'
    ).format(_POLICY)
    return (head + tag("title", lesson.title) + tag("style", Markup(_STYLES)) + body).encode()


def _stops(setting: Any, now: Any) -> dict[str, Any]:
    """The slider's values by their labels, with the present one among them."""
    if isinstance(setting, param.Selector):
        return dict(setting.get_range())
    if not isinstance(setting, param.Number) or setting.name == "seed":
        return {str(now): now}
    low, high = setting.bounds
    step = setting.step or (1 if isinstance(setting, param.Integer) else 0.01)
    spaced = np.geomspace if low > 0 and high >= 100 * low else np.linspace
    values = (np.round(spaced(low, high, _STATES) / step) * step).clip(low, high).round(9)
    kind = int if isinstance(setting, param.Integer) else float
    return {f"{value:g}": value for value in sorted({now, *map(kind, values)})}


def _state(lesson: Lesson, finding: Finding, label: str) -> Markup:
    def pictures(heatmaps: dict[str, Any], rest: str) -> Markup:
        return tag("div", static_html(heatmaps), tag("div", static_html(rest)))

    verdicts = (tag("div", verdict(lesson, finding, key), data_guess=key) for key in ("", *lesson.choices))
    working = card("With these numbers", *(tag("p", line) for line in finding.working))
    return tag(
        "template",
        *verdicts,
        tag("div", pictures(finding.preview_heatmaps, finding.preview), class_="before"),
        tag("div", pictures(finding.heatmaps, finding.picture), working, class_="after"),
        data_label=label,
        data_story=finding.story,
    )
