"""What is lost by writing 0 for a pair that nobody saw."""

from dataclasses import replace
from math import log

import numpy as np

from explorer.core import Progress, progress_between
from explorer.crowd import Adjacency, Answers
from explorer.experiments import Trial
from explorer.models import CompareModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, fewer, formula, heatmap
from explorer.pages.lessons.verdicts import TOO_CLOSE, guessing_note
from explorer.plots import palette
from explorer.plots.tables import answer_legend, swatch, tag

HARM = {"without": "do harm", "tie": "make no clear difference", "with": "happen to help"}


class NotAsked(Lesson):
    title = "“Not asked” is not “different”"
    question = "from the very same answers, which method misplaces fewer items?"
    choices = {"spectral": "Spectral", "tie": "Too close to call", "likelihood": "Likelihood"}
    full_page = ("compare", CompareModel)
    fixed = {"n": 180, "method": "likelihood"}
    experiments = {"Ask about every pair": {"r": 1.0}}
    heatmaps = 2
    main_setting = "r"

    r = borrowed(CompareModel, "r", default=0.2, bounds=(0.05, 1))
    p = borrowed(CompareModel, "p", bounds=(0.55, 0.95))
    q = borrowed(CompareModel, "q", bounds=(0.05, 0.45))

    def teach(self, progress: Progress) -> Finding:
        p, q, r, n = self.p, self.q, self.r, self.fixed["n"]
        asked = Trial.simulate(self.full_model().scenario, "E", self.seed)
        pairs = np.triu_indices(n, 1)
        zero = asked.adjacency.to_numpy(0)[pairs] == 0
        answers = Answers(asked.answers.items, np.column_stack(pairs), np.outer(zero, [0, 1]))
        filled = replace(asked, answers=answers, adjacency=Adjacency.from_answers(answers))
        spectral = asked.clustered("spectral")
        likelihood = asked.clustered("likelihood", progress_between(progress, 0, 0.5))
        # The methods differ in more than the zeros, so one method is also run both ways.
        control = filled.clustered("likelihood", progress_between(progress, 0.5, 1))
        runs = {"Spectral": spectral, "Likelihood, given the zeros": control, "Likelihood": likelihood}
        wrong = {name: trial.scores.misplaced for name, trial in runs.items() if trial.scores}
        unasked = len(zero) - len(asked.adjacency)
        harm = HARM[fewer({"without": wrong["Likelihood"], "with": wrong["Likelihood, given the zeros"]})]
        titles = ("What spectral sees", "What likelihood sees")
        as_spectral = replace(spectral, adjacency=filled.adjacency)
        return Finding(
            story=f"We ask about {r:.0%} of the pairs of {n} items. The paper's spectral method writes 0 for "
            f"“different” and 0 for “not asked”, so {unasked / zero.sum():.0%} of its zeros are answers that nobody "
            "gave. The likelihood method uses only the answers given.",
            answer=fewer({"spectral": wrong["Spectral"], "likelihood": wrong["Likelihood"]}),
            headline=f"Spectral misplaces {wrong['Spectral']} of {n}, likelihood {wrong['Likelihood']}. Given the "
            f"zeros as answers, likelihood misplaces {wrong['Likelihood, given the zeros']}."
            + guessing_note(min(wrong.values()), n, asked.scenario.k),
            numbers=dict(wrong),
            preview_heatmaps=dict(zip(titles, map(heatmap, (filled, asked)), strict=True)),
            heatmaps={
                titles[0]: heatmap(as_spectral, found=True),
                titles[1]: heatmap(likelihood, found=True),
            },
            preview=answer_legend(),
            picture=answer_legend(swatch(palette.WRONG, "misplaced"))
            + tag("div", bars(wrong.items(), "d", max(1, *wrong.values()), "Misplaced items")),
            working=[
                "Each answer adds to the log odds that two items belong together:",
                formula("same: ln(p / q) = ln({:.2f} / {:.2f}) = {:+.2f}", p, q, log(p / q)),
                formula("different: ln((1 − p) / (1 − q)) = <b>{:+.2f}</b>", log((1 - p) / (1 - q))),
                formula("not asked: ln(1) = <b>0</b>"),
                "Once the last two are both written as 0, each counts for only"
                if unasked
                else "Every pair was asked, so a 0 can only mean “different”, and counts in full:",
                formula("ln((1 − rp) / (1 − rq)) = <b>{:+.2f}</b>", log((1 - r * p) / (1 - r * q))),
                "The zeros are one difference between the methods. The last two bars show it alone: "
                f"here they {harm}. {TOO_CLOSE}",
            ],
        )
