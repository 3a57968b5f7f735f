"""Small tables and labels as HTML. Plain strings are escaped; only `Markup` passes through."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from markupsafe import Markup, escape

from explorer.crowd.answer_models import EDGE_ANSWERS, EDGES, TRIANGLE_ANSWERS
from explorer.plots import palette

ANSWER_MEANINGS = {
    "ll": "the same",
    "lm": "different",
    "lll": "all three the same",
    "llm": "only 1 and 2 the same",
    "lml": "only 1 and 3 the same",
    "mll": "only 2 and 3 the same",
    "lmj": "all different",
}


def tag(name: str, *content: object, **attributes: object) -> Markup:
    """`tag("p", text, class_="note")`, with the content and attribute values escaped."""
    pairs = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(value)}"' for key, value in attributes.items()
    )
    return Markup(f"<{name}{pairs}>{Markup().join(content)}</{name}>")  # type: ignore[arg-type]


def number(value: float | None, spec: str = ".2f") -> str:
    if value is None or np.isnan(value):
        return "–"
    text = format(round(value, 10), spec)
    return text if text.strip("-0.%") else format(abs(value), spec)  # never "-0.00"


def headline(text: str, *beside: object, simulated: bool = False) -> Markup:
    """The result in words."""
    label = tag("span", "simulated", class_="tag") if simulated else ""
    return tag("div", tag("h2", text, label), *beside, class_="spread", style="margin-bottom:6px")


def notes_list(notes: Iterable[str]) -> Markup:
    return tag("ul", *(tag("li", note) for note in notes if note), class_="notes")


def card(title: object, *content: object) -> Markup:
    return tag("section", tag("h3", title), *content, class_="card")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """The first column names the rows."""
    body = (
        tag("tr", tag("th", name, scope="row"), *(tag("td", cell) for cell in cells)) for name, *cells in rows
    )
    return tag("table", tag("tr", *(tag("th", name, scope="col") for name in header)), *body, class_="plain")


def swatch(colour: str, name: object = "") -> Markup:
    return tag("span", tag("i", style=f"background:{colour}"), name, class_="swatch")


def answer_legend(*more: Markup) -> Markup:
    entries = ((palette.SAME, "same"), (palette.DIFFERENT, "different"), (palette.NOT_ASKED, "not asked"))
    return tag("div", *(swatch(*entry) for entry in entries), *more, class_="legend")


def shaded_table(
    values: np.ndarray,
    rows: Sequence[object],
    columns: Sequence[object],
    corner: object,
    tips: Sequence[Sequence[str]],
    spec: str = ".2f",
) -> Markup:
    """Numbers from 0 to 1 on shaded cells, each with a hover text."""

    def cell(value: float, tip: str) -> Markup:
        ink = "color:#fff" if value > 0.6 else ""
        style = "" if np.isnan(value) else f"background:{palette.shade(value)};{ink}"
        return tag("td", number(value, spec), style=style, title=f"{tip}: {number(value, '.4f')}")

    head = tag("tr", tag("th", corner, class_="corner"), *(tag("th", name, scope="col") for name in columns))
    body = (
        tag("tr", tag("th", name, scope="row"), *map(cell, values[i], tips[i])) for i, name in enumerate(rows)
    )
    return tag("table", head, *body, class_="shaded")


def confusion_table(matrix: np.ndarray) -> Markup:
    """A 2 × 2 or 5 × 5 matrix [observed, true], with a picture of each answer."""
    names = EDGE_ANSWERS if len(matrix) == 2 else TRIANGLE_ANSWERS
    labels = [tag("span", answer_picture(name), name, class_="answer") for name in names]
    tips = [
        [f"Answer “{ANSWER_MEANINGS[y]}” when the truth is “{ANSWER_MEANINGS[x]}”" for x in names]
        for y in names
    ]
    return shaded_table(matrix, labels, labels, Markup("truth →<br>answer ↓"), tips, ".3f")


@cache
def answer_picture(answer: str) -> Markup:
    """The items as dots, joined where the answer calls them the same."""
    names, dots = (
        (EDGE_ANSWERS, [(4, 11), (20, 11)])
        if len(answer) == 2
        else (TRIANGLE_ANSWERS, [(12, 4), (4, 18), (20, 18)])
    )
    shapes = []
    for i, j, same in zip(*np.triu_indices(len(dots), 1), EDGES[len(dots)][names.index(answer)], strict=True):
        stroke = (
            f'stroke="{palette.SAME}" stroke-width="3"'
            if same
            else f'stroke="{palette.DIFFERENT}" stroke-width="1.5"'
        )
        shapes.append(f'<path d="M{dots[i][0]} {dots[i][1]}L{dots[j][0]} {dots[j][1]}" {stroke}/>')
    shapes += [f'<circle cx="{x}" cy="{y}" r="3" fill="{palette.INK}"/>' for x, y in dots]
    return tag(
        "svg", Markup("".join(shapes)), viewBox="0 0 24 22", role="img", aria_label=ANSWER_MEANINGS[answer]
    )
