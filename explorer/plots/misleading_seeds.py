"""The second paper's Figure 1: the user's groups, and what three methods make of her seeds."""

from typing import Any

import numpy as np
from markupsafe import Markup

from explorer.analysis.misleading_seeds import MisleadingSeeds
from explorer.plots import palette, svg
from explorer.plots.chart import Chart, Facet, Key, Point
from explorer.plots.tables import tag

_WIDTH, _HEIGHT, _TOP, _BOTTOM = 220, 360, 52, 322
_COLOURS = (palette.CLUSTERS[0], palette.CLUSTERS[3])
_BOTH, _NEITHER = "#5d3a78", "#cccccc"


def seeds_chart(result: MisleadingSeeds) -> Chart:
    facets: list[Facet] = []
    for panel in result.panels:
        points = []
        for row, ((x1, x2), inside) in enumerate(zip(result.points, panel.members, strict=True)):
            colour = _BOTH if inside.all() else _COLOURS[inside.argmax()] if inside.any() else _NEITHER
            tip = " and ".join(np.array(result.groups)[inside]) or "no group"
            points.append(
                Point(x1, x2, colour, f"({x1:.2f}, {x2:.2f}): {tip}", framed=row in result.seed_rows)
            )
        caption = panel.caption if facets else "Squares are her seeds"  # which cannot be dragged in a file
        facets.append(Facet(f"{panel.title}\n{caption}", points=points))
    colours = dict(zip(result.groups, _COLOURS, strict=True)) | {"both": _BOTH, "no group": _NEITHER}
    keys = [Key(name, colour, None) for name, colour in colours.items()]
    return Chart(("x1", "feature x₁"), ("x2", "feature x₂"), (), facets, keys, len(facets))


class SeedPanels:
    """The chart as SVG of our own, to drag on. Handles are placed in shares of its width and height."""

    def __init__(self, result: MisleadingSeeds) -> None:
        self._result = result
        self._width = _WIDTH * len(result.panels)
        margin = 0.04 * np.ptp(result.points, axis=0)
        low, high = result.points.min(axis=0) - margin, result.points.max(axis=0) + margin
        self._y = svg.Axis(low[1], high[1], _BOTTOM, _TOP)
        self._xs = [
            svg.Axis(low[0], high[0], i * _WIDTH + 40, (i + 1) * _WIDTH - 8)
            for i in range(len(result.panels))
        ]

    def picture(self) -> Markup:
        result, y, marks, chart = self._result, self._y, [], seeds_chart(self._result)
        for x, panel, facet in zip(self._xs, result.panels, chart.facets, strict=True):
            dots = (svg.dot(x(point.x), y(point.y), point.colour, point.tip, 3.6) for point in facet.points)
            shift = x.start - 40
            marks += [
                svg.text(x.start, 20, panel.title, "start", fill=palette.INK, font_size=16, font_weight=700),
                svg.text(x.start, 39, panel.caption, "start", font_size=12.5),
                svg.x_axis(x, _TOP, _BOTTOM, chart.x[1], x.ticks()),
                tag("g", svg.y_axis(y, 40, x.end - shift, chart.y[1]), transform=f"translate({shift})"),
                *dots,
            ]
        return svg.figure(self._width, _HEIGHT, result.headline, *marks)

    def handles(self) -> list[dict[str, Any]]:
        result = self._result
        return [
            {
                "x": float(x(result.points[row, 0]) / self._width),
                "y": float(self._y(result.points[row, 1]) / _HEIGHT),
                "box": [x.start / self._width, _TOP / _HEIGHT, x.end / self._width, _BOTTOM / _HEIGHT],
                "colour": _COLOURS[group],
                "label": f"Seed {number + 1}, of {result.groups[group]}: drag it, or use the arrow keys",
            }
            for x in self._xs
            for number, (row, group) in enumerate(zip(result.seed_rows, result.seed_groups, strict=True))
        ]

    def locate(self, handle: int, x: float, y: float) -> tuple[int, list[float]]:
        """The seed behind a handle, and the features of a place in that handle's panel."""
        panel, seed = divmod(handle, len(self._result.seed_rows))
        places = ((self._xs[panel], x * self._width), (self._y, y * _HEIGHT))
        return seed, [a.low + (at - a.start) / (a.end - a.start) * (a.high - a.low) for a, at in places]
