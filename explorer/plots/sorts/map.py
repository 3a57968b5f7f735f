"""The map of the items."""

import numpy as np
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis
from explorer.crowd.trust import cluster_names
from explorer.plots import palette
from explorer.plots.lettering import ems, wrapped
from explorer.plots.svg import figure, text, tip
from explorer.plots.tables import tag

_RADIUS_OF_95 = 2.448
"""Of the ellipse that holds 95% of a normal distribution in the plane, in standard deviations."""
_SHIFTS = [(side, rise) for rise in (0, -12, 12, -24, 24) for side in (1, -1)]


def small_map(analysis: SortAnalysis) -> Markup:
    """With the names of the groups."""
    places, found = _fitted(analysis.map.places, 300, 230, 16)[0], analysis.clustering
    titles, labels = cluster_names(found, analysis.names), range(min(found.k, 20))
    centres = np.array([np.median(places[found.labels == label], axis=0) for label in labels]).reshape(-1, 2)
    names = _labels(centres, [wrapped(titles[label], 9)[0] for label in labels], places, 300, 230)
    return figure(300, 230, "Map of the items", _dots(analysis, places, 4), names)


def labelled_map(analysis: SortAnalysis) -> Markup:
    """With as many items' labels as fit, and the region in which each item stays when people are resampled."""
    width, height = 780, 560
    (places, zoom), found = _fitted(analysis.map.places, width, height, 44), analysis.clustering
    ellipses = []
    if analysis.map.spread is not None:
        for (x, y), spread, label in zip(places, analysis.map.spread, found.labels, strict=True):
            variances, axes = np.linalg.eigh(spread)
            rx, ry = (_RADIUS_OF_95 * zoom * np.sqrt(variances.clip(0))).round(1)
            turn = f"translate({x} {y}) rotate({np.degrees(np.arctan2(axes[1, 0], axes[0, 0])):.0f})"
            ellipses.append(tag("ellipse", rx=rx, ry=ry, transform=turn, fill=palette.cluster_colour(label)))
    names = _labels(places, [wrapped(item, 15)[0] for item in found.items], places, width, height)
    return figure(
        width,
        height,
        "Map of the items",
        tag("g", *ellipses, fill_opacity=0.13),
        _dots(analysis, places, 5),
        names,
    )


def map_caption(analysis: SortAnalysis) -> str:
    stress, fit = analysis.map.stress, "only roughly" if analysis.map.stress > 0.2 else "well"
    spread = (
        ""
        if analysis.map.spread is None
        else " An item stays in its ellipse in 95% of resamples of the people."
    )
    return (
        "Items that were often put together lie close; the directions mean nothing. "
        f"A flat map shows these distances {fit} (stress {stress:.2f}).{spread}"
    )


def _fitted(places: np.ndarray, width: int, height: int, margin: int) -> tuple[np.ndarray, float]:
    """The places in pixels, at one scale for both axes, and that scale."""
    zoom = float(((np.array([width, height]) - 2 * margin) / np.ptp(places, axis=0).clip(1e-9)).min())
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    return ((places - middle) * zoom + (width / 2, height / 2)).round(1), zoom


def _dots(analysis: SortAnalysis, places: np.ndarray, radius: float) -> Markup:
    found, titles = analysis.clustering, cluster_names(analysis.clustering, analysis.names)
    dots = (
        tag(
            "circle",
            tip(f"{item} — group: {titles[label]}"),
            cx=x,
            cy=y,
            r=radius,
            fill=palette.cluster_colour(label),
        )
        for item, label, (x, y) in zip(found.items, found.labels, places, strict=True)
    )
    return tag("g", *dots, stroke=palette.INK, stroke_width=0.6)


def _labels(anchors: np.ndarray, labels: list[str], dots: np.ndarray, width: int, height: int) -> Markup:
    """Each label goes to the first free place beside its anchor. One without room is left to the hover text."""
    taken, marks = np.hstack([dots - 4, dots + 4]), []
    for (x, y), label in zip(anchors, labels, strict=True):
        for side, rise in _SHIFTS:
            near, far = x + 8 * side, x + (8 + 11 * ems(label)) * side
            box = np.array([min(near, far), y + rise - 5.5, max(near, far), y + rise + 5.5])
            inside = (box[:2] >= 0).all() and (box[2:] <= (width, height)).all()
            if inside and not ((box[:2] < taken[:, 2:]) & (box[2:] > taken[:, :2])).all(axis=1).any():
                taken = np.vstack([taken, box])
                if rise:
                    marks.append(
                        tag("path", d=f"M{x} {y}L{near - side:.1f} {y + rise:.1f}", stroke="#9aa4ae")
                    )
                marks.append(
                    text(
                        round(near, 1),
                        round(y + rise + 4, 1),
                        label,
                        "start" if side > 0 else "end",
                        fill=palette.INK,
                    )
                )
                break
    return tag("g", *marks, font_size=11, pointer_events="none")
