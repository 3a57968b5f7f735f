"""CrowdClustering follows scikit-learn's conventions, and takes a DataFrame as the file reader does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.utils import estimator_checks
from sklearn.utils.validation import validate_data

from explorer import InputError
from explorer.crowd import CrowdClustering, cluster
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


def test_rows_that_were_left_out_are_counted():
    frame = table("a,b,answer", ["x", "y", "same"], ["x", "x", "same"], ["y", "z", "skip"])
    fitted = CrowdClustering(1).fit(frame)
    assert fitted.labels_.tolist() == [0, 0, -2]
    assert fitted.clustering_.notes[-2:] == read_answers(frame).notes and len(read_answers(frame).notes) == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (3, "not this int"),
        (table("a,b,answer"), "no answers"),
        (table("a,b,answer", [1, 2, "skip"]), "no answers"),
        (table("a,b,vote,label", [1, 2, 1, 0]), "could each be 'answer'"),
        (table("a,b,answer", [1, 2, 1], [1, 3, 0.5]), "row 2.*'0.5' is not an answer"),
        (table("a,b,answer", [1, 2, "ABA"]), "row 1.*'ABA' is not an answer about"),
        (table("a,b,c,answer", [1, None, 3, "same"]), "row 1.*needs an item"),
        (table("a,b,answer", [1, 2, -1], [1, 3, 0]), "row 2.*'0' may mean"),
    ],
)
def test_what_cannot_be_read_is_named(given, message):
    with pytest.raises(InputError, match=message):
        CrowdClustering().fit(given)
