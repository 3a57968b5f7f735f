"""The views of a sort, as HTML. The page shows one at a time, and the report shows all."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables, verdicts
from explorer.core import counted
from explorer.crowd.trust import cluster_names
from explorer.data.cells import listed
from explorer.plots import palette
from explorer.plots.chart import Chart, Facet, Line, Point, Scale
from explorer.plots.sorts.map import labelled_map, map_caption, small_map
from explorer.plots.sorts.matrix import labelled_matrix, matrix_legend, small_matrix
from explorer.plots.sorts.tree import dendrogram
from explorer.plots.static import static_html
from explorer.plots.tables import card, number, swatch, table, tag

_MOST_ROWS, _MOST_GROUPS = 300, 60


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
    about = ["Drag the dashed line to get more groups or fewer." if draggable else "", _off_branch(analysis)]
    return _about(*about) + tag(
        "div",
        dendrogram(analysis, draggable),
        beside,
        tag("div", _group_list(analysis), class_="stays"),
        class_="three-views",
    )


def matrix_view(analysis: SortAnalysis) -> Markup:
    who = "people who saw both items and put them in one pile"
    what = who if analysis.study.piles is not None else "times that the two items go together"
    about = _about(f"The per cent of {what}, in the order of the tree.")
    return tag("div", about, matrix_legend(analysis), class_="spread") + tag(
        "div", labelled_matrix(analysis), class_="wide"
    )


def map_view(analysis: SortAnalysis) -> Markup:
    return _about(map_caption(analysis)) + tag(
        "div", labelled_map(analysis), _group_list(analysis), class_="with-key"
    )


def group_details(analysis: SortAnalysis, label: int, items: pd.DataFrame) -> Markup:
    """`items` is the table of all items."""
    own = items[analysis.clustering.labels == label].sort_values("with_own", ascending=False, kind="stable")
    chips = (
        tag("span", item, class_="chip torn" if torn else "chip")
        for item, torn in zip(own["item"], own["torn"], strict=True)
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
    for label, title in enumerate(tables.group_titles(analysis)):
        names = "; ".join(name_options(analysis, label))
        cards.append(
            card(title, group_details(analysis, label, items), _about(names and f"People's names: {names}."))
        )
    return groups_caption(analysis) + tag("div", *cards, class_="group-cards")


def groups_caption(analysis: SortAnalysis) -> Markup:
    stability = (
        "Stability is how well a group comes back when the people are resampled: 1 is always, "
        f"and {verdicts.STABLE} counts as stable."
    )
    return _about(
        "A dashed frame marks an item that is torn between two groups.",
        "" if analysis.stability is None else stability,
    )


def items_view(analysis: SortAnalysis) -> Markup:
    items = tables.items(analysis)
    items["lead"] = items["with_own"].fillna(1) - items["with_second"]
    items = items.sort_values(["torn", "lead"], ascending=[False, True], kind="stable")
    usual = _top(analysis.placements, "item", "name", 3)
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
            tag("span", row["item"], tag("span", "torn", class_="flag") if row["torn"] else ""),
            row["cluster"],
            number(row.get("confidence"), ".0%"),
            number(row["with_own"], ".0%"),
            row["second"] or "–",
            number(row["with_second"] if row["second"] else None, ".0%"),
            *([usual.get(row["item"], "–")] if usual else []),
        ]
        for row in items.to_dict("records")
    )
    confidence = "Confidence is how often the item stays in its group when the people are resampled."
    about = _about(
        verdicts.torn(analysis),
        "“With” is its mean similarity to a group's items.",
        "" if analysis.stability is None else confidence,
    )
    return about + _listing(header, rows, len(items))


def names_view(analysis: SortAnalysis) -> Markup:
    if analysis.placements is None:
        return _about("These answers have no names for piles.")
    names, usual = tables.pile_names(analysis), _top(analysis.placements, "name", "item", 5)
    rows = (
        [
            row["name"],
            f"{row['people']:,}",
            row["spellings"],
            number(row["agreement"], ".0%"),
            usual[row["name"]],
        ]
        for row in names.to_dict("records")
    )
    about = _about(
        "Names are merged across case, accents, punctuation and word order, "
        "and across typos if they hold much the same items.",
        "Agreement is 100% if all piles of a name hold the same items.",
    )
    return about + _listing(
        ["Name", "People", "Spellings", "Agreement", "Most often holds"], rows, len(names)
    )


def people_view(analysis: SortAnalysis) -> Markup:
    if analysis.agreement is None:
        return _not_yet(analysis)
    people = tables.people(analysis)
    rows = (
        [
            row["person"],
            row["piles"],
            row["items"],
            _bar(row["with_others"]),
            number(row["with_groups"]),
            *([row["camp"]] if analysis.camps else []),
        ]
        for row in people.to_dict("records")
    )
    header = [
        "Person",
        "Piles",
        "Items",
        "With the others",
        "With the groups",
        *(["Camp"] if analysis.camps else []),
    ]
    about = _about(
        "Agreement is the adjusted Rand index: 1 is the same sort, and 0 is chance.",
        "Someone near 0 sorted carelessly, or by a rule of their own.",
    )
    typical = (
        tag("details", tag("summary", row.person), _own_piles(analysis, int(str(row.Index))))
        for row in people.head(3).itertuples()
    )
    listing = card(
        "Each person's agreement", about, tag("div", _listing(header, rows, len(people)), class_="scrolling")
    )
    return _camps(analysis) + tag(
        "div", listing, card("The most typical sorts", *typical), class_="cards halves"
    )


def enough_view(analysis: SortAnalysis) -> Markup:
    if analysis.curve is None:
        return _not_yet(analysis)
    about = _about(
        "The curve draws new studies from your people, and counts the items that end up in another group than here.",
        "The band holds 8 studies in 10.",
        "Newcomers are taken to be like your people, so another audience could change more.",
    )
    return tag("h3", verdicts.more_people(analysis)) + about + people_curve(analysis.curve)


def _about(*sentences: str) -> Markup:
    return tag("p", " ".join(filter(None, sentences)), class_="muted about") if any(sentences) else Markup()


def _not_yet(analysis: SortAnalysis) -> Markup:
    return _about(
        "This needs each person's own sort."
        if analysis.study.piles is None
        else "The people have not been resampled yet."
    )


def _stability(jaccard: float) -> str:
    return f"{verdicts.stability_word(jaccard)} ({jaccard:.2f})"


def _off_branch(analysis: SortAnalysis) -> str:
    found = analysis.clustering
    if found.labels.min() < 0:
        return "The colours are the clusters, which need not follow the branches."
    moved = [found.items[item] for item in np.flatnonzero(tables.branches(analysis) != found.labels)]
    return (
        f"{counted(len(moved), 'item')} went to a group that fits better than the branch: {listed(moved, 3)}."
        if moved
        else ""
    )


def _group_list(analysis: SortAnalysis) -> Markup:
    """In the order of the tree."""
    found, entries = analysis.clustering, []
    titles, labels = cluster_names(found, analysis.names), pd.unique(found.labels[analysis.order])
    for label in labels[:_MOST_GROUPS]:
        facts = counted(int((found.labels == label).sum()), "item")
        if analysis.stability is not None:
            facts += f", {_stability(analysis.stability.groups[label])}"
        title = titles[label] if label < 0 or label in analysis.names else f"Group {label + 1}"
        entries.append(
            tag("li", swatch(palette.cluster_colour(label), title), tag("span", facts, class_="muted"))
        )
    more = _about(f"And {len(labels) - _MOST_GROUPS:,} more." if len(labels) > _MOST_GROUPS else "")
    return tag("div", tag("h3", "Groups"), tag("ul", *entries, class_="groups"), more)


def _top(placements: pd.DataFrame | None, by: str, what: str, most: int) -> dict[str, str]:
    if placements is None:
        return {}
    top = placements.groupby(by).head(most)
    return dict((top[what] + " (" + top["people"].astype(str) + ")").groupby(top[by]).agg(", ".join))


def _listing(header: Sequence[str], rows: Iterable[Sequence[object]], count: int) -> Markup:
    shown = (row for row, _ in zip(rows, range(_MOST_ROWS), strict=False))
    more = (
        f"These are the first {_MOST_ROWS} of {count:,}. The download has all." if count > _MOST_ROWS else ""
    )
    return tag("div", table(header, shown), class_="listing") + _about(more)


def _bar(value: float) -> Markup:
    share = 0 if np.isnan(value) else max(value, 0)
    return tag("span", number(value), tag("i", style=f"width:{6 * share:.2f}em"), class_="bar")


def _pile_list(items: Sequence[str], labels: np.ndarray, names: Sequence[str] | None = None) -> Markup:
    entries = []
    for label in np.unique(labels[labels >= 0]):
        members = np.flatnonzero(labels == label).tolist()
        name = tag("b", f"{names[members[0]]}: ") if names is not None and names[members[0]] else ""
        entries.append(tag("li", name, ", ".join(items[member] for member in members)))
    return tag("ul", *entries, class_="piles")


def _own_piles(analysis: SortAnalysis, person: int) -> Markup:
    piles = analysis.study.piles
    assert piles is not None
    return _pile_list(piles.items, piles.labels[person], piles.names[person])


def _camps(analysis: SortAnalysis) -> Markup:
    title, camps = tag("h3", verdicts.camps(analysis), class_="about"), analysis.camps
    if camps is None:
        return title
    cards = [
        card(
            f"Camp {camp + 1}: {verdicts.people_count(int((camps.of_person == camp).sum()))}",
            _pile_list(analysis.similarity.items, labels, tables.camp_names(analysis, camp)),
        )
        for camp, labels in enumerate(camps.labels)
    ]
    pairs = tables.camp_differences(analysis)
    rows = (
        [f"{pair['item_a']} + {pair['item_b']}", f"{pair['camp_1']:.0%}", f"{pair['camp_2']:.0%}"]
        for pair in pairs.groupby(pairs["camp_1"] > pairs["camp_2"]).head(4).to_dict("records")
    )
    about = _about(
        f"People agree at {camps.within[0]:.2f} and {camps.within[1]:.2f} inside the camps, "
        f"and at {camps.across:.2f} across them."
    )
    return (
        title
        + about
        + tag(
            "div",
            *cards,
            card("Where they differ most", table(["Put together", "Camp 1", "Camp 2"], rows)),
            class_="group-cards",
        )
    )


def people_curve(curve: pd.DataFrame) -> Markup:
    people, mean = curve["people"].tolist(), curve["items_placed_otherwise"]
    tips = [
        Point(n, value, tip=f"{n:,} people: {value:.1f} items") for n, value in zip(people, mean, strict=True)
    ]
    facet = Facet(lines=[Line("", people, mean, curve["low"], curve["high"])], points=tips)
    axes = ("people", "People in a new study"), ("items", "Items placed otherwise")
    top = 1.05 * max(curve["high"].max(), mean.max(), 1)
    return static_html(Chart(*axes, people, [facet], (), y_scale=Scale((0, top))), 640, 326)
