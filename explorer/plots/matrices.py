"""Item-by-item matrices side by side, in one persistent figure that can follow a slider."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from bokeh import models as bk
from numpy.typing import ArrayLike
from PIL import Image

from explorer.core import InputError
from explorer.crowd import Adjacency, Clustering
from explorer.data.random_streams import random_stream
from explorer.inputs import AnswersLike
from explorer.plots import palette
from explorer.plots.bokeh_chart import empty_source, fill
from explorer.plots.chart import Chart, Facet, Key, Picture, Scale

MOST_ITEMS_SHOWN = 500
_PIXELS_IN_A_ROW = 900

# A cell is one byte, and each byte has one colour and one hover text.
NOT_ASKED, SAME, DIFFERENT, WRONG, RIGHT, OUTLIER, NO_CLUSTER, UNSEEN, _FIRST_CLUSTER = range(9)
_FIRST_SHADE = _FIRST_CLUSTER + len(palette.CLUSTERS)
_NAMES = ["not asked", "same", "different", "wrong", "right", "outlier", "in no cluster", "not seen"]
_COLOURS = [
    *(
        palette.NOT_ASKED,
        palette.SAME,
        palette.DIFFERENT,
        palette.WRONG,
        palette.NOT_ASKED,
        palette.OUTLIER,
        "#ffffff",
        palette.UNSEEN,
    ),
    *palette.CLUSTERS,
    *(palette.shade(step / 100) for step in range(101)),
]
# On a phone, whole captions would cover each other, and the margins are too narrow for 12-pixel type.
_FIT_LABELS = """
if (plot.properties.inner_width.is_unset || plot.properties.inner_height.is_unset) return // not laid out yet
const pen = new OffscreenCanvas(1, 1).getContext("2d")
pen.font = `${labels.text_font_size.value} sans-serif`
const room = 0.88 * plot.inner_width / count
const fits = (name) => labels.source.data[name].every((text) => pen.measureText(text).width < room)
const margin = 0.078 * plot.inner_height
const field = [...margin > 13 ? ["text"] : [], ...margin > 11 ? ["short"] : []].find(fits)
labels.setv({visible: Boolean(field), text: {field: field ?? "text"}}, {sync: false})
"""
_HOVER = """
const {x, y} = special_vars
const under = (data) => data.x.findIndex((left, j) => x >= left && x <= left + data.dw[j])
const data = sources.map((source) => source.data).find((data) => under(data) >= 0)
if (!data) return ""
const i = under(data)
const ids = JSON.parse(data.items[i])
const at = (share) => Math.max(0, Math.min(ids.length - 1, Math.floor(share * ids.length)))
const row = ids[at(1 - y)], text = value >= shade ? ((value - shade) / 100).toFixed(2) : names[value]
if (data.dw[i] < 1) return `item ${row}: ${text ?? "cluster " + JSON.parse(data.clusters[i])[at(1 - y)]}`
return `items ${row} and ${ids[at(x - data.x[i])]}: ${text}`
"""


@dataclass(frozen=True, eq=False)
class Matrix:
    """Cell codes and item ids, top row first, with each row's found cluster and error where known."""

    cells: np.ndarray
    items: Sequence[str] | np.ndarray
    caption: str
    clusters: np.ndarray | None = None
    wrong: np.ndarray | None = None


def item_order(
    order: str, truth: ArrayLike | None, found: np.ndarray | None, n: int
) -> tuple[np.ndarray, str]:
    """The items to draw, evenly thinned beyond what a screen can show, and the axis label that says so."""
    keys, how = [random_stream(0, "item order").permutation(n)], "shuffled"
    codes = None if truth is None else pd.factorize(np.asarray(truth), use_na_sentinel=False)[0]
    if order == "truth" and codes is not None:
        keys, how = [codes], "by true cluster"
    elif order != "shuffled" and found is not None:
        keys, how = [*keys, np.where(found < 0, n - found, found)], "by found cluster"
    shown = np.lexsort(keys)[_evenly(n, MOST_ITEMS_SHOWN)]
    return shown, f"{len(shown):,}{f' of {n:,}' if len(shown) < n else ''} items, {how}"


def items_by_label(labels: ArrayLike | Clustering | None, n: int) -> tuple[np.ndarray, str]:
    """`item_order` for labels that may be true, found or missing, so the axis label does not say which."""
    labels = labels.labels if isinstance(labels, Clustering) else labels
    if labels is not None and np.shape(labels) != (n,):
        raise InputError(f"There are {n:,} items, but the labels have the shape {np.shape(labels)}.")
    shown, caption = item_order("truth", np.zeros(n) if labels is None else labels, None, n)
    return shown, caption.split(", by")[0]


