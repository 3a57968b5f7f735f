"""One design of a scenario: simulated, clustered and scored."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import Progress, from_above, no_progress
from explorer.crowd import Adjacency, Answers, Clustering, cluster
from explorer.crowd.clustering import UNASKED
from explorer.crowd.designs import Design
from explorer.crowd.population import OUTLIER
from explorer.data.own_methods import Method
from explorer.experiments.scenario import Scenario
from explorer.metrics import Scores, misplaced, score


@dataclass(frozen=True, eq=False)
class Trial:
    """One simulated study and its result. Make one with `simulate`, and then call `clustered`.

    Parameters
    ----------
    scenario : the items, the crowd and the budget.
    design : the size and number of the queries, and what the model predicts for them.
    seed : the seed of the simulation and of the clustering.
    answers : the simulated answers.
    adjacency : those answers as a graph of pairs.
    clustering : the clusters found. This and the next two are None until `clustered` has run.
    misplaced : (n,) mask of the items in the wrong cluster.
    scores : VI, ARI and the number misplaced.
    """

    scenario: Scenario
    design: Design
    seed: int
    answers: Answers
    adjacency: Adjacency
    clustering: Clustering | None = None
    misplaced: np.ndarray | None = None
    scores: Scores | None = None

    @classmethod
    def simulate(cls, scenario: Scenario, design: str, seed: int = 0) -> "Trial":
        """Simulate the answers, without clustering them yet.

        Parameters
        ----------
        scenario : the items, the crowd and the budget.
        design : "E", "T_E" or "T_B"; see `Scenario.simulate`.
        seed : fixes the random draws.

        Returns
        -------
        A trial with answers, and no clusters or scores.
        """
        answers = scenario.simulate(design, seed)
        return cls(scenario, scenario.designs[design], seed, answers, Adjacency.from_answers(answers, seed))

    def clustered(self, method: Method, progress: Progress = no_progress) -> "Trial":
        """Cluster the answers, and score the result.

        Parameters
        ----------
        method : as for `cluster`. It is told K, and whether there are outliers.
        progress : called with the share done and a message.

        Returns
        -------
        A copy with clusters and scores.
        """
        population = self.scenario.population
        outliers = population.outliers > 0
        found = cluster(
            self.answers,
            population.k,
            method,
            features=self.scenario.features(self.seed),
            outliers=outliers,
            seed=self.seed,
            progress=progress,
        )
        return self.scored(found)

    def scored(self, found: Clustering) -> "Trial":
        """A copy with these clusters and their scores. Items that were never asked about count as misplaced."""
        truth = self.scenario.truth
        wrong, asked = np.ones(len(truth), bool), found.labels != UNASKED
        if asked.any():
            wrong[asked] = misplaced(truth[asked], found.labels[asked])
        scores = replace(score(truth, found.labels), misplaced=int(wrong.sum()))
        return replace(self, clustering=found, misplaced=wrong, scores=scores)

    def found_as_in_truth(self) -> np.ndarray | None:
        """The labels in the order of the true clusters that they mostly hold, so that they keep their colours."""
        if self.clustering is None:
            return None
        labels, truth = self.clustering.labels, self.scenario.truth % (self.scenario.population.k + 1)
        mostly = [np.bincount(truth[labels == label]).argmax() for label in range(self.clustering.k)]
        return np.array([*np.argsort(np.argsort(mostly, kind="stable")), UNASKED, OUTLIER])[labels]

    def figures(self) -> dict[str, object]:
        """The design, its counts and its error rates by name; once clustered, also `vi`, `ari` and `misplaced`."""
        design = self.design
        row: dict[str, object] = {"design": design.name, "queries": design.count, "r": design.r}
        row |= {"seen": self.adjacency.seen, "p": design.p, "q": design.q, "answer_error": self.answer_error}
        row |= {"edge_error": self.edge_error, "predicted_edge_error": design.edge_error}
        return row | (
            {name: getattr(self.scores, name) for name in ("vi", "ari", "misplaced")} if self.scores else {}
        )

    def plot(self) -> Any:
        """Draw the answers, by true cluster.

        Returns
        -------
        A HoloViews element.
        """
        return from_above("plots:adjacency_image")(self.adjacency, self.scenario.truth)

    def to_frame(self) -> pd.DataFrame:
        """Lay the trial's numbers out as a table.

        Returns
        -------
        One row, with a column for each entry of `figures()`.
        """
        return pd.DataFrame([self.figures()])

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, float_format="{:z.3f}".format)
        return f"<p>Simulated</p>{table}"

    @property
    def answer_error(self) -> float:
        """The share of asked pairs that was answered wrongly; NaN if none was asked."""
        return float(self.adjacency.wrong(self.scenario.truth).mean()) if len(self.adjacency) else np.nan

    @property
    def edge_error(self) -> float:
        """The share of wrong entries in the zero-filled adjacency matrix."""
        population, wrong = self.scenario.population, self.adjacency.wrong(self.scenario.truth)
        false, found = ((self.adjacency.same & mask).sum() for mask in (wrong, ~wrong))
        return float(population.same_share + (false - found) / population.n_pairs)
