"""Condition 4.2 and Theorem 1 as intervals of λ, under the error that was measured."""

import math

from markupsafe import Markup

from explorer.analysis.recoveries import MOST_ITEMS_FOR_CURVE, Attempt, Recoveries, error_text
from explorer.crowd.guarantees import LambdaInterval
from explorer.plots import palette, svg
from explorer.plots.tables import card, tag

_WIDTH, _HEIGHT, _TOP, _BOTTOM, _BAR = 590, 98, 6, 48, 6


def guarantee_card(result: Recoveries) -> Markup:
    unit, errors = result.scenario.population.n**-0.5, result.errors_by_lam
    measured = [attempt.error for attempt in result.attempts.values() if attempt.wrong is not None]
    worst = max([0.01, *measured, *([] if errors is None else errors.max())])
    x, y = (
        svg.Axis(0.045 * unit, 6.5 * unit, 50, _WIDTH - 8, log=True),
        svg.Axis(0, 105 * worst, _BOTTOM, _TOP),
    )
    floor = _BOTTOM + 2 * _BAR + 4
    marks = [
        svg.y_axis(y, x.start, x.end, "% wrong"),
        svg.x_axis(x, _TOP, floor, "λ, log scale. The bars are the printed intervals", x.ticks(6)),
        svg.line([(x(result.lam), _TOP), (x(result.lam), floor)], palette.INK, stroke_dasharray="3 3"),
    ]
    lines = []
    for row, (name, attempt) in enumerate(result.attempts.items()):
        colour, interval = palette.DESIGN_COLOURS[name], attempt.interval
        if result.has_true_region and not interval.empty:
            ends = [
                (x(end), _BOTTOM + (row + 1) * _BAR)
                for end in (interval.lowest, min(interval.highest, x.high))
            ]
            marks.append(svg.line(ends, colour, stroke_width=_BAR - 1, stroke_linecap="square"))
        if errors is not None:
            points = [
                (x(lam), y(100 * error), f"λ = {lam:.3g}: {error_text(error)}")
                for lam, error in zip(errors.index, errors[name], strict=True)
            ]
            marks.append(svg.line([point[:2] for point in points], colour, stroke_width=1.5))
            marks += [svg.dot(left, top, colour, tip, 1.5) for left, top, tip in points]
        if attempt.wrong is not None:
            marks.append(svg.dot(x(result.lam), y(100 * attempt.error), colour, "These settings", 4))
        title = "Edges, condition 4.2" if name == "E" else "Triangles, Theorem 1"
        lines.append(tag("div", tag("b", title, style=f"color:{colour}"), ". ", _outcome(result, attempt)))
    drawing = svg.chart(_WIDTH, _HEIGHT, "The error at each λ, and the printed intervals", *marks)
    return card(
        "Which λ works? The paper's intervals, and the error measured",
        drawing,
        *lines,
        tag("div", _caveats(result), class_="muted"),
    )


def verdict(interval: LambdaInterval, lam: float) -> str:
    if interval.lowest == math.inf:
        return "Empty interval: clusters are no denser inside than between"
    if interval.empty:
        return f"Empty interval: needs λ ≥ {interval.lowest:.3g} and λ ≤ {interval.highest:.3g}"
    span = "upwards" if interval.highest == math.inf else f"to {interval.highest:.3g}"
    return f"From {interval.lowest:.3g} {span}: λ is {'inside' if lam in interval else 'outside'}"


def _outcome(result: Recoveries, attempt: Attempt) -> str:
    if not result.has_true_region:
        return "It does not apply."
    fails = result.lam in attempt.interval and attempt.error > 0
    return verdict(attempt.interval, result.lam) + (
        f", yet {error_text(attempt.error)} is wrong." if fails else "."
    )


def _caveats(result: Recoveries) -> str:
    population = result.scenario.population
    if not result.has_true_region:
        return f"The conditions need the true |R|, which is {population.region:,.0f}."
    text = "The conditions are asymptotic: at this n they can fail near their lower end."
    if population.n > MOST_ITEMS_FOR_CURVE:
        text += f" The error at other λ is drawn for up to {MOST_ITEMS_FOR_CURVE} items."
    if result.scenario.densities != "uniform" and result.scenario.model != "one-coin":
        text += " They assume one p and one q, so with Dogs3's mean densities they are only a guide."
    return text
