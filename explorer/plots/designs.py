"""What the three designs cost and what they found."""

from collections.abc import Iterable, Mapping

import numpy as np
from markupsafe import Markup

from explorer.crowd.answer_models import EDGE_ANSWERS, TRIANGLE_ANSWERS
from explorer.experiments import Scenario, Trial
from explorer.plots.chart import Box, Chart, Facet, Key
from explorer.plots.labels import DESIGN_MEANINGS, html_symbols
from explorer.plots.matrices import Matrix, matrices_chart
from explorer.plots.palette import DESIGN_COLOURS, shade
from explorer.plots.tables import card, number, table, tag


def design_badge(name: str) -> Markup:
    return tag("b", html_symbols(name), class_="badge", style=f"background:{DESIGN_COLOURS[name]}")


def design_titles(scenario: Scenario) -> Markup:
    titles = (
        tag("h3", design_badge(name), f"{d.count:,} {DESIGN_MEANINGS[name]}")
        for name, d in scenario.designs.items()
    )
    return tag("div", *titles, class_="thirds")


def design_outcomes(trials: Iterable[Trial]) -> Markup:
    return tag("div", *map(_outcome, trials), class_="thirds")


def answers_chart(trials: Iterable[Trial], matrices: Iterable[Matrix]) -> Chart:
    titled = {}
    for trial, matrix in zip(trials, matrices, strict=True):
        design, scores = trial.design, trial.scores
        outcome = f"\n{scores.misplaced:,} misplaced, VI {scores.vi:.2f}" if scores else ""
        titled[f"{design.name}: {design.count:,} {DESIGN_MEANINGS[design.name]}{outcome}"] = matrix
    return matrices_chart(titled)


def confusion_chart(matrices: Mapping[str, np.ndarray]) -> Chart:
    """Matrices [answer, truth] by title."""
    facets = []
    for title, matrix in matrices.items():
        names = EDGE_ANSWERS if len(matrix) == 2 else TRIANGLE_ANSWERS
        cells = [
            Box(x - 0.5, x + 0.5, y - 0.5, y + 0.5, shade(chance), label=number(chance, ".3f"))
            for (y, x), chance in np.ndenumerate(matrix)
        ]
        facets.append(Facet(title, boxes=cells, row_names=names, column_names=names))
    keys = [Key(f"chance {chance:g}", shade(chance), None) for chance in (0, 0.5, 1)]
    return Chart(("truth", "True grouping"), ("answer", "Worker's answer"), (), facets, keys, len(facets))


def figure(value: str, name: object, tip: str) -> Markup:
    """A large number over its name."""
    return tag("div", tag("b", value), tag("span", name), class_="figure", title=tip)


def cost_card(scenario: Scenario, wage: float) -> Markup:
    edge, triangle = (scenario.crowd.entropy(size, scenario.population) for size in (2, 3))
    reason = {
        "entropy": "the ratio of the entropies"
        if min(edge, triangle) > 1e-12
        else "the 1.5 rule, as answers are certain",
        "time": f"{scenario.triangle_seconds:g} s against {scenario.edge_seconds:g} s",
        "1.5": "the rule of thumb",
    }[scenario.cost]
    rows = []
    for name, design in scenario.designs.items():
        hours = (
            design.count * (scenario.edge_seconds if design.size == 2 else scenario.triangle_seconds) / 3600
        )
        figures = (f"{design.r:.3f}", f"{design.seen:.1%}", number(design.p), number(design.q))
        rows.append(
            (design_badge(name), f"{design.count:,}", *figures, f"{hours:,.1f}", f"${hours * wage:,.0f}")
        )
    tips = {
        "r": "Pairs revealed, repeats included, over all pairs: r or r_T",
        "seen": "The expected share of distinct pairs",
        "p": "Effective chance of “same” inside a cluster: p or p_T",
        "q": "Effective chance of “same” across clusters: q or q_T",
    }
    header = ["", "queries", *(tag("abbr", name, title=tip) for name, tip in tips.items()), "hours", "pay"]
    entropies = Markup(
        "An edge carries H<sub>E</sub> = <b>{:.3f}</b> bits, a triangle H<sub>Δ</sub> = <b>{:.3f}</b>. "
    )
    price = Markup("A triangle costs <b>{:.2f}</b> edges: {}.").format(scenario.triangle_cost, reason)
    return card(
        "What the budget buys", tag("p", entropies.format(edge, triangle), price), table(header, rows)
    )


def _outcome(trial: Trial) -> Markup:
    scores, pending = trial.scores, "…"
    baseline = f" All in one cluster scores {scores.one_cluster_vi:.2f}." if scores else ""
    zero_filled = (
        "Wrong entries of the adjacency matrix once “not asked” is filled with 0: the paper's edge error. "
        f"The model predicts {trial.design.edge_error:.1%}."
    )
    return tag(
        "div",
        figure(
            f"{scores.misplaced:,}" if scores else pending, "misplaced", "Items outside their true cluster"
        ),
        figure(
            f"{scores.vi:.2f}" if scores else pending,
            "VI",
            f"Variation of information in nats; 0 is perfect.{baseline}",
        ),
        figure(
            f"{scores.ari:z.2f}" if scores else pending,
            "ARI",
            "Adjusted Rand index; 1 is perfect, 0 is chance",
        ),
        figure(number(trial.answer_error, ".0%"), "wrong pairs", "Asked pairs that were answered wrongly"),
        figure(f"{trial.edge_error:.1%}", "edge error", zero_filled),
        class_="figures",
    )
