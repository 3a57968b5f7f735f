"""What a sweep measures at one point: one simulation, scored under each method."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from scipy import sparse

from explorer.core import InputError, Progress
from explorer.crowd import Clustering
from explorer.crowd.clustering import largest_first
from explorer.crowd.convex import recover, wrong_entries
from explorer.crowd.detectability import detectability_threshold
from explorer.crowd.genie import genie
from explorer.crowd.methods import CROWD_METHODS
from explorer.crowd.spectral import ng_jordan_weiss
from explorer.experiments.adaptive import ADAPTIVE, simulate_design
from explorer.experiments.scenario import Scenario
from explorer.experiments.trial import Trial

METRICS = {
    "vi": (0.0, math.inf),
    "ari": (-0.5, 1.0),
    "misplaced": (0.0, math.inf),
    "edge_error": (0.0, 1.0),
    "recovery_error": (0.0, 1.0),
}
"""Each metric's range."""

Row = dict[str, object]


def _clustered(method: str, trial: Trial, progress: Progress) -> Row:
    return trial.clustered(method, progress).figures()


def _genie(trial: Trial, progress: Progress) -> Row:
    """An oracle: it is told the answer model and every other item's cluster."""
    return trial.scored(
        genie(trial.answers, trial.scenario.truth, trial.scenario.crowd, trial.seed)
    ).figures()


def _recovered(trial: Trial, progress: Progress) -> Row:
    """Program 4.1 as in the paper's Figure 3. An oracle: it is told the true |R|."""
    population, graph = trial.scenario.population, trial.adjacency
    found = recover(graph.to_numpy(0), population.n**-0.5, population.region, progress=progress)
    labels = ng_jordan_weiss(sparse.csr_array(found.low_rank, dtype=float), graph, population.k, trial.seed)
    row = trial.scored(Clustering(trial.answers.items, largest_first(labels), "recovery")).figures()
    row["recovery_error"] = float(wrong_entries(found.low_rank, trial.scenario.truth).mean())
    if not found.converged:
        row["problem"] = f"The solver stopped at a duality gap of {found.gap:.2g}."
    return row


SWEEP_METHODS: dict[str, Callable[[Trial, Progress], Row]] = {
    **{method: partial(_clustered, method) for method in CROWD_METHODS},
    "genie": _genie,
    "recovery": _recovered,
}


def measure(
    scenario: Scenario, design: str, methods: Sequence[str], seed: int, progress: Progress
) -> list[Row]:
    """A row of scalars for each method. What is undefined here gets a `problem` in place of numbers."""
    rows, trial = [], None
    for method in methods:
        try:
            trial = trial or simulate_design(scenario, design, seed, progress)
            rows.append(SWEEP_METHODS[method](trial, progress))
        except InputError as error:
            rows.append({"problem": str(error)})
    return rows


def signal_ratio(scenario: Scenario, design: str) -> float:
    """The design's queries over the detectability threshold: below 1, expect no better than chance.

    NaN where the formula does not apply: one cluster, unequal clusters, outliers, a density matrix, features or
    adaptive queries.
    """
    if design in ADAPTIVE or scenario.reveal:
        return math.nan
    try:
        population, chosen = scenario.population, scenario.designs[design]
        if population.outliers or max(population.sizes) - min(population.sizes) > 1:
            return math.nan
        return chosen.count / detectability_threshold(scenario.crowd, population.k, population.n, chosen.size)
    except InputError:
        return math.nan
