"""Matrices as HoloViews elements, for notebooks: they combine with `+`, and take `.opts`."""

from typing import Any

import numpy as np
import pandas as pd
from bokeh.models import CustomJSHover
from numpy.typing import ArrayLike

from explorer.core import InputError
from explorer.crowd import Adjacency, Clustering
from explorer.crowd.answer_models import EDGE_ANSWERS, TRIANGLE_ANSWERS
from explorer.crowd.convex import Recovery
from explorer.inputs import AnswersLike
from explorer.plots import palette
from explorer.plots.holoviews_chart import holoviews, with_plain_text
from explorer.plots.matrices import DIFFERENT, NOT_ASKED, SAME, answer_cells, items_by_label
from explorer.plots.tables import ANSWER_MEANINGS

_ANSWERS = {
    NOT_ASKED: ("not asked", palette.NOT_ASKED),
    SAME: ("same", palette.SAME),
    DIFFERENT: ("different", palette.DIFFERENT),
}
_SHADES = {"cmap": [palette.shade(step / 100) for step in range(101)], "clim": (0, 1)}
_LOOK = {"height": 370, "invert_yaxis": True, "backend": "bokeh"}


def adjacency_image(graph: Adjacency | AnswersLike, labels: ArrayLike | Clustering | None = None) -> Any:
    """Which pairs were called the same, called different, or not asked about.

    Parameters
    ----------
    graph : Adjacency, or answers as for `cluster`
        Of more than 500 items, an even sample is shown.
    labels : array-like of shape (n_items,) or Clustering, optional
        Items with the same label are drawn next to each other.

    Returns
    -------
    holoviews.Image
        Its values are 0 for not asked, 1 for same and 2 for different.

    Examples
    --------
    >>> from explorer.experiments import Scenario
    >>> graph = Adjacency.from_answers(Scenario(n=30).simulate("E"))
    >>> len(adjacency_image(graph) + adjacency_image(graph).opts(title="Again"))
    2
    """
    graph = graph if isinstance(graph, Adjacency) else Adjacency.from_answers(graph)
    shown, caption = items_by_label(labels, graph.n)
    names = [name for name, _ in _ANSWERS.values()]
    image = _item_image(answer_cells(graph, shown), "answer", shown, caption, f"{names}[value]")
    return image.opts(
        cmap=[colour for _, colour in _ANSWERS.values()],
        clim=(-0.5, 2.5),
        cticks=list(enumerate(names)),
        backend="bokeh",
    )


def recovered_image(recovery: Recovery | ArrayLike, labels: ArrayLike | None = None) -> Any:
    """The matrix that the convex program recovered, from white at 0 to the colour of "same" at 1.

    Parameters
    ----------
    recovery : Recovery or array-like of shape (n_items, n_items)
        From `explorer.crowd.recover`, whose `low_rank` is drawn; or any square matrix of values from 0 to 1,
        such as its `sparse`. Of more than 500 items, an even sample is shown.
    labels : array-like of shape (n_items,), optional
        Items with the same label are drawn next to each other.

    Returns
    -------
    holoviews.Image
    """
    matrix = _square(recovery.low_rank if isinstance(recovery, Recovery) else recovery)
    shown, caption = items_by_label(labels, len(matrix))
    values = matrix[np.ix_(shown, shown)].astype(np.float32)
    return _item_image(values, "entry", shown, caption, "value.toFixed(2)").opts(**_SHADES, backend="bokeh")


def confusion_heatmap(matrix: ArrayLike) -> Any:
    """The chance of each answer, given the truth.

    Parameters
    ----------
    matrix : array-like of shape (2, 2) or (5, 5)
        Indexed [answer, truth], as `explorer.crowd.confusion_matrix` gives it.

    Returns
    -------
    holoviews.HeatMap
        With the dimensions `truth`, `answer` and `chance`. Each cell shows its number.
    """
    chances = _square(matrix)
    if (names := {2: EDGE_ANSWERS, 5: TRIANGLE_ANSWERS}.get(len(chances))) is None:
        raise InputError(f"A confusion matrix has 2 rows for edges or 5 for triangles, not {len(chances)}.")
    cells = [
        (
            truth,
            answer,
            chances[i, j],
            f"“{ANSWER_MEANINGS[answer]}” when the truth is “{ANSWER_MEANINGS[truth]}”",
        )
        for i, answer in enumerate(names)
        for j, truth in enumerate(names)
    ]
    table = with_plain_text(pd.DataFrame(cells, columns=["truth", "answer", "chance", "meaning"]))
    axes = [("truth", "True grouping"), ("answer", "Worker's answer")]
    return (
        holoviews()
        .HeatMap(table, axes, ["chance", "meaning"])
        .opts(
            hover_tooltips=[("answer", "@meaning"), ("chance", "@chance{0.0000}")],
            line_color="white",
            width=410,
            hooks=[_write_chances],
            **_SHADES,
            **_LOOK,
        )
    )


def _write_chances(plot: Any, heatmap: Any) -> None:
    """A hook and not an overlay of Labels, so that the result is one element that takes a HeatMap's options."""
    cells = heatmap.dframe().dropna()
    truths, answers, chances = (cells.iloc[:, column] for column in range(3))
    plot.state.text(
        x=truths.tolist(),
        y=answers.tolist(),
        text=[f"{chance:.3f}" for chance in chances],
        text_color=["white" if chance > 0.6 else palette.INK for chance in chances],
        text_align="center",
        text_baseline="middle",
        text_font_size="12px",
    )


def _item_image(cells: np.ndarray, name: str, shown: np.ndarray, caption: str, value_text: str) -> Any:
    """An item-by-item image. `value_text` is the JavaScript that puts a cell's `value` into words."""
    last = len(shown) - 0.5
    item = CustomJSHover(args={"shown": shown.tolist()}, code="return `${shown[Math.round(value)]}`")
    axes = [("column", f"Columns: {caption}"), ("row", f"Rows: {caption}")]
    return (
        holoviews()
        .Image(cells[::-1], axes, name, bounds=(-0.5, -0.5, last, last))
        .opts(
            hover_tooltips=[("items", "$y{item} and $x{item}"), (name, "@image{cell}")],
            hover_formatters={"$x": item, "$y": item, "@image": CustomJSHover(code=f"return {value_text}")},
            colorbar=True,
            clabel="",
            width=470,
            **_LOOK,
        )
    )


def _square(matrix: ArrayLike) -> np.ndarray:
    values = np.asarray(matrix)
    if values.ndim != 2 or not 0 < values.shape[0] == values.shape[1] or values.dtype.kind not in "biuf":
        raise InputError(f"Expected a square matrix of numbers, not {values.dtype} of shape {values.shape}.")
    return values.astype(float, copy=False)
