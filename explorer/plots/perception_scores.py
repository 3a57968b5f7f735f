"""F-scores of the perception methods: the paper's Table 1 with a chart, and its Figure 3."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.experiments.perception import COMPARED, LABELS, NUMBERED
from explorer.perception.method_table import TABLE_1
from explorer.plots import palette, svg
from explorer.plots.tables import card, number, tag

_ROWS = tuple(dict.fromkeys(("default", *COMPARED)))
_SCORES = ["recall", "precision", "f"]
_STRIP = svg.Axis(0, 1, 10, 350)
_MOST_DOTS = 100


def _colour(method: str) -> str:
    return "#117733" if method == "default" else "#555599" if method in TABLE_1 else palette.OUTLIER


def comparison_table(own: pd.DataFrame, everyone: pd.DataFrame | None, who: str, several: bool) -> Markup:
    """Every method has its row from the start, so that nothing moves as scores arrive."""
    tables = [own, own[:0] if everyone is None else everyone] if several else [own]
    floor = next((f for t in tables[::-1] if (f := t.loc[t["method"] == "everything", "f"].mean()) > 0), 0)
    body = []
    for method in _ROWS:
        parts = [table[table["method"] == method] for table in tables]
        cells = [tag("td", number(part[name].mean()), class_=name) for part in parts for name in _SCORES]
        if several:
            cells.append(tag("td", number(parts[-1]["f"].std())))
        strip = tag("td", _strip(method, parts[-1] if len(parts[-1]) else parts[0], floor), class_="strip")
        rule = "rule" if method in (TABLE_1[0], NUMBERED) else ""
        body.append(tag("tr", tag("th", LABELS[method], scope="row"), *cells, strip, class_=rule))
    titles = [tag("th", tag("span", who, class_="clipped"), colspan=3)]
    names = ["recall", "precision", "F"] * len(tables)
    if several:
        titles.append(tag("th", "mean over users", colspan=4))
        names.append("sd of F")
    ticks = (svg.text(_STRIP(tick), 14, f"{tick:g}") for tick in _STRIP.ticks(5))
    key = "F: a dot for each user, a bar at the mean" if several else "F"
    head = tag("tr", tag("th"), *titles, tag("th", key), class_="over") + tag(
        "tr",
        *(tag("th", name, scope="col") for name in ("Method", *names)),
        tag("th", svg.chart(360, 18, "F from 0 to 1", *ticks), class_="strip"),
    )
    return tag("table", head, *body, class_="plain scores")


def _strip(method: str, rows: pd.DataFrame, floor: float) -> Markup:
    rows, colour = rows.dropna(subset="f"), _colour(method)
    marks = [svg.line([(_STRIP(t), 0), (_STRIP(t), 26)], "#e6eaee") for t in _STRIP.ticks(5)]
    if floor:
        marks.append(
            svg.line([(_STRIP(floor), 0), (_STRIP(floor), 26)], palette.MUTED, stroke_dasharray="3 3")
        )
    marks += [
        svg.dot(_STRIP(f), 13, f"{colour}77", f"{user or 'F'}: {f:.3f}", 4)
        for user, f in rows[["user", "f"]].to_numpy()[:_MOST_DOTS]
    ]
    if len(rows):
        mean = rows["f"].mean()
        tip = tag("title", f"{LABELS[method]}: mean F {mean:.3f}")
        marks.append(svg.line([(_STRIP(mean), 3), (_STRIP(mean), 23)], palette.INK, tip, stroke_width=2.5))
    return svg.chart(360, 26, f"F of {LABELS[method]}", *marks)


def histograms(title: str, table: pd.DataFrame | None, methods: Sequence[str], unit: str) -> Markup:
    """A histogram of F for each method, on shared axes."""
    scores = [
        np.empty(0) if table is None else table.loc[table["method"] == m, "f"].dropna() for m in methods
    ]
    edges = np.linspace(0, 1, 21)
    counts = [np.histogram(f, edges)[0].tolist() for f in scores]
    x, y = svg.Axis(0, 1, 40, 325), svg.Axis(0, max(4, *map(max, counts)), 165, 28)
    charts = []
    for method, f, heights in zip(methods, scores, counts, strict=True):
        bars = (
            tag(
                "rect",
                tag("title", f"F {low:.2f} to {high:.2f}: {height} {unit}"),
                x=x(low),
                y=y(height),
                width=round(x(high) - x(low) - 1, 1),
                height=round(y(0) - y(height), 1),
                fill=_colour(method),
            )
            for low, high, height in zip(edges, edges[1:], heights, strict=False)
            if height
        )
        caption = LABELS[method] + (f": mean {f.mean():.2f}" if len(f) else "")
        caption += f", sd {f.std():.2f}" if len(f) > 1 else ""
        axes = svg.x_axis(x, y.end, y.start, "F", x.ticks(5)), svg.y_axis(y, x.start, x.end, unit)
        name = svg.text(x.start, 16, caption, "start", fill=palette.INK, font_size=13)
        charts.append(svg.chart(335, 200, f"{title}. {caption}", *axes, *bars, name))
    return card(title, tag("div", *charts, class_="histograms"))
