"""Many small clusters, and the promise that no result is confidently wrong."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from explorer.core import InputError
from explorer.crowd import (
    AnswerModel,
    Answers,
    cluster,
    match_probabilities,
    sample_queries,
    simulate_answers,
    uncertain_items,
)
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.consistency import contradiction
from explorer.crowd.likelihood import method
from explorer.crowd.trust import cluster_probabilities
from explorer.files import read_answers, read_truth
from explorer.metrics import score
from tests.crowd.candidate_pairs import candidate_pairs

INPUTS = Path(__file__).parents[1] / "files" / "inputs"


def assert_honest(found, wrong):
    assert wrong / 2 - 10 <= found.expected_misplaced <= 2 * wrong + 10


def renamed(answers, seed):
    """The same answers, with items, workers and rows in another order."""
    rng = np.random.default_rng(seed)
    mixed = answers.with_items(rng.permutation(answers.items)).take(rng.permutation(len(answers)))
    return replace(mixed, workers=rng.permutation(len(mixed.worker_ids))[mixed.workers])


@pytest.mark.parametrize(
    ("design", "sizes", "noise"),
    [
        ("near", (2, 3, 4), 0.15),
        pytest.param("random", (2, 8), 0.05, marks=pytest.mark.slow),
        pytest.param("blocks", (1, 1, 2, 5), 0.1, marks=pytest.mark.slow),
        pytest.param("hubs", (4, 6, 8), 0.15, marks=pytest.mark.slow),
    ],
)
def test_candidate_pairs_of_any_design_size_and_noise(design, sizes, noise):
    answers, truth = candidate_pairs(400, sizes, design=design, miss=noise, false_alarm=noise)
    found = cluster(answers)
    scores = score(truth, found.labels)
    assert found.structure == "small clusters" and scores.ari >= 0.85
    assert_honest(found, scores.misplaced)


@pytest.mark.slow
def test_renaming_and_reordering_leave_the_quality_alone():
    answers, truth = candidate_pairs(600, (2,), design="hubs", miss=0.3, difficulty=0.8, clickers=0.1)
    classes = dict(zip(answers.items, truth, strict=True))
    aris = [cluster(renamed(answers, seed)).score(classes).ari for seed in range(3)]
    assert min(aris) > 0.7 and np.ptp(aris) < 0.04


@pytest.mark.parametrize("name", ["matching-fours", "matching-twins", "mostly-singletons"])
@pytest.mark.parametrize("given", [pytest.param(False, marks=pytest.mark.slow), True])
def test_small_clusters_do_not_collapse(name, given):
    truth = read_truth(INPUTS / f"{name}-truth.csv")
    found = cluster(read_answers(INPUTS / f"{name}.csv"), truth.nunique() if given else None)
    scores = found.score(truth)
    assert scores.ari >= 0.95
    assert_honest(found, scores.misplaced)


def test_a_k_that_is_too_high_parts_no_matches():
    answers, _ = candidate_pairs(90, (1, 2, 3), miss=0.15, false_alarm=0.15)
    assert np.array_equal(cluster(answers, answers.n_items).labels, cluster(answers).labels)


def test_pairs_that_everybody_called_different_stay_apart():
    answers = read_answers(INPUTS / "disjoint-pairs.csv")
    pairs = match_probabilities(answers, cluster(answers))
    assert pairs["together"].equals(pairs["said_same"] > pairs["said_different"])


@pytest.mark.parametrize("seed", range(4))
def test_a_few_arbitrary_answers_claim_nothing(seed):
    queries = sample_queries(12, 3, 34, seed)
    found = cluster(
        Answers(tuple("abcdefghijkl"), queries, np.random.default_rng(seed).integers(2, size=(34, 3)))
    )
    assert found.structure == "none" and found.expected_misplaced > 2


@pytest.mark.slow
def test_match_probabilities_are_calibrated():
    answers, truth = candidate_pairs(1_500, (1, 2, 3), miss=0.25, false_alarm=0.2)
    pairs, entity = (
        match_probabilities(answers, cluster(answers)),
        dict(zip(answers.items, truth, strict=True)),
    )
    match = pairs["item_a"].map(entity) == pairs["item_b"].map(entity)
    gaps = (pairs["probability"] - match).groupby((pairs["probability"] * 5).astype(int)).sum()
    assert gaps.abs().sum() / len(pairs) < 0.03
    assert (pairs["together"] - pairs["probability"]).abs().diff().max() < 2e-4


def test_gold_answers_rate_a_worker_whom_nobody_else_checks():
    queries = np.arange(80).reshape(40, 2)
    right = np.c_[np.zeros(40, int), np.arange(40) % 2]
    workers = np.arange(40) // 20
    said = np.where(workers[:, None] == 0, right, np.c_[np.zeros(40, int), np.arange(40) // 2 % 2])
    good, guessing = cluster(Answers(tuple(map(str, range(80))), queries, said, workers, gold=right)).workers[
        "skill"
    ]
    assert good > guessing + 0.3


def test_a_result_that_contradicts_its_answers_says_so_and_claims_nothing():
    answers = read_answers(INPUTS / "matching-fours.csv")
    found = cluster(answers, 1)
    assert found.contradicted and not found.confidence.any() and "contradicts the answers" in found.notes[0]
    agreed = Answers.from_groupings([*combinations("abcd", 2)] * 3, ["ll"] * 18)
    assert "parts 6 pairs" in contradiction(AskedPairs.of(agreed), np.arange(4))


def test_too_few_answers_about_large_clusters_are_not_taken_for_matches():
    truth = np.arange(300) % 3
    found = cluster(simulate_answers(truth, sample_queries(300, 2, 900), AnswerModel("tbm", 0.7, 0.25)))
    assert found.structure == "none"
    assert_honest(found, found.score(dict(zip(found.items, truth, strict=True))).misplaced)


@pytest.mark.slow
def test_probabilities_too_large_to_hold_are_sparse(monkeypatch):
    answers = read_answers(INPUTS / "matching-twins.csv").with_items(["never asked"])
    dense = cluster(answers)
    monkeypatch.setattr(method, "MAX_DENSE_ITEMS", 10)
    found = cluster(answers)
    assert sparse.issparse(found.probabilities) and found.probabilities.shape == dense.probabilities.shape
    assert uncertain_items(found)["item"].equals(uncertain_items(dense)["item"])
    with pytest.raises(InputError, match="too large"):
        cluster_probabilities(found)


def test_real_restaurant_records(real_data):
    folder = real_data / "crowd" / "restaurants"
    found = cluster(renamed(read_answers(folder / "answers.csv"), 0))
    scores = found.score(read_truth(folder / "truth.csv"))
    assert scores.ari >= 0.94
    assert_honest(found, scores.misplaced)


def test_one_chain_of_false_matches_does_not_cast_doubt_on_every_lone_record(real_data):
    folder = real_data / "crowd" / "restaurants"
    answers = read_answers(folder / "answers.csv")
    half = answers.take(np.random.default_rng(0).random(len(answers)) < 0.5).only_asked()
    found = cluster(half)
    assert_honest(found, found.score(read_truth(folder / "truth.csv")).misplaced)
