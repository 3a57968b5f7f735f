"""Items with identical features get identical results."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from explorer.crowd import AnswerModel, Answers, cluster, pin_items, sample_queries, simulate_answers
from explorer.data.twins import twin_labels
from explorer.perception import METHODS, Features, perceive

K = 3


def with_copies(seed, width, distinct=24, n=90, apart=1.0):
    """Rows drawn unevenly from a few, so that some have more twins than an item has neighbours."""
    rng = np.random.default_rng(seed)
    points = apart * rng.normal(size=(K, width))[np.arange(distinct) % K] + rng.normal(size=(distinct, width))
    source = np.r_[np.arange(distinct), rng.choice(distinct, n - distinct, p=rng.dirichlet([0.3] * distinct))]
    return points[source], source


def assert_alike(values, source):
    first = np.unique(source, return_index=True, return_inverse=True)
    np.testing.assert_array_equal(values, values[first[1][first[2]]])


def test_twins_are_the_equal_rows():
    rows = np.random.default_rng(0).integers(-1, 2, (60, 3)) * np.resize([1.0, -1.0], (60, 1))
    for labels in (twin_labels(rows), twin_labels(sparse.csr_array(rows))):
        assert np.array_equal(labels[:, None] == labels, (rows[:, None] == rows).all(axis=2))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("seed", "width"), [(0, 2), (1, 8), (2, 120)])
def test_every_method_treats_twins_alike(method, seed, width):
    points, source = with_copies(seed, width)
    rows = np.random.default_rng(seed).choice(len(points), 12, replace=False)
    seeds = pd.DataFrame({"user": np.repeat(["a", "b"], 6), "group": np.arange(12) % K, "item": rows})
    found = perceive(points, seeds, method, overlap=seed == 1)
    assert found.members[found.seeded].all()
    for columns in map(found.columns_of, "ab"):
        free = ~found.seeded[:, columns].any(axis=1)
        for values in (found.members, found.scores, found.confidence, found.unlike, found.far):
            if values is not None:
                assert_alike(values[np.ix_(free, columns)], source[free])


@pytest.mark.parametrize("width", [2, 120])
def test_a_seeds_twin_joins_it_and_seeds_that_disagree_leave_it_in_doubt(width):
    points, source = with_copies(3, width)
    found = perceive(points, pd.DataFrame({"group": np.arange(12) // 4, "item": range(12)}))
    assert_alike(found.members, source)
    same = perceive(np.ones((18, width)), pd.DataFrame({"group": np.arange(6) % K, "item": range(6)}))
    assert_alike(same.members[6:], np.zeros(12))
    np.testing.assert_allclose(same.confidence[6:], 1 / K, atol=0.1)


def test_copies_do_not_cut_an_item_off_from_its_neighbours():
    rng, truth = np.random.default_rng(0), np.arange(160) % 8
    points = (rng.normal(size=(8, 16))[truth] + rng.normal(size=(160, 16))) @ rng.normal(size=(16, 120))
    seeds = pd.DataFrame({"group": truth[:16], "item": range(16)})
    copied = np.vstack([points, np.repeat(points[16::4], 12, axis=0)])
    plain, crowded = (perceive(Features(each), seeds).members[range(160), truth] for each in (points, copied))
    assert crowded.mean() > plain.mean() - 0.04


@pytest.mark.parametrize(("seed", "method"), [(0, "likelihood"), (1, "likelihood"), (2, "spectral")])
def test_clustering_treats_twins_alike_where_no_answer_tells_them_apart(seed, method):
    points, source = with_copies(seed, 8, distinct=90, n=200, apart=1.2)
    answers = simulate_answers(
        source[:60] % K, sample_queries(60, 3, 300, seed), AnswerModel("tbm", 0.9, 0.1), seed
    )
    found = cluster(answers, K, method, features=points)
    pinned = pin_items(answers, found, {"0": (found.labels[0] + 1) % K})
    assert found.guide.used
    for result in (found, pinned):
        for values in (result.labels, result.confidence, result.probabilities):
            if values is not None:
                assert_alike(values[60:], source[60:])
    assert_alike(found.labels, source)


@pytest.mark.parametrize("seed", range(3))
def test_unasked_copies_of_a_record_all_match_or_all_stay_alone(seed):
    rng = np.random.default_rng(seed)
    records = np.repeat(rng.normal(size=(60, 10)), 2, axis=0) + 0.1 * rng.normal(size=(120, 10))
    source = np.r_[np.arange(120), np.repeat([0, 2, 120, 121], [3, 14, 4, 14])]
    points = np.vstack([records, rng.normal(size=(2, 10))])[source]
    pairs = np.column_stack([np.arange(119), np.arange(1, 120)])
    answers = Answers(tuple(map(str, range(120))), pairs, np.column_stack([0 * pairs[:, 0], pairs[:, 0] % 2]))
    found = cluster(answers, features=points)
    assert found.structure == "small clusters" and found.guide.used
    assert_alike(found.labels, source)
    assert_alike(found.confidence[120:], source[120:])
