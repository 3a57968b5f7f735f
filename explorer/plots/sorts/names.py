"""The views of people's pile names: the list in which they are merged, and the grid of cards and categories."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables
from explorer.analysis.sorts.similar_names import SAME_WORDS
from explorer.plots import palette
from explorer.plots.sorts.parts import about, edit_button, face, faces, listing
from explorer.plots.tables import card, number, tag

_MOST_COLUMNS, _MOST_TO_EDIT, _MOST_IN_REPORT, _MOST_SUGGESTED, _USUAL_CARDS = 12, 2_000, 20, 40, 3
_NO_NAMES = "These answers have no names for piles. Numbers and placeholders such as “Group 2” do not count."
_AGREEMENT = (
    "Agreement is 100% if everybody put the same items under the name, and each stray item lowers it."
)


def names_view(analysis: SortAnalysis) -> Markup:
    if analysis.pile_names is None:
        return about(_NO_NAMES)
    names = tables.pile_names(analysis)
    rows = ([row["name"], row["spellings"], *figures] for row, figures in _figures(analysis, names))
    header = ["Name", "Written as", "People", "Agreement", "Most often holds"]
    return about(_AGREEMENT) + listing(header, rows, len(names), _MOST_IN_REPORT)


def names_editor(analysis: SortAnalysis) -> Markup:
    if (piles := analysis.pile_names) is None:
        return about(_NO_NAMES)
    names, spellings = tables.pile_names(analysis), dict[str, list[str]]()
    for spelling, name in piles.name_of.items():
        spellings.setdefault(name, []).append(spelling)

    def name_cell(name: str) -> Markup:
        given = tag("span", "given", class_="flag") if name in piles.given else ""
        ticked = tag("label", tag("input", type="checkbox", name_="ticked", value=name), name, given)
        merged = (
            tag(
                "span",
                each,
                edit_button("×", f"Part {each} from {name}", do="part", spelling=each),
                class_="chip",
            )
            for each in spellings[name]
        )
        return ticked + (tag("div", *merged, class_="chips") if spellings[name] != [name] else "")

    rows = ([name_cell(row["name"]), *figures] for row, figures in _figures(analysis, names))
    tools = tag(
        "div",
        tag("input", type="search", name_="search", placeholder="Find a name", aria_label="Find a name"),
        tag("input", name_="text", placeholder="New name (optional)", aria_label="Name after merging"),
        edit_button("Merge ticked", look="main", do="merge"),
        edit_button(
            "Mark as given", "Mark as given categories of a closed or hybrid sort, or unmark", do="given"
        ),
        class_="tools",
    )
    return about(
        "Tick names that mean the same, and merge them. × parts a spelling again. The groups stay as they are.",
        _AGREEMENT,
    ) + tag(
        "div",
        tag(
            "div",
            tools,
            listing(["Name", "People", "Agreement", "Most often holds"], rows, len(names), _MOST_TO_EDIT),
        ),
        _suggestions(piles.suggestions),
        class_="with-aside",
    )


def _figures(analysis: SortAnalysis, names: pd.DataFrame) -> Iterator[tuple[dict[Any, Any], list[object]]]:
    assert analysis.placements is not None
    usual = analysis.placements.groupby("name").head(_USUAL_CARDS)
    cards = pd.Series(pd.Index(analysis.items).get_indexer(pd.Index(usual["item"])))
    held = cards.groupby(usual["name"].to_numpy()).agg(list)
    for row in names.to_dict("records"):
        yield (
            row,
            [f"{row['people']:,}", number(row["agreement"], ".0%"), faces(analysis.cards, held[row["name"]])],
        )


def _suggestions(similar: pd.DataFrame) -> Markup:
    entries = (
        tag(
            "li",
            tag("span", tag("b", name), " → ", into, tag("span", why, class_="muted")),
            edit_button("Merge", f"Merge {name} into {into}", do="accept", names=[name]),
        )
        for name, into, why in similar.head(_MOST_SUGGESTED).itertuples(index=False)
    )
    same = similar.loc[similar["why"] == SAME_WORDS, "name"].tolist()
    more = len(similar) - _MOST_SUGGESTED
    return card(
        "May be the same",
        about("No two names look alike." if similar.empty else "Nothing here is merged until you say so."),
        edit_button(f"Merge all {len(same):,} with the same words", do="accept", names=same)
        if same[1:]
        else "",
        tag("ul", *entries, class_="suggestions"),
        about(f"And {more:,} more." if more > 0 else ""),
    )


def categories_view(analysis: SortAnalysis) -> Markup:
    if analysis.pile_names is None:
        return about(_NO_NAMES)
    (names, grid, order), given = tables.category_grid(analysis, _MOST_COLUMNS), analysis.pile_names.given
    header = [tag("i", name) if given and name not in given else name for name in names]
    if grid[:, -1].any():
        header.append(tag("span", tables.OTHER, class_="muted"))
    rows = (
        tag("tr", tag("th", face(analysis.cards, item), scope="row"), *map(_cell, grid[item, : len(header)]))
        for item in order
    )
    head = tag("tr", tag("td"), *(tag("th", name, scope="col") for name in header))
    return about(
        "Of the people who sorted a card, the per cent who put it under each name.",
        "Names in italics are people's own." if given and len(names) > len(given) else "",
        "Merge names under Pile names to fill the columns." if grid[:, -1].mean() > 0.25 else "",
        "A pile with several names counts under each." if not np.allclose(grid.sum(axis=1), 1) else "",
    ) + tag("div", tag("table", head, *rows, class_="categories"), class_="wide")


def _cell(share: float) -> Markup:
    if not share:
        return tag("td")
    shade, percent = palette.shade(share), round(100 * share)
    return tag("td", percent or "<1", style=f"background:{shade};color:{palette.ink_on(shade)}")
