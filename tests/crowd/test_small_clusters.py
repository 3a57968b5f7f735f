from dataclasses import replace

import numpy as np
import pytest

from explorer.crowd import AnswerModel, cluster, sample_queries, simulate_answers
from explorer.crowd.workers import with_random_clickers
from explorer.metrics import misplaced, score


def simulated(k, members, size, count, p=0.85, q=0.1, seed=0):
    truth = np.random.default_rng(seed).permutation(np.repeat(np.arange(k), members))
    queries = sample_queries(len(truth), size, count, seed)
    return simulate_answers(truth, queries, AnswerModel("tbm", p, q), seed), truth


@pytest.mark.slow
@pytest.mark.parametrize("k", [20, None])
def test_twenty_clusters_of_six_are_not_lumped_together(k):
    answers, truth = simulated(20, 6, 3, 2_500)
    found = cluster(answers, k)
    assert score(truth, found.labels).ari > 0.7
    assert found.confidence.mean() == pytest.approx(1 - np.mean(misplaced(truth, found.labels)), abs=0.12)


@pytest.mark.slow
def test_random_clickers_are_found_and_outvoted():
    answers, truth = simulated(12, 6, 2, 2_400, p=0.95, q=0.04)
    honest = replace(answers, workers=np.arange(len(answers)) % 20, worker_ids=tuple(map(str, range(20))))
    found = cluster(with_random_clickers(honest), 12)
    assert score(truth, found.labels).ari > 0.9
    assert np.array_equal(found.workers["random"] > 0.5, ~found.workers["worker"].isin(honest.worker_ids))


@pytest.mark.parametrize("rate", [pytest.param(0.1, marks=pytest.mark.slow), 0.3])
def test_the_crumbs_that_votes_make_in_noise_are_not_taken_for_clusters(rate):
    found = cluster(simulated(1, 80, 2, 1_500, rate, rate)[0])
    assert found.structure == "none" and "No structure" in found.notes[0]
    wrong = found.score(dict.fromkeys(found.items, "alike")).misplaced
    assert wrong * 0.7 < found.expected_misplaced < wrong * 1.1


def test_weak_large_clusters_are_not_broken_into_crumbs():
    assert cluster(simulated(3, 20, 2, 1_500, 0.45, 0.1)[0]).k == 3
