"""Descriptions of real answers and their clusters, as HTML."""

from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import alone, caution, is_fine_grained
from explorer.core import counted
from explorer.crowd import Clustering
from explorer.crowd.clustering import UNASKED
from explorer.crowd.population import OUTLIER
from explorer.data import Items
from explorer.plots import palette
from explorer.plots.tables import card, number, shaded_table, swatch, table, tag
from explorer.plots.trust import cluster_title

_MOST_CLASSES, _MOST_CLUSTERS, _MOST_MEMBERS = 8, 100, 40


def summary_table(analyses: Sequence[Analysis]) -> Markup:
    """The paper's Table 3, with the scores where there is a truth."""
    header = [
        "Answers",
        "Items",
        "Queries",
        "Workers",
        "Distinct pairs",
        "Seen",
        "Wrong pairs",
        "Seconds a query",
    ]
    by_pairs = all(analysis.pair_scores for analysis in analyses)
    header += ["Precision", "Recall", "F1", "ARI"] if by_pairs else ["VI", "VI of one cluster", "ARI"]
    rows = []
    for analysis in analyses:
        summary, scores = analysis.summary, analysis.scores
        counts = (summary.items, summary.queries, summary.workers, summary.distinct_pairs)
        shares = (number(summary.seen, ".1%"), number(summary.error, ".1%"), number(summary.seconds, ".1f"))
        marks: tuple = (scores.vi, scores.one_cluster_vi, scores.ari) if scores else (None,) * 3
        if by_pairs and (pairs := analysis.pair_scores):
            marks = (pairs.precision, pairs.recall, pairs.f1, marks[-1])
        rows.append(
            [analysis.data.name, *(number(count, ",") for count in counts), *shares, *map(number, marks)]
        )
    return table(header, rows)


def density_card(analysis: Analysis, given: Mapping[int, str]) -> Markup:
    kind = "found cluster" if analysis.classes is None else "true class"
    density = analysis.named_density(given) if analysis.classes is None else analysis.density
    density = density.iloc[:_MOST_CLASSES, :_MOST_CLASSES]
    names = [str(name) for name in density.index]
    numbers = [str(name) for name in analysis.density.index[:_MOST_CLASSES]]
    letters = numbers if kind == "found cluster" else [chr(ord("A") + i) for i in range(len(names))]
    rows = [
        tag("span", n if n == s else f"{s} {n}", class_="clipped", title=n)
        for n, s in zip(names, letters, strict=True)
    ]
    tips = [[f"Called the same, {one} with {other}" for other in names] for one in names]
    cut = f" The {_MOST_CLASSES} largest are shown." if len(analysis.density) > _MOST_CLASSES else ""
    return card(
        f"Density, by {kind}",
        tag("p", f"The share of asked pairs called “same”.{cut}", class_="muted"),
        shaded_table(density.to_numpy(), rows, letters, "", tips),
    )


def clusters_card(clustering: Clustering, names: Mapping[int, str], items: Items) -> Markup:
    """The largest clusters. Among many small ones, the items that are alone are one entry."""
    fine, entries = is_fine_grained(clustering), []
    labels = np.where(alone(clustering), OUTLIER, clustering.labels) if fine else clustering.labels
    listed = np.unique(labels[labels >= 0])
    for label in (*listed[:_MOST_CLUSTERS].tolist(), OUTLIER, UNASKED):
        name = "Alone" if fine and label == OUTLIER else cluster_title(label, names)
        if len(rows := np.flatnonzero(labels == label)):
            members = [items.texts[row][:80] or items.ids[row] for row in rows[:_MOST_MEMBERS]]
            members += ["…"] if len(rows) > _MOST_MEMBERS else []
            shown = (" · " if items.has_texts else ", ").join(members)
            title = swatch(palette.cluster_colour(label), tag("b", f"{name}: {counted(len(rows), 'item')}"))
            entries.append(tag("div", title, tag("p", shown, class_="members")))
    if len(listed) > _MOST_CLUSTERS:
        more = f"{len(listed) - _MOST_CLUSTERS:,} more are on the Clusters tab and in the download."
        entries.insert(_MOST_CLUSTERS, tag("p", more, class_="muted"))
    heading = "Clusters, only a guess" if caution(clustering) else "Clusters"
    return card(heading, tag("div", *entries, class_="scrolling", tabindex=0))
