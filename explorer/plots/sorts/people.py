"""The views of the people who sorted: who counts, their camps and segments, and whether there are enough."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables, verdicts
from explorer.analysis.sorts.roster import FILTERED, RULES
from explorer.analysis.sorts.segments import SIGNIFICANT
from explorer.core import counted
from explorer.crowd.sorts.segments import PERMUTATIONS
from explorer.plots.chart import Chart, Facet, Line, Point, Scale
from explorer.plots.sorts.parts import about, edit_button, faces, listing, pile_list
from explorer.plots.static import static_html
from explorer.plots.tables import card, number, table, tag

_MOST_TO_EDIT, _MOST_DETAILS, _PAIRS_EACH_WAY = 2_000, 2, 4
_AGREEMENT = "Agreement is the adjusted Rand index: 1 is the same sort, and 0 is chance."


def people_editor(analysis: SortAnalysis) -> Markup:
    if (roster := analysis.study.roster) is None:
        return _not_yet(analysis)
    rules = (tag("li", tag("b", roster.title(rule)), f": {meaning}.") for rule, meaning in RULES.items())
    search = tag(
        "input", type="search", name_="search", placeholder="Find a person", aria_label="Find a person"
    )
    flags = card(
        "Flags",
        about("“Leave out by rule”, in the sidebar, leaves out all who have one."),
        tag("ul", *rules, class_="piles"),
    )
    return about(
        "Flagged people come first, and then those least like anybody else.", _AGREEMENT, roster.summary
    ) + tag(
        "div",
        tag("div", tag("div", search, class_="tools"), _people_table(analysis, editable=True)),
        tag("div", flags, _typical(analysis, ids=True), class_="column"),
        class_="with-aside",
    )


def people_view(analysis: SortAnalysis, ids: bool) -> Markup:
    piles, agreement = analysis.study.piles, analysis.agreement
    assert piles is not None and agreement is not None
    counts = piles.pile_counts
    most = counted(counts.max(), "pile")
    usual = f"People made {counts.min()} to {most}, with a median of {np.median(counts):g}."
    usual = usual if np.ptp(counts) else f"Everybody made {most}."
    if len(piles) > 1:
        usual += f" Their mean agreement with each other is {number(pd.Series(agreement).mean())}."
    return about(usual, _AGREEMENT) + _typical(analysis, ids) + (_people_table(analysis) if ids else "")


def _people_table(analysis: SortAnalysis, editable: bool = False) -> Markup:
    """In an order that stays as it is when somebody is left out."""
    people, roster = tables.people(analysis), analysis.study.roster
    assert roster is not None
    people = (
        people.loc[np.lexsort((roster.nearest, people["flags"].sort_index() == ""))] if editable else people
    )
    details, timed = list(roster.segments)[: _MOST_DETAILS * editable], "relative_time" in people

    def cells(position: int, row: dict[Any, Any]) -> list[object]:
        who, why = row["person"], row["left_out"]
        flags = (tag("span", flag, class_="flag") for flag in row["flags"].split("; ") if flag)
        state: object = f"Left out: {why}" if why else ""
        if editable and why != FILTERED:
            label = "Count again" if why else "Leave out"
            state = edit_button(label, f"{label} {who}", do="count" if why else "leave out", person=who)
        return [
            tag("span", tag("s", who) if why else who, *flags),
            *roster.details.loc[position, details],
            row["piles"],
            row["items"],
            *([number(row["relative_time"], ".1f")] if timed else []),
            _bar(row["with_others"]),
            number(row["with_nearest"]),
            *([number(np.nan if why else row["camp"], ".0f")] if analysis.camps else []),
            state,
        ]

    header = ["Person", *details, "Piles", "Items", *(["Time ÷ median"] if timed else []), "With the others"]
    header += ["With the nearest", *(["Camp"] if analysis.camps else []), ""]
    return listing(header, map(cells, people.index, people.to_dict("records")), len(people), _MOST_TO_EDIT)


def _bar(value: float) -> Markup:
    share = 0 if np.isnan(value) else max(value, 0)
    return tag("span", number(value), tag("i", style=f"width:{6 * share:.2f}em"), class_="bar")


def _typical(analysis: SortAnalysis, ids: bool) -> Markup:
    piles, agreement = analysis.study.piles, analysis.agreement
    assert piles is not None and agreement is not None
    sorts = (
        tag(
            "details",
            tag("summary", piles.people[person] if ids else f"Sort {place}"),
            pile_list(analysis.cards, piles.labels[person], piles.names[person]),
        )
        for place, person in enumerate(np.argsort(-agreement, kind="stable")[:3], 1)
    )
    return card("The most typical sorts", *sorts)


def segments_view(analysis: SortAnalysis) -> Markup:
    """The segments that the user compares, and the camps that the sorts themselves show."""
    if analysis.curve is None:
        return _not_yet(analysis)
    parts, camps = [], analysis.camps
    if (found := analysis.comparison) is not None:
        parts += [
            tag("h3", found.verdict, class_="about"),
            about(
                f"The people were dealt to the two segments at random {PERMUTATIONS} times.",
                "p is the share of deals that differ as much; a pair's p allows for having looked at every pair.",
                "Try many segments, and one in twenty will differ by chance.",
            ),
            _two_sides(
                analysis, found.titles, found.side, found.labels, tables.segment_differences(analysis)
            ),
        ]
    if camps is not None or found is None:
        parts.append(tag("h3", verdicts.camps(analysis), class_="about"))
    if camps is not None:
        parts += [
            about(
                "Camps are found from the sorts alone.",
                f"People agree at {camps.within[0]:.2f} and {camps.within[1]:.2f} inside the camps, "
                f"and at {camps.across:.2f} across them.",
            ),
            _two_sides(
                analysis,
                ("Camp 1", "Camp 2"),
                camps.of_person,
                camps.labels,
                tables.camp_differences(analysis),
            ),
        ]
    return Markup().join(parts)


def _two_sides(
    analysis: SortAnalysis,
    titles: Sequence[str],
    side: np.ndarray,
    labels: Sequence[np.ndarray],
    pairs: pd.DataFrame,
) -> Markup:
    """`pairs` has two items, the share on each side, and perhaps a p."""
    cards = [
        card(
            f"{title}: {verdicts.people_count(int((side == at).sum()))}",
            pile_list(analysis.cards, labels[at], tables.names_among(analysis, side == at, labels[at])),
            _unsorted(analysis, labels[at]),
        )
        for at, title in enumerate(titles)
    ]
    clearest = pairs.groupby(pairs.iloc[:, 2] > pairs.iloc[:, 3]).head(_PAIRS_EACH_WAY)
    rows = (
        [
            faces(analysis.cards, map(analysis.items.index, (one, other)), " + "),
            f"{here:.0%}",
            f"{there:.0%}",
            *(tag("b" if each <= SIGNIFICANT else "span", f"{each:.3f}") for each in p),
        ]
        for one, other, here, there, *p in clearest.itertuples(index=False)
    )
    differences = table(["Put together", *titles, *pairs.columns[4:]], rows)
    where = card("Where they differ most", differences if len(pairs) else about("No pair differs by much."))
    return tag("div", *cards, where, class_="group-cards")


def _unsorted(analysis: SortAnalysis, labels: np.ndarray) -> Markup:
    rows = np.flatnonzero(labels < 0).tolist()
    return about(Markup("None of them sorted: ") + faces(analysis.cards, rows) if rows else "")


def enough_view(analysis: SortAnalysis) -> Markup:
    if analysis.curve is None:
        return _not_yet(analysis)
    how = about(
        "The curve draws new studies from your people, and counts the items that end up in another group than here.",
        "The band holds 8 studies in 10.",
        "Newcomers are taken to be like your people, so another audience could change more.",
    )
    return tag("h3", verdicts.more_people(analysis)) + how + people_curve(analysis.curve)


def _not_yet(analysis: SortAnalysis) -> Markup:
    is_sort = analysis.study.piles is not None
    return about(
        "The people have not been resampled yet." if is_sort else "This needs each person's own sort."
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
