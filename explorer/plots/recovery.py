"""What Program 4.1 recovered: its matrices, spectrum and convergence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from explorer.analysis.recoveries import Attempt, Recoveries, error_text
from explorer.plots import palette
from explorer.plots.chart import Box, Chart, Facet, Key, Line, Point, Scale
from explorer.plots.designs import design_badge, figure
from explorer.plots.matrices import (
    RIGHT,
    WRONG,
    Matrix,
    answer_cells,
    item_order,
    matrices_chart,
    shaded_cells,
)
from explorer.plots.tables import answer_legend, swatch, tag

SLOT, PIXELS = 1.11, 700
MARGIN = "calc(21% + 15% * var(--presenting, 0))"
"""Beside the matrices. With large type they shrink, so that the guarantees still fit a projector's 768 pixels."""
_EIGENVALUES_SHOWN = 8
_MOST_DOTS = 40
_GAP_FLOOR = 1e-4
_MATRICES = {
    "Observed A": "The answers. The program reads both “different” and “not asked” as 0",
    "Recovered L": "The low-rank part: ideally 1 inside clusters and 0 elsewhere",
    "Sparse S": "The entries that L fills in where A is 0",
    "Errors of L": "Where L, rounded to 0 or 1, differs from the truth",
}


def recovery_legend() -> Markup:
    ramp = f"linear-gradient(to right, {palette.shade(0)}, {palette.shade(1)});width:2.6em"
    return answer_legend(swatch(ramp, "0 to 1"), swatch(palette.WRONG, "wrong"))


def matrix_titles(result: Recoveries) -> Markup:
    titles = (
        tag("h3", name, title=tip, style="padding-left:7.6%;font-size:min(1.05em,2.9vw)")
        for name, tip in _MATRICES.items()
    )
    settings = tag("span", f"λ = {result.lam:.3g}, |R| = {result.region:,.0f}", class_="muted")
    return tag("div", settings, *titles, style=f"display:grid;grid-template-columns:{MARGIN} repeat(4,1fr)")


def recovery_matrices(attempt: Attempt, earlier: Sequence[Matrix] = ()) -> list[Matrix]:
    """A, L, S and the errors. Until they are solved, the earlier ones stay, so that a drag does not flicker."""
    graph = attempt.trial.adjacency
    shown, caption = item_order("truth", attempt.trial.scenario.truth, None, graph.n)
    cells, block = [answer_cells(graph, shown)], np.ix_(shown, shown)
    if attempt.recovery is not None and attempt.wrong is not None:
        cells += [shaded_cells(part[block]) for part in (attempt.recovery.low_rank, attempt.recovery.sparse)]
        cells.append(np.where(attempt.wrong[block], WRONG, RIGHT))
    kept = (replace(matrix, caption="earlier settings") for matrix in earlier[len(cells) :])
    return [*(Matrix(matrix, shown, caption) for matrix in cells), *kept]


def attempt_summary(attempt: Attempt) -> Markup:
    design, recovery = attempt.trial.design, attempt.recovery
    title = tag("h3", design_badge(design.name), _queries(attempt))
    if recovery is None or attempt.wrong is None:
        return title + tag("p", "Solving…", class_="muted", style="margin-top:8px")
    wrong = f"{attempt.wrong.sum():,} of {attempt.wrong.size:,} entries, with L rounded to 0 or 1"
    figures = (
        figure(error_text(attempt.error), "of L's entries wrong", wrong),
        figure(f"{recovery.objective:,.1f}", "objective", "The nuclear norm of L plus λ times the sum of S"),
        figure(
            f"{max(recovery.gap, 0):.2%}",
            "gap, certified" if recovery.converged else "gap, not certified",
            recovery.message,
        ),
    )
    columns = "repeat(auto-fill,minmax(9em,1fr))"
    return title + tag(
        "div", *figures, style=f"display:grid;grid-template-columns:{columns};gap:6px;margin-top:8px"
    )


def design_keys(result: Recoveries) -> list[Key]:
    return [
        Key(_queries(attempt), palette.DESIGN_COLOURS[name], None)
        for name, attempt in result.attempts.items()
    ]


def _queries(attempt: Attempt) -> str:
    design = attempt.trial.design
    return f"{design.count:,} {'edges' if design.size == 2 else 'triangles'}"


def recovery_chart(result: Recoveries) -> Chart:
    titled = {
        f"{title}: {_queries(attempt)}": matrix
        for attempt in result.attempts.values()
        for title, matrix in zip(_MATRICES, recovery_matrices(attempt), strict=False)
    }
    return matrices_chart(titled, len(_MATRICES), wrong="wrong")


def spectrum_chart(result: Recoveries) -> Chart:
    sizes = sorted(result.scenario.population.sizes, reverse=True)
    count, bars = max(_EIGENVALUES_SHOWN, len(sizes) + 2), []
    for side, (name, recovery) in enumerate(result.solved.items()):
        for place, value in enumerate(recovery.spectrum[:count], 1):
            left, tip = place + 0.4 * (side - 1), f"{name}: eigenvalue {place} is {value:.1f}"
            bars.append(Box(left, left + 0.4, 0, value, palette.DESIGN_COLOURS[name], tip))
    dashes = [Line("", [at - 0.46, at + 0.46], [size, size]) for at, size in enumerate(sizes, 1)]
    tips = [Point(at, size, tip=f"A true cluster of {size:,}", size=3) for at, size in enumerate(sizes, 1)]
    facet, keys = (
        Facet(boxes=bars, contours=dashes, points=tips),
        [*design_keys(result), Key("true cluster size", palette.SAME)],
    )
    scales = Scale((0.5, count + 0.5)), Scale((0, 1.05 * max([sizes[0], *(bar.top for bar in bars)])))
    return Chart(
        ("place", "place, largest first"), ("value", "eigenvalue"), [count], [facet], keys, 1, *scales
    )


def convergence_chart(result: Recoveries) -> Chart:
    last, curves, points = max([1, *(recovery.iterations for recovery in result.solved.values())]), [], []
    for name, recovery in result.solved.items():
        checks = recovery.history[["iteration", "gap"]].dropna().to_numpy(float)
        steps, gaps = checks[:: -max(1, len(checks) // _MOST_DOTS)].T
        colour, heights = palette.DESIGN_COLOURS[name], gaps.clip(_GAP_FLOOR, 1)
        curves.append(Line(name, steps, heights, colour=colour))
        for step, gap, height in zip(steps, gaps, heights, strict=True):
            kind, size = ("proven", 9) if step == recovery.iterations else ("estimated", 4)
            points.append(
                Point(step, height, colour, f"{name}, iteration {step:.0f}: {kind} gap {gap:.2g}", size)
            )
    axes, facet = (("iteration", "iteration"), ("gap", "relative gap")), Facet(contours=curves, points=points)
    scales = Scale((0, 1.05 * last)), Scale((0.6 * _GAP_FLOOR, 1.4), log=True)
    return Chart(*axes, [int(last)], [facet], design_keys(result), 1, *scales)


def convergence_words(result: Recoveries) -> Markup:
    solved = result.solved
    if failed := [name for name, recovery in solved.items() if not recovery.converged]:
        note = tag("b", f"Not certified: {' and '.join(failed)}.", style=f"color:{palette.WRONG}")
    else:
        note = Markup("Both final gaps are certified." if len(solved) == len(result.attempts) else "Solving…")
    tip = " ".join(f"{name}: {recovery.message}" for name, recovery in solved.items())
    return tag("div", note, class_="muted", title=tip)
