"""F-scores of the perception methods: the paper's Table 1 with a chart, and its Figure 3."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.experiments.perception import COMPARED, LABELS, NUMBERED
from explorer.perception.method_table import TABLE_1
from explorer.plots import palette
from explorer.plots.chart import Box, Chart, Facet, Key, Line, Point, Rule, Scale
from explorer.plots.tables import number, tag

_SCORES = ["recall", "precision", "f"]
_MOST_DOTS = 100
_FAMILIES = {"the default": "default", "the paper's Table 1": TABLE_1[0], "others": "everything"}


def _rows(table: pd.DataFrame) -> dict[str, str]:
    """Each method's label. A user's own come first."""
    own = {name: name for name in table["method"] if name not in LABELS}
    return own | {name: LABELS[name] for name in ("default", *COMPARED)}


def _colour(method: str) -> str:
    return "#117733" if method == "default" else "#555599" if method in TABLE_1 else palette.OUTLIER


def comparison_table(own: pd.DataFrame, everyone: pd.DataFrame | None, who: str, several: bool) -> Markup:
    """Every method has its row from the start, so that nothing moves as scores arrive."""
    tables = [own, own[:0] if everyone is None else everyone] if several else [own]
    body = []
    for method, label in _rows(own).items():
        parts = [table[table["method"] == method] for table in tables]
        cells = [tag("td", number(part[name].mean()), class_=name) for part in parts for name in _SCORES]
        if several:
            cells.append(tag("td", number(parts[-1]["f"].std())))
        rule = "rule" if method in (TABLE_1[0], NUMBERED) else ""
        body.append(tag("tr", tag("th", label, scope="row"), *cells, class_=rule))
    titles = [tag("th", tag("span", who, class_="clipped"), colspan=3)]
    names = ["recall", "precision", "F"] * len(tables)
    if several:
        titles.append(tag("th", "mean over users", colspan=4))
        names.append("sd of F")
    head = tag("tr", tag("th"), *titles, class_="over") + tag(
        "tr", *(tag("th", name, scope="col") for name in ("Method", *names))
    )
    return tag("table", head, *body, class_="plain scores")


def comparison_chart(own: pd.DataFrame, everyone: pd.DataFrame | None, several: bool) -> Chart:
    """The F-scores, in the rows of `comparison_table`."""
    tables = [everyone, own] if several and everyone is not None else [own]
    points, means, rules, labels = [], [], [], _rows(own)
    for at, method in enumerate(labels):
        parts = (table[table["method"] == method].dropna(subset="f") for table in tables)
        if (rows := next((part for part in parts if len(part)), None)) is None:
            continue
        points += [
            Point(f, at, f"{_colour(method)}77", f"{user or 'F'}: {f:.3f}", 8)
            for user, f in rows[["user", "f"]].to_numpy()[:_MOST_DOTS]
        ]
        mean = rows["f"].mean()
        means.append(Line(method, [mean, mean], [at - 0.38, at + 0.38], colour=palette.INK))
        points.append(Point(mean, at, palette.INK, f"{labels[method]}: mean F {mean:.3f}", 3))
        rules += [Rule(mean, palette.MUTED)] if method == "everything" else []
    facet = Facet(rules=rules, contours=means, points=points, row_names=list(labels.values()))
    x = "f", "F: a dot for each user, a bar at the mean" if several else "F"
    keys = [Key(name, _colour(method), None) for name, method in _FAMILIES.items()]
    keys.append(Key("everything in every group", palette.MUTED, "dotted"))
    return Chart(x, ("method", "Method"), (), [facet], keys, x_scale=Scale((-0.02, 1.02)))


def histograms(table: pd.DataFrame | None, methods: Sequence[str], unit: str) -> Chart:
    """A histogram of F for each method, on shared axes."""
    edges, facets = np.linspace(0, 1, 21), []
    for method in methods:
        f = np.empty(0) if table is None else table.loc[table["method"] == method, "f"].dropna()
        bars = [
            Box(low, high, 0, height, _colour(method), f"F {low:.2f} to {high:.2f}: {height} {unit}")
            for low, high, height in zip(edges, edges[1:], np.histogram(f, edges)[0].tolist(), strict=False)
            if height
        ]
        title = LABELS[method] + (f": mean {f.mean():.2f}" if len(f) else "")
        facets.append(Facet(title + (f", sd {f.std():.2f}" if len(f) > 1 else ""), boxes=bars))
    top = max([4, *(bar.top for facet in facets for bar in facet.boxes)])
    return Chart(
        ("f", "F"), ("count", unit), (), facets, (), len(facets), Scale((0, 1)), Scale((0, 1.05 * top))
    )