def answer_cells(graph: Adjacency, shown: np.ndarray) -> np.ndarray:
    position = np.full(graph.n, -1, np.int32)
    position[shown] = np.arange(len(shown))
    rows, columns = position[graph.first], position[graph.second]
    # Pairs with an item that is not shown land in a spare last row and column.
    cells = np.full((len(shown) + 1,) * 2, NOT_ASKED, np.uint8)
    cells[rows, columns] = cells[columns, rows] = np.where(graph.same, SAME, DIFFERENT)
    np.fill_diagonal(cells, SAME)
    return cells[:-1, :-1]


def shaded_cells(values: np.ndarray) -> np.ndarray:
    """Codes for values from 0 to 1."""
    return (_FIRST_SHADE + np.rint(100 * np.clip(values, 0, 1))).astype(np.uint8)


class MatrixRow:
    """`figure` holds `count` square matrices, each in a slot `slot` times as wide as the matrix."""

    def __init__(
        self, count: int, slot: float = 1.3, pixels: int = _PIXELS_IN_A_ROW, **layout: object
    ) -> None:
        self._slot, self._left, self._pixels = slot, 0.085, pixels // count
        # Apart, so that the clusters can arrive without the matrices being sent and coloured again.
        self._images, self._strips = (empty_source("image", "x", "dw", "items", "clusters") for _ in range(2))
        self._labels = empty_source("x", "y", "text", "short", "angle")
        self.figure = bk.Plot(
            x_range=bk.Range1d(0, count * slot),
            y_range=bk.Range1d(-0.085, 1.005),
            title=None,
            toolbar_location=None,
            outline_line_color=None,
            min_border=0,
            **({"sizing_mode": "scale_width", "aspect_ratio": count * slot / 1.09} | layout),
        )
        mapper = bk.LinearColorMapper(palette=_COLOURS, low=-0.5, high=len(_COLOURS) - 0.5)
        image = bk.Image(image="image", x="x", y=0, dw="dw", dh=1, color_mapper=mapper)
        for source in (self._images, self._strips):
            self.figure.add_glyph(source, image)
        self.figure.add_layout(
            labels := bk.LabelSet(
                source=self._labels,
                x="x",
                y="y",
                text="text",
                angle="angle",
                text_align="center",
                text_baseline="middle",
                text_font_size="12px",
                text_color=palette.MUTED,
            )
        )
        fit = bk.CustomJS(args={"labels": labels, "plot": self.figure, "count": count}, code=_FIT_LABELS)
        self.figure.js_on_change("inner_width", fit)
        self.figure.js_on_change("inner_height", fit)
        self._labels.js_on_change("data", fit)
        describe = bk.CustomJSHover(
            args={"sources": [self._images, self._strips], "names": _NAMES, "shade": _FIRST_SHADE},
            code=_HOVER,
        )
        self.figure.add_tools(bk.HoverTool(tooltips="@image{cell}", formatters={"@image": describe}))

    def show(self, matrices: Sequence[Matrix]) -> None:
        images, strips, labels = [], [], []
        for index, matrix in enumerate(matrices):
            left, items = index * self._slot + self._left, _json(matrix.items)
            # Colouring cells that the screen has no room for is most of what a repaint would cost the browser.
            drawn = _evenly(len(matrix.cells), self._pixels)
            images.append(
                (matrix.cells[drawn][:, drawn], left, 1.0, _json(np.asarray(matrix.items)[drawn]), "")
            )
            labels += [
                (left + 0.5, -0.045, matrix.caption, matrix.caption.split(", ")[0], 0.0),
                (left - 0.04, 0.5, "items", "", np.pi / 2),
            ]
            if (found := matrix.clusters) is not None:
                strips.append((_cluster_cells(found)[:, None], left + 1.015, 0.05, items, _json(found + 1)))
                if matrix.wrong is not None:
                    strips.append(
                        (np.where(matrix.wrong, WRONG, RIGHT)[:, None], left + 1.07, 0.03, items, "")
                    )
                labels.append(
                    (left + (1.1 if matrix.wrong is None else 1.14), 0.5, "cluster found", "", -np.pi / 2)
                )
        _fill_images(self._images, images)
        _fill_images(self._strips, strips)
        fill(self._labels, labels)


def _fill_images(source: bk.ColumnDataSource, images: Sequence[tuple]) -> None:
    rows = [(np.ascontiguousarray(cells[::-1], np.uint8), *rest) for cells, *rest in images]
    shown = list(zip(*source.data.values(), strict=True))
    if len(rows) != len(shown) or not all(
        np.array_equal(new[0], old[0]) and new[1:] == old[1:] for new, old in zip(rows, shown, strict=True)
    ):
        fill(source, rows)


