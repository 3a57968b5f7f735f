"""How a simulated worker answers: the models of Vinayak and Hassibi (NeurIPS 2016), §2."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, expit, logit

from explorer.core import InputError, check_choice, check_probability
from explorer.crowd.population import OUTLIER, Population, truly_same

MODELS = ("tbm", "cbm", "one-coin")
EDGE_ANSWERS = ("ll", "lm")
TRIANGLE_ANSWERS = ("lll", "llm", "lml", "mll", "lmj")
GROUPS = {2: np.array([[0, 0], [0, 1]]), 3: np.array([[0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1], [0, 1, 2]])}
"""By query size, the grouping that each answer stands for."""

EDGES = {
    size: np.equal(*(rows[:, side] for side in np.triu_indices(size, 1))) for size, rows in GROUPS.items()
}
"""By query size, which of the pairs (1,2), (1,3), (2,3) each answer calls the same."""

_ROUNDING = 0.003  # five chances with three decimals each

Matrix = tuple[tuple[float, ...], ...]
Confusions = tuple[Matrix, Matrix]
"""Pr(answer | truth) as [answer, truth], for an edge and for a triangle."""


@dataclass(frozen=True)
class AnswerModel:
    """A simulated crowd that answers queries of two items (edges) and of three (triangles).

    Parameters
    ----------
    name : how workers answer. "one-coin" gives a wrong answer with the chance `zeta`. "tbm" and "cbm" judge
        each pair separately, by p and q. If a triangle's three pairs then contradict each other, "tbm" gives
        the true answer and "cbm" draws again.
    p, q : the chance of "same" for two items of one cluster, and of different clusters.
    zeta : the chance of a wrong answer, for "one-coin".
    density : a symmetric (K, K) matrix of the chances of "same", in place of p and q. An extra row and column
        may describe the outliers, which otherwise use q.
    triangle_density : the same for the pairs inside triangles, if they differ from those asked alone.
    confusions : a model of your own, in place of all the above: a (2, 2) and a (5, 5) matrix, laid out like those
        of `confusion_matrix`.
    """

    name: str = "tbm"
    p: float = 0.7
    q: float = 0.25
    zeta: float = 0.3
    density: Matrix | None = None
    triangle_density: Matrix | None = None
    confusions: Confusions | None = None

    def __post_init__(self) -> None:
        check_choice("The model", self.name, MODELS)
        for name in ("p", "q", "zeta"):
            check_probability(name, getattr(self, name))
        for name in ("density", "triangle_density"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, checked_density(getattr(self, name)))
        if self.confusions is not None:
            object.__setattr__(self, "confusions", checked_confusions(self.confusions))

    @property
    def is_uniform(self) -> bool:
        """Whether it is one of the paper's models with a single p and q, as the printed conditions assume."""
        return self.confusions is None and self._density(2) is None and self._density(3) is None

    def answer_probabilities(self, labels: np.ndarray, k: int | None = None) -> np.ndarray:
        """(m, 2) or (m, 5) chances of each answer, for m queries given as their items' true clusters.

        The number of clusters `k` tells whether the last row of `density` is the outliers'. Give it if the last
        cluster may be missing from `labels`.
        """
        size = labels.shape[1]
        one, other = (labels[:, side] for side in np.triu_indices(size, 1))
        same = truly_same(one, other)
        density = self._density(size)
        if density is None:
            return self._probabilities(np.where(same, self.p, self.q), same)
        k = k or labels.max(initial=0) + 1
        if k > len(density):
            raise InputError(f"The density matrix describes {len(density)} clusters, but there are {k}.")
        table = np.pad(density, (0, 1), constant_values=self.q) if k == len(density) else np.array(density)
        return self._probabilities(table[one, other], same)

    def confusion(self, size: int, population: Population | None = None) -> np.ndarray:
        """Pr(answer | truth) as [answer, truth]. A density matrix needs `population`; impossible truths get NaN."""
        if self._density(size) is None:
            return self._probabilities(np.where(EDGES[size], self.p, self.q), EDGES[size]).T
        if population is None:
            raise InputError("The confusion matrix of a density matrix needs the cluster sizes.")
        joint = self.joint(size, population)
        with np.errstate(invalid="ignore"):
            return joint / joint.sum(axis=0)

    def joint(self, size: int, population: Population) -> np.ndarray:
        """Give the chance that a random query has a certain true grouping and gets a certain answer.

        Parameters
        ----------
        size : the number of items in a query, 2 or 3.
        population : the items, from which a query draws distinct ones uniformly.

        Returns
        -------
        A (2, 2) or (5, 5) array of Pr(answer, truth), indexed [answer, truth].
        """
        density = self._density(size)
        if density is None:
            return self.confusion(size) * _truth_distribution(size, population)
        if len(density) - population.k not in (0, 1):
            raise InputError(
                f"The density matrix has {len(density)} rows, but there are {population.k} clusters."
            )
        labels, weights = _label_combinations(size, population)
        same = truly_same(*(labels[:, side] for side in np.triu_indices(size, 1)))
        return (self.answer_probabilities(labels) * weights[:, None]).T @ _is_answer(same)

    def distribution(self, size: int, population: Population) -> np.ndarray:
        """The chance of each answer to a random query of `size` items."""
        return self.joint(size, population).sum(axis=1)

    def entropy(self, size: int, population: Population) -> float:
        """Measure the information in the answer to a random query, which the paper uses as its cost (§3).

        Parameters
        ----------
        size : the number of items in a query, 2 or 3.
        population : the items that queries are drawn from.

        Returns
        -------
        The entropy of the answer, in bits.
        """
        return max(0.0, float(entr(self.distribution(size, population)).sum() / np.log(2)))

    def effective_densities(self, size: int, population: Population) -> tuple[float, float]:
        """How often a pair is called "same" inside and between clusters (p_T and q_T); NaN without such pairs."""
        # Over all pairs of a query: a user's own model may treat them differently.
        joint, same = self.joint(size, population), EDGES[size]
        said_same, asked = joint.T @ same, joint.sum(axis=0)[:, None]
        with np.errstate(invalid="ignore"):
            p, q = ((said_same * true).sum() / (asked * true).sum() for true in (same, ~same))
        return float(p), float(q)

    def with_observed_triangle_density(self, observed: ArrayLike, population: Population) -> "AnswerModel":
        """A copy whose answers to triangles come closest to the `observed` rates of "same" for each two clusters.

        Repairing contradictory triangles shifts the rates, so the pairs must be drawn with other ones.
        """
        target = logit(np.clip(checked_density(observed), 1e-6, 1 - 1e-6))
        labels, weights = _label_combinations(3, population)
        if len(target) == population.k:
            weights = weights * (labels[:, :2] != OUTLIER).all(axis=1)
        cell, drawn = (labels[:, 0], labels[:, 1]), target
        for _ in range(60):
            model = replace(self, triangle_density=checked_density(expit(drawn)))
            shown, total = np.zeros((2, *target.shape))
            np.add.at(shown, cell, weights * (model.answer_probabilities(labels) @ EDGES[3][:, 0]))
            np.add.at(total, cell, weights)
            shown, total = shown + shown.T, total + total.T
            rate = np.divide(shown, total, out=expit(target), where=total > 0)
            drawn = np.clip(drawn + 0.7 * (target - logit(np.clip(rate, 1e-9, 1 - 1e-9))), -12, 12)
        return model

    def _density(self, size: int) -> Matrix | None:
        if self.name == "one-coin" or self.confusions:
            return None
        return self.triangle_density if size == 3 and self.triangle_density else self.density

    def _probabilities(self, edge_chances: np.ndarray, same: np.ndarray) -> np.ndarray:
        is_truth = _is_answer(same)
        if self.confusions:
            return is_truth @ np.transpose(self.confusions[0 if same.shape[1] == 1 else 1])
        if self.name == "one-coin":
            return np.where(is_truth, 1 - self.zeta, self.zeta / (is_truth.shape[1] - 1))
        drawn = np.ones(is_truth.shape)
        for chance, said_same in zip(edge_chances.T, _patterns(same).T, strict=True):
            drawn *= np.where(said_same, chance[:, None], 1 - chance[:, None])
        possible = drawn.sum(axis=1, keepdims=True)
        if self.name == "tbm":
            return drawn + is_truth * np.maximum(1 - possible, 0)
        if (possible == 0).any():
            raise InputError(
                "CBM is undefined here: some triangles always come out impossible, so redrawing never ends. "
                "Move p above 0 or q below 1."
            )
        return drawn / possible


