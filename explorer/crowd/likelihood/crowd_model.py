"""The chance of each answer, given the items' clusters and the kind of worker, and how it is learnt."""

from itertools import product

import numpy as np

from explorer.crowd.answer_models import EDGES
from explorer.crowd.likelihood.factors import Form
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

    Z sums over the answers that the question's form has on offer, so the bias drops out of a forced choice.
    θ is one value inside clusters and one between, plus a departure for each cell. Departures are normal, with
    a spread that is learnt: near 0 for a crowd that treats all clusters alike.
    """

    def __init__(self, truths: EveryTuple | SameOrNot, forms: tuple[Form, ...], kinds: np.ndarray) -> None:
        self.truths, self.kinds = truths, kinds
        self._departures = truths.n_cells if truths.n_cells > 2 else 0
        self.values = np.zeros(_SHARED + self._departures)
        self.values[:2] = 1, -1
        self.spread, self.penalty = 1.0, 0.0
        self._features = {form: self._make_features(form, truths) for form in forms}
        self._control_features = {form: self._make_features(form, SameOrNot(2, False)) for form in forms}

    @property
    def theta(self) -> np.ndarray:
        """(K, K) log-odds of "same" for a worker of skill 1 and no bias."""
        cells = np.where(self.truths.cell_is_inside, *self.values[:2])
        return np.add(cells, self.values[_SHARED:] if self._departures else 0)[self.truths.cell_of]

    def tables(self) -> dict[Form, np.ndarray]:
        """By form, Pr(answer) as (answers, kinds, cases). It is 0 for an answer that is not on offer."""
        return {form: self._table(form, features) for form, features in self._features.items()}

    def control_logs(self, controls: dict[Form, np.ndarray]) -> np.ndarray:
        """(kinds, workers): the log-likelihood of `Factors.controls`, where the right grouping is known."""
        logs = np.zeros((len(self.kinds), 1), np.float32)
        for form, counts in controls.items():
            table = self._table(form, self._control_features[form])[form.offered]
            logs = logs + np.tensordot(
                np.log(table), counts[form.offered].astype(np.float32), ([0, 2], [0, 1])
            )
        return logs

    def learn(self, counts: dict[Form, np.ndarray], rate: float = 1.0) -> None:
        """One Newton step on expected counts shaped like `tables()`; also sets the evidence's Occam `penalty`."""
        precision = np.full(len(self.values), 1 / self.spread**2)
        precision[:_SHARED] = 1 / 16, 1 / 16, 1, 1, 1, 1
        gradient, curvature = -precision * self.values, np.diag(precision)
        skill, tables = self.kinds[:, :1].astype(np.float32), self.tables()
        for form, features in self._features.items():
            table, total = tables[form], counts[form].sum(axis=0)
            gradient += np.tensordot((skill * (counts[form] - total * table)).sum(axis=1), features, 2)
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

    def _table(self, form: Form, features: np.ndarray) -> np.ndarray:
        skill, bias, habit = self.kinds.T[:, :, None]
        base = bias * EDGES[form.size].sum(axis=1)[:, None, None]
        if form is Form.TRIANGLE:
            base = base + habit * _ONE_PAIR[:, None, None]
        logits = (base + skill * (features @ self.values)[:, None]).astype(np.float32)
        logits[~form.offered] = -np.inf
        odds = np.exp(logits - logits.max(axis=0))
        slips = (_SLIPS * form.offered / form.offered.sum()).astype(np.float32)
        return np.asarray(odds * ((1 - _SLIPS) / odds.sum(axis=0)) + slips[:, None, None])

    def _make_features(self, form: Form, truths: EveryTuple | SameOrNot) -> np.ndarray:
        """(answers, cases, parameters)."""
        cells, said = truths.cells(form.size), EDGES[form.size]
        inside = truths.cell_is_inside[cells]
        features = np.zeros((len(said), len(cells), len(self.values)))
        features[:, :, 0], features[:, :, 1] = said * 1.0 @ inside.T, said * 1.0 @ ~inside.T
        if form is Form.TRIANGLE:
            right = (said[:, None] == inside).all(axis=2)
            for answer, column in enumerate((2, 3, 3, 3, 4)):
                features[answer, :, column] = right[answer]
            features[:, :, 5] = _ONE_PAIR[:, None]
        for pair in range(cells.shape[1] if truths.n_cells > 2 else 0):
            features[:, np.arange(len(cells)), _SHARED + cells[:, pair]] += said[:, [pair]]
        return features
