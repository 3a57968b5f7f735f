"""Simulated studies that choose their later queries from the earlier answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.core import Progress, no_progress, progress_between
from explorer.crowd import Adjacency, Answers, next_queries, sample_queries, simulate_answers
from explorer.crowd.designs import DESIGNS
from explorer.data import Features
from explorer.experiments.scenario import Scenario
from explorer.experiments.trial import Trial

ADAPTIVE = {"E_A": "E", "T_A": "T_B"}
"""Each adaptive design, and the random one that asks as many queries."""
SWEEP_DESIGNS = (*DESIGNS, *ADAPTIVE)
BATCHES = 4


def ask_adaptively(
    answer: Callable[[np.ndarray], Answers],
    first: np.ndarray,
    batches: Sequence[int],
    k: int,
    seed: int = 0,
    progress: Progress = no_progress,
    features: Features | None = None,
) -> Answers:
    """The answers to the `first` queries and then to batches of these sizes, each from `next_queries`.

    `answer` gets all queries so far. Like the simulators for one seed, it must keep its earlier answers; each
    new query then has noise of its own.
    """
    queries, answers = first, answer(first)
    for done, count in enumerate(batches):
        part = progress_between(progress, done / len(batches), (done + 1) / len(batches))
        batch = next_queries(answers, count, k, first.shape[1], features=features, seed=seed, progress=part)
        queries = np.vstack([queries, batch.queries])
        answers = answer(queries)
    return answers


def simulate_design(
    scenario: Scenario, design: str, seed: int = 0, progress: Progress = no_progress
) -> Trial:
    """Any of SWEEP_DESIGNS. An adaptive one shares its first half with the random design, and is told only K."""
    if design not in ADAPTIVE:
        return Trial.simulate(scenario, design, seed)
    random_design, population = scenario.designs[ADAPTIVE[design]], scenario.population
    later = random_design.count // 2
    first = sample_queries(population.n, random_design.size, random_design.count - later, seed)
    batches = [count for i in range(BATCHES) if (count := (later + i) // BATCHES)]
    answer = partial(simulate_answers, scenario.truth, model=scenario.crowd, seed=seed)
    answers = ask_adaptively(answer, first, batches, population.k, seed, progress, scenario.features(seed))
    # What the model predicts for random queries does not hold for chosen ones.
    unknown = dict.fromkeys(("seen", "p", "q", "edge_error"), np.nan)
    chosen = replace(random_design, name=design, **unknown)  # type: ignore[arg-type]
    return Trial(scenario, chosen, seed, answers, Adjacency.from_answers(answers, seed))