def confusion_matrix(
    model: str, *, p: float = 0.7, q: float = 0.25, zeta: float = 0.3, size: int | None = None
) -> np.ndarray:
    """Give the chance of each answer for each true grouping of a query: the paper's Tables 1 and 2.

    Parameters
    ----------
    model : "tbm", "cbm" or "one-coin" (see `AnswerModel`), or "sbm" for pairs answered by p and q.
    p, q : the chance of "same" for two items of one cluster, and of different clusters.
    zeta : the chance of a wrong answer, for "one-coin".
    size : the number of items in a query, 2 or 3. The default is 3, except for "sbm".

    Returns
    -------
    Pr(answer | truth), indexed [answer, truth]. For triangles it is (5, 5), in the order lll, llm, lml, mll,
    lmj. For pairs it is (2, 2), in the order ll, lm.

    Examples
    --------
    >>> float(confusion_matrix("tbm", p=0.7, q=0.25)[0, 0].round(3))
    0.784
    """
    check_choice("The model", model, (*MODELS, "sbm"))
    if size not in ((None, 2) if model == "sbm" else (None, 2, 3)):
        raise InputError(f"The {model} model has no queries of {size} items.")
    if model == "sbm":
        return AnswerModel("tbm", p, q).confusion(2)
    return AnswerModel(model, p, q, zeta).confusion(size or 3)


