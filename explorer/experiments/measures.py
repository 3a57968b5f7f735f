"""What a sweep measures at one point: one simulation, scored under each method, and two limits.

The Kesten–Stigum limit says how many random queries it takes before clusters can be detected. The genie is an oracle
that places each item knowing the answer model and every other item's true cluster. On average no method can misplace
fewer items, so it shows how much of an error is the data's and how much the method's.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from scipy import sparse
from scipy.special import softmax

from explorer.core import InputError, Progress, check_whole
from explorer.crowd import Clustering
from explorer.crowd.answer_models import GROUPS, AnswerModel
from explorer.crowd.clustering import UNASKED, largest_first
from explorer.crowd.convex import recover, wrong_entries
from explorer.crowd.methods import CROWD_METHODS
from explorer.crowd.population import OUTLIER
from explorer.crowd.spectral import ng_jordan_weiss
from explorer.data.answers import Answers
from explorer.data.own_methods import Method, failure_of_method
from explorer.data.random_streams import random_stream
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


_ORACLES: dict[str, Callable[[Trial, Progress], Row]] = {"genie": _genie, "recovery": _recovered}
SWEEP_METHODS = (*CROWD_METHODS, *_ORACLES)


def measure(
    scenario: Scenario, design: str, methods: Sequence[Method], seed: int, progress: Progress
) -> list[Row]:
    """A row of scalars for each method. What is undefined here gets a `problem` in place of numbers."""
    rows, trial = [], None
    for method in methods:
        try:
            trial = trial or simulate_design(scenario, design, seed, progress)
            oracle = _ORACLES.get(method) if isinstance(method, str) else None
            rows.append(oracle(trial, progress) if oracle else trial.clustered(method, progress).figures())
        except InputError as error:
            if failure_of_method(error):
                raise
            rows.append({"problem": str(error)})
    return rows


def signal_ratio(scenario: Scenario, design: str) -> float:
    """The design's queries over the detectability threshold: below 1, expect no better than chance.

    NaN where the formula does not apply: one cluster, unequal clusters, outliers, a density or confusion matrix,
    features or adaptive queries.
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


def detectability_threshold(model: AnswerModel, k: int, n: int, size: int) -> float:
    """The number of queries of `size` items below which no known fast method beats chance.

    It holds for K equal clusters as n grows: n / (size · (size − 1) · θ), with θ = Σ (u − v)² / (K² s).
    u and v are the distributions of the answer when the first two items do and do not share a cluster,
    and s is the overall one. Infinite if answers say nothing; NaN for one cluster, or a matrix for a model.

    >>> round(detectability_threshold(AnswerModel("tbm", 0.7, 0.25), k=3, n=450, size=2))
    2400
    """
    check_whole("The size of a query", size, 2, 3)
    check_whole("n", n, 1)
    if check_whole("K", k, 1) == 1 or not model.is_uniform:
        return math.nan
    together, apart = (_answers_given(model, k, (0, second), size) for second in (0, 1))
    overall = (together + (k - 1) * apart) / k
    occurs = overall > 0
    theta = float(((together - apart)[occurs] ** 2 / overall[occurs]).sum()) / k**2
    return n / (size * (size - 1) * theta) if theta > 1e-24 else math.inf


def _answers_given(model: AnswerModel, k: int, first_two: tuple[int, int], size: int) -> np.ndarray:
    labels = np.array([(*first_two, *rest) for rest in product(range(k), repeat=size - 2)])
    return model.answer_probabilities(labels).mean(axis=0)


def genie(answers: Answers, truth: np.ndarray, model: AnswerModel, seed: int = 0) -> Clustering:
    """Each item in its likeliest cluster; `seed` breaks ties. `truth` follows `answers.items`, -1 for outliers."""
    chances, asked = genie_probabilities(answers, truth, model), answers.times_shown > 0
    tied = np.isclose(chances, chances.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    best = np.where(tied, random_stream(seed, "genie's ties").random(chances.shape), -1).argmax(axis=1)
    labels = np.where(asked, np.where(best == chances.shape[1] - 1, OUTLIER, best), UNASKED)
    confidence = np.where(asked, chances.max(axis=1), np.nan)
    return Clustering(answers.items, largest_first(labels), "genie", confidence=confidence)


def genie_probabilities(answers: Answers, truth: np.ndarray, model: AnswerModel) -> np.ndarray:
    """(n, K + 1) chances of each true cluster and, last, of being an outlier. The prior is the clusters' shares."""
    truth = np.asarray(truth)
    if truth.shape != (answers.n_items,):
        raise InputError(f"The genie needs the true cluster of each of the {answers.n_items:,} items.")
    if answers.sizes.max(initial=2) not in GROUPS:
        raise InputError("The answer models take queries of 2 or 3 items.")
    k = int(truth.max(initial=0)) + 1
    counts = np.bincount(truth % (k + 1), minlength=k + 1)
    with np.errstate(divide="ignore"):
        logs = np.tile(np.log(counts), (len(truth), 1))
    for size in np.unique(answers.sizes).tolist():
        queries, groups = (a[answers.sizes == size, :size] for a in (answers.queries, answers.groups))
        said = (groups[:, None] == GROUPS[size]).all(axis=2)
        for candidate in np.flatnonzero(counts):
            for place in range(size):
                labels = truth[queries]
                labels[:, place] = OUTLIER if candidate == k else candidate
                chance = np.maximum(model.answer_probabilities(labels, k)[said], 1e-300)
                logs[:, candidate] += np.bincount(queries[:, place], np.log(chance), len(truth))
    return softmax(logs, axis=1)
