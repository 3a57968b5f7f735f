"""Linear Perception Embedding."""

from typing import Any

import numpy as np

from explorer.perception.pe_estimator import PerceptionEmbedding, check_nonnegative
from explorer.perception.pe_exact import embed, solve_lpe
from explorer.perception.pe_loss import Supervision
from explorer.perception.pe_multiplicative import Iterate, lpe_updates, run_to_convergence


class LPE(PerceptionEmbedding):
    """Embed items linearly in the space of their perception vectors (Cheng et al., NeurIPS 2016, Eq. 3).

    Minimises |XW + 1bᵀ − F|² + β|S(F − P)|² + γ|W|² + α|MF|² over F, W, b ≥ 0. Nothing is rescaled.

    Parameters
    ----------
    beta : float
        How closely F follows the given vectors.
    gamma : float
        The ridge weight, in the squared units of X.
    alpha : float
        The weight of Eq. 2's must-link term.
    solver : {"exact", "multiplicative"}
        The paper's multiplicative updates need X, P ≥ 0.
    max_iter, tol : int, float
        The updates stop after `max_iter`, or once each gains less than the share `tol`.

    Attributes
    ----------
    embedding_ : array of shape (n, b)
        F, the fitted items' places.
    coef_, intercept_ : arrays of shape (d, b) and (b,)
        W and b.
    objective_ : float
        The value reached.
    n_iter_ : int
        The number of multiplicative updates; 1 for an exact solve.

    Examples
    --------
    >>> X = [[1, 0], [0, 1], [0.9, 0.1]]
    >>> LPE().fit(X, [[1, 0], [0, 1], [np.nan, np.nan]]).embedding_.argmax(axis=1).tolist()
    [0, 1, 0]
    """

    def __init__(
        self,
        beta: float = 10,
        gamma: float = 0.3,
        *,
        alpha: float = 0,
        solver: str = "exact",
        max_iter: int = 20_000,
        tol: float = 1e-7,
    ) -> None:
        self.beta = beta
        self.gamma = gamma
        self.alpha = alpha
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.solver == "multiplicative"
        return tags

    def _fit(self, X: Any, supervision: Supervision) -> None:
        def objective(at: Iterate) -> float:
            return supervision.loss(at.Z, at.F) + self.gamma * float((at.weights[:-1] ** 2).sum())

        if self.solver == "exact":
            weights, Z = solve_lpe(X, supervision, float(self.gamma))
            found, self.n_iter_ = Iterate(weights, Z, embed(Z, supervision)), 1
        else:
            check_nonnegative(X=X, P=supervision.P)
            updates = lpe_updates(X, supervision, self.gamma)
            found, self.n_iter_ = run_to_convergence(updates, objective, self.max_iter, self.tol)
        self.coef_, self.intercept_ = found.weights[:-1], found.weights[-1]
        self.embedding_, self.objective_ = found.F, objective(found)

    def _predict(self, X: Any) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
