"""Nonlinear Perception Embedding."""

from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from explorer.core import InputError, check_choice, check_dense_size
from explorer.data.features import dense
from explorer.perception.pe_estimator import PerceptionEmbedding, check_nonnegative
from explorer.perception.pe_exact import embed, solve_npe
from explorer.perception.pe_loss import Supervision
from explorer.perception.pe_multiplicative import Iterate, npe_updates, run_to_convergence
from explorer.perception.pe_ridge import squared_column_norms

KERNELS = ("rbf", "linear", "cosine", "precomputed")
BATCH = 2_000


class NPE(PerceptionEmbedding):
    """Embed items in the space of their perception vectors by a kernel (Cheng et al., NeurIPS 2016, Eq. 6).

    Minimises |KC − F|² + β|S(F − P)|² + γ tr(CᵀKC) + α|MF|² over F ≥ 0 and C, for at most 5,000 items.

    Parameters
    ----------
    beta : float
        How closely F follows the given vectors.
    gamma : float
        The ridge weight (not the width of the kernel).
    kernel : {"rbf", "linear", "cosine", "precomputed"}
        With "precomputed", X is a positive semi-definite kernel matrix.
    kernel_width : float, optional
        The RBF is exp(−distance² / kernel_width); by default the median squared distance.
    alpha : float
        The weight of Eq. 2's must-link term.
    nonnegative : bool
        Whether to require C ≥ 0 too, as in §3.3.
    solver : {"exact", "multiplicative"}
        The paper's multiplicative updates need K, P ≥ 0, and always keep C ≥ 0.
    max_iter, tol : int, float
        The updates stop after `max_iter`, or once each gains less than the share `tol`.

    Attributes
    ----------
    embedding_, dual_coef_ : arrays of shape (n, b)
        F, the fitted items' places, and C.
    kernel_width_ : float
        The width used by the RBF kernel.
    objective_ : float
        The value reached.
    n_iter_ : int
        The number of multiplicative updates; 1 for an exact solve.

    Examples
    --------
    >>> X = [[1, 0], [0, 1], [0.9, 0.1]]
    >>> NPE().fit(X, [[1, 0], [0, 1], [np.nan, np.nan]]).transform([[0.2, 0.7]]).argmax(axis=1).tolist()
    [1]
    """

    def __init__(
        self,
        beta: float = 10,
        gamma: float = 0.1,
        *,
        kernel: str = "rbf",
        kernel_width: float | None = None,
        alpha: float = 0,
        nonnegative: bool = False,
        solver: str = "exact",
        max_iter: int = 20_000,
        tol: float = 1e-7,
    ) -> None:
        self.beta = beta
        self.gamma = gamma
        self.kernel = kernel
        self.kernel_width = kernel_width
        self.alpha = alpha
        self.nonnegative = nonnegative
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol

    def _fit(self, X: Any, supervision: Supervision) -> None:
        check_choice("kernel", self.kernel, KERNELS)
        width = self.kernel_width
        if width is not None and not (isinstance(width, Real) and 0 < float(width) < np.inf):
            raise InputError(f"kernel_width must be a positive number or None, not {width!r}.")
        check_dense_size(X.shape[0], "NPE's exact kernel")
        K = _check_kernel(dense(X)) if self.kernel == "precomputed" else self._fit_kernel(X)

        def objective(at: Iterate) -> float:
            return supervision.loss(at.Z, at.F) + self.gamma * float((at.weights * at.Z).sum())

        if self.solver == "exact":
            C, Z = solve_npe(K, supervision, float(self.gamma), self.nonnegative)
            found, self.n_iter_ = Iterate(C, Z, embed(Z, supervision)), 1
        else:
            check_nonnegative(K=K, P=supervision.P)
            updates = npe_updates(K, supervision, self.gamma)
            found, self.n_iter_ = run_to_convergence(updates, objective, self.max_iter, self.tol)
        self.dual_coef_, self.embedding_, self.objective_ = found.weights, found.F, objective(found)
        # Only the items with a coefficient, often just the seeds, are needed to place new ones.
        self._support = np.flatnonzero(found.weights.any(axis=1))
        if self.kernel != "precomputed":
            self._support_points: Any = self._points(X[self._support]) if len(self._support) else None

    def _predict(self, X: Any) -> np.ndarray:
        if self.kernel == "precomputed":
            return X @ self.dual_coef_
        Z = np.zeros((X.shape[0], self.dual_coef_.shape[1]))
        if self._support_points is not None:
            for rows in gen_batches(X.shape[0], BATCH):
                Z[rows] = self._kernel_to_support(X[rows]) @ self.dual_coef_[self._support]
        return Z

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _points(self, X: Any) -> Any:
        if self.kernel == "cosine":
            return normalize(X)
        return X if self._origin is None else dense(X) - self._origin

    def _fit_kernel(self, X: Any) -> np.ndarray:
        # Distances from inner products lose their digits far from the origin.
        self._origin = X.mean(axis=0) if self.kernel == "rbf" and not sparse.issparse(X) else None
        points = self._points(X)
        if self.kernel != "rbf":
            return dense(points @ points.T)
        distances = _squared_distances(points, points)
        self.kernel_width_ = float(self.kernel_width or _median_distance(distances))
        distances /= -self.kernel_width_
        return np.exp(distances, out=distances)

    def _kernel_to_support(self, X: Any) -> np.ndarray:
        if self.kernel != "rbf":
            return dense(self._points(X) @ self._support_points.T)
        return np.exp(_squared_distances(self._points(X), self._support_points) / -self.kernel_width_)


def _squared_distances(A: Any, B: Any) -> np.ndarray:
    distances = dense(A @ B.T)
    norms = squared_column_norms(A.T)[:, None]
    distances *= -2
    distances += norms
    distances += squared_column_norms(B.T)
    distances[distances < 1e-13 * norms] = 0  # duplicates, up to rounding
    return distances


def _median_distance(distances: np.ndarray) -> float:
    """The median over pairs; over pairs that differ, if most are duplicates."""
    pairs = distances[np.tri(len(distances), k=-1, dtype=bool)]
    return float(np.median(pairs) or np.median(pairs[pairs > 0])) if pairs.any() else 1.0


def _check_kernel(K: np.ndarray) -> np.ndarray:
    if K.shape[0] != K.shape[1]:
        raise InputError(f"A precomputed kernel must be square, not {K.shape[0]:,} × {K.shape[1]:,}.")
    # The slack admits a singular kernel that was rounded to single precision.
    slack = 2e-7 * np.linalg.norm(K) + 1e-300
    if not np.array_equal(K, K.T):
        if np.abs(K - K.T).max() > slack:
            raise InputError("A precomputed kernel must be symmetric.")
        K = (K + K.T) / 2
    shifted = K.copy()
    shifted.flat[:: len(K) + 1] += slack
    if lapack.dpotrf(shifted.T, lower=True, overwrite_a=True, clean=False)[1]:
        raise InputError(
            "The precomputed kernel is not positive semi-definite, so Eq. 6 has no minimum. "
            "Pass inner products rather than distances, or set its negative eigenvalues to zero."
        )
    return K
