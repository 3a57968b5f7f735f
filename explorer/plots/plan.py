"""A forecast against money, and what the money buys."""

from typing import Any

from bokeh import models as bk
from markupsafe import Markup

from explorer.experiments.planning import Plan
from explorer.experiments.planning.sessions import LEAST_WAGE, Sessions
from explorer.plots import palette
from explorer.plots.bokeh_chart import CurveFigure, empty_source, fill
from explorer.plots.chart import Key, Line, Rule, html_legend
from explorer.plots.labels import METRIC_LABELS
from explorer.plots.tables import card, swatch, table, tag

COLOURS = {"pairs": palette.DESIGN_COLOURS["E"], "triangles": palette.DESIGN_COLOURS["T_B"]}


def dollars(amount: float) -> str:
    return f"${amount:,.0f}" if amount >= 10 else f"${amount:.2f}"


def _far_within_budget(plan: Plan) -> bool:
    """Whether an axis that reaches the budget would squeeze all that matters against its start."""
    return plan.choice.reaches_target and plan.study.budget > 10 * plan.choice.dollars


class PlanFigure:
    """Build it once; `show` refills `figure`."""

    def __init__(self, **layout: Any) -> None:
        self._curves, self._target = CurveFigure(legend=False, **layout), empty_source("y")
        self.figure = self._curves.figure
        self.figure.below[0].formatter = bk.NumeralTickFormatter(format="$0,0[.]00")
        self.figure.left[0].formatter = bk.NumeralTickFormatter(format="0,0.[00]")
        self.figure.y_range.update(start=0)
        self._curves.x_format = "${:,.2f}"
        self.figure.add_glyph(
            self._target, bk.HSpan(y="y", line_color=palette.WRONG, line_dash="dashed", line_width=1.5)
        )

    def show(self, plan: Plan, metric: str) -> None:
        study, scale = plan.study, plan.study.n if metric == "misplaced" else 1
        table, budget = plan.table, [study.budget]
        if _far_within_budget(plan):
            table, budget = table[table["dollars"] <= 6 * plan.choice.dollars], []
        lines = [
            Line(
                str(design).capitalize(),
                rows["dollars"].round(2),
                rows[metric] * scale,
                rows[f"{metric}_low"] * scale,
                rows[f"{metric}_high"] * scale,
                colour=COLOURS[str(design)],
            )
            for design, rows in table.sort_values("dollars").groupby("design")
        ]
        up = f"Misplaced items, of {study.n:,}" if metric == "misplaced" else METRIC_LABELS[metric]
        self._curves.label("Money spent, with the fee (dollars)", up)
        self._curves.show(
            lines, [0, *budget, *table["dollars"]], [Rule(mark, palette.SAME) for mark in budget]
        )
        fill(self._target, [(study.target * study.n,)] if metric == "misplaced" else [])


def plan_legend(plan: Plan, metric: str) -> Markup:
    study = plan.study
    keys = [Key(*entry) for entry in COLOURS.items()]
    keys.append(Key("90% interval", "#e2d8ee", dash=None))
    if not _far_within_budget(plan):
        keys.append(Key(f"your budget, {dollars(study.budget)}", palette.SAME, "dotted"))
    if metric == "misplaced":
        keys.append(Key(f"your target, {study.target * study.n:,.0f} items", palette.WRONG, "dashed"))
    return html_legend(keys)


def budget_card(plan: Plan) -> Markup:
    study, crowd, rows = plan.study, plan.crowd, []
    seconds = {"pairs": crowd.pair_seconds, "triangles": crowd.triangle_seconds}
    for row in plan.at_budget.to_dict("records"):
        design, queries = row["design"], int(row["queries"])
        mean, low, high = (f"{row['misplaced' + end] * study.n:,.0f}" for end in ("", "_low", "_high"))
        rows.append(
            (
                swatch(COLOURS[design], design.capitalize()),
                f"{queries:,}",
                f"{queries * seconds[design] / 3600:,.1f}",
                tag("span", tag("b", mean), f" ({low} to {high})"),
            )
        )
    assumed = (
        f"A pair takes {seconds['pairs']:.1f} s and a triangle {seconds['triangles']:.1f} s. The crowd has "
        f"p = {crowd.p:.2f}, q = {crowd.q:.2f} and "
        f"{crowd.random_share:.0%} random clickers."
    )
    return card(
        f"What {dollars(study.budget)} buys",
        table(["", "queries", "hours", "misplaced"], rows),
        tag("p", assumed, class_="muted", style="margin-top:4px"),
    )


def steps_card(plan: Plan, design: str, sessions: Sessions, link: str, has_items: bool) -> Markup:
    """What to do now. `link` sets up the study on the collect page."""
    steps: list[object] = []
    if plan.study.wage < LEAST_WAGE:
        steps.append(tag("span", f"Prolific's minimum pay is ${LEAST_WAGE:.0f} an hour.", class_="warning"))
    if not plan.crowd.informative:
        steps.append("Before you pay: run a denser pilot, with more answers about fewer items.")
    elif not plan.choice.reaches_target:
        steps.append("Before you pay: this misses your target. Change the plan, or try a pilot.")
    if sessions.people:
        each = f"{sessions.people:,} people, each with {sessions.questions:,} {design} in {sessions.minutes} minutes"
        short = sessions.queries < 0.98 * plan.choices.get(design, plan.choice).queries
        fewer = f" That buys {sessions.queries:,} {design}." if short else ""
        steps.append(
            tag("span", "Hire ", tag("b", each), f", reading and checks included: {sessions}.{fewer}")
        )
        items = "" if has_items else " You add your items there."
        steps.append(
            tag(
                "span",
                tag("a", "Set up this study for Prolific", href=link),
                f".{items} Or download a batch below.",
            )
        )
    else:
        steps.append("There is nothing to buy: your pilot has enough answers, or the budget pays for nobody.")
    return card(
        "Next steps", tag("ol", *(tag("li", step) for step in steps), style="margin:0;padding-left:1.3em")
    )
