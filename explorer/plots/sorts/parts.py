"""What the views of a sort share: cards, sentences, lists and buttons."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby, islice

import numpy as np
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables
from explorer.analysis.sorts.cards import Cards
from explorer.data.pictures import data_uri
from explorer.plots import palette
from explorer.plots.lettering import wrapped
from explorer.plots.svg import text
from explorer.plots.tables import table, tag

MOST_ROWS = 300
NAME_WIDTH = 150
"""Pixels for the groups' names beside a figure."""


def about(*sentences: str) -> Markup:
    return (
        tag("p", Markup(" ").join(filter(None, sentences)), class_="muted about")
        if any(sentences)
        else Markup()
    )


def listing(
    header: Sequence[object], rows: Iterable[Sequence[object]], count: int, most: int = MOST_ROWS
) -> Markup:
    more = f"These are the first {most:,} of {count:,}. The download has all." if count > most else ""
    return tag("div", table(header, islice(rows, most)), class_="listing") + about(more)


def edit_button(label: str, description: str = "", look: str = "", **message: object) -> Markup:
    """static/board.js sends the message, with whatever is ticked and typed on the board."""
    name = description or label
    return tag("button", label, data_edit=json.dumps(message), aria_label=name, title=name, class_=look)


def picture_styles(cards: Cards) -> str:
    """The pictures as CSS classes, which travel once however often a card is shown."""
    pictured = ((row, picture) for row, picture in enumerate(cards.pictures) if picture)
    return "".join(f".picture{row}{{background-image:url({data_uri(picture)})}}" for row, picture in pictured)


def face(cards: Cards, row: int, look: str = "") -> Markup:
    """A card's picture, its words, or both. A picture needs the `picture_styles`."""
    name = cards.captions[row]
    picture = tag("i", class_=f"picture picture{row}", role="img", aria_label=name, title=name)
    return tag(
        "span", picture if cards.pictures[row] else "", cards.words[row], class_=f"face {look}".strip()
    )


def faces(cards: Cards, rows: Iterable[int], between: str = ", ") -> Markup:
    return Markup.escape(between if any(cards.words) else " ").join(face(cards, row) for row in rows)


def pile_list(cards: Cards, labels: np.ndarray, names: Sequence[str] | None = None) -> Markup:
    entries = []
    for label in np.unique(labels[labels >= 0]):
        members = np.flatnonzero(labels == label).tolist()
        name = tag("b", f"{names[members[0]]}: ") if names is not None and names[members[0]] else ""
        entries.append(tag("li", name, faces(cards, members)))
    return tag("ul", *entries, class_="piles")


def svg_picture(picture: bytes | None, x: float, y: float, side: float) -> Markup:
    if not picture:
        return Markup()
    return tag("image", href=data_uri(picture), x=f"{x:.1f}", y=f"{y:.1f}", width=side, height=side)


def names_beside(analysis: SortAnalysis, x: float, middles: np.ndarray, anchor: str) -> Markup:
    """A group's name at each run of its items in the tree's order. `middles` are the heights of those rows."""
    marks, start = [], 0
    for label, run in groupby(analysis.clustering.labels[analysis.order]):
        rows = len(list(run))
        lines = wrapped(tables.group_title(analysis, label), (NAME_WIDTH - 24) / 12, min(rows, 2))
        top = middles[start : start + rows].mean() + 11 - 7 * len(lines)
        look = {"fill": palette.INK, "font_weight": 700}
        marks += [text(x, round(top + 14 * at, 1), line, anchor, **look) for at, line in enumerate(lines)]
        start += rows
    return tag("g", *marks)
