"""A batch of queries, as HTML."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup

from explorer.analysis.findings import alone, caution
from explorer.core import counted
from explorer.crowd import Batch
from explorer.crowd.clustering import UNASKED
from explorer.data import Items
from explorer.plots import palette
from explorer.plots.tables import card, swatch, table, tag
from explorer.plots.trust import cluster_title

_ROWS = 12


def batch_preview(batch: Batch, names: Mapping[int, str], items: Items) -> Markup:
    """The items that it asks about most, and its first queries."""
    found, uses = batch.clustering, np.bincount(batch.queries.ravel(), minlength=len(batch.items))
    single = alone(found)

    def item(position: int) -> Markup:
        name = batch.items[position]
        return swatch(palette.cluster_colour(found.labels[position]), items.text(name)[:80] or name[:40])

    def standing(position: int) -> str:
        if found.labels[position] == UNASKED or found.confidence is None:
            return "no answer yet"
        if caution(found):
            return "not known"
        place = "Alone" if single[position] else cluster_title(found.labels[position], names)
        return f"{place}, {found.confidence[position]:.0%} sure"

    most = [(item(at), standing(at), uses[at]) for at in np.argsort(-uses, kind="stable")[:_ROWS] if uses[at]]
    first = [(row + 1, *map(item, query)) for row, query in enumerate(batch.queries[:_ROWS])]
    return tag(
        "div",
        card(
            f"Asked about most, of {counted(int(np.count_nonzero(uses)), 'item')}",
            table(["Item", "Now", "Queries"], most),
        ),
        card(
            "The first queries", table(["", *("First", "Second", "Third")[: batch.queries.shape[1]]], first)
        ),
        class_="cards halves batch",
    )
