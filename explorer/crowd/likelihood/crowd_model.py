"""The chance of each answer, given the items' clusters and the kind of worker, and how it is learnt."""

from itertools import product

import numpy as np

from explorer.crowd.answer_models import EDGES
from explorer.crowd.likelihood.truths import EveryTuple, SameOrNot

_SKILLS, _BIASES, _HABITS = (0, 0.45, 0.9, 1.5), (-2.5, -1.1, 0, 1.1, 2.5), (0, 1.5)
IMAGINED_WORKERS = 10
"""The weight of `usual_shares` against the workers at hand."""
_SLIPS = 0.002  # no answer is impossible
_SHARED = 6  # inside, between, a right answer's bonus for lll / one pair / lmj, and the liking for one pair
_ONE_PAIR = np.array([0, 1, 1, 1, 0])


def worker_kinds(n_workers: int, triangles: bool, coarse: bool) -> np.ndarray:
    """Rows of skill, bias towards "same", and habit of picking exactly one pair of a triangle."""
    if n_workers == 1:
        return np.array([[1.0, 0.0, 0.0]])
    if coarse:
        return np.array(list(product((0, 0.5, 1.0), (-1.5, 0, 1.5), (0.0,))))
    return np.array(list(product(_SKILLS, _BIASES, _HABITS if triangles else (0,))), float)


def usual_shares(kinds: np.ndarray) -> np.ndarray:
    """How common each kind of worker is taken to be, before any is seen."""
    usual = np.exp(-((kinds[:, 0] - 0.9) ** 2) - kinds[:, 1] ** 2 / 4 - kinds[:, 2:].sum(axis=1))
    return np.asarray(usual / usual.sum())


class CrowdModel:
    """log Pr(answer) = Σ over the pairs called the same of (bias + skill · θ[cluster, cluster]) + … − log Z.

    θ is one value inside clusters and one between, plus a departure for each cell. Departures are normal, with
    a spread that is learnt: near 0 for a crowd that treats all clusters alike.
    """

    def __init__(self, truths: EveryTuple | SameOrNot, sizes: tuple[int, ...], kinds: np.ndarray) -> None:
        self.truths, self.kinds = truths, kinds
        self._departures = truths.n_cells if truths.n_cells > 2 else 0
        self.values = np.zeros(_SHARED + self._departures)
        self.values[:2] = 1, -1
        self.spread, self.penalty = 1.0, 0.0
        self._features = {size: self._make_features(size) for size in sizes}

    @property
    def theta(self) -> np.ndarray:
        """(K, K) log-odds of "same" for a worker of skill 1 and no bias."""
        cells = np.where(self.truths.cell_is_inside, *self.values[:2])
        return np.add(cells, self.values[_SHARED:] if self._departures else 0)[self.truths.cell_of]

    def tables(self) -> dict[int, np.ndarray]:
        """By query size, Pr(answer) as (answers, kinds, cases)."""
        skill, bias, habit = self.kinds.T[:, :, None]
        tables = {}
        for size, features in self._features.items():
            base = bias * EDGES[size].sum(axis=1)[:, None, None] + (
                habit * _ONE_PAIR[:, None, None] if size == 3 else 0
            )
            logits = (base + skill * (features @ self.values)[:, None]).astype(np.float32)
            odds = np.exp(logits - logits.max(axis=0))
            tables[size] = odds * ((1 - _SLIPS) / odds.sum(axis=0)) + _SLIPS / len(odds)
        return tables

    def learn(self, counts: dict[int, np.ndarray], rate: float = 1.0) -> None:
        """One Newton step on expected counts shaped like `tables()`; also sets the evidence's Occam `penalty`."""
        precision = np.full(len(self.values), 1 / self.spread**2)
        precision[:_SHARED] = 1 / 16, 1 / 16, 1, 1, 1, 1
        gradient, curvature = -precision * self.values, np.diag(precision)
        skill, tables = self.kinds[:, :1].astype(np.float32), self.tables()
        for size, features in self._features.items():
            table, total = tables[size], counts[size].sum(axis=0)
            gradient += np.tensordot((skill * (counts[size] - total * table)).sum(axis=1), features, 2)
            weighted = (skill**2 * total * table).transpose(2, 0, 1)
            covariance = -weighted @ table.transpose(2, 1, 0)
            np.einsum("cyy->cy", covariance)[...] += weighted.sum(axis=2)
            by_case = features.transpose(1, 0, 2)
            curvature += by_case.reshape(-1, len(precision)).T @ (covariance @ by_case).reshape(
                -1, len(precision)
            )
        inverse = np.linalg.inv(curvature)
        step = inverse @ gradient
        self.values += rate * step / max(1.0, np.abs(step).max() / 1.5)
        self.penalty = (
            precision @ self.values**2 + np.linalg.slogdet(curvature)[1] - np.log(precision).sum()
        ) / 2
        if self._departures:
            determined = self._departures - np.diag(inverse)[_SHARED:].sum() / self.spread**2
            self.spread = float(np.sqrt((np.sum(self.values[_SHARED:] ** 2) + 0.02) / (determined + 0.5)))

    def _make_features(self, size: int) -> np.ndarray:
        """(answers, cases, parameters)."""
        cells, said = self.truths.cells(size), EDGES[size]
        inside = self.truths.cell_is_inside[cells]
        features = np.zeros((len(said), len(cells), len(self.values)))
        features[:, :, 0], features[:, :, 1] = said * 1.0 @ inside.T, said * 1.0 @ ~inside.T
        if size == 3:
            right = (said[:, None] == inside).all(axis=2)
            for answer, column in enumerate((2, 3, 3, 3, 4)):
                features[answer, :, column] = right[answer]
            features[:, :, 5] = _ONE_PAIR[:, None]
        for pair in range(cells.shape[1] if self._departures else 0):
            features[:, np.arange(len(cells)), _SHARED + cells[:, pair]] += said[:, [pair]]
        return features
