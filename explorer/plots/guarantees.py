"""Condition 4.2 and Theorem 1, drawn as intervals of λ."""

import math

from markupsafe import Markup

from explorer.analysis.recoveries import Recoveries
from explorer.crowd.guarantees import LambdaInterval
from explorer.plots import palette, svg
from explorer.plots.tables import card, tag

_WIDTH, _HEIGHT, _TOP, _BOTTOM, _ROW = 490, 118, 16, 86, 34


def guarantee_card(result: Recoveries) -> Markup:
    lam, attempts = result.lam, result.attempts
    bounds = [bound for a in attempts.values() for bound in (a.interval.lowest, a.interval.highest)]
    drawn = [lam, *filter(math.isfinite, bounds)]
    x = svg.Axis(min(min(drawn) / 2, 0.005), max(max(drawn) * 2, 0.2), 92, _WIDTH - 12, log=True)
    marks = [
        svg.x_axis(x, _TOP, _BOTTOM, "λ, log scale", x.ticks(6)),
        svg.line([(x(lam), _TOP - 2), (x(lam), _BOTTOM)], palette.SAME, stroke_width=2),
        svg.text(x(lam), 10, f"λ = {lam:.3g}", fill=palette.SAME, font_weight=700),
    ]
    for row, (name, attempt) in enumerate(attempts.items()):
        marks.append(_interval_row(name, attempt.interval, lam, x, _TOP + 26 + row * _ROW))
    drawing = svg.chart(_WIDTH, _HEIGHT, "The intervals of valid λ", *marks)
    return card("Which λ is guaranteed to work?", drawing, tag("div", _caveats(result), class_="muted"))


def verdict(interval: LambdaInterval, lam: float) -> str:
    if interval.lowest == math.inf:
        return "Empty interval: clusters are no denser inside than between"
    if interval.empty:
        return f"Empty interval: needs λ ≥ {interval.lowest:.3g} and λ ≤ {interval.highest:.3g}"
    span = "upwards" if interval.highest == math.inf else f"to {interval.highest:.3g}"
    return f"Valid from {interval.lowest:.3g} {span}: λ is {'inside' if lam in interval else 'outside'}"


def _interval_row(name: str, interval: LambdaInterval, lam: float, x: svg.Axis, y: float) -> Markup:
    colour, words = palette.DESIGN_COLOURS[name], verdict(interval, lam)
    queries, condition = ("Edges", "condition 4.2") if name == "E" else ("Triangles", "Theorem 1")
    halo = {"stroke": "#fff", "stroke_width": 5, "paint_order": "stroke", "stroke_linejoin": "round"}
    marks = [
        svg.text(0, y - 10, queries, "start", fill=colour, font_weight=700),
        svg.text(0, y + 4, condition, "start"),
        svg.text(x.start, y - 10, words, "start", fill=palette.INK, **halo),
    ]
    if interval.empty:
        # Each half of the condition allows a ray, and the two do not meet.
        for bound, end in ((interval.highest, x.start), (interval.lowest, x.end)):
            if math.isfinite(bound):
                marks.append(svg.line([(end, y), (x(bound), y)], colour, stroke_dasharray="2 3"))
                marks.append(svg.line([(x(bound), y - 5), (x(bound), y + 5)], colour, stroke_width=2))
    else:
        ends = [(x(interval.lowest) - 0.5, y), (x(interval.highest) + 0.5, y)]
        marks.append(svg.line(ends, colour, stroke_width=10, opacity=0.8))
    return tag("g", tag("title", f"{queries}, {condition}. {words}."), *marks)


def _caveats(result: Recoveries) -> str:
    population = result.scenario.population
    text = "The conditions are only sufficient: recovery can succeed outside them. "
    if result.region == population.region:
        text += "As in the paper, |R| is taken from the truth."
    else:
        text += f"They do not apply here, as |R| is not the true {population.region:,.0f}."
    if result.scenario.densities != "uniform" and result.scenario.model != "one-coin":
        text += " They assume one p and one q, so with Dogs3's mean densities they are only a guide."
    return text
