"""The compiled sampler against brute force, its consensus, and how it is compiled."""

import subprocess
import sys
from collections import Counter
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, softmax

from explorer.core import Cancelled, no_progress
from explorer.crowd import Answers, cluster
from explorer.crowd.asked_pairs import components
from explorer.crowd.likelihood.sampler import compiling
from explorer.crowd.likelihood.sampler.consensus import join_greedily, placements
from explorer.crowd.likelihood.sampler.terms import N_LEVELS, Rows, Terms
from tests.crowd.random_studies import random_study

N = 5
PAIRS = np.array(list(combinations(range(N), 2)))


def random_terms(rng):
    triads = np.array([[0, 1, 2], [3, 1, 4], [4, 2, 0]])
    return Terms(
        Rows.of(PAIRS, N),
        PAIRS.sum(axis=1),
        rng.normal(size=(len(PAIRS), N_LEVELS)),
        np.log(rng.dirichlet(np.ones(N_LEVELS) / 2, 2)),
        rng.normal(size=len(PAIRS)) / 2,
        rng.normal(size=N + 1) / 2,
        rng.normal(size=N + 2) / 2,
        Rows.of(triads, N),
        triads,
        rng.normal(size=(len(triads), 8)),
    )


def log_probability(labels, terms):
    """As the docstring of `Terms` has it."""
    ends, sizes = np.sort(labels[PAIRS], axis=1), np.bincount(labels)
    total = terms.pull @ (ends[:, 0] == ends[:, 1]) + terms.by_size[sizes].sum() + terms.by_count[len(sizes)]
    for one, other in np.unique(ends, axis=0):
        total += logsumexp(
            terms.bells[int(one == other)] + terms.evidence[(ends == [one, other]).all(axis=1)].sum(0)
        )
    a, b, c = labels[terms.triads].T
    return total + terms.coupling[np.arange(len(a)), 4 * (a == b) + 2 * (a == c) + (b == c)].sum()


@pytest.mark.parametrize("bond", [0, 0.7])
def test_the_sweep_visits_partitions_as_often_as_brute_force_says(bond):
    rng, sweep, rounds = np.random.default_rng(0), compiling.compiled_sweep(no_progress), 4_000
    terms = random_terms(rng)
    partitions = sorted({tuple(pd.factorize(np.array(labels))[0]) for labels in product(range(N), repeat=N)})
    exact = softmax([log_probability(np.array(labels), terms) for labels in partitions])
    labels, seen, moved = np.arange(N), Counter(), terms._replace(pull=terms.pull - bond)
    for _ in range(rounds):
        bonded = np.equal(*labels[PAIRS].T) & (rng.random(len(PAIRS)) > np.exp(-bond))
        unit = components(N, *PAIRS[bonded].T) if bond else np.arange(N)
        sweep(labels, Rows.of(unit[:, None], unit.max() + 1), moved, rng.random(unit.max() + 1))
        seen[tuple(pd.factorize(labels)[0])] += 1
    assert exact.max() < 0.5
    assert np.abs([seen[each] / rounds for each in partitions] - exact).sum() / 2 < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_the_consensus_is_the_best_of_all_labellings(seed):
    rng, (first, second) = np.random.default_rng(seed), np.triu_indices(6, 1)
    samples = np.where(rng.random((40, 6)) < 0.3, rng.integers(5, size=(40, 6)), [0, 0, 0, 1, 1, 2])
    worth = np.mean(samples[:, first] == samples[:, second], axis=0) - 0.35
    every = np.array(list(product(range(4), repeat=6)))
    labels = join_greedily(6, first, second, worth, 4)
    assert worth @ (labels[first] == labels[second]) == pytest.approx(
        np.max((every[:, first] == every[:, second]) @ worth)
    )


def test_placements_count_where_an_item_was_whatever_the_clusters_were_called():
    samples = np.array([[4, 4, 4, 0, 0, 0], [1, 1, 2, 2, 2, 2], [0, 0, 5, 3, 3, 3], [2, 2, 2, 1, 1, 1]])
    chances = placements(np.array([0, 0, 0, 1, 1, 1]), samples, np.random.default_rng(0)).toarray()
    assert chances.tolist() == [[1, 0], [1, 0], [0.5, 0.25], [0, 1], [0, 1], [0, 1]]


def test_every_kind_of_study_runs_the_one_compiled_sweep():
    for answers in (
        random_study(1, noise=0.2).answers,
        Answers.from_groupings(["abc", "abd", "cd", "abcd"], ["llm", "lml", "ll", "llmm"], "uuvv"),
    ):
        cluster(answers)
    assert len(compiling.compiled_sweep(no_progress).signatures) == 1


def test_waiting_for_the_compiler_shows_progress_and_can_be_cancelled(monkeypatch, tmp_path):
    def cancel(share, message):
        raise Cancelled(message)

    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as compiler:
        monkeypatch.setattr(compiling, "_receipt", lambda: tmp_path / "none")
        monkeypatch.setattr(compiling, "_compiler", lambda: compiler)
        with pytest.raises(Cancelled, match="Compiling the sampler"):
            compiling.compiled_sweep(cancel)
        compiler.communicate(b"\n")


@pytest.mark.slow
def test_another_process_compiles_once_and_large_clusters_need_no_numba(monkeypatch, tmp_path):
    script = """
import sys
from explorer.crowd import Answers, cluster
from explorer.experiments import Scenario
cluster(Scenario().simulate("T_B"), 3)
assert "numba" not in sys.modules
said = []
cluster(Answers.from_groupings(["ab", "ab", "bc"], ["ll", "lm", "lm"]), progress=lambda _, text: said.append(text))
from explorer.crowd.likelihood.sampler.sweep import sweep
print(any("Compiling" in text for text in said), len(sweep.stats.cache_hits), len(sweep.stats.cache_misses))
"""
    monkeypatch.setenv("EXPLORER_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True).split() for _ in range(2)]
    assert runs == [["True", "1", "0"], ["False", "1", "0"]]
