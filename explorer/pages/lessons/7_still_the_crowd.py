"""What answers add when the items' features already show much of the clusters."""

from dataclasses import replace

from explorer.core import Progress, progress_between
from explorer.crowd import Clustering
from explorer.crowd.spectral import kmeans
from explorer.experiments import Trial
from explorer.models import CompareModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, fewer, formula
from explorer.pages.lessons.verdicts import TOO_CLOSE, guessing_note, is_near_guessing
from explorer.plots.tables import tag

ITEMS, MOST = 300, 45
TOGETHER = {
    "both": "Together they do better than either.",
    "tie": "Together they are not clearly better than the {} alone.",
    "alone": "Together they do worse than the {} alone.",
}


class StillTheCrowd(Lesson):
    title = "When do you still need the crowd?"
    question = f"what is enough to misplace at most {MOST} of the {ITEMS} items?"
    choices = {
        "items": "The features are enough",
        "answers": "Answers, but not features",
        "both": "It takes both",
        "none": "Nothing is enough",
    }
    full_page = ("compare", CompareModel)
    fixed = {"n": ITEMS, "method": "likelihood"}
    experiments = {
        "Excellent features": {"reveal": 0.99, "r": 0.01},
        "Poor features, many answers": {"reveal": 0.05, "r": 0.06},
    }
    main_setting = "reveal"
    most_states = 120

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
        enough = [
            key for key, count in (("items", items), ("answers", answers), ("both", both)) if count <= MOST
        ]
        alone, best = ("answers", answers) if answers < items else ("features", items)
        outcome = fewer({"both": both, "alone": best})
        joined = runs["Both"].clustering
        set_aside = joined is not None and joined.guide is not None and not joined.guide.used
        right = self.reveal + (1 - self.reveal) / k
        return Finding(
            story=f"A computer has looked at {n} items in {k} clusters. On average, its features can put "
            f"{right:.0%} of them right. You can also pay for {trial.design.count:,} triangles, about "
            f"{3 * trial.design.count / n:.1f} an item. The joint method learns how far to trust each.",
            answer=enough[0] if enough else "none",
            headline=f"Of {n} items, answers alone misplace {answers}, the features alone {items}, and both {both}. "
            + TOGETHER[outcome].format(alone)
            + guessing_note(min(wrong.values()), n, k),
            numbers=dict(wrong),
            picture=bars(wrong.items(), "d", max(1, *wrong.values()), "Misplaced items")
            + tag("p", f"An item that nothing placed counts as misplaced. {TOO_CLOSE}", class_="muted"),
            working=[
                "If the clusters' centres were known, the features would on average misplace",
                formula("n(1 − {:.2f})(1 − 1/K) = <b>{:.0f}</b>", self.reveal, n * (1 - right)),
                *_joining(outcome, alone, set_aside),
                *_few_answers(answers > items and is_near_guessing(answers, n, k), outcome == "both"),
                "These features show the crowd's own clusters. If people group by something else, only they can "
                "say so.",
            ],
        )


def _joining(outcome: str, alone: str, set_aside: bool) -> list[str]:
    if set_aside:
        return ["The joint method found no sign that the features foretell the answers, so it left them out."]
    if outcome == "both":
        return [
            "Here the two kinds of evidence add up:",
            formula("log odds = those from the features + those from the answers"),
        ]
    return [f"Here the second kind of evidence brings no clear gain over the {alone} alone."]


def _few_answers(are_lost: bool, gain: bool) -> list[str]:
    if not are_lost:
        return []
    lost = "So few answers alone say next to nothing: each compares an item with others that are just as unknown."
    return [
        lost + (" Features give those others a place, so the same answers start to count." if gain else "")
    ]
