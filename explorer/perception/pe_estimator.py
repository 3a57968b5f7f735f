"""The scikit-learn side of LPE and NPE: `fit`, `transform`, and the checks of their input."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from explorer.core import InputError, check_choice, check_dense_size, check_whole
from explorer.data.features import dense
from explorer.perception.pe_loss import Supervision

SOLVERS = ("exact", "multiplicative")
MAX_ALPHA = 1e9  # beyond it, adding the must-link term rounds the others away


class PerceptionEmbedding(TransformerMixin, BaseEstimator):
    """The base of LPE and NPE."""

    beta: float
    gamma: float
    alpha: float
    solver: str
    max_iter: int
    tol: float

    def fit(self, X: Any, y: Any = None, must_link: Any = None, *, P: Any = None) -> Self:
        """Learn the embedding from the items that have a class or a perception vector.

        Parameters
        ----------
        X : array, sparse array or DataFrame of shape (n, d)
            The items' features.
        y : array of shape (n,), or as P
            Class labels, with -1 or None for an item that has none. Each class becomes a perception feature.
        must_link : pairs of row numbers, optional
            Items that belong together. They count when alpha > 0.
        P : array or DataFrame of shape (n, b)
            The perception vectors, in the order of X, with a row of NaN for each item that has none.
            Give either y or P.

        Returns
        -------
        self
        """
        if P is not None and y is not None:
            raise InputError("P and y are two names for the perception vectors. Give only one.")
        X = self._check_features(X, reset=True)
        self._fit(X, self._check_supervision(_as_vectors(y) if P is None else P, must_link, X.shape[0]))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Predict perception vectors. Unlike `embedding_`, they are not pulled towards the given ones.

        Parameters
        ----------
        X : array, sparse array or DataFrame of shape (m, d)
            Any items' features; for a precomputed kernel, (m, fitted items).

        Returns
        -------
        array of shape (m, b)
            max(XW + b, 0) for LPE, and max(KC, 0) for NPE.
        """
        check_is_fitted(self, "embedding_")
        return np.maximum(self._predict(self._check_features(X, reset=False)), 0)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns that `transform` returns.

        Parameters
        ----------
        input_features : sequence of str, optional
            Only checked against the columns seen in `fit`.

        Returns
        -------
        array of str
            The columns of P if it was a DataFrame, else lpe0, lpe1, … or npe0, npe1, …
        """
        check_is_fitted(self, "embedding_")
        if input_features is not None:
            if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
                raise InputError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
        return np.asarray(self._names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        return tags

    def _fit(self, X: Any, supervision: Supervision) -> None:
        raise NotImplementedError

    def _predict(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _check_features(self, X: Any, *, reset: bool) -> Any:
        plain = reset and type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
        try:
            # scikit-learn's full check takes longer than a small fit.
            X = validate_data(
                self, X, reset=reset, skip_check_array=plain, accept_sparse="csr", dtype=np.float64
            )
        except ValueError as error:
            raise InputError(f"X cannot be used: {error}") from error
        values = (X.data if sparse.issparse(X) else X).ravel(order="K")
        with np.errstate(over="ignore", invalid="ignore"):
            if not np.isfinite(values @ values):
                raise InputError("X holds NaN, infinity or a number too large to square.")
        return sparse.csr_array(X) if sparse.issparse(X) else X

    def _check_supervision(self, P: Any, must_link: Any, n_items: int) -> Supervision:
        for name in ("beta", "gamma", "alpha", "tol"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
                raise InputError(f"{name} must be a finite number of at least 0, not {value!r}.")
        if self.alpha > MAX_ALPHA:
            raise InputError(f"alpha must be at most {MAX_ALPHA:g}, not {self.alpha:g}.")
        check_choice("solver", self.solver, SOLVERS)
        check_whole("max_iter", self.max_iter, 1)
        vectors, known = _check_vectors(P, n_items)
        links = _check_links(must_link, n_items)
        if self.alpha == 0:
            links = links[:0]
        check_dense_size(len(np.unique(links)), "The must-link term")
        prefix = type(self).__name__.lower()
        names = getattr(P, "columns", (f"{prefix}{j}" for j in range(vectors.shape[1])))
        self._names = [str(name) for name in names]
        return Supervision(vectors, float(self.beta) * known, links, float(self.alpha))


def check_nonnegative(**matrices: Any) -> None:
    for name, matrix in matrices.items():
        if matrix.min() < 0:
            raise InputError(
                f"Negative values in data: {name} has negative entries, which multiplicative updates cannot take. "
                "Use solver='exact'."
            )


def _as_vectors(y: Any) -> Any:
    """Class labels as a column for each class. Measurements and tables stay as they are."""
    if y is None or sparse.issparse(y) or (labels := np.asarray(y)).ndim != 1:
        return y
    if labels.dtype.kind == "f" and not (np.isfinite(labels).all() and (labels == labels.round()).all()):
        return y
    classes = pd.Series(np.asarray(y, object))
    vectors = pd.get_dummies(classes.mask(classes.isin([-1, "-1"])), dtype=float)
    return vectors.where(vectors.any(axis=1), axis=0)


def _check_vectors(P: Any, n_items: int) -> tuple[np.ndarray, np.ndarray]:
    """P with zeros for its rows of NaN, and which rows have a vector."""
    if P is None:
        raise InputError("Fitting requires y to be passed, but the target y is None. Pass P as y.")
    try:
        vectors = P.to_numpy(float, na_value=np.nan) if hasattr(P, "iloc") else np.asarray(dense(P), float)
    except (TypeError, ValueError) as error:
        raise InputError(f"P must be a table of numbers: {error}") from error
    if vectors.ndim == 1:
        vectors = vectors[:, None]
    if vectors.ndim != 2 or len(vectors) != n_items or not vectors.size:
        raise InputError(
            f"P needs a row for each of the {n_items:,} items and at least one column, but has shape "
            f"{vectors.shape}. Give an item without a perception vector a row of NaN."
        )
    missing = np.isnan(vectors)
    known = ~missing.all(axis=1)
    if not known.any():
        raise InputError("No item has a perception vector: every row of P is NaN.")
    broken = np.flatnonzero(known)[~np.isfinite(vectors[known]).all(axis=1)]
    if len(broken):
        raise InputError(f"Row {broken[0]} of P must be all finite numbers or all NaN.")
    return np.where(missing, 0.0, vectors), known


def _check_links(must_link: Any, n_items: int) -> np.ndarray:
    """Each pair once, in either order."""
    expected = f"must_link must be pairs of row numbers from 0 to {n_items - 1:,}."
    if must_link is None:
        return np.empty((0, 2), dtype=int)
    try:
        links = np.asarray(must_link if hasattr(must_link, "shape") else list(must_link))
    except (TypeError, ValueError) as error:
        raise InputError(expected) from error
    if not links.size:
        return np.empty((0, 2), dtype=int)
    if links.shape[1:] != (2,) or links.dtype.kind not in "iu" or links.min() < 0 or links.max() >= n_items:
        raise InputError(expected)
    return np.unique(np.sort(links[links[:, 0] != links[:, 1]].astype(int), axis=1), axis=0)
