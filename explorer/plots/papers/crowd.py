"""The crowd paper's figures and tables, in its layout."""

from collections.abc import Mapping

import pandas as pd
from markupsafe import Markup

from explorer.analysis import claims
from explorer.analysis.sweep_curves import method_label
from explorer.core import counted
from explorer.crowd.methods import CROWD_METHODS, DEFAULT_METHOD
from explorer.experiments import printed, summarise_sweep
from explorer.experiments.figures import FIGURES
from explorer.plots.curves import curves_chart
from explorer.plots.labels import html_symbols
from explorer.plots.papers.page import OURS, PAPER, Section, grouped_table
from explorer.plots.static import static_html
from explorer.plots.tables import answer_picture, number, tag

_P, _Q = 0.7, 0.25
_CONFUSIONS = {1: ("tbm", "triangle block model"), 2: ("cbm", "conditional block model")}
_OTHER_ANSWERS = (
    "The paper's own answers were not to be had. Ours are from Chen and Vinayak (WWW 2025), who showed the same photo "
    "collections to other workers, so this tests whether the claims carry over to another crowd. Workers are "
    "dropped at random until the designs match in pairs (T_E) or in time (T_B)."
)


def confusion_section(table_number: int) -> Section:
    model, title = _CONFUSIONS[table_number]
    cells = printed.confusion_beside_printed(model, _P, _Q)
    columns = [
        (_answer(truth, "Truth: "), name, name != OURS)
        for truth in cells["truth"].unique()
        for name in ("Printed formula", PAPER, OURS)
    ]
    rows = []
    for answer, part in cells.groupby("answer", sort=False):
        row: list[object] = [_answer(str(answer), "Answer: ")]
        for formula, theirs, ours in part[["formula", "paper", "ours"]].to_numpy():
            row += [formula, f"{theirs:.4f}", f"{ours:.4f}"]
        rows.append(row)
    about = (
        f"The chance of each answer to a triangle, at p = {_P} and q = {_Q}. Ours is derived from the model's rule, "
        "not from the formulas. A thick line joins two items that are called the same."
    )
    if model == "cbm":
        about += " Each z makes its column sum to 1."
    return Section(
        printed.CROWD_PAPER,
        f"Table {table_number}",
        f"answers under the {title} ({model.upper()})",
        [about],
        grouped_table(columns, rows, len(rows), "dense"),
        claims.of_confusion(cells),
        {f"table{table_number}": cells.round(6)},
    )


def sweep_section(figure_number: int, runs: pd.DataFrame) -> Section:
    figure, stem = FIGURES[figure_number], f"figure{figure_number}"
    means = summarise_sweep(runs, figure.metric)
    chart = curves_chart(means, figure.x, figure.metric, figure.facets)
    settings = [("The paper's settings", name, True) for name, _ in figure.settings]
    repeats, troubled = runs["repeat"].nunique(), (runs["problem"] != "").sum()
    method = method_label(figure.sweep.method_names[0])
    caption = f"Simulated answers; {method}; {counted(repeats, 'repeat')} at each point"
    caption += ", as means with 95% intervals." if repeats > 1 else "."
    about = [
        caption,
        "The paper draws curves and prints no numbers for them. A design counts as better or worse at a point if "
        "the 95% interval of its difference from E excludes 0, which takes at least two repeats.",
        "As in the paper, the program is told the true size of the clusters' region, which no real study knows."
        if "recovery" in figure.sweep.methods
        else "",
        f"{troubled:,} of {len(runs):,} runs have a note under “problem” in {stem}-runs.csv."
        if troubled
        else "",
    ]
    return Section(
        printed.CROWD_PAPER,
        f"Figure {figure_number}",
        figure.subject,
        about,
        grouped_table(settings, [["", *dict(figure.settings).values()]], 1, "dense")
        + static_html(chart, 1100, 560),
        claims.of_sweep(runs, figure.metric),
        {stem: means, f"{stem}-runs": runs},
        {stem: (chart, figure.title, caption)},
    )


def answers_section(tables: Mapping[str, pd.DataFrame]) -> Section:
    """Takes an `answers_table` by the name of its data."""
    table = pd.concat(tables, names=["data"]).reset_index("data")
    ours = table.set_index(["data", "design"])
    shown = {
        "workers": ("Workers", ",.0f"),
        "distinct_pairs": ("Distinct pairs", ",.0f"),
        "seen": ("Pairs seen", ".2%"),
        "error": ("Pairs wrong", ".2%"),
    }
    rows = (
        [
            html_symbols(f"{data.title()}, {design}"),
            *(
                number(source[name][data, design], spec)
                for name, (_, spec) in shown.items()
                for source in (printed.ANSWERS, ours)
            ),
        ]
        for data, design in ours.index
    )
    columns = [(label, source, source == PAPER) for label, _ in shown.values() for source in (PAPER, OURS)]
    return Section(
        printed.CROWD_PAPER,
        "Table 3",
        "the real answers",
        [_OTHER_ANSWERS],
        grouped_table(columns, rows, 3),
        claims.of_answers(ours),
        {"table3": table.round(4)},
    )


def scores_section(table_number: int, data: str, table: pd.DataFrame) -> Section:
    """Takes a `scores_table`."""
    ours = table[table["k"] == "estimated"].set_index(["design", "method"])

    def cell(vi: float, spread: float, k: float) -> str:
        return f"{vi:.4f} ± {number(spread, '.4f')} (K = {k:.0f})"

    def own(design: str, method: str) -> str:
        return cell(*(ours[name][design, method] for name in ("vi", "vi_sd", "k_found")))

    rows = []
    for design, scores in printed.CROWD_SCORES[data].items():
        row: list[object] = [html_symbols(design)]
        for method, theirs in zip(printed.CROWD_METHODS, scores, strict=True):
            row += [cell(*theirs), own(design, method)]
        rows.append([*row, own(design, DEFAULT_METHOD)])
    columns = [(CROWD_METHODS[m].label, s, s == PAPER) for m in printed.CROWD_METHODS for s in (PAPER, OURS)]
    columns.append((f"{CROWD_METHODS[DEFAULT_METHOD].label} (our default)", OURS, False))
    trivial = ours["one_cluster_vi"].mean()
    of_paper = ours["vi"][ours.index.isin(printed.CROWD_METHODS, "method")]
    about = [
        "Ours are on Chen and Vinayak's answers (WWW 2025), not on the paper's own. Each cell has the VI, "
        "its spread and the number of clusters found. Our spread is over draws of the workers who are kept, and "
        "understates how a new study would vary.",
        f"Putting every item in one cluster scores {trivial:.2f}. The paper's methods beat that in "
        f"{(of_paper < trivial).sum()} of our {len(of_paper)} cells. VI rewards merging clusters, so "
        f"table{table_number}.csv also has ARI, and the scores with K given.",
    ]
    return Section(
        printed.CROWD_PAPER,
        f"Table {table_number}",
        f"clusters from real answers on {data.title()}",
        about,
        grouped_table(columns, rows, len(rows), "dense"),
        claims.of_real_scores(table),
        {f"table{table_number}": table.round(4)},
    )


def _answer(answer: str, role: str) -> Markup:
    return tag("span", role, answer_picture(answer), answer, class_="answer")
