"""One triangle with a known truth, shown to many simulated workers."""

import numpy as np
import param

from explorer.core import Progress, counted
from explorer.crowd import simulate_answers
from explorer.crowd.answer_models import GROUPS, TRIANGLE_ANSWERS
from explorer.models import CompareModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, formula
from explorer.plots.tables import ANSWER_MEANINGS, answer_picture, confusion_table, tag

TRUTH = "llm"
MOST_TILES = 100


class TriangleAnswer(Lesson):
    title = "What a triangle answer is"
    question = "how many of the workers will get the whole triangle right?"
    choices = {"few": "Under half", "some": "Half to three quarters", "most": "More than three quarters"}
    full_page = ("compare", CompareModel)
    experiments = {"Draw one": {"draws": 1}, "Draw a hundred": {"draws": 100}}
    main_setting = "draws"
    most_states = 700

    model = borrowed(CompareModel, "model", objects={"TBM": "tbm", "CBM": "cbm"})
    p = borrowed(CompareModel, "p", bounds=(0.5, 1))
    q = borrowed(CompareModel, "q", bounds=(0, 0.5))
    draws = param.Integer(100, bounds=(1, 1000), label="Workers", doc="Each answers the same triangle once.")

    def teach(self, progress: Progress) -> Finding:
        p, q, true = self.p, self.q, TRIANGLE_ANSWERS.index(TRUTH)
        crowd = self.full_model().scenario.crowd
        answers = simulate_answers(GROUPS[3][true], np.tile([0, 1, 2], (self.draws, 1)), crowd, self.seed)
        drawn = (answers.groups[:, None] == GROUPS[3]).all(axis=2).argmax(axis=1)
        names = [TRIANGLE_ANSWERS[answer] for answer in drawn]
        shares, confusion = np.bincount(drawn, minlength=5) / self.draws, crowd.confusion(3)
        share, chance = shares[true], confusion[true, true]
        direct, impossible = p * (1 - q) ** 2, 2 * p * q * (1 - q) + (1 - p) * q**2
        repair, sum_up = {
            "tbm": ("TBM turns those into the truth, which is optimistic:", "{:.3f} + {:.3f}"),
            "cbm": ("CBM draws those again:", "{:.3f} / (1 − {:.3f})"),
        }[self.model]

        first = (
            tag("div", tag("h3", heading), answer_picture(name), f"{name}: {ANSWER_MEANINGS[name]}")
            for heading, name in (("The truth", TRUTH), ("The first worker's answer", names[0]))
        )
        tiles = (
            tag(
                "span",
                answer_picture(name),
                title=ANSWER_MEANINGS[name],
                class_="" if name == TRUTH else "wrong",
            )
            for name in names[:MOST_TILES]
        )
        labels = (tag("span", answer_picture(name), name, class_="answer") for name in TRIANGLE_ANSWERS)
        expected = tag("div", tag("h3", "The confusion matrix"), confusion_table(confusion))
        observed = tag(
            "div",
            tag("h3", f"Drawn: compare column {TRUTH}"),
            bars(zip(labels, shares, strict=True), label="Share of the answers"),
        )
        return Finding(
            story=f"A worker sees three items and groups them in one of five ways. Here items 1 and 2 belong "
            f"together, and 3 does not. Asked about a pair, a worker says “same” {p:.0%} of the time inside a "
            f"cluster, and {q:.0%} across. We show this triangle to {counted(self.draws, 'worker')}.",
            answer="few" if share < 0.5 else "some" if share <= 0.75 else "most",
            headline=f"{names.count(TRUTH):,} of {self.draws:,} got it right; in the long run {chance:.1%} do.",
            numbers={"share right": share, "chance right": chance},
            preview=tag("div", *first, class_="large")
            + tag(
                "p", "Item 1 is on top, 2 left and 3 right. A thick blue line means “same”.", class_="muted"
            ),
            picture=tag("h3", f"{counted(min(self.draws, MOST_TILES), 'answer')}; wrong ones are framed")
            + tag("div", *tiles, class_="tiles")
            + tag("div", expected, observed, class_="halves"),
            working=[
                "Judge the three pairs one by one. All are right with chance",
                formula("p(1 − q)² = {:.2f} × {:.2f}² = {:.3f}", p, 1 - q, direct),
                "Two “same” and one “different” is no grouping at all. That has chance",
                formula("2pq(1 − q) + (1 − p)q² = {:.3f}", impossible),
                repair,
                formula("Pr(llm | llm) = " + sum_up + " = <b>{:.3f}</b>", direct, impossible, chance),
            ],
        )
