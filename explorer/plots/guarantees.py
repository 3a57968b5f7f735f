"""Condition 4.2 and Theorem 1 as intervals of λ, under the error that was measured."""

import math

from markupsafe import Markup

from explorer.analysis.recoveries import MOST_ITEMS_FOR_CURVE, Attempt, Recoveries, error_text
from explorer.crowd.guarantees import LambdaInterval
from explorer.plots import palette
from explorer.plots.chart import Box, Chart, Facet, Key, Line, Point, Rule, Scale
from explorer.plots.recovery import design_keys
from explorer.plots.tables import tag


def guarantee_chart(result: Recoveries) -> Chart:
    unit, errors = result.scenario.population.n**-0.5, result.errors_by_lam
    measured = [attempt.error for attempt in result.attempts.values() if attempt.wrong is not None]
    top = 105 * max([0.01, *measured, *([] if errors is None else errors.max())])
    low, high, bar = 0.045 * unit, 6.5 * unit, 0.12 * top
    bars, curves, points = [], [], []
    for row, (name, attempt) in enumerate(result.attempts.items(), 1):
        colour, interval = palette.DESIGN_COLOURS[name], attempt.interval
        if result.conditions_apply and not interval.empty:
            ends = max(interval.lowest, low), min(interval.highest, high)
            tip = f"{name}: {verdict(interval, result.lam)}"
            bars.append(Box(*ends, top + (2 - row) * bar, top + (3 - row) * bar, colour, tip))
        if errors is not None:
            curves.append(Line(name, errors.index, 100 * errors[name], colour=colour))
            points += [
                Point(lam, 100 * error, colour, f"{name}, λ = {lam:.3g}: {error_text(error)}", 4)
                for lam, error in zip(errors.index, errors[name], strict=True)
            ]
        if attempt.wrong is not None:
            tip = f"{name}, these settings: {error_text(attempt.error)}"
            points.append(Point(result.lam, 100 * attempt.error, colour, tip, 9))
    facet = Facet(rules=[Rule(result.lam, palette.INK)], contours=curves, boxes=bars, points=points)
    keys = [*design_keys(result), Key(f"λ = {result.lam:.3g}", palette.INK, "dotted")]
    x, y = ("lambda", "λ, log scale. The bars are the printed intervals"), ("error", "% wrong")
    return Chart(x, y, (), [facet], keys, 1, Scale((low, high), log=True), Scale((-bar / 2, top + 2.1 * bar)))


def guarantee_words(result: Recoveries) -> Markup:
    lines = []
    for name, attempt in result.attempts.items():
        title = "Edges, condition 4.2" if name == "E" else "Triangles, Theorem 1"
        coloured = tag("b", title, style=f"color:{palette.DESIGN_COLOURS[name]}")
        lines.append(tag("div", coloured, ". ", _outcome(result, attempt)))
    return Markup(" ").join([*lines, tag("div", _caveats(result), class_="muted")])


def verdict(interval: LambdaInterval, lam: float) -> str:
    if interval.lowest == math.inf:
        return "Empty interval: clusters are no denser inside than between"
    if interval.empty:
        return f"Empty interval: needs λ ≥ {interval.lowest:.3g} and λ ≤ {interval.highest:.3g}"
    span = "upwards" if interval.highest == math.inf else f"to {interval.highest:.3g}"
    return f"From {interval.lowest:.3g} {span}: λ is {'inside' if lam in interval else 'outside'}"


def _outcome(result: Recoveries, attempt: Attempt) -> str:
    if not result.conditions_apply:
        return "It does not apply."
    fails = result.lam in attempt.interval and attempt.error > 0
    return verdict(attempt.interval, result.lam) + (
        f", yet {error_text(attempt.error)} is wrong." if fails else "."
    )


def _caveats(result: Recoveries) -> str:
    population = result.scenario.population
    if not result.has_true_region:
        return f"The conditions need the true |R|, which is {population.region:,.0f}."
    if not result.conditions_apply:
        return (
            "The conditions are stated for the paper's answer models with one p and one q, not for a matrix."
        )
    text = "The conditions are asymptotic: at this n they can fail near their lower end."
    if population.n > MOST_ITEMS_FOR_CURVE:
        text += f" The error at other λ is drawn for up to {MOST_ITEMS_FOR_CURVE} items."
    return text
