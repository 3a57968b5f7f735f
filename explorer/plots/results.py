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
from explorer.plots.holoviews_chart import holoviews, with_plain_text
from explorer.plots.images import adjacency_image, recovered_image

_MOST_NAMED_ITEMS = 60
_NO_GROUP = "no group"


def clustering_plot(found: Clustering) -> Any:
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
    ticks = list(enumerate(np.array(analysis.items, object)[order]))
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
    table = pd.DataFrame(places, columns=["x", "y"]).assign(
        group=np.array([*names, _NO_GROUP], object)[labels[rows].clip(-1)],
        item=np.array(features.items, object)[rows],
    )
    if features.texts:
        table["text"] = [features.texts[row][:120] for row in rows]
    colours = {name: palette.cluster_colour(at) for at, name in enumerate(names)} | {
        _NO_GROUP: palette.OUTLIER
    }
    axes, shown = [("x", "map, across"), ("y", "map, up")], list(table.columns[2:])
    points = holoviews().Points(with_plain_text(table), axes, shown)
    return points.opts(
        color="group", cmap=colours, size=6, hover_tooltips=shown, legend_position="right", width=720, height=460,
        backend="bokeh",
    )  # fmt: skip


def plan_plot(plan: Plan) -> Any:
    hv, layers = holoviews(), []
    x, y = ("dollars", "Money spent ($)"), ("misplaced", "Items misplaced (forecast)")
    for colour, (design, own) in zip(
        palette.CLUSTERS, plan.table.groupby("design", sort=False), strict=False
    ):
        band = hv.Area(own[["dollars", "misplaced_low", "misplaced_high"]].to_numpy(), x, [y, "high"])
        curve = hv.Curve(own[["dollars", "misplaced"]].to_numpy(), x, y, label=str(design))
        layers += [
            band.opts(color=colour, alpha=0.16, line_alpha=0, backend="bokeh"),
            curve.opts(color=colour, tools=["hover"], backend="bokeh"),
        ]
    return hv.Overlay(layers).opts(width=680, height=340, show_grid=True, backend="bokeh")
