"""The dendrogram, with its cut."""

from functools import lru_cache

import numpy as np
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis
from explorer.crowd.trust import cluster_names
from explorer.plots import palette
from explorer.plots.lettering import ems, wrapped
from explorer.plots.sorts.parts import NAME_WIDTH, names_beside, svg_picture
from explorer.plots.svg import Axis, figure, line, text, tip
from explorer.plots.tables import tag

_WIDTH, _TOP, _LINE, _FONT, _PICTURE = 500, 58, 13.5, 12, 36


@lru_cache(maxsize=8)
def _labels(words: tuple[str, ...], picture: int) -> tuple[float, list[list[str]]]:
    """The width of the labels' column, and each label's lines."""
    width = min(max(map(ems, words)), (0.54 * _WIDTH - picture) / _FONT)
    return width * _FONT + picture + 14, [wrapped(own, width, 3) if own else [] for own in words]


def dendrogram(analysis: SortAnalysis, draggable: bool = False, named: bool = False) -> Markup:
    """If `named`, the groups' names stand beside it."""
    found, merges, order = analysis.clustering, analysis.study.tree.merges, analysis.order
    n, titles = len(order), cluster_names(found, analysis.names)
    cards = analysis.cards
    side = _PICTURE if any(cards.pictures) else 0
    left, lines = _labels(cards.words, side)
    heights = np.array([max(_LINE * len(lines[item]), side) + 2 for item in order])
    tops, bottom = _TOP + np.cumsum(heights) - heights, _TOP + heights.sum()
    x = Axis(0, 1, left + 8, _WIDTH - 16)
    marks = [_axis(x, bottom, analysis)]
    for item, top, height in zip(order, tops, heights, strict=True):
        colour = palette.cluster_colour(found.labels[item])
        first = top + 11 + (height - _LINE * len(lines[item])) / 2
        picture = svg_picture(cards.pictures[item], left - side - 4, top + (height - side) / 2, side)
        words = (
            text(left - side - 6, first + row * _LINE, part, "end", fill=palette.INK)
            for row, part in enumerate(lines[item])
        )
        band = tag("rect", y=top, width=left, height=height, fill=colour, fill_opacity=0.3)
        chip = tag("rect", x=left, y=top, width=8, height=height, fill=colour)
        where = tip(f"{cards.captions[item]} — group: {titles[found.labels[item]]}")
        marks.append(tag("g", where, band, chip, picture, *words))

    across, down = np.full(2 * n - 1, x(0.0)), np.zeros(2 * n - 1)
    down[order] = tops + heights / 2
    below, branches = max(n - max(found.k, 1), 0), ["", ""]
    for step, (one, other) in enumerate(merges[:, :2].astype(int)):
        across[n + step], down[n + step] = x(merges[step, 2]), (down[one] + down[other]) / 2
        branches[step >= below] += (
            f"M{across[one]} {down[one]:.1f}H{across[n + step]}V{down[other]:.1f}H{across[other]}"
        )
    marks += [
        tag("path", d=path, fill="none", stroke=ink, stroke_width=1.4)
        for path, ink in zip(branches, (palette.INK, "#9aa4ae"), strict=True)
    ]
    levels = np.r_[0, merges[:, 2], 1]
    marks.append(_cut(x((levels[below] + levels[below + 1]) / 2), bottom, n - below, n, draggable))
    if named:
        names = names_beside(analysis, -8, tops + heights / 2, "end")
        whole = tag("g", *marks, names, transform=f"translate({NAME_WIDTH})")
        return figure(NAME_WIDTH + _WIDTH, bottom + 6, "Dendrogram of the items", whole)
    geometry = {
        "data_merges": " ".join(f"{x.start + level * (x.end - x.start):.3f}" for level in merges[:, 2]),
        "data_span": f"{x.start} {x.end}",
    }
    return figure(_WIDTH, bottom + 6, "Dendrogram of the items", *marks, class_="tree", **geometry)


def _axis(x: Axis, bottom: float, analysis: SortAnalysis) -> Markup:
    who = "People who put them together" if analysis.study.piles is not None else "Similarity"
    ticks = (
        line([(x(level), _TOP - 4), (x(level), bottom)], palette.GRID)
        + text(x(level), 28, f"{1 - level:.0%}", font_size=11)
        for level in (0, 0.25, 0.5, 0.75, 1)
    )
    return tag("g", text((x.start + x.end) / 2, 12, who), *ticks)


def _cut(at: float, bottom: float, k: int, n: int, draggable: bool) -> Markup:
    marks = [
        line([(0, _TOP - 6), (0, bottom)], palette.SAME, stroke_width=2, stroke_dasharray="5 3"),
        tag("rect", x=-24, y=_TOP - 24, width=48, height=19, rx=9, fill=palette.SAME),
        text(0, _TOP - 10, f"‹ {k} ›" if draggable else f"{k}", fill="#fff", font_weight=700),
    ]
    if not draggable:
        return tag("g", *marks, transform=f"translate({at})")
    grip = tag("rect", x=-12, y=_TOP - 24, width=24, height=bottom - _TOP + 24, fill="transparent")
    slider = {
        "role": "slider",
        "tabindex": 0,
        "aria_label": "Number of groups",
        "aria_valuemin": 1,
        "aria_valuemax": n,
    }
    return tag("g", *marks, grip, class_="cut", transform=f"translate({at})", aria_valuenow=k, **slider)
