"""SVG of our own, for pictures that are dragged: a sort's tree with its matrix, and the seeds of Figure 1."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from explorer.plots import palette
from explorer.plots.lettering import printable
from explorer.plots.tables import tag


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto positions from `start` to `end`; others stop at the ends."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / 4
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        return [i * step for i in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


def figure(width: float, height: float, description: str, *marks: object, **attributes: object) -> Markup:
    """Whole in itself, so that it can be saved as a file."""
    return tag(
        "svg",
        tag("rect", width="100%", height="100%", fill="#fff"),
        *marks,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=f"{width:.0f}",
        aria_label=description,
        font_family="Roboto, system-ui, sans-serif",
        font_size=12,
        **attributes,
    )


def tip(text: str) -> Markup:
    return tag("title", printable(text))


def text(x: float, y: float, content: object, anchor: str = "middle", **look: object) -> Markup:
    return tag("text", content, x=x, y=y, text_anchor=anchor, **({"fill": palette.MUTED} | look))


def line(points: Iterable[tuple[float, float]], colour: str, *content: object, **look: object) -> Markup:
    path = " ".join(f"{x},{y}" for x, y in points)
    return tag("polyline", *content, points=path, fill="none", stroke=colour, **look)


def dot(x: float, y: float, colour: str, tip: str, radius: float = 3) -> Markup:
    # The clear outline widens the target for hovering.
    look = {"fill": colour, "stroke": "transparent", "stroke_width": 6}
    return tag("circle", tag("title", tip), cx=x, cy=y, r=radius, **look)


def x_axis(x: Axis, top: float, bottom: float, label: str, ticks: Sequence[float]) -> Markup:
    marks = (
        line([(x(tick), top), (x(tick), bottom)], palette.GRID) + text(x(tick), bottom + 14, f"{tick:g}")
        for tick in ticks
    )
    base = line([(x.start, bottom), (x.end, bottom)], palette.MUTED)
    return tag("g", *marks, base, text((x.start + x.end) / 2, bottom + 29, label))


def y_axis(y: Axis, left: float, right: float, label: str) -> Markup:
    marks = (
        line([(left, y(tick)), (right, y(tick))], palette.GRID)
        + text(left - 4, y(tick) + 4, f"{tick:g}", "end")
        for tick in y.ticks()
    )
    return tag("g", *marks, text(-(y.start + y.end) / 2, 10, label, transform="rotate(-90)"))
