import tracemalloc
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.cluster import KMeans

from explorer import InputError
from explorer.core import Cancelled
from explorer.crowd import Adjacency, AnswerModel, Answers, cluster, sample_queries, simulate_answers
from explorer.crowd.methods import CROWD_METHODS
from explorer.experiments import Scenario, Trial
from explorer.metrics import adjusted_rand_index, variation_of_information

every_method = pytest.mark.parametrize("method", CROWD_METHODS)


@every_method
@pytest.mark.parametrize("design", ["E", "T_B"])
def test_clear_clusters_are_found(method, design):
    trial = Trial.simulate(Scenario(n=180, p=0.9, q=0.1, r=0.6, imbalance=0.4), design).clustered(method)
    assert (trial.scores.vi, trial.scores.ari, trial.scores.misplaced) == (0, 1, 0)
    assert_array_equal(trial.clustering.labels, trial.scenario.truth)


def test_spectral_equals_dense_ng_jordan_weiss():
    answers = Scenario(r=0.2).simulate("E")
    matrix = Adjacency.from_answers(answers).to_numpy(not_asked=0)
    degree = matrix.sum(axis=1)
    vectors = np.linalg.eigh(matrix / np.sqrt(np.outer(degree, degree)))[1][:, -3:]
    expected = KMeans(3, n_init=10, random_state=0).fit_predict(
        vectors / np.linalg.norm(vectors, axis=1)[:, None]
    )
    assert adjusted_rand_index(expected, cluster(answers, 3, "spectral").labels) > 0.98


@pytest.mark.parametrize("design", ["E", "T_B"])
@pytest.mark.parametrize("k", [1, 2, 3, 6, 12])
def test_the_number_of_clusters_is_estimated(k, design):
    found = cluster(Scenario(n=300, k=k, p=0.85, q=0.1, r=0.5).simulate(design), method="spectral")
    assert (found.k, found.k_estimated) == (k, True)
    assert "estimated from the spectrum" in found.notes[0]


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_one_cluster(seed):
    assert cluster(Scenario(n=200, model="cbm", p=0.4, q=0.4).simulate("T_B", seed), method="spectral").k == 1


@every_method
def test_outliers_are_named_only_on_request(method):
    scenario = Scenario(n=240, outliers=24, p=0.9, q=0.1, r=0.6)
    answers = scenario.simulate("E")
    assert cluster(answers, 3, method).labels.min() == 0
    assert ((cluster(answers, 3, method, outliers=True).labels == -1) != (scenario.truth == -1)).sum() <= 2


@every_method
def test_items_never_asked_about_have_no_cluster(method):
    answers = Answers.from_groupings(["abc", "bcd", "abd"], ["llm", "mll", "llm"]).with_items(["z"])
    found = cluster(answers, 2, method)
    assert found.to_frame()["cluster"].tolist() == ["", "1", "1", "2", "2"]
    assert "1 item" in found.notes[0]
    assert found.score(dict(zip("zabcd", "xxxyy", strict=True))).n_items == 4


@every_method
def test_disconnected_parts_are_reported_and_never_cut(method):
    queries = [pair for part in ("abcd", "efgh", "ijkl") for pair in combinations(part, 2)]
    found = cluster(Answers.from_groupings(queries, ["ll"] * len(queries)), 3, method)
    expected = np.repeat([0, 1, 2], 4)
    assert variation_of_information(expected, found.labels) == 0
    assert "3 parts" in found.notes[0]


@pytest.mark.slow
@every_method
@pytest.mark.parametrize("model", ["tbm", "cbm", "one-coin"])
def test_extreme_scenarios_give_a_result_or_a_message(model, method):
    extremes = [
        *({"p": p, "q": q, "zeta": p} for p, q in [*product((0, 1), repeat=2), (0.5, 0.5), (0.2, 0.8)]),
        *({"r": r} for r in (0, 0.004, 1)),
        {"k": 1},
        {"k": 1, "p": 1, "zeta": 0},
        {"n": 3, "r": 1},
        {"k": 1, "outliers": 23},
    ]
    for changes, design in product(extremes, ("E", "T_B")):
        scenario = Scenario(**{"n": 24, "r": 0.4, "model": model, **changes})
        if (model, scenario.p, scenario.q) == ("cbm", 0, 1):
            with pytest.raises(InputError, match="CBM is undefined"):
                scenario.simulate(design)
            continue
        trial = Trial.simulate(scenario, design).clustered(method)
        assert trial.clustering.k <= scenario.k, changes
        assert np.isfinite(
            [trial.scores.vi, trial.scores.ari, trial.edge_error, trial.design.edge_error]
        ).all()
        assert_array_equal(trial.clustering.labels == -2, trial.answers.times_shown == 0)


def test_more_clusters_than_items_cannot_be_simulated():
    with pytest.raises(InputError, match="too few for 9 clusters"):
        Scenario(n=5, k=9).simulate("E")


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(
        st.lists(
            st.tuples(st.integers(0, 11), st.integers(0, 2)), min_size=2, max_size=5, unique_by=lambda x: x[0]
        ),
        max_size=12,
    ),
    st.none() | st.integers(1, 15),
    st.sampled_from(list(CROWD_METHODS)),
    st.booleans(),
)
def test_any_answers_are_clustered(rows, k, method, outliers):
    answers = Answers.from_groupings(
        [[i for i, _ in row] for row in rows], [[g for _, g in row] for row in rows]
    )
    found = cluster(answers, k, method, outliers=outliers)
    assert found.k <= min(k or 12, answers.n_items)
    assert found.labels.min(initial=0) >= -outliers
    assert found.sizes.all() and (np.diff(found.sizes) <= 0).all()
    assert len(found.to_frame()) == answers.n_items


@pytest.mark.slow
@pytest.mark.parametrize("method", ["spectral", "kmeans"])
def test_100_000_items_need_no_dense_matrix(method):
    truth = np.arange(100_000) % 2
    answers = simulate_answers(truth, sample_queries(100_000, 3, 300_000), AnswerModel(p=0.95, q=0.03))
    tracemalloc.start()
    try:
        found = cluster(answers, 2, method)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100_000**2 / 16
    assert found.k == 2
    if method == "spectral":  # rows this sparse hardly overlap, so k-means on them is at chance
        assert adjusted_rand_index(truth, found.labels) > 0.99


def test_eigenvalues_too_close_to_separate_still_give_clusters():
    chain = np.c_[np.arange(2999), np.arange(1, 3000)]
    found = cluster(Answers(tuple(map(str, range(3000))), chain, np.zeros_like(chain)), 3, "spectral")
    assert found.k == 3 and (np.diff(found.labels) == 0).mean() > 0.95


def test_progress_can_cancel():
    def stop(share, message):
        raise Cancelled

    with pytest.raises(Cancelled):
        cluster(Scenario(n=30).simulate("E"), 3, progress=stop)
