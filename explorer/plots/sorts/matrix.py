"""The similarity matrix in the order of the tree."""

from base64 import b64encode
from itertools import groupby
from typing import Any

import numpy as np
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis
from explorer.data.pictures import data_uri
from explorer.plots import palette
from explorer.plots.lettering import ems, wrapped
from explorer.plots.matrices import palette_png
from explorer.plots.sorts.parts import NAME_WIDTH, names_beside, svg_picture
from explorer.plots.svg import figure, text, tip
from explorer.plots.tables import swatch, tag

_MOST_WITH_NUMBERS, _LONGEST_ROW_LABEL, _LONGEST_COLUMN_LABEL, _SMALLEST_PICTURE = 70, 34, 14, 24


def small_matrix(analysis: SortAnalysis) -> Markup:
    return figure(300, 300, "Similarity matrix", _cells(analysis, 8, 8, 284 / len(analysis.order)))


def labelled_matrix(analysis: SortAnalysis) -> Markup:
    cards, n = analysis.cards, len(analysis.order)
    cell = float(np.clip(740 / n, 16, 34)) if n <= _MOST_WITH_NUMBERS else 12.0
    side = max(round(cell), _SMALLEST_PICTURE) if any(cards.pictures) else 0
    cell, longest = max(cell, side), max(map(ems, cards.words))
    left = 11 * min(longest, _LONGEST_ROW_LABEL) + 16 + side
    top = 9.6 * min(longest, _LONGEST_COLUMN_LABEL) + 22 + side
    marks, middles = [_cells(analysis, left, top, cell)], (np.arange(n) + 0.5) * cell
    for item, middle in zip(analysis.order, middles, strict=True):
        words, picture = cards.words[item], cards.pictures[item]
        row, column = (
            wrapped(words, most)[0] if words else "" for most in (_LONGEST_ROW_LABEL, _LONGEST_COLUMN_LABEL)
        )
        turned = f"translate({left + middle + 4:.1f} {top - 11 - side:.1f}) rotate(-60)"
        labels = (
            text(left - 11 - side, round(top + middle + 4, 1), row, "end", fill=palette.INK),
            text(0, 0, column, "start", fill=palette.INK, transform=turned),
            svg_picture(picture, left - 9 - side, top + middle - side / 2, side),
            svg_picture(picture, left + middle - side / 2, top - 9 - side, side),
        )
        marks.append(tag("g", tip(cards.captions[item]), *labels, font_size=11))
    marks.append(names_beside(analysis, round(left + n * cell + 10), top + middles, "start"))
    if n <= _MOST_WITH_NUMBERS:
        marks.append(_numbers(analysis, left, top, cell))
    width = left + n * cell + NAME_WIDTH
    return figure(
        width, top + n * cell + 4, "Similarity matrix", *marks, style=f"min-width:{0.8 * width:.0f}px"
    )


def matrix_legend(analysis: SortAnalysis) -> Markup:
    shades = [swatch(palette.shade(share), f"{share:.0%}") for share in (0, 0.5, 1)]
    return tag(
        "div", *shades, swatch(palette.UNSEEN, "not seen") if _blank(analysis).any() else "", class_="legend"
    )


def hover_data(analysis: SortAnalysis) -> dict[str, Any]:
    """What static/board.js says about a cell. The arrays are in tree order, as 32-bit integers in Base64."""
    similarity, cells = analysis.similarity, np.ix_(analysis.order, analysis.order)
    arrays = {"percent": np.where(_blank(analysis), -1, np.round(100 * similarity.share))}
    if similarity.together is not None:
        arrays |= {"together": similarity.together, "shown": similarity.shown}
    return {
        "items": [analysis.cards.captions[item] for item in analysis.order],
        "unit": "answers" if analysis.study.piles is None else "people",
        "modelled": analysis.study.is_modelled,
        **{
            name: b64encode(values[cells].astype("<i4").tobytes()).decode() for name, values in arrays.items()
        },
    }


def _blank(analysis: SortAnalysis) -> np.ndarray:
    return np.asarray(analysis.similarity.unseen & (not analysis.study.is_modelled))


def _cells(analysis: SortAnalysis, left: float, top: float, cell: float) -> Markup:
    """One picture with a pixel for each pair, and the groups along its edges."""
    order, size = analysis.order, cell * len(analysis.order)
    levels = np.where(_blank(analysis), 101, np.round(100 * analysis.similarity.share))[np.ix_(order, order)]
    source = data_uri(palette_png(levels, [*map(palette.shade, np.arange(101) / 100), palette.UNSEEN]))
    marks = [
        tag("image", href=source, width=size, height=size, class_="cells", style="image-rendering:pixelated")
    ]
    start = 0.0
    for label, run in groupby(analysis.clustering.labels[order]):
        length, colour = round(cell * len(list(run)), 2), palette.cluster_colour(label)
        box = {"fill": "none", "stroke": palette.INK, "stroke_width": 1, "pointer_events": "none"}
        marks += [
            tag("rect", x=-7, y=start, width=5, height=length, fill=colour),
            tag("rect", x=size + 2, y=start, width=5, height=length, fill=colour),
            tag("rect", x=start, y=-7, width=length, height=5, fill=colour),
            tag("rect", x=start, y=start, width=length, height=length, **box),
        ]
        start = round(start + length, 2)
    return tag("g", *marks, transform=f"translate({left:.1f} {top:.1f})")


def _numbers(analysis: SortAnalysis, left: float, top: float, cell: float) -> Markup:
    cells = np.ix_(analysis.order, analysis.order)
    percent = np.round(100 * analysis.similarity.share[cells] * ~_blank(analysis)[cells]).astype(int)
    np.fill_diagonal(percent, 0)
    ink = np.where(percent > 55, "#fff", palette.INK)
    numbers = "".join(
        f'<text x="{(column + 0.5) * cell:.1f}" y="{(row + 0.5) * cell + 3.5:.1f}" fill="{ink[row, column]}">'
        f"{percent[row, column]}</text>"
        for row, column in np.argwhere(percent)
    )
    look = {"font_size": round(min(0.54 * cell, 11), 1), "text_anchor": "middle", "pointer_events": "none"}
    return tag("g", Markup(numbers), transform=f"translate({left:.1f} {top:.1f})", **look)
