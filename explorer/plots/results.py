"""The main picture of each kind of result, for its method `plot`."""

from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.item_map import item_map
from explorer.analysis.sorts import SortAnalysis
from explorer.crowd import Clustering
from explorer.data import Features
from explorer.experiments import Plan
from explorer.perception import Grouping
from explorer.plots import palette
from explorer.plots.holoviews_chart import holoviews, to_holoviews, with_plain_text
from explorer.plots.images import adjacency_image, recovered_image
from explorer.plots.item_map import map_chart
from explorer.plots.plan import plan_chart

_MOST_NAMED_ITEMS = 60


def clustering_plot(found: Clustering) -> Any:
    if found.answers is None and found.guide is not None:
        return _item_map(found.guide.features, found.labels, list(found.names.values()))
    if found.answers is None:
        sizes = pd.DataFrame({"cluster": list(found.names.values()), "items": found.sizes})
        bars = holoviews().Bars(with_plain_text(sizes), "cluster", "items")
        return bars.opts(color=palette.SAME, tools=["hover"], width=600, backend="bokeh")
    answers = found.answers.with_items(found.items)
    order = np.where(found.labels < 0, found.k - found.labels, found.labels)
    return adjacency_image(answers, order).opts(title="The answers, by cluster", backend="bokeh")


def sorts_plot(analysis: SortAnalysis) -> Any:
    order = analysis.order
    image = recovered_image(analysis.similarity.share[np.ix_(order, order)])
    image = image.redim(entry="share").opts(title="How often two items share a pile", backend="bokeh")
    if len(order) > _MOST_NAMED_ITEMS:
        return image
    ticks = list(enumerate(np.array(analysis.cards.captions, object)[order]))
    side = 220 + 11 * max(len(order), 20)
    return image.opts(
        xticks=ticks, yticks=ticks, xrotation=90, width=side + 70, height=side, xlabel="", ylabel="",
        hover_tooltips=[("share", "@image{cell}")], backend="bokeh",
    )  # fmt: skip


def grouping_plot(found: Grouping, user: str | None) -> Any:
    assert found.features is not None
    names = found.groups["group"].to_numpy()[found.columns_of(user)]
    return _item_map(found.features, found.labels_of(user), list(names))


def _item_map(features: Features, labels: np.ndarray, names: list[str]) -> Any:
    rows, places = item_map(features)
    chart = map_chart(places, labels[rows, None] == np.arange(len(names)), names, np.zeros(len(rows), bool))
    dots = chart.facets[0].points
    table = pd.DataFrame(places, columns=["x", "y"])
    table["group"], table["item"] = [dot.tip for dot in dots], np.array(features.items, object)[rows]
    if features.texts:
        table["text"] = [features.texts[row][:120] for row in rows]
    axes, shown, colours = [chart.x, chart.y], list(table.columns[2:]), {dot.tip: dot.colour for dot in dots}
    points = holoviews().Points(with_plain_text(table), axes, shown)
    return points.opts(
        color="group", cmap=colours, size=6, hover_tooltips=shown, legend_position="right", width=720, height=460,
        backend="bokeh",
    )  # fmt: skip


def plan_plot(plan: Plan) -> Any:
    return to_holoviews(plan_chart(plan, "misplaced"))[0]
