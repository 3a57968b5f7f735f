"""What Program 4.1 recovered: its matrices, spectrum and convergence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from explorer.analysis.recoveries import Attempt, Recoveries, error_text
from explorer.crowd.convex import Recovery
from explorer.plots import palette, svg
from explorer.plots.designs import design_badge, figure
from explorer.plots.matrices import RIGHT, WRONG, Matrix, answer_cells, item_order, shaded_cells
from explorer.plots.tables import answer_legend, card, swatch, tag

SLOT, PIXELS, MARGIN = 1.11, 700, "21%"
_WIDTH, _HEIGHT, _TOP, _BOTTOM = 230, 132, 8, 100
_EIGENVALUES_SHOWN = 8
_MOST_DOTS = 40
_GAP_FLOOR = 1e-4


def recovery_legend() -> Markup:
    ramp = f"linear-gradient(to right, {palette.shade(0)}, {palette.shade(1)});width:2.6em"
    return answer_legend(swatch(ramp, "0 to 1"), swatch(palette.WRONG, "wrong"))


def matrix_titles(result: Recoveries) -> Markup:
    tips = {
        "Observed A": "The answers. The program reads both “different” and “not asked” as 0",
        "Recovered L": "The low-rank part: ideally 1 inside clusters and 0 elsewhere",
        "Sparse S": "The entries that L fills in where A is 0",
        "Errors of L": "Where L, rounded to 0 or 1, differs from the truth",
    }
    titles = (tag("h3", name, title=tip, style="padding-left:7.6%") for name, tip in tips.items())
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
    title = tag(
        "h3", design_badge(design.name), f"{design.count:,} {'edges' if design.size == 2 else 'triangles'}"
    )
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
    return title + tag("div", *figures, style="display:grid;gap:6px;margin-top:8px")


def spectrum_card(result: Recoveries) -> Markup:
    sizes = sorted(result.scenario.population.sizes, reverse=True)
    count = max(_EIGENVALUES_SHOWN, len(sizes) + 2)
    spectra = {name: recovery.spectrum[:count] for name, recovery in result.solved.items()}
    highest = max([sizes[0], *(values[0] for values in spectra.values() if len(values))])
    x, y = svg.Axis(0.5, count + 0.5, 42, _WIDTH - 4), svg.Axis(0, 1.05 * highest, _BOTTOM, _TOP)
    marks = [
        svg.y_axis(y, x.start, x.end, "eigenvalue"),
        svg.x_axis(x, _BOTTOM, _BOTTOM, "place, largest first", x.ticks(8, whole=True)),
    ]
    for side, (name, values) in enumerate(spectra.items()):
        marks += [
            tag(
                "rect",
                tag("title", f"{name}: eigenvalue {place} is {value:.1f}"),
                x=x(place + 0.4 * (side - 1)),
                y=y(value),
                width=round(x(1.4) - x(1), 1),
                height=round(_BOTTOM - y(value), 1),
                fill=palette.DESIGN_COLOURS[name],
            )
            for place, value in enumerate(values, 1)
        ]
    for place, size in enumerate(sizes, 1):
        ends = [(x(place - 0.46), y(size)), (x(place + 0.46), y(size))]
        marks.append(
            svg.line(ends, palette.SAME, tag("title", f"A true cluster of {size:,}"), stroke_width=2)
        )
    note = tag("div", "Dashes: the true cluster sizes.", class_="muted")
    return card("Spectrum of L", svg.chart(_WIDTH, _HEIGHT, "Leading eigenvalues of L", *marks), note)


def convergence_card(result: Recoveries) -> Markup:
    solved = result.solved
    last = max([1, *(recovery.iterations for recovery in solved.values())])
    x, y = svg.Axis(0, 1.03 * last, 54, _WIDTH - 10), svg.Axis(_GAP_FLOOR, 1, _BOTTOM, _TOP, log=True)
    marks = [
        svg.y_axis(y, x.start, x.end, "relative gap"),
        svg.x_axis(x, _TOP, _BOTTOM, "iteration", x.ticks(whole=True)),
        *(_gap_curve(name, recovery, x, y) for name, recovery in solved.items()),
    ]
    failed = [name for name, recovery in solved.items() if not recovery.converged]
    if failed:
        note = tag("b", f"Not certified: {' and '.join(failed)}.", style=f"color:{palette.WRONG}")
    else:
        note = Markup("Both final gaps are certified." if len(solved) == len(result.attempts) else "Solving…")
    tip = " ".join(f"{name}: {recovery.message}" for name, recovery in solved.items())
    drawing = svg.chart(_WIDTH, _HEIGHT, "Duality gap by iteration", *marks)
    return card("Convergence", drawing, tag("div", note, class_="muted", title=tip))


def _gap_curve(name: str, recovery: Recovery, x: svg.Axis, y: svg.Axis) -> Markup:
    checks = recovery.history[["iteration", "gap"]].dropna().to_numpy(float)
    checks = checks[:: -max(1, len(checks) // _MOST_DOTS)]
    colour = palette.DESIGN_COLOURS[name]
    dots = []
    for i, gap in checks:
        kind, radius = ("proven", 4) if i == recovery.iterations else ("estimated", 2)
        dots.append(svg.dot(x(i), y(gap), colour, f"{name}, iteration {i:.0f}: {kind} gap {gap:.2g}", radius))
    return tag("g", svg.line(((x(i), y(gap)) for i, gap in checks), colour, stroke_width=1.5), *dots)