def _patterns(same: np.ndarray) -> np.ndarray:
    return EDGES[2 if same.shape[1] == 1 else 3]


def _is_answer(same: np.ndarray) -> np.ndarray:
    """One-hot rows: which answer each pattern of edges spells."""
    bits = 1 << np.arange(same.shape[1])
    return (same @ bits)[:, None] == _patterns(same) @ bits


def _truth_distribution(size: int, population: Population) -> np.ndarray:
    pair = population.same_share
    if size == 2:
        return np.array([pair, 1 - pair])
    n = population.n
    triple = sum(m * (m - 1) * (m - 2) for m in population.sizes) / (n * (n - 1) * (n - 2))
    shares = np.array([triple, *[pair - triple] * 3, 1 - 3 * pair + 2 * triple])
    return np.where(shares > 1e-15, shares, 0)


def _label_combinations(size: int, population: Population) -> tuple[np.ndarray, np.ndarray]:
    """Every possible tuple of true clusters, and its chance when items are drawn without replacement."""
    counts = np.array([*population.sizes, population.outliers], float)
    labels = np.indices((population.k + 1,) * size).reshape(size, -1).T + OUTLIER
    weights = np.ones(len(labels))
    for column in range(size):
        drawn_before = (labels[:, :column] == labels[:, [column]]).sum(axis=1)
        weights *= np.maximum(counts[labels[:, column]] - drawn_before, 0) / (population.n - column)
    return labels[weights > 0], weights[weights > 0]


def checked_density(density: ArrayLike) -> Matrix:
    try:
        matrix = np.asarray(density, float)
    except (TypeError, ValueError) as error:
        raise InputError("The density matrix must be a square table of numbers.") from error
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
        raise InputError("The density matrix must be square: a row and a column for each cluster.")
    if not ((matrix >= 0) & (matrix <= 1)).all():
        raise InputError("The density matrix must hold numbers from 0 to 1.")
    if not np.allclose(matrix, matrix.T):
        raise InputError("The density matrix must be symmetric.")
    return tuple(map(tuple, matrix.tolist()))


def checked_confusions(given: Any) -> Confusions:
    """The two matrices of a list or a dict, in either order."""
    wanted = (
        f"The model must be one of {', '.join(MODELS)}, or two confusion matrices: "
        "2 × 2 for an edge and 5 × 5 for a triangle."
    )
    try:
        matrices = [
            np.asarray(each, float) for each in (given.values() if isinstance(given, Mapping) else given)
        ]
    except (TypeError, ValueError) as error:
        raise InputError(wanted) from error
    if sorted(matrix.shape for matrix in matrices) != [(2, 2), (5, 5)]:
        raise InputError(wanted)
    edge, triangle = sorted(matrices, key=len)
    return _checked_confusion("edge", edge), _checked_confusion("triangle", triangle)


def _checked_confusion(query: str, matrix: np.ndarray) -> Matrix:
    if not ((matrix >= 0) & (matrix <= 1)).all():
        raise InputError(f"The {query}'s confusion matrix must hold chances from 0 to 1.")
    sums = matrix.sum(axis=0)
    if (wrong := np.flatnonzero(abs(sums - 1) > _ROUNDING)).size:
        advice = " Its rows do, so transpose it." if (abs(matrix.sum(axis=1) - 1) <= _ROUNDING).all() else ""
        raise InputError(
            f"Each column of the {query}'s confusion matrix is one truth and must sum to 1, "
            f"but column {wrong[0] + 1} sums to {sums[wrong[0]]:.4g}.{advice}"
        )
    return tuple(map(tuple, (matrix if np.allclose(sums, 1, 0, 1e-12) else matrix / sums).tolist()))
