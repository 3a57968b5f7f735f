"""Edges against triangles at one budget."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from explorer.core import Progress, counted, progress_between
from explorer.data.own_methods import Method
from explorer.experiments import Scenario, Trial


@dataclass(frozen=True, eq=False)
class Comparison:
    """The designs "E", "T_E" and "T_B" of one scenario; `comparison["T_B"]` is a Trial."""

    scenario: Scenario
    trials: dict[str, Trial]

    def __getitem__(self, design: str) -> Trial:
        return self.trials[design]

    @property
    def is_partial(self) -> bool:
        return self["E"].scores is None or self["T_B"].scores is None

    @property
    def headline(self) -> str:
        edges, triangles = self["E"].scores, self["T_B"].scores
        if edges is None or triangles is None:
            return "Clustering…"
        if not self["E"].design.count:
            return "With no budget nothing is asked, so no item can be placed."
        text = (
            f"At this budget triangles misplace {counted(triangles.misplaced, 'item')} "
            f"of {triangles.n_items:,}, edges {edges.misplaced:,}."
        )
        if self.scenario.reveal and (found := self["E"].clustering) is not None:
            text += (
                " Both use the features."
                if found.method == "likelihood" and found.function is None
                else " This method ignores the features."
            )
        if self["E"].design.p <= self["E"].design.q:
            text += " With p ≤ q, clusters are no denser inside than between."
        return text

    def to_frame(self) -> pd.DataFrame:
        """One row a design."""
        return pd.DataFrame([trial.figures() for trial in self.trials.values()])

    def clusters(self) -> pd.DataFrame:
        """One row an item: its true cluster, and the one found under each design."""
        truth = ["outlier" if label < 0 else str(label + 1) for label in self.scenario.truth]
        found = {name: t.clustering.to_frame()["cluster"] for name, t in self.trials.items() if t.clustering}
        return pd.DataFrame({"item": self["E"].answers.items, "label": truth, **found})

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, float_format="{:z.3f}".format)
        return f"<p><b>{self.headline}</b> (simulated)</p>{table}"


def iter_comparison(
    scenario: Scenario, method: Method, seed: int, progress: Progress
) -> Iterator[Comparison]:
    """The answers of each design first, then their clusters too."""
    simulated = {}
    for name in scenario.designs:
        progress(0.0, "Simulating")
        simulated[name] = Trial.simulate(scenario, name, seed)
    yield Comparison(scenario, simulated)
    clustered = {
        name: trial.clustered(method, progress_between(progress, index / 3, (index + 1) / 3))
        for index, (name, trial) in enumerate(simulated.items())
    }
    yield Comparison(scenario, clustered)
