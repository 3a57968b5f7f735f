"""The map of the items."""

import numpy as np
from markupsafe import Markup
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from explorer.analysis.sorts import SortAnalysis
from explorer.crowd.trust import cluster_names
from explorer.plots import palette
from explorer.plots.chart import Chart, Facet, Point, Region, Scale
from explorer.plots.lettering import placed, wrapped
from explorer.plots.sorts.parts import svg_picture
from explorer.plots.static import static_html
from explorer.plots.svg import figure, line, text, tip
from explorer.plots.tables import tag

_RADIUS_OF_95 = 2.448
"""Of the ellipse that holds 95% of a normal distribution in the plane, in standard deviations."""
_SMALL, _LARGE, _PICTURE_CELL = np.array([300, 230]), np.array([780, 560]), 46


def small_map(analysis: SortAnalysis) -> Markup:
    """With the names of the groups. It follows the tree's cut while that is dragged, so it is SVG of our own."""
    found, places = analysis.clustering, _fitted(analysis, _SMALL, 32)
    marks = [
        tag(
            "circle", tip(point.tip), cx=x, cy=y, r=4, fill=point.colour, stroke=palette.INK, stroke_width=0.6
        )
        for point, (x, y) in zip(_points(analysis), places, strict=True)
    ]
    titles, labels = cluster_names(found, analysis.names), range(min(found.k, 20))
    centres = np.array([np.median(places[found.labels == label], axis=0) for label in labels]).reshape(-1, 2)
    names = [wrapped(titles[label], 9)[0] for label in labels]
    for at, across, down in placed(centres, names, places, (0, 0, *_SMALL), 11):
        x, y = (centres[at] + (across, down)).round(1)
        marks.append(line([centres[at], (x, y)], "#9aa4ae") if down else Markup())
        marks.append(
            text(x, y + 4, names[at], "start" if across > 0 else "end", fill=palette.INK, font_size=11)
        )
    return figure(*_SMALL, "Map of the items", *marks)


def labelled_map(analysis: SortAnalysis) -> Markup:
    """With as many items' labels as fit, and the region in which each item stays when people are resampled."""
    if any(analysis.cards.pictures):
        return _picture_map(analysis)
    points, regions, turn = _points(analysis), [], np.linspace(0, 2 * np.pi, 32)
    for point, spread in zip(
        points, () if analysis.map.spread is None else analysis.map.spread, strict=False
    ):
        variances, axes = np.linalg.eigh(spread)
        x, y = _RADIUS_OF_95 * axes * np.sqrt(variances.clip(0)) @ [np.cos(turn), np.sin(turn)]
        regions.append(Region(point.x + x, point.y - y, point.colour))
    facet, bare = Facet(points=points, regions=regions), Scale(ticks=False)
    return static_html(Chart(("x", ""), ("y", ""), (), [facet], (), 1, bare, bare, square=True), *_LARGE)


def _picture_map(analysis: SortAnalysis) -> Markup:
    """Each picture takes a cell of a grid near its place, so that none hides another."""
    cards, marks = analysis.cards, []
    cell = int(min(_PICTURE_CELL, np.sqrt(_LARGE.prod() / (2 * len(cards.pictures)))))
    middles = cell * (np.indices(_LARGE // cell).reshape(2, -1).T + 0.5)
    taken = linear_sum_assignment(cdist(_fitted(analysis, _LARGE, 3 * cell), middles, "sqeuclidean"))[1]
    side = cell - 5
    for point, picture, (x, y) in zip(
        _points(analysis), cards.pictures, middles[taken] - side / 2, strict=True
    ):
        frame = tag(
            "rect", x=x, y=y, width=side, height=side, fill="#fff", stroke=point.colour, stroke_width=4
        )
        words = text(
            x + side / 2, y + side / 2 + 4, wrapped(point.label, side / 9)[0], fill=palette.INK, font_size=9
        )
        marks.append(tag("g", tip(point.tip), frame, svg_picture(picture, x, y, side) or words))
    return figure(*_LARGE, "Map of the items", *marks)


def _fitted(analysis: SortAnalysis, size: np.ndarray, margin: float) -> np.ndarray:
    places = analysis.map.places
    zoom = ((size - margin) / np.ptp(places, axis=0).clip(1e-9)).min()
    return np.asarray(((places - (places.min(axis=0) + places.max(axis=0)) / 2) * zoom + size / 2).round(1))


def map_caption(analysis: SortAnalysis) -> str:
    stress, fit = analysis.map.stress, "only roughly" if analysis.map.stress > 0.2 else "well"
    spread = (
        ""
        if analysis.map.spread is None or any(analysis.cards.pictures)
        else " An item stays in its ellipse in 95% of resamples of the people."
    )
    return (
        "Items that were often put together lie close; the directions mean nothing. "
        f"A flat map shows these distances {fit} (stress {stress:.2f}).{spread}"
    )


def _points(analysis: SortAnalysis) -> list[Point]:
    """Upside down, since y grows downwards in the small map."""
    found, titles = analysis.clustering, cluster_names(analysis.clustering, analysis.names)
    return [
        Point(x, -y, palette.cluster_colour(label), f"{item} — group: {titles[label]}", 11, item)
        for item, label, (x, y) in zip(
            analysis.cards.captions, found.labels, analysis.map.places, strict=True
        )
    ]
