"""A forecast against money, and what the money buys."""

from typing import Any

from bokeh import models as bk
from markupsafe import Markup

from explorer.analysis.plan_steps import hiring, hosting_limits
from explorer.experiments.planning import Choice, Plan
from explorer.experiments.planning.plans import pricing
from explorer.experiments.planning.sessions import CHECKS, LEAST_WAGE, money
from explorer.plots import palette
from explorer.plots.bokeh_chart import ChartFigure
from explorer.plots.chart import Chart, Facet, Key, Line, Rule, Scale
from explorer.plots.labels import METRIC_LABELS
from explorer.plots.tables import card, swatch, table, tag

COLOURS = {"pairs": palette.DESIGN_COLOURS["E"], "triangles": palette.DESIGN_COLOURS["T_B"]}


def _far_within_budget(plan: Plan) -> bool:
    """Whether an axis that reaches the budget would squeeze all that matters against its start."""
    return plan.choice.reaches_target and plan.study.budget > 10 * plan.choice.dollars > 0


def plan_figure(**layout: Any) -> ChartFigure:
    figure = ChartFigure(**layout)
    figure.figure.below[0].formatter = bk.NumeralTickFormatter(format="$0,0[.]00")
    figure.figure.left[0].formatter = bk.NumeralTickFormatter(format="0,0.[00]")
    figure.x_format = "${:,.2f}"
    return figure


def plan_chart(plan: Plan, metric: str) -> Chart:
    study, scale = plan.study, plan.study.n if metric == "misplaced" else 1
    table, rules, targets = plan.table, [], []
    keys = [*(Key(*entry) for entry in COLOURS.items()), Key("90% interval", "#e2d8ee", dash=None)]
    if _far_within_budget(plan):
        table = table[table["dollars"] <= 6 * plan.choice.dollars]
    else:
        rules.append(Rule(study.budget, palette.SAME))
        keys.append(Key(f"your budget, {money(study.budget)}", palette.SAME, "dotted"))
    spent = [0.0, *(rule.x for rule in rules), *table["dollars"]]
    highest = table[[metric, f"{metric}_high"]].max().max() * scale
    if metric == "misplaced":
        target = study.target * study.n
        targets.append(Line("target", [0, max(spent)], [target] * 2, colour=palette.WRONG, dash="dashed"))
        keys.append(Key(f"your target, {target:,.0f} items", palette.WRONG, "dashed"))
        highest = max(highest, target)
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
    x = "dollars", "Money spent, with the fee (dollars)"
    y = metric, f"Misplaced items, of {study.n:,}" if metric == "misplaced" else METRIC_LABELS[metric]
    facet = Facet(lines=lines, rules=rules, contours=targets)
    return Chart(x, y, spent, [facet], keys, y_scale=Scale((0, 1.04 * highest or 1)))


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
                f"{pricing(study, crowd, design).within(study.budget).people:,}",
                tag("span", tag("b", mean), f" ({low} to {high})"),
            )
        )
    assumed = (
        f"A pair takes {seconds['pairs']:.1f} s and a triangle {seconds['triangles']:.1f} s. The crowd has "
        f"p = {crowd.p:.2f}, q = {crowd.q:.2f} and "
        f"{crowd.random_share:.0%} random clickers."
    )
    return card(
        f"What {money(study.budget)} buys",
        table(["", "queries", "people", "misplaced"], rows),
        tag("p", assumed, class_="muted", style="margin-top:4px"),
    )


def steps_card(plan: Plan, choice: Choice, link: str, has_items: bool) -> Markup:
    """What to do now. `link` sets up the study on the collect page."""
    steps: list[object] = []
    if plan.study.wage < LEAST_WAGE:
        steps.append(tag("span", f"Prolific's minimum pay is ${LEAST_WAGE:.0f} an hour.", class_="warning"))
    if not plan.crowd.informative:
        steps.append("Before you pay: run a denser pilot, with more answers about fewer items.")
    elif not choice.reaches_target:
        remedy = (
            f"Ask about {plan.choice.design}"
            if plan.choice.reaches_target
            else "Change the plan, or try a pilot"
        )
        steps.append(tag("span", f"Before you pay: this misses your target. {remedy}.", class_="warning"))
    elif choice.dollars > plan.choice.dollars:
        steps.append(f"You chose {choice.design}, which cost more than the {plan.choice.design} above.")
    if choice.queries:
        included = f", reading and {CHECKS} attention checks included: {choice.sessions}."
        steps.append(tag("span", "Hire ", tag("b", hiring(choice)), included))
        steps += hosting_limits(plan, choice)
        items = "" if has_items else " You add your items there."
        steps.append(
            tag(
                "span",
                tag("a", "Set up this study for Prolific", href=link),
                f".{items} Or download a batch below.",
            )
        )
    elif choice.reaches_target:
        steps.append("There is nothing to buy: the target needs no more answers.")
    else:
        steps.append("There is nothing to buy: the budget pays for nobody.")
    return card(
        "Next steps", tag("ol", *(tag("li", step) for step in steps), style="margin:0;padding-left:1.3em")
    )
