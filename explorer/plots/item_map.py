"""The items on a 2-D map that can be clicked and lassoed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from bokeh import models as bk
from bokeh.events import RangesUpdate
from PIL import Image
from scipy.spatial.distance import cdist

from explorer.analysis.perception_views import ViewResult
from explorer.data.pictures import data_uri, picture_bytes
from explorer.plots import palette
from explorer.plots.bokeh_chart import empty_source, labelled_plot
from explorer.plots.chart import Chart, Facet, Key, Picture, Point
from explorer.plots.galleries import square

_NO_GROUP, _NO_GROUP_BEHIND_A_PICTURE = "#8a949e", "#dde2e7"
_MOST_KEYS, _LONGEST_NAME, _SUGGESTED_INK = 24, 32, "#3e4c59"
_FRAME, _NAME_HEIGHT, _LETTER_WIDTH = (620, 440), 20, 6.6  # in pixels, on a small laptop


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
    items, found, (rows, places) = result.request.data.items, result.arrangement, result.places
    assert found is not None
    members, seeds = found.labels[rows, None] == np.arange(len(found.names)), np.zeros(len(rows), bool)
    if found.grouping is not None:
        own = found.grouping.columns_of(found.user)
        members[:, : found.own] = found.grouping.members[rows][:, own]
        seeds = found.grouping.seeded[rows][:, own].any(axis=1)
        seeds &= ~np.isin(found.ids(rows), list(result.request.data.kept(found.user)))
    plain = _NO_GROUP_BEHIND_A_PICTURE if items.has_pictures else _NO_GROUP
    return map_chart(places, members, found.names, seeds, plain)


def name_points(result: ViewResult) -> list[Point]:
    """Each group's name at its most central item: the user's groups first, and then the largest."""
    assert result.places is not None and result.arrangement is not None
    found, (rows, places), points = result.arrangement, result.places, []
    labels, sizes = np.unique(found.labels[rows], return_counts=True)
    for label in labels[np.lexsort((-sizes, labels >= found.own))]:
        if label >= 0:
            own = places[found.labels[rows] == label]
            x, y = own[cdist(own, own).sum(axis=1).argmin()]
            colour = palette.INK if label < found.own else _SUGGESTED_INK
            points.append(Point(x, y, colour, size=0, label=found.names[label][:_LONGEST_NAME]))
    return points


def _with_room(names: list[Point], across: float, up: float) -> list[Point]:
    """Those that cover no earlier one, at so many pixels for each unit of the map."""
    shown: list[Point] = []
    for new in names:
        if all(
            abs(new.y - old.y) * up > _NAME_HEIGHT
            or abs(new.x - old.x) * across > _LETTER_WIDTH * (len(new.label) + len(old.label) + 2) / 2
            for old in shown
        ):
            shown.append(new)
    return shown


def pictured_chart(result: ViewResult) -> Chart:
    """With the items' pictures on their dots. They are pasted into one, which draws far faster than thousands."""
    assert result.places is not None
    chart, items, (rows, places) = view_chart(result), result.request.data.items, result.places
    if not items.has_pictures:
        names = _with_room(name_points(result), *np.divide(_FRAME, np.ptp(places, axis=0).clip(1e-9)))
        legend = chart.legend if len(chart.legend) < _MOST_KEYS else []
        return replace(chart, facets=[Facet(points=[*chart.facets[0].points, *names])], legend=legend)
    sheet, side = Image.new("RGBA", (1700, 760)), 20 if result.request.data.pixels_across else 32
    margin = 0.04 * np.ptp(places, axis=0).clip(1e-9)
    low, high = places.min(axis=0) - margin, places.max(axis=0) + margin
    for row, (x, y) in zip(rows, (places - low) / (high - low) * sheet.size, strict=True):
        corner = round(x - side / 2), round(sheet.height - y - side / 2)
        sheet.alpha_composite(square(items.thumbnail(items.ids[row]), side), corner)
    points = [Point(p.x, p.y, p.colour, p.tip, 0.7 * side, framed=p.framed) for p in chart.facets[0].points]
    facet = Facet(points=points, pictures=[Picture(sheet, (low[0], high[0], low[1], high[1]))])
    return replace(chart, facets=[facet])


class ItemMap:
    """Build it once; `show` refills `figure`. The selection is `source.selected.indices`."""

    def __init__(self) -> None:
        self.figure = labelled_plot(
            bk.DataRange1d(range_padding=0.24), bk.DataRange1d(range_padding=0.06), toolbar_location="right"
        )
        self.figure.below[0].axis_label, self.figure.left[0].axis_label = "map, across", "map, up"
        self.source = empty_source("x", "y", "item", "text", "groups", "colour", "outline", "size")
        self._pictures, self._places = empty_source("x", "y", "url"), np.empty((0, 2))
        look = {"x": "x", "y": "y", "fill_color": "colour", "line_width": 2.5}
        dots = self.figure.add_glyph(
            self.source, bk.Scatter(size="size", line_color=palette.MUTED, **look | {"line_width": 0.5})
        )
        self._selected = dots.selection_glyph = bk.Scatter(
            size=16, line_color=palette.INK, **look | {"line_width": 3}
        )
        dots.nonselection_glyph = None
        size = {"w": 13, "h": 13, "w_units": "screen", "h_units": "screen"}
        self._thumbnails = bk.ImageURL(url="url", x="x", y="y", anchor="center", **size)
        self.figure.add_glyph(self._pictures, self._thumbnails)
        frame = bk.Scatter(marker="square", size=24, line_color="outline", **look | {"fill_color": None})
        self.figure.add_glyph(self.source, frame, selection_glyph=None, nonselection_glyph=None)
        self._names: list[Point] = []
        self._labels, self._window = empty_source("x", "y", "name", "colour", "style"), np.ones(2)
        backing = {
            "background_fill_color": "white",
            "background_fill_alpha": 0.8,
            "padding": 1,
            "border_radius": 3,
        }
        font = {
            "text_font_size": "12px",
            "text_font": "Roboto, sans-serif",
            "text_font_style": {"field": "style"},
            "text_color": "colour",
        }
        self.figure.add_glyph(
            self._labels,
            bk.Text(x="x", y="y", text="name", anchor="bottom_center", y_offset=-7, **backing, **font),
        )
        self.figure.on_event(RangesUpdate, self._on_zoom)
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
            self._window = np.ptp(places, axis=0)
            pictures = [items.thumbnail(item) for item in ids] if items.has_pictures else []
            urls = [_marker(picture) for picture in pictures]
            side = 13 if result.request.data.pixels_across else 20
            self._thumbnails.update(w=side, h=side)
            self._selected.size = 1.5 * side if items.has_pictures else 12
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
            "size": [self._thumbnails.w + 4 if items.has_pictures else 7] * len(ids),
        }
        self._names = name_points(result)
        self._draw_names()

    def _on_zoom(self, event: Any) -> None:
        self._window = np.abs([event.x1 - event.x0, event.y1 - event.y0])
        self._draw_names()

    def _draw_names(self) -> None:
        shown = _with_room(self._names, *np.divide(_FRAME, self._window.clip(1e-9)))
        self._labels.data = {
            "x": [point.x for point in shown],
            "y": [point.y for point in shown],
            "name": [point.label for point in shown],
            "colour": [point.colour for point in shown],
            "style": ["bold" if point.colour == palette.INK else "normal" for point in shown],
        }
