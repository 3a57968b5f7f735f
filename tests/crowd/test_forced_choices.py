"""Triplets, from simulated people who follow other rules than the model's."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import adjusted_rand_score

from explorer.analysis import analyse_sorts
from explorer.analysis.sorts import verdicts
from explorer.crowd import cluster
from explorer.crowd.forced_choice.embedding import loss
from explorer.crowd.forced_choice.similarity import predicted_similarity
from explorer.crowd.forced_choice.triplets import Triplets, choice_shares
from tests.crowd.simulated_triplets import choices, planted


def test_only_what_could_be_said_has_a_chance():
    shares = choice_shares(np.zeros((3, 2)), np.array([True, False]))
    assert shares.T.tolist() == [pytest.approx([1 / 3] * 3), [0.5, 0.5, 0]]


def test_the_gradient_matches_finite_differences():
    points = np.random.default_rng(0).normal(size=(8, 3))
    triplets = Triplets.of(choices(points, 60, nearer=0.5))
    skills = np.full(triplets.n_workers, 0.8)
    numeric = approx_fprime(points.ravel(), lambda flat: loss(flat.reshape(8, 3), triplets, skills, 0.3)[0])
    assert loss(points, triplets, skills, 0.3)[1].ravel() == pytest.approx(numeric, abs=1e-4)


@pytest.mark.parametrize("nearer", [0, 1])
def test_clusters_their_number_and_the_clickers_are_found(nearer):
    answers, truth = planted([20, 15, 10, 10], 2500, nearer=nearer, clickers=3)
    found = cluster(answers)
    assert adjusted_rand_score(truth, found.labels) == 1
    assert found.expected_misplaced < 2
    assert set(found.workers.nsmallest(3, "skill")["worker"]) == {"w1", "w2", "w3"}


def test_random_choices_are_no_finding():
    found = cluster(planted([20, 20], 1500, noise=1)[0])
    assert found.structure == "none" and found.k == 1


def test_a_continuum_is_called_one():
    line = np.linspace(0, 1, 40)[:, None]
    answers = choices(line, 3000, nearer=1)
    assert any("continuum" in note for note in verdicts.notes(analyse_sorts(answers)))
    upper = np.triu_indices(40, 1)
    assert np.corrcoef(predicted_similarity(answers)[upper], np.abs(line - line.T)[upper])[0, 1] < -0.9


@pytest.mark.parametrize("nearer", [0, 1])
@pytest.mark.parametrize("sizes", [[4, 4, 4], [5, 5], [8, 7, 6, 6]])
def test_few_items_or_small_clusters_are_found_without_k(sizes, nearer):
    answers, truth = planted(sizes, 30 * sum(sizes), nearer=nearer)
    assert cluster(answers).score(truth).ari == 1
