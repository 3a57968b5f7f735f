"""What answers add when the items' features already show much of the clusters."""

from dataclasses import replace

from explorer.core import Progress, progress_between
from explorer.crowd import Clustering
from explorer.crowd.spectral import kmeans
from explorer.experiments import Trial
from explorer.models import CompareModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, fewer, formula


class StillTheCrowd(Lesson):
    title = "When do you still need the crowd?"
    question = "what misplaces clearly the fewest items?"
    choices = {
        "items": "The features are enough",
        "answers": "The answers are enough",
        "both": "It takes both",
    }
    full_page = ("compare", CompareModel)
    fixed = {"n": 300, "method": "likelihood"}
    experiments = {
        "Excellent features": {"reveal": 0.99, "r": 0.01},
        "Poor features, many answers": {"reveal": 0.05, "r": 0.06},
    }

    reveal = borrowed(CompareModel, "reveal", default=0.6, bounds=(0.05, 0.99))
    r = borrowed(CompareModel, "r", default=0.025, bounds=(0.005, 0.1))
    p = borrowed(CompareModel, "p", bounds=(0.55, 0.95))

    def teach(self, progress: Progress) -> Finding:
        scenario = self.full_model().scenario
        n, k, features = scenario.n, scenario.k, scenario.features(self.seed)
        trial = Trial.simulate(scenario, "T_B", self.seed)
        blind = replace(trial, scenario=replace(scenario, reveal=0))
        runs = {
            "Answers alone": blind.clustered("likelihood", progress_between(progress, 0, 0.3)),
            "Features alone": trial.scored(Clustering(features.items, kmeans(features.matrix, k, self.seed))),
            "Both": trial.clustered("likelihood", progress_between(progress, 0.3, 1)),
        }
        wrong = {name: run.scores.misplaced for name, run in runs.items() if run.scores}
        answers, items, both = wrong.values()
        # The features cost nothing, so they win a tie.
        alone = "items" if items <= answers or fewer({"both": both, "items": items}) != "both" else "answers"
        rival = items if alone == "items" else answers
        right = self.reveal + (1 - self.reveal) / k
        return Finding(
            story=f"A computer has looked at {n} items in {k} clusters, and its features would put at best "
            f"{right:.0%} of them right. You can also pay for {trial.design.count:,} triangles, about "
            f"{3 * trial.design.count / n:.1f} an item. The joint method learns how far to trust each.",
            answer="both" if fewer({"both": both, alone: rival}) == "both" else alone,
            headline=f"Of {n} items, answers alone misplace {answers}, the features alone {items}, and both {both}.",
            numbers=dict(wrong),
            picture=bars(wrong.items(), "d", max(1, *wrong.values())),
            working=[
                "If the clusters' centres were known, the features would misplace",
                formula("n(1 − {:.2f})(1 − 1/K) = <b>{:.0f}</b>", self.reveal, n * (1 - right)),
                "The two kinds of evidence add up:",
                formula("log odds = those from the features + those from the answers"),
                "Few answers alone say next to nothing, because each compares an item with others that are just as "
                "unknown. Features give those others a place, so the same answers start to count.",
                "Here the features show the crowd's own clusters. If people group by something else, only they can "
                "say so. Counts a and b within √(a + b) of each other are too close to call.",
            ],
        )