def matrices_chart(matrices: Mapping[str, Matrix], columns: int = 0, wrong: str = "misplaced") -> Chart:
    """Matrices by title, with a legend of the colours in them. `wrong` is what the colour of errors means."""
    facets, codes = [], set()
    for title, matrix in matrices.items():
        cells = _with_strips(matrix)
        image = _image(cells, _COLOURS)
        facets.append(Facet(title, pictures=[Picture(image, (0, image.width / image.height, 0, 1))]))
        codes |= set(np.unique(cells).tolist())
    names = {SAME: "same", DIFFERENT: "different", NOT_ASKED: "not asked", WRONG: wrong, OUTLIER: "outlier"}
    keys = [Key(name, _COLOURS[code], None) for code, name in names.items() if code in codes]
    if max(codes) >= _FIRST_SHADE:
        keys += [Key(f"entry {value:g}", palette.shade(value), None) for value in (0, 0.5, 1)]
    if any(matrix.clusters is not None for matrix in matrices.values()):
        keys.append(Key("strip: clusters found", palette.CLUSTERS[0], None))
    widest = max(facet.pictures[0].extent[1] for facet in facets)
    x = ("column", "; ".join(dict.fromkeys(matrix.caption for matrix in matrices.values())))
    scales = Scale((0, widest), ticks=False), Scale((0, 1), ticks=False)
    return Chart(x, ("row", "items"), (), facets, keys, columns or len(facets), *scales, square=True)


def matrix_png(matrix: Matrix, most: int = MOST_ITEMS_SHOWN) -> bytes:
    """With a palette, and a pixel for each pair of at most so many items."""
    return palette_png(_with_strips(matrix, most), _COLOURS)


def palette_png(cells: np.ndarray, colours: Sequence[str]) -> bytes:
    _image(cells, colours).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _image(cells: np.ndarray, colours: Sequence[str]) -> Image.Image:
    """Its palette has only the colours in use, and so needs fewer bits a pixel."""
    used = np.bincount(cells.astype(np.uint8).ravel()) > 0
    image = Image.fromarray((np.cumsum(used) - 1).astype(np.uint8)[cells.astype(np.uint8)])
    image.putpalette(bytes.fromhex("".join(colours[code][1:] for code in np.flatnonzero(used).tolist())))
    return image


def _with_strips(matrix: Matrix, most: int = MOST_ITEMS_SHOWN) -> np.ndarray:
    """The clusters found and the errors are in strips on its right."""
    drawn = _evenly(len(matrix.cells), most)
    parts = [matrix.cells[drawn][:, drawn]]
    if matrix.clusters is not None:
        wrong = [] if matrix.wrong is None else [np.where(matrix.wrong, WRONG, RIGHT)]
        strips = [np.full(len(matrix.cells), NO_CLUSTER), _cluster_cells(matrix.clusters), *wrong]
        parts.append(np.column_stack(strips)[drawn].repeat(len(drawn) // 25 + 1, axis=1))
    return np.hstack(parts)


def _cluster_cells(found: np.ndarray) -> np.ndarray:
    coloured = _FIRST_CLUSTER + found % len(palette.CLUSTERS)
    return np.select([found >= 0, found == -1], [coloured, OUTLIER], NO_CLUSTER)


def adjacency_heatmap(
    graph: Adjacency | AnswersLike, labels: ArrayLike | Clustering | None = None, size: int = 400
) -> bk.Plot:
    """Which pairs were called the same, called different, or not asked about. See also `adjacency_image`.

    Parameters
    ----------
    graph : Adjacency, or answers as for `cluster`
        Of more than 500 items, an even sample is shown.
    labels : array-like of shape (n_items,) or Clustering, optional
        Items with the same label are drawn next to each other.
    size : int
        The width and height in pixels.

    Returns
    -------
    bokeh.models.Plot
    """
    graph = graph if isinstance(graph, Adjacency) else Adjacency.from_answers(graph)
    shown, caption = items_by_label(labels, graph.n)
    row = MatrixRow(1, slot=1.09, sizing_mode="fixed", width=size, height=size)
    row.show([Matrix(answer_cells(graph, shown), list(map(str, shown)), caption)])
    return row.figure


def _evenly(n: int, most: int) -> np.ndarray:
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)


def _json(values: ArrayLike | Sequence[str]) -> str:
    return json.dumps(np.asarray(values).tolist())
