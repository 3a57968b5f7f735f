import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from explorer import InputError
from explorer.perception import LPE, NPE

X = np.random.default_rng(0).normal(size=(25, 5))
NEW = np.random.default_rng(1).normal(size=(7, 5))
P = np.full((25, 2), np.nan)
P[:4] = [[1, 0], [1, 0], [0, 1], [0, 1]]
both = pytest.mark.parametrize("estimator", [LPE, NPE])


def expected_failures(estimator):
    failures = {}
    if getattr(estimator, "kernel", "") == "precomputed":
        indefinite = "The check's matrix is not positive semi-definite, so Eq. 6 has no minimum."
        failures |= dict.fromkeys(
            ["check_positive_only_tag_during_fit", "check_estimators_dtypes"], indefinite
        )
    return failures


@estimator_checks.parametrize_with_checks(
    [LPE(), LPE(solver="multiplicative", tol=1e-3), NPE(), NPE(kernel="linear"), NPE(kernel="precomputed")],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@both
@pytest.mark.filterwarnings("ignore:X .* feature names")  # the checks mix arrays and tables on purpose
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_scikit_learns_further_checks_of_tables(estimator, check):
    check(estimator.__name__, estimator())


@both
def test_the_vectors_are_y_or_p(estimator):
    expected = estimator().fit(X, P).transform(X)
    for given in ({"y": P}, {"P": P}):
        np.testing.assert_array_equal(estimator().fit(X, **given).transform(X), expected)
        np.testing.assert_array_equal(estimator().fit_transform(X, **given), expected)
    with pytest.raises(InputError, match="only one"):
        estimator().fit(X, P, P=P)


@both
@pytest.mark.parametrize("names", [np.arange(3), np.array(["owl", "cod", "ant"])])
def test_y_may_hold_class_labels(estimator, names):
    points, classes = make_blobs(90, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
    pipeline = make_pipeline(estimator(), LogisticRegression()).fit(points[:60], names[classes[:60]])
    assert pipeline.score(points[60:], names[classes[60:]]) > 0.95
    few = np.where(np.arange(90) < 12, classes, -1)
    vectors = np.where(few[:, None] < 0, np.nan, np.eye(3)[classes])
    np.testing.assert_allclose(
        estimator().fit(points, few).embedding_, estimator().fit(points, P=vectors).embedding_
    )


@both
def test_works_in_a_pipeline_and_keeps_the_names_of_the_words(estimator):
    pipeline = clone(make_pipeline(StandardScaler(), estimator(beta=3))).set_output(transform="pandas")
    fitted = pipeline.fit_transform(pd.DataFrame(X), pd.DataFrame(P, columns=["red", "round"]))
    assert list(fitted.columns) == ["red", "round"]
    alone = estimator(beta=3).fit(StandardScaler().fit_transform(X), P)
    assert list(alone.get_feature_names_out()) == [f"{estimator.__name__.lower()}{j}" for j in (0, 1)]
    np.testing.assert_allclose(fitted[4:], alone.embedding_[4:], atol=1e-10)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(pipeline)).transform(X), fitted, atol=1e-10)


@both
def test_sparse_and_dense_features_mix(estimator):
    expected = estimator().fit(X, P).transform(NEW)
    np.testing.assert_allclose(estimator().fit(sparse.coo_array(X), P).transform(NEW), expected, atol=1e-9)
    np.testing.assert_allclose(estimator().fit(X, P).transform(sparse.csc_matrix(NEW)), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("kernel", "function"),
    [
        ("rbf", lambda A: rbf_kernel(A, X, gamma=1 / np.median(pdist(X, "sqeuclidean")))),
        ("linear", lambda A: A @ X.T),
        ("cosine", lambda A: cosine_similarity(A, X)),
    ],
)
def test_a_named_kernel_equals_the_precomputed_one(kernel, function):
    expected = NPE(kernel="precomputed").fit(function(X), P).transform(function(NEW))
    np.testing.assert_allclose(NPE(kernel=kernel).fit(X, P).transform(NEW), expected, atol=1e-9)


def test_the_rbf_survives_duplicates_and_a_far_origin():
    np.testing.assert_allclose(NPE().fit(X + 1e8, P).embedding_, NPE().fit(X, P).embedding_, atol=1e-6)
    mostly_equal = np.r_[X[:1], np.tile(X[1], (24, 1))]
    assert NPE().fit(mostly_equal, P).kernel_width_ == pytest.approx(((X[0] - X[1]) ** 2).sum())


@both
def test_identical_items_get_one_prediction(estimator):
    Z = estimator().fit_transform(np.zeros((25, 3)), P)
    np.testing.assert_allclose(Z, 0.5, atol=0.02)


def test_a_singular_single_precision_kernel_is_accepted():
    K = X @ X.T
    rounded, exact = (NPE(kernel="precomputed").fit(kernel, P) for kernel in (K.astype("float32"), K))
    np.testing.assert_allclose(rounded.embedding_, exact.embedding_, atol=1e-4)


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (LPE(solver="multiplicative"), (X, P), "X has negative"),
        (NPE(solver="multiplicative"), (X, -P), "P has negative"),
        (NPE(solver="multiplicative", kernel="linear"), (X, P), "K has negative"),
        (NPE(kernel="precomputed"), (squareform(pdist(X)), P), "not positive semi-definite"),
        (NPE(kernel="precomputed"), (np.tri(25), P), "symmetric"),
        (NPE(kernel="precomputed"), (X, P), "square"),
        (NPE(kernel_width=0), (X, P), "kernel_width"),
        (NPE(), (np.ones((5001, 1)), np.ones(5001)), "at most 5,000"),
        (LPE(gamma=-1), (X, P), "gamma"),
        (LPE(beta=np.nan), (X, P), "beta"),
        (LPE(solver="quick"), (X, P), "solver"),
        (LPE(), (X * np.nan, P), "NaN"),
        (LPE(), (X, P[:4]), "a row for each"),
        (LPE(), (X, P * np.nan), "No item"),
        (LPE(), (X, P * [1, np.nan]), "Row 0"),
        (LPE(), (X, P, [(0, 25)]), "must_link"),
    ],
)
def test_bad_input_is_named(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.fit(*arguments)


def test_importing_does_not_load_cvxpy():
    code = "import sys, explorer.perception; sys.exit('cvxpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
