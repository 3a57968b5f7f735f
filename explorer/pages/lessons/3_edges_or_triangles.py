"""Edges against triangles for the same working time."""

from explorer.core import Progress
from explorer.models import CompareModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, fewer, formula, heatmap
from explorer.pages.lessons.verdicts import TOO_CLOSE, guessing_note
from explorer.plots import palette
from explorer.plots.tables import answer_legend, swatch, tag


class EdgesOrTriangles(Lesson):
    title = "Edges or triangles?"
    question = "which questions leave fewer items in the wrong cluster?"
    choices = {"edges": "Edges", "tie": "Too close to call", "triangles": "Triangles"}
    full_page = ("compare", CompareModel)
    fixed = {"cost": "time", "model": "cbm"}
    experiments = {"Where triangles lose: slow answers": {"triangle_seconds": 50.0, "r": 0.12, "p": 0.7}}
    heatmaps = 2
    main_setting = "triangle_seconds"
    most_states = 200

    triangle_seconds = borrowed(CompareModel, "triangle_seconds", bounds=(8, 60), label="Seconds a triangle")
    r = borrowed(CompareModel, "r", default=0.12, bounds=(0.02, 0.3))
    p = borrowed(CompareModel, "p", bounds=(0.5, 1))

    def teach(self, progress: Progress) -> Finding:
        result = self.full_result(progress)
        scenario, edges, triangles = result.scenario, result["E"], result["T_B"]
        e, t, seconds = edges.design, triangles.design, scenario.edge_seconds
        wrong = {"edges": edges.scores.misplaced, "triangles": triangles.scores.misplaced}
        trials = {f"{e.count:,} edges": edges, f"{t.count:,} triangles": triangles}
        return Finding(
            story=f"You can pay for {e.count * seconds / 3600:.1f} hours of work to sort {scenario.n} items into "
            f"{scenario.k} clusters. An edge takes {seconds:g} s and a triangle {self.triangle_seconds:g} s. The same "
            "crowd (CBM) answers both, and spectral clustering reads the answers.",
            answer=fewer(wrong),
            headline=result.headline + guessing_note(min(wrong.values()), scenario.n, scenario.k),
            numbers={f"misplaced by {name}": count for name, count in wrong.items()},
            preview_heatmaps={name: heatmap(trial) for name, trial in trials.items()},
            heatmaps={name: heatmap(trial, found=True) for name, trial in trials.items()},
            preview=answer_legend(),
            picture=answer_legend(swatch(palette.WRONG, "misplaced"))
            + tag(
                "div",
                bars(
                    ((f"Misplaced by {k}", v) for k, v in wrong.items()),
                    "d",
                    max(1, *wrong.values()),
                    "Misplaced items",
                ),
            ),
            working=[
                formula(
                    "T = ⌊{:,} × {:g} s / {:g} s⌋ = {:,}", e.count, seconds, self.triangle_seconds, t.count
                ),
                formula("pairs revealed: 3T / E = <b>{:.2f}</b> times as many", 3 * t.count / e.count),
                f"Triangles reveal fewer pairs once they take over 3 × {seconds:g} = {3 * seconds:g} s. Their pairs "
                "can also differ in quality, because an answer must be a grouping:",
                formula("edges: p − q = {:.2f} − {:.2f} = {:.2f}", e.p, e.q, e.p - e.q),
                formula(
                    "triangles: p<sub>T</sub> − q<sub>T</sub> = {:.2f} − {:.2f} ≈ {:.2f}", t.p, t.q, t.p - t.q
                ),
                f"This is one random draw. {TOO_CLOSE}",
            ],
        )
