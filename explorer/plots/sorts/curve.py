"""The curve that says whether more people would change the result."""

import pandas as pd
from markupsafe import Markup

from explorer.plots import palette
from explorer.plots.sorts.lettering import figure
from explorer.plots.svg import Axis, dot, line, x_axis, y_axis
from explorer.plots.tables import tag


def people_curve(curve: pd.DataFrame) -> Markup:
    x = Axis(0, float(curve["people"].max()), 48, 620)
    y = Axis(
        0, max(float(curve["high"].max()), float(curve["items_placed_otherwise"].max()), 1) * 1.05, 290, 14
    )
    mean, low, high = (
        [(x(people), y(value)) for people, value in zip(curve["people"], curve[name], strict=True)]
        for name in ("items_placed_otherwise", "low", "high")
    )
    band = " ".join(f"{across},{down}" for across, down in [*low, *high[::-1]])
    tips = (
        f"{people:,} people: {value:.1f} items"
        for people, value in zip(curve["people"], curve["items_placed_otherwise"], strict=True)
    )
    return figure(
        640,
        326,
        "Items placed otherwise, by the number of people",
        y_axis(y, x.start, x.end, "Items placed otherwise"),
        x_axis(x, y.end, y.start, "People in a new study", x.ticks(8, whole=True)),
        tag("polygon", points=band, fill=palette.SAME, fill_opacity=0.13),
        line(mean, palette.SAME, stroke_width=2),
        *(dot(*point, palette.SAME, tip, 4) for point, tip in zip(mean, tips, strict=True)),
    )
