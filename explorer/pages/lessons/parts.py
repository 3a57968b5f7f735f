"""Small pieces that lessons are written with."""

import json
import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from explorer.experiments import Trial
from explorer.plots import palette
from explorer.plots.chart import Chart, bar_chart
from explorer.plots.matrices import Matrix, answer_cells, item_order
from explorer.plots.tables import tag


def formula(template: str, *values: object) -> Markup:
    """A line of working.

    Parameters
    ----------
    template : str
        HTML, with a `{}` for each value.
    *values
        Formatted into the template, and escaped.

    Returns
    -------
    markupsafe.Markup
    """
    return tag("span", Markup(template).format(*values), class_="formula")


def bars(
    rows: Iterable[tuple[object, float]], spec: str = ".2f", most: float = 1.0, label: str = "Value"
) -> Markup:
    """A small bar chart.

    Parameters
    ----------
    rows : iterable of (name, value)
    spec : str
        The format of the number beside each bar.
    most : float
        The value of a bar of full length.
    label : str
        What the values are: the label of their axis in a downloaded figure.

    Returns
    -------
    markupsafe.Markup
    """
    rows, cells = list(rows), list[Markup]()
    for name, value in rows:
        shown = format(value, spec)
        bar = tag("i", style=f"width:{value / most:.1%};background:{palette.SAME}")
        cells += [tag("span", name), tag("span", bar, title=shown, class_="track"), tag("b", shown)]
    # Lessons join markup freely, so it carries its own numbers for `bar_charts` to find.
    plain = [(escape(name).striptags(), float(value), format(value, spec)) for name, value in rows]
    return tag("div", *cells, class_="bars", data_bars=json.dumps([plain, float(most), label]))


def bar_charts(picture: str) -> list[Chart]:
    """The charts of all `bars` in a picture."""
    charts = []
    for described in re.findall(r' data-bars="([^"]*)"', escape(picture)):
        rows, most, label = json.loads(Markup(described).unescape())
        charts.append(bar_chart({"": rows}, label, "", most))
    return charts


def heatmap(trial: Trial, found: bool = False) -> Matrix:
    """A trial's answers, in the order of the true clusters.

    Parameters
    ----------
    trial : Trial
    found : bool
        Also show the clusters that were found, and the misplaced items.

    Returns
    -------
    Matrix
        For a Finding's `heatmaps` or `preview_heatmaps`.
    """
    shown, caption = item_order("truth", trial.scenario.truth, None, trial.adjacency.n)
    cells, labels = answer_cells(trial.adjacency, shown), trial.found_as_in_truth()
    if not found or labels is None or trial.misplaced is None:
        return Matrix(cells, shown, caption)
    return Matrix(cells, shown, caption, labels[shown], trial.misplaced[shown])


def fewer(counts: dict[str, int]) -> str:
    """Which of two counts is smaller.

    Parameters
    ----------
    counts : dict
        Two counts a and b, by name.

    Returns
    -------
    str
        The name of the smaller, or "tie" if they are within counting noise, √(a + b).
    """
    a, b = counts.values()
    return "tie" if (a - b) ** 2 <= a + b else min(counts, key=counts.__getitem__)
