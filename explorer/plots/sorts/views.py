"""The views of a sort's groups and items, as HTML. The page shows one at a time, and the report several."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables, verdicts
from explorer.core import counted
from explorer.plots import palette
from explorer.plots.sorts.map import labelled_map, map_caption, small_map
from explorer.plots.sorts.matrix import labelled_matrix, matrix_legend, small_matrix
from explorer.plots.sorts.parts import about, face, faces, listing
from explorer.plots.sorts.tree import dendrogram
from explorer.plots.tables import card, number, swatch, tag

_MOST_GROUPS, _MOST_NAMED = 60, 4


def tree_view(analysis: SortAnalysis, draggable: bool = False) -> Markup:
    beside = tag(
        "div",
        tag("h3", "Matrix"),
        small_matrix(analysis),
        matrix_legend(analysis),
        tag("h3", "Map"),
        small_map(analysis),
        class_="stays",
    )
    hint = "Drag the dashed line to get more groups or fewer." if draggable else ""
    return about(hint, _off_branch(analysis)) + tag(
        "div",
        dendrogram(analysis, draggable),
        beside,
        tag("div", _group_list(analysis), class_="stays"),
        class_="three-views",
    )


def named_tree(analysis: SortAnalysis) -> Markup:
    return about(_off_branch(analysis)) + dendrogram(analysis, named=True)


def matrix_view(analysis: SortAnalysis) -> Markup:
    who = "people who saw both items and put them in one pile"
    what = who if analysis.study.piles is not None else "times that the two items go together"
    how = about(f"The per cent of {what}, in the order of the tree.")
    return tag("div", how, matrix_legend(analysis), class_="spread") + tag(
        "div", labelled_matrix(analysis), class_="wide"
    )


def map_view(analysis: SortAnalysis) -> Markup:
    return about(map_caption(analysis)) + tag(
        "div", labelled_map(analysis), _group_list(analysis), class_="with-key"
    )


def group_details(analysis: SortAnalysis, label: int, items: pd.DataFrame) -> Markup:
    """`items` is the table of all items."""
    own = items[analysis.clustering.labels == label].sort_values("with_own", ascending=False, kind="stable")
    chips = (
        face(analysis.cards, item, "chip torn" if is_torn else "chip")
        for item, is_torn in zip(own.index, own["torn"], strict=True)
    )
    facts = [counted(len(own), "item")]
    if len(own) > 1:
        facts.append(f"together {own['with_own'].mean():.0%} of the time")
    if analysis.stability is not None:
        facts.append(_stability(analysis.stability.groups[label]))
    return tag("p", swatch(palette.cluster_colour(label)), ", ".join(facts), class_="muted") + tag(
        "div", *chips, class_="chips"
    )


def name_options(analysis: SortAnalysis, label: int, most: int = 6) -> dict[str, str]:
    """People's names for a group, by a label that counts them."""
    if (candidates := analysis.name_candidates) is None:
        return {}
    best = candidates[candidates["label"] == label].head(most)
    return {
        f"{name} ({verdicts.people_count(people)})": name
        for name, people in zip(best["name"], best["people"], strict=True)
    }


def groups_view(analysis: SortAnalysis) -> Markup:
    items, cards = tables.items(analysis), []
    for label in range(analysis.clustering.k):
        title = tables.group_title(analysis, label)
        names = "; ".join(name_options(analysis, label))
        cards.append(
            card(title, group_details(analysis, label, items), about(names and f"People's names: {names}."))
        )
    return groups_caption(analysis) + tag("div", *cards, class_="group-cards")


def groups_caption(analysis: SortAnalysis) -> Markup:
    stability = (
        "Stability is how well a group comes back when the people are resampled: 1 is always, "
        f"and {verdicts.STABLE} counts as stable."
    )
    return about(
        "A dashed frame marks an item that is torn between two groups.",
        "" if analysis.stability is None else stability,
    )


def items_view(analysis: SortAnalysis) -> Markup:
    items = tables.items(analysis)
    items["lead"] = items["with_own"].fillna(1) - items["with_second"]
    items = items.sort_values(["torn", "lead"], ascending=[False, True], kind="stable")
    usual = _usual_names(analysis.placements)
    header = [
        "Item",
        "Group",
        "Confidence",
        "With its group",
        "Second group",
        "With that",
        *(["Most put under"] if usual else []),
    ]
    rows = (
        [
            tag(
                "span", face(analysis.cards, item), tag("span", "torn", class_="flag") if row["torn"] else ""
            ),
            row["cluster"],
            number(row.get("confidence"), ".0%"),
            number(row["with_own"], ".0%"),
            row["second"] or "–",
            number(row["with_second"] if row["second"] else None, ".0%"),
            *([usual.get(row["item"], "–")] if usual else []),
        ]
        for item, row in zip(items.index, items.to_dict("records"), strict=True)
    )
    confidence = "Confidence is how often the item stays in its group when the people are resampled."
    how = about(
        torn(analysis),
        "“With” is its mean similarity to a group's items.",
        "" if analysis.stability is None else confidence,
    )
    return how + listing(header, rows, len(items))


def torn(analysis: SortAnalysis) -> str:
    items = np.flatnonzero(tables.items(analysis)["torn"])
    return (
        Markup("Torn between two groups: {}.").format(_some(analysis, items))
        if len(items)
        else verdicts.torn(analysis)
    )


def _some(analysis: SortAnalysis, items: np.ndarray) -> Markup:
    return faces(analysis.cards, items[:_MOST_NAMED]) + (", …" if len(items) > _MOST_NAMED else "")


def _stability(jaccard: float) -> str:
    return f"{verdicts.stability_word(jaccard)} ({jaccard:.2f})"


def _off_branch(analysis: SortAnalysis) -> str:
    found = analysis.clustering
    if found.labels.min() < 0:
        return "The colours are the clusters, which need not follow the branches."
    moved = np.flatnonzero(tables.branches(analysis) != found.labels)
    text = Markup("{} went to a group that fits better than the branch: {}.")
    return text.format(counted(len(moved), "item"), _some(analysis, moved)) if len(moved) else ""


def _group_list(analysis: SortAnalysis) -> Markup:
    """In the order of the tree."""
    found, entries = analysis.clustering, []
    labels = pd.unique(found.labels[analysis.order])
    for label in labels[:_MOST_GROUPS]:
        facts = counted(int((found.labels == label).sum()), "item")
        if analysis.stability is not None:
            facts += f", {_stability(analysis.stability.groups[label])}"
        title = tables.group_title(analysis, label)
        entries.append(
            tag("li", swatch(palette.cluster_colour(label), title), tag("span", facts, class_="muted"))
        )
    more = about(f"And {len(labels) - _MOST_GROUPS:,} more." if len(labels) > _MOST_GROUPS else "")
    return tag("div", tag("h3", "Groups"), tag("ul", *entries, class_="groups"), more)


def _usual_names(placements: pd.DataFrame | None) -> dict[str, str]:
    if placements is None:
        return {}
    top = placements.groupby("item").head(3)
    return dict((top["name"] + " (" + top["people"].astype(str) + ")").groupby(top["item"]).agg(", ".join))
