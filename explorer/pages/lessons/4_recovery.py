"""Program 4.1 fills in the matrix of who belongs with whom."""

from dataclasses import replace

import param

from explorer.analysis.recoveries import error_text
from explorer.core import Progress
from explorer.crowd.convex import wrong_entries
from explorer.models import RecoveryModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, formula
from explorer.plots.matrices import shaded_cells
from explorer.plots.recovery import recovery_matrices
from explorer.plots.tables import answer_legend


class RecoveringTheMatrix(Lesson):
    title = "Recovering the matrix"
    question = "how much of the recovered matrix L will be wrong?"
    choices = {
        "little": "Under 2%",
        "less": "More, but under half of A's errors",
        "much": "Half of A's errors or more",
    }
    full_page = ("recovery", RecoveryModel)
    fixed = {"n": 210}
    experiments = {"Spend it on edges": {"design": "E"}}
    heatmaps = 2
    main_setting = "r"
    most_states = 120

    design = param.Selector(
        objects={"Triangles": "T_B", "Edges": "E"}, label="Questions", doc="Both get the same budget."
    )
    r = borrowed(RecoveryModel, "r", default=0.35, bounds=(0.05, 0.8))
    lam_scale = borrowed(RecoveryModel, "lam_scale", bounds=(0.1, 4))

    def teach(self, progress: Progress) -> Finding:
        result = self.full_result(progress)
        attempt, truth, lam = result[self.design], result.scenario.truth, result.lam
        trial, solved, after = attempt.trial, attempt.recovery, attempt.error
        before = float(wrong_entries(trial.adjacency.to_numpy(0), truth).mean())
        observed, recovered, *_ = recovery_matrices(attempt)
        true = truth[observed.items]
        ideal = replace(observed, cells=shaded_cells(true[:, None] == true))
        filled = float(solved.sparse.sum())
        # In thousandths, as they are shown: 1.96% reads 2.0%, which is not under 2%.
        in_a, in_l = (round(1000 * round(share, 3)) for share in (before, after))
        return Finding(
            story=f"With perfect answers about all pairs, {len(truth)} items would make {result.scenario.k} solid "
            f"blocks: a matrix of low rank. We have noisy answers about {trial.adjacency.seen:.0%} of the pairs, and "
            f"with 0 for the rest, {before:.1%} of A is wrong. The paper's convex program looks for the blocks.",
            answer="little" if in_l < 20 else "less" if 2 * in_l < in_a else "much",
            headline=f"Wrong entries: {before:.1%} in A, {error_text(after)} in L, rounded to 0 or 1."
            + (" The program made it worse." if in_l > in_a else "")
            + ("" if solved.converged else " The solver did not certify this optimum."),
            numbers={"wrong in A": before, "wrong in L": after, "objective": solved.objective},
            preview_heatmaps={"Observed A": observed, "The truth": ideal},
            heatmaps={"Observed A": observed, "Recovered L, white 0 to blue 1": recovered},
            preview=answer_legend(),
            picture=answer_legend()
            + bars(
                [("Wrong in A", before), ("Wrong in L", after)], ".1%", max(before, after), "Share of entries"
            ),
            working=[
                formula("minimise ‖L‖<sub>∗</sub> + λ‖S‖<sub>1</sub>"),
                "The first term is small for a few blocks. S is what L fills in where A has 0, at the price",
                formula("λ = {:g} / √{} = {:.4f}", self.lam_scale, len(truth), lam),
                "At the solution, the objective is",
                formula(
                    "{:,.1f} + {:.4f} × {:,.0f} ≈ <b>{:,.1f}</b>",
                    solved.objective - lam * filled,
                    lam,
                    filled,
                    solved.objective,
                ),
                f"L's entries must add up to at least |R| = {result.region:,.0f}, the area of the true blocks. "
                "That is an oracle's help: a real study does not know it.",
            ],
        )
