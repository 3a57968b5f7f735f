"""CrowdClustering follows scikit-learn's conventions, and takes a DataFrame as the file reader does."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.cluster import AgglomerativeClustering
from sklearn.utils import estimator_checks
from sklearn.utils.validation import validate_data

from explorer import InputError
from explorer.crowd import CrowdClustering, cluster
from explorer.data.answer_frames import as_answers
from explorer.datasets import sample_path
from explorer.files import read_answers

TRIANGLES = pd.read_csv(sample_path("triangles.csv"))


class OnPoints(CrowdClustering):
    """Most checks fit arrays of points, which are not answers. So a simulated worker answers about each pair.

    The checks that a bad array is refused therefore only test this class.
    """

    def fit(self, X, y=None):
        points = validate_data(self, X, ensure_min_samples=2)
        seen = AgglomerativeClustering(min(3, len(points))).fit_predict(points)
        a, b = np.triu_indices(len(points), 1)
        return super().fit(pd.DataFrame({"item_a": a, "item_b": b, "answer": seen[a] == seen[b]}), y)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        return tags


@estimator_checks.parametrize_with_checks([OnPoints(3), OnPoints(3, method="spectral")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_valid_tag_types,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ],
)
def test_scikit_learns_checks_that_need_no_data(check):
    check("CrowdClustering", CrowdClustering())


def test_a_dataframe_gives_the_clusters_of_its_file():
    expected = cluster(read_answers(sample_path("triangles.csv")), 3, seed=4)
    assert (
        CrowdClustering(3, random_state=4).fit(TRIANGLES).clustering_.to_frame().equals(expected.to_frame())
    )


def test_the_seed_may_be_drawn(monkeypatch):
    seeds = []

    def recording(*arguments, seed, **options):
        seeds.append(seed)
        return cluster(*arguments, seed=seed, **options)

    monkeypatch.setattr("explorer.crowd.estimator.cluster", recording)
    for state in (None, None, np.random.RandomState(1), np.random.RandomState(1), 7):
        assert CrowdClustering(3, method="spectral", random_state=state).fit(TRIANGLES).n_clusters_ == 3
    assert seeds[0] != seeds[1] and seeds[2] == seeds[3] and seeds[4] == 7
    with pytest.raises(InputError, match="seed"):
        CrowdClustering(random_state=-1).fit(TRIANGLES)


def table(header, *rows):
    return pd.DataFrame(rows, columns=header.split(","))


@pytest.mark.parametrize(
    "frame",
    [
        TRIANGLES.sample(50, random_state=0),
        TRIANGLES.head(50).convert_dtypes(),
        TRIANGLES.head(50).astype("category"),
        table("Left,Right,label,Worker ID", ["a10", "a2", "Yes", "v"], [" a2", "b", "no", "u"]),
        table("item_a,item_b,answer", [1, 2, True], [2, 10, False]),
        table("item_a,item_b,answer", [1, 2, 1], [2, 3, -1], [3, 4, 0]),
        table("item_a,item_b,item_c,answer", [1, 2, None, "same"], [1, 3, 17, "ABA"]),
        table("item_a,item_b,answer,label", ["007", "7", 0, "x"], ["a", "a", 1, "x"], ["c", "d", None, "x"]),
        table("item_a,item_b,answer", ["a", "b", 1], [None, None, None], ["The end", None, None]),
        table("worker,a,b,same", ["u", "x", "y", 1], ["v", "x", "z", 0]).set_index("worker"),
    ],
)
def test_a_dataframe_means_what_it_means_to_the_file_reader(frame):
    ours, readers = as_answers(frame), read_answers(frame)
    assert (ours.items, ours.worker_ids) == (readers.items, readers.worker_ids)
    for name in ("queries", "groups", "workers"):
        assert_array_equal(getattr(ours, name), getattr(readers, name))


def test_rows_that_were_left_out_are_counted():
    frame = table("a,b,answer", ["x", "y", "same"], ["x", "x", "same"], ["y", "z", "skip"])
    fitted = CrowdClustering(1).fit(frame)
    assert fitted.labels_.tolist() == [0, 0, -2]
    notes = ("Left out 1 row without an answer.", "Left out 1 row showing the same item twice.")
    assert fitted.clustering_.notes[-2:] == notes


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.eye(3), "not ndarray.*read_answers"),
        (pd.DataFrame(np.eye(3)), "no column 'item_a'.*read_answers"),
        (table("a,b,answer"), "no rows"),
        (table("a,b,answer", [1, 2, "skip"]), "no answers"),
        (table("a,b,vote,label", [1, 2, 1, 0]), "could each be 'answer'"),
        (table("a,b,answer", [1, 2, 1], [1, 3, 0.5]), "row 2: '0.5' is not an answer"),
        (table("a,b,answer", [1, 2, "ABA"]), "row 1: 'ABA' does not fit"),
        (table("a,b,c,answer", [1, None, 3, "same"]), "row 1: 'same' does not fit"),
        (table("a,b,answer", [1, 2, -1], [1, 3, 0]), "row 2: '0' may mean"),
    ],
)
def test_what_cannot_be_read_is_named(given, message):
    with pytest.raises(InputError, match=message):
        CrowdClustering().fit(given)
