"""The paper prices a query by the entropy of its answer."""

from scipy.stats import entropy

from explorer.core import Progress
from explorer.crowd.answer_models import EDGE_ANSWERS, TRIANGLE_ANSWERS
from explorer.models import CompareModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, formula
from explorer.plots.tables import ANSWER_MEANINGS, answer_picture, tag


class QueryWorth(Lesson):
    title = "What a query is worth"
    question = "measured in bits, how many edge answers is one triangle answer worth?"
    choices = {"one": "Fewer than 2", "two": "From 2 to under 3", "three": "3 or more"}
    full_page = ("compare", CompareModel)
    experiments = {"A perfect crowd, two clusters": {"p": 1.0, "q": 0.0, "k": 2}}
    random = False
    most_states = 450

    p = borrowed(CompareModel, "p", bounds=(0.5, 1))
    q = borrowed(CompareModel, "q", bounds=(0, 0.5))
    k = borrowed(CompareModel, "k", bounds=(2, 15))

    def teach(self, progress: Progress) -> Finding:
        scenario = self.full_model().scenario
        crowd, items, cost = scenario.crowd, scenario.population, round(scenario.triangle_cost, 3)
        bits, useful, terms, charts = {}, {}, {}, []
        for size, query, names in ((2, "an edge", EDGE_ANSWERS), (3, "a triangle", TRIANGLE_ANSWERS)):
            joint = crowd.joint(size, items)
            chances, bits[size] = joint.sum(axis=1), crowd.entropy(size, items)
            useful[size] = max(
                0, bits[size] + entropy(joint.sum(axis=0), base=2) - entropy(joint.ravel(), base=2)
            )
            terms[size] = ", ".join(f"{chance:.2f}" for chance in chances)
            labels = (
                tag("span", answer_picture(name), ANSWER_MEANINGS[name], class_="answer", style="width:13em")
                for name in names
            )
            charts += [
                tag("h3", f"The chance of each answer to {query}"),
                bars(zip(labels, chances, strict=True), label=f"Chance of each answer to {query}"),
            ]
        edges, triangles = scenario.designs["E"].count, scenario.designs["T_B"].count
        return Finding(
            story=f"An answer that you could have guessed tells you nothing, so the paper values a query by the "
            f"entropy of its answer. An edge shows one pair and a triangle shows three. We draw them at random "
            f"from {items.n} items in {self.k} equal clusters.",
            answer="one" if cost < 2 else "two" if cost < 3 else "three",
            headline=f"A triangle carries {bits[3]:.3f} bits and an edge {bits[2]:.3f}, a ratio of {cost:.3f}.",
            numbers={"edge bits": bits[2], "triangle bits": bits[3], "triangle cost": cost},
            preview=tag("div", *charts),
            picture=tag("div", *charts),
            working=[
                formula("H = −Σ P(answer) log₂ P(answer)"),
                formula("H<sub>E</sub> = H({}) = {:.3f}", terms[2], bits[2]),
                formula("H<sub>Δ</sub> = H({}) = {:.3f}", terms[3], bits[3]),
                "Three pairs could be answered in eight ways, but only five are groupings. "
                f"At this price, a budget of {edges:,} edges buys",
                formula("⌊{:,} × H<sub>E</sub> / H<sub>Δ</sub>⌋ = <b>{:,}</b> triangles", edges, triangles),
                "Entropy counts noise too. The part that is about the truth (the mutual information) is "
                f"{useful[2]:.3f} of an edge's {bits[2]:.3f} bits, and {useful[3]:.3f} of a triangle's {bits[3]:.3f}."
                + (" With p = q, that comes only from TBM's repair of answers." if self.p == self.q else ""),
            ],
        )
