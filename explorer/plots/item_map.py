"""The items on a 2-D map that can be clicked and lassoed."""

from functools import lru_cache

import numpy as np
from bokeh import models as bk

from explorer.analysis.perception_views import ViewResult
from explorer.data.pictures import data_uri, picture_bytes
from explorer.plots import palette
from explorer.plots.bokeh_chart import empty_source, labelled_plot
from explorer.plots.galleries import square

_NO_GROUP, _NO_GROUP_BEHIND_A_PICTURE = "#8a949e", "#dde2e7"


@lru_cache(maxsize=8192)
def _marker(picture: bytes | None) -> str:
    return data_uri(picture_bytes(square(picture, 24)))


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
        items, user, (rows, places) = result.request.data.items, result.request.user, result.places
        ids = [items.ids[row] for row in rows]
        members, names, seeds = np.zeros((len(rows), 0), bool), np.array([]), set()
        if (found := result.grouping) is not None:
            own, table = (found.groups["user"] == user).to_numpy(), found.seeds.table
            members, names = found.members[rows][:, own], found.groups["group"].to_numpy()[own]
            seeds = set(table.loc[table["user"] == user, "item"])
        x, y = places.T
        plain = _NO_GROUP_BEHIND_A_PICTURE if items.has_pictures else _NO_GROUP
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
            "groups": [", ".join(names[inside]) or "none" for inside in members],
            "colour": [palette.cluster_colour(int(m.argmax())) if m.any() else plain for m in members],
            "outline": [palette.INK if item in seeds else "#00000000" for item in ids],
            "size": [self._thumbnails.w + 4 if items.has_pictures else 11] * len(ids),
        }
