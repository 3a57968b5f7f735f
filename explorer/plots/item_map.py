"""The items on a 2-D map that can be clicked and lassoed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from bokeh import models as bk
from PIL import Image

from explorer.analysis.perception_views import ViewResult
from explorer.data.pictures import data_uri, picture_bytes
from explorer.plots import palette
from explorer.plots.bokeh_chart import empty_source, labelled_plot
from explorer.plots.chart import Chart, Facet, Key, Picture, Point
from explorer.plots.galleries import square

_NO_GROUP, _NO_GROUP_BEHIND_A_PICTURE = "#8a949e", "#dde2e7"
_MOST_KEYS = 24


@lru_cache(maxsize=8192)
def _marker(picture: bytes | None) -> str:
    return data_uri(picture_bytes(square(picture, 24)))


def map_chart(
    places: np.ndarray, members: np.ndarray, names: Sequence[str], seeds: np.ndarray, plain: str = _NO_GROUP
) -> Chart:
    """`members` has a row for each place and a column for each name. Each point's tip names its groups."""
    points = [
        Point(
            x,
            y,
            palette.cluster_colour(int(inside.argmax())) if inside.any() else plain,
            ", ".join(np.array(names, object)[inside]) or "no group",
            framed=bool(seed),
        )
        for (x, y), inside, seed in zip(places, members, seeds, strict=True)
    ]
    keys = [Key(name, palette.cluster_colour(at), None) for at, name in enumerate(names[:_MOST_KEYS])]
    keys += [] if members.any(axis=1).all() else [Key("no group", plain, None)]
    return Chart(("x", "map, across"), ("y", "map, up"), (), [Facet(points=points)], keys)


def view_chart(result: ViewResult) -> Chart:
    assert result.places is not None
    items, user, (rows, places) = result.request.data.items, result.request.user, result.places
    members, names, seeds = np.zeros((len(rows), 0), bool), [], np.zeros(len(rows), bool)
    if (found := result.grouping) is not None:
        own = (found.groups["user"] == user).to_numpy()
        members, names = found.members[rows][:, own], found.groups["group"][own].tolist()
        seeds = found.seeded[rows][:, own].any(axis=1)
    return map_chart(
        places, members, names, seeds, _NO_GROUP_BEHIND_A_PICTURE if items.has_pictures else _NO_GROUP
    )


def pictured_chart(result: ViewResult) -> Chart:
    """With the items' pictures on their dots. They are pasted into one, which draws far faster than thousands."""
    assert result.places is not None
    chart, items, (rows, places) = view_chart(result), result.request.data.items, result.places
    if not items.has_pictures:
        return chart
    sheet, side = Image.new("RGBA", (1700, 760)), 20 if result.request.data.pixels_across else 32
    margin = 0.04 * np.ptp(places, axis=0).clip(1e-9)
    low, high = places.min(axis=0) - margin, places.max(axis=0) + margin
    for row, (x, y) in zip(rows, (places - low) / (high - low) * sheet.size, strict=True):
        corner = round(x - side / 2), round(sheet.height - y - side / 2)
        sheet.alpha_composite(square(items.thumbnail(items.ids[row]), side), corner)
    points = [point._replace(size=0.7 * side) for point in chart.facets[0].points]
    facet = Facet(points=points, pictures=[Picture(sheet, (low[0], high[0], low[1], high[1]))])
    return replace(chart, facets=[facet])


class ItemMap:
    """Build it once; `show` refills `figure`. The selection is `source.selected.indices`."""

    def __init__(self) -> None:
        self.figure = labelled_plot(
            bk.DataRange1d(range_padding=0.06), bk.DataRange1d(range_padding=0.06), toolbar_location="right"
        )
        self.figure.below[0].axis_label, self.figure.left[0].axis_label = "map, across", "map, up"
        self.source = empty_source("x", "y", "item", "text", "groups", "colour", "outline", "size")
        self._pictures, self._places = empty_source("x", "y", "url"), np.empty((0, 2))
        look = {"x": "x", "y": "y", "fill_color": "colour", "line_width": 2.5}
        dots = self.figure.add_glyph(
            self.source, bk.Scatter(size="size", line_color=palette.MUTED, **look | {"line_width": 0.5})
        )
        dots.selection_glyph = bk.Scatter(size=24, line_color=palette.SAME, **look | {"line_width": 4})
        dots.nonselection_glyph = None
        size = {"w": 13, "h": 13, "w_units": "screen", "h_units": "screen"}
        self._thumbnails = bk.ImageURL(url="url", x="x", y="y", anchor="center", **size)
        self.figure.add_glyph(self._pictures, self._thumbnails)
        frame = bk.Scatter(marker="square", size=24, line_color="outline", **look | {"fill_color": None})
        self.figure.add_glyph(self.source, frame, selection_glyph=None, nonselection_glyph=None)
        lasso, zoom = bk.LassoSelectTool(renderers=[dots], continuous=False), bk.WheelZoomTool()
        self._hover = bk.HoverTool(renderers=[dots], visible=False)
        tap = bk.TapTool(renderers=[dots], mode="xor")
        self.figure.add_tools(lasso, tap, bk.PanTool(), zoom, bk.ResetTool(), self._hover)
        self.figure.toolbar.update(active_drag=lasso, active_scroll=zoom, logo=None)

    def show(self, result: ViewResult) -> None:
        assert result.places is not None
        items, (rows, places) = result.request.data.items, result.places
        ids, (x, y), points = [items.ids[row] for row in rows], places.T, view_chart(result).facets[0].points
        if places is not self._places:
            self._places, self.source.selected.indices = places, []
            pictures = [items.thumbnail(item) for item in ids] if items.has_pictures else []
            urls = [_marker(picture) for picture in pictures]
            side = 13 if result.request.data.pixels_across else 20
            self._thumbnails.update(w=side, h=side)
            self._pictures.data = {"x": x[: len(urls)], "y": y[: len(urls)], "url": urls}
            text = [("text", "@text")] if items.has_texts else []
            self._hover.tooltips = [("item", "@item"), ("groups", "@groups"), *text]
        self.source.data = {
            "x": x,
            "y": y,
            "item": ids,
            "text": [items.texts[row][:120] for row in rows],
            "groups": [point.tip for point in points],
            "colour": [point.colour for point in points],
            "outline": [palette.INK if point.framed else "#00000000" for point in points],
            "size": [self._thumbnails.w + 4 if items.has_pictures else 11] * len(ids),
        }
