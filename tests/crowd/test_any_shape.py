"""On any study, the default method believes consistent answers, and has one set of probabilities."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from explorer.analysis.findings import headline
from explorer.crowd import (
    AnswerModel,
    Answers,
    cluster,
    match_probabilities,
    sample_queries,
    simulate_answers,
    uncertain_items,
)
from explorer.crowd.trust import cluster_probabilities
from explorer.datasets import load_sample
from explorer.files import read_answers, read_truth
from explorer.metrics import score
from tests.crowd.candidate_pairs import candidate_pairs
from tests.crowd.random_studies import average_linkage, random_study
from tests.crowd.simulated_triplets import planted

INPUTS = Path(__file__).parents[1] / "files" / "inputs"


def assert_one_probability(found):
    table, rows = cluster_probabilities(found).to_numpy()[:, 1:].astype(float), np.arange(len(found.items))
    assert_allclose(table[rows, found.labels], found.to_frame()["confidence"], atol=2e-4)
    assert (table.max(axis=1) <= found.confidence + 2e-4).all()
    assert (found.probabilities.sum(axis=1) <= 1 + 1e-5).all() and table.min() >= 0
    doubtful = uncertain_items(found)
    assert (doubtful["runner_up_probability"] <= doubtful["confidence"] + 2e-4).all()
    assert found.expected_misplaced == pytest.approx(np.sum(1 - table[rows, found.labels]), abs=0.1)
    low, high = found.misplaced_range
    assert low <= round(found.expected_misplaced) <= high <= len(rows)


def far_below_linkage(seeds):
    count = 0
    for seed in seeds:
        answers, truth, *_ = random_study(seed)
        found = cluster(answers)
        assert_one_probability(found)
        count += score(truth, found.labels).ari < score(truth, average_linkage(answers)).ari - 0.2
    return count


@pytest.mark.slow
def test_small_random_studies_are_no_worse_than_counting_the_votes():
    assert far_below_linkage(range(1000, 1020)) <= 1


@pytest.mark.slow
def test_under_one_in_fifty_small_random_studies_is_far_below_counting_the_votes():
    assert far_below_linkage(range(2000, 2160)) <= 3


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 60), marks=pytest.mark.slow)])
def test_complete_answers_without_noise_are_taken_as_given(seeds):
    for seed in seeds:
        answers, truth, *_ = random_study(seed, share_asked=1, noise=0)
        assert score(truth, cluster(answers).labels).misplaced == 0, seed


@pytest.mark.parametrize("k", [None, 2, pytest.param(7, marks=pytest.mark.slow)])
@pytest.mark.parametrize("outliers", [False, True])
def test_one_probability_with_any_k_and_with_outliers(k, outliers):
    found = cluster(random_study(5, noise=0.1).answers, k, outliers=outliers)
    assert found.k <= (k or 60)
    assert_one_probability(found)


@pytest.mark.parametrize("name", ["groups-and-loners", "four-items"])
def test_loners_stay_alone_and_a_single_same_counts(name):
    found = cluster(read_answers(INPUTS / f"{name}.csv"))
    assert found.score(read_truth(INPUTS / f"{name}-truth.csv")).misplaced == 0


def test_names_do_not_change_the_result():
    a, b = (
        cluster(read_answers(INPUTS / f"renamed-{end}.csv")).score(
            read_truth(INPUTS / f"renamed-{end}-truth.csv")
        )
        for end in "ab"
    )
    assert a.ari == pytest.approx(b.ari) and a.ari > 0.85


def test_one_checker_is_believed():
    answers = read_answers(INPUTS / "one-checker.csv")
    pairs = match_probabilities(answers, cluster(answers))
    assert pairs["together"].equals(pairs["said_same"] > 0)


def test_a_tie_lies_between_agreed_answers():
    answers = read_answers(INPUTS / "ties.csv")
    never, once, twice = (
        match_probabilities(answers, cluster(answers)).groupby("said_same")["probability"].mean()
    )
    assert never < 0.25 < once < 0.75 < twice


@pytest.mark.parametrize("k", [None, 3])
def test_answers_that_are_all_different_claim_no_clusters(k):
    queries = sample_queries(20, 2, 80)
    found = cluster(Answers(tuple(map(str, range(20))), queries, queries), k)
    assert found.structure == "none" and "Found" not in headline(found)


@pytest.mark.slow
@pytest.mark.parametrize(("sizes", "design"), [((2, 3, 4, 5, 6, 7, 8), "near"), ((4, 6, 8), "random")])
def test_small_clusters_that_false_alarms_link_are_not_taken_for_large_ones(sizes, design):
    answers, truth = candidate_pairs(500, sizes, design=design, repeats=1)
    assert score(truth, cluster(answers).labels).ari > 0.95


@pytest.mark.parametrize("seed", [5217, 5260])
def test_small_clusters_are_not_lumped_beside_a_few_clear_ones(seed):
    answers, truth, *_ = random_study(seed)
    found = cluster(answers)
    assert score(truth, found.labels).ari > score(truth, average_linkage(answers)).ari - 0.2


def test_twins_and_loners_beside_large_clusters():
    truth = np.r_[np.arange(180) % 3, 3 + np.arange(20) // 2, 20 + np.arange(10)]
    found = cluster(
        simulate_answers(truth, np.tile(sample_queries(210, 2, 21_945), (2, 1)), AnswerModel(p=0.95, q=0.03))
    )
    assert score(truth, found.labels).misplaced <= 3 and found.structure == "large clusters"
    assert_one_probability(found)


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [1, 3])
def test_thousands_of_twins_among_random_candidates(repeats):
    error = 0.05 * repeats
    answers, truth = candidate_pairs(
        4_000, (2,), design="random", recall=1, repeats=repeats, miss=error, false_alarm=error
    )
    assert score(truth, cluster(answers).labels).ari > 0.9


@pytest.mark.parametrize("sizes", [[20, 20, 20], pytest.param([4] * 10, marks=pytest.mark.slow)])
@pytest.mark.parametrize("nearer", [0, 1])
def test_forced_choices_keep_their_meaning_beside_pairs(sizes, nearer):
    """Taken as free groupings, they would say that every cluster holds items that differ."""
    forced, truth = planted(sizes, 3_000, nearer=nearer)
    pairs = simulate_answers(truth, sample_queries(len(truth), 2, 150), AnswerModel(p=0.9, q=0.05))
    found = cluster(forced.followed_by(replace(pairs, items=forced.items)))
    assert score(truth, found.labels).misplaced <= 1


def test_the_expected_count_on_the_bundled_example():
    for name in ("triangles", "pairs"):
        data = load_sample(name)
        found = cluster(data.answers)
        assert abs(found.expected_misplaced - found.score(data.truth).misplaced) <= 5


@pytest.mark.parametrize("name", ["software-checked", "songs-checked"])
def test_real_pairs_that_were_checked_once(real_data, name):
    folder = real_data / "crowd" / name
    found = cluster(read_answers(folder / "answers.csv"))
    assert found.score(read_truth(folder / "truth.csv")).ari >= 0.995 and found.expected_misplaced < 10
