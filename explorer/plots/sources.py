"""Answers alone, items alone and both, and the items on which people and features disagree, as HTML."""

import pandas as pd
from markupsafe import Markup

from explorer.crowd import SourceComparison
from explorer.plots import palette
from explorer.plots.tables import card, number, swatch, table, tag
from explorer.plots.trust import ItemTiles, Names, answers_about, cluster_title

_SCORES = {
    "vi": ("VI (0 is perfect)", ".2f"),
    "ari": ("ARI (1 is perfect)", ".2f"),
    "misplaced": ("Misplaced", ",.0f"),
}


def sources_card(comparison: SourceComparison) -> Markup:
    scores = {name: spec for name, spec in _SCORES.items() if name in comparison.table}
    header = [
        "",
        "Clusters",
        "Items placed",
        "Foretells held-out answers",
        *(title for title, _ in scores.values()),
    ]
    rows = (
        [
            source,
            f"{row['clusters']:,}",
            f"{row['placed']:,}",
            f"{number(row['held_out'])} ± {number(row['error'])}",
            *(number(row[name], spec) for name, (_, spec) in scores.items()),
        ]
        for source, row in comparison.table.to_dict("index").items()
    )
    how = (
        "Foretelling is the correlation between sharing a cluster and being called “same” in hidden answers."
    )
    return card(comparison.verdict, table(header, rows), tag("p", how, class_="muted"))


def disagreement(entry: dict, evidence: pd.DataFrame, subject: str, tiles: ItemTiles, names: Names) -> Markup:
    """One row of `disagreements`, which opens to show its answers."""

    def side(title: str, label: int, sure: str = "") -> Markup:
        cluster = swatch(palette.cluster_colour(label), cluster_title(label, names))
        return tag("div", tag("p", title, class_="muted"), cluster, " ", tag("b", sure))

    answers = evidence[evidence["item"] == entry["item"]]
    summary = tag(
        "summary",
        tag("div", tiles.draw(entry["item"]), class_="gallery photos"),
        side("People say", entry["people"], f"{entry['people_sure']:.0%}"),
        side(f"The {subject} say", entry["features"], f"{entry['features_sure']:.0%}"),
        tag("span", f"Answers: {answers['query'].nunique():,}", class_="opener"),
        class_="line",
    )
    return tag("div", tag("details", summary, answers_about(answers, tiles, names)), class_="uncertain")
