"""How people's answers depart from the clusters: the workers' kinds, and how alike each two clusters look.

A worker says "same" with log-odds bias + skill · θ, as in belief propagation. Each block, which is two clusters or one
with itself, has its own θ on a grid of levels. These are drawn from two bells: one above 0 inside clusters, and one
between them that ends just past 0. So a fair worker mostly calls the items of a cluster the same, and others not.
"""

import numpy as np
from scipy import sparse
from scipy.special import log_expit, softmax

from explorer.crowd.asked_pairs import AskedPairs, pair_keys
from explorer.crowd.grades import split_votes
from explorer.crowd.likelihood.crowd_model import IMAGINED_WORKERS, usual_shares
from explorer.crowd.likelihood.sampler.terms import N_LEVELS

_STEPS = np.arange(N_LEVELS) - (N_LEVELS - 1) / 2
LEVELS = 2 * np.sinh(_STEPS / 3.4)
"""From -9 to 9, and closest together where an answer is most in doubt."""
_USUAL_BELLS = np.array([-4.0, 4.0, -0.3, -0.3])
_BELLS_SPREAD = np.array([2.5, 2.5, 0.6, 0.6])
"""The bells' centres in steps of the grid, and the logs of their widths: what is expected before any answer."""
NEVER = -1e9
_PROPOSALS, _MOST_BLOCKS = 24, 2_000


def drawn(logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An index along the last axis, with these log-odds."""
    cumulative = np.exp(logs - logs.max(axis=-1, keepdims=True)).cumsum(axis=-1)
    return np.asarray((cumulative < rng.random((*logs.shape[:-1], 1)) * cumulative[..., -1:]).sum(axis=-1))


def bells_of(shapes: np.ndarray) -> np.ndarray:
    """(…, 2, levels) log-chances between and inside clusters, from (…, 4) centres and log-widths."""
    centres, widths = shapes[..., :2, None], np.exp(shapes[..., 2:, None])
    logs = -(((_STEPS - centres) / widths) ** 2) / 2
    logs = np.where(_STEPS * [[-1], [1]] > [[-1], [0]], logs, NEVER)
    logs -= logs.max(axis=-1, keepdims=True)
    return np.asarray(logs - np.log(np.exp(logs).sum(axis=-1, keepdims=True)))


class Noise:
    """One chain's state. `evidence` is each asked pair's log-likelihood at each level, given the workers' kinds."""

    def __init__(self, asked: AskedPairs, kinds: np.ndarray) -> None:
        self._asked, self.kinds, self._usual = asked, kinds, usual_shares(kinds)
        self.worker_codes, worker = np.unique(asked.worker, return_inverse=True)
        self._vote, same, part = split_votes(asked.grade)
        self._column, self._weight = 2 * worker[self._vote] + same, asked.weight[self._vote] * part
        self._votes = sparse.csr_array(
            (self._weight, (asked.pair[self._vote], self._column)),
            shape=(len(asked), 2 * len(self.worker_codes)),
        )
        log_odds = kinds[:, 1:2] + kinds[:, :1] * LEVELS
        self.vote_logs = log_expit(np.stack([-log_odds, log_odds], axis=1))
        self.kind_of = np.full(len(self.worker_codes), self._usual.argmax())
        self.worker_beliefs = np.tile(self._usual[:, None], len(self.worker_codes))
        self._shape = _USUAL_BELLS
        self.bells, self.evidence = bells_of(self._shape), self._evidence()

    def update(self, labels: np.ndarray, further_logs: np.ndarray, rng: np.random.Generator) -> None:
        """Draw the bells, each block's level and the workers' kinds, about which there may be `further_logs`."""
        asked = self._asked
        keys, block = np.unique(
            pair_keys(labels[asked.first], labels[asked.second], asked.n), return_inverse=True
        )
        inside = np.equal(*np.divmod(keys, asked.n)).astype(int)
        totals = sparse.csc_array((np.ones(len(asked)), block, np.arange(len(asked) + 1))) @ self.evidence
        self._draw_bells(totals, inside, rng)
        if len(self.kinds) == 1:
            return
        level, gold = drawn(totals + self.bells[inside], rng)[block], asked.gold
        level = np.where(gold < 0, level[asked.pair], self.bells.argmax(axis=1)[gold])
        cells = self._votes.shape[1] * len(LEVELS)
        counts = np.bincount(self._column * len(LEVELS) + level[self._vote], self._weight, cells)
        logs = counts.reshape(len(self.kind_of), -1) @ self.vote_logs.reshape(len(self.kinds), -1).T
        seen = np.bincount(self.kind_of, minlength=len(self.kinds))
        logs += further_logs + np.log(rng.dirichlet(seen + IMAGINED_WORKERS * self._usual) + 1e-9)
        self.kind_of, self.worker_beliefs = drawn(logs, rng), softmax(logs, axis=1).T
        self.evidence = self._evidence()

    def _evidence(self) -> np.ndarray:
        return np.asarray(self._votes @ self.vote_logs[self.kind_of].reshape(-1, len(LEVELS)))

    def _draw_bells(self, totals: np.ndarray, inside: np.ndarray, rng: np.random.Generator) -> None:
        """Choose among the present shape and others near it (Tjelmeland, 2004), with the levels summed out."""
        step = _BELLS_SPREAD * 10 ** rng.uniform(-1.5, -0.5)
        shapes = self._shape + step * (rng.normal(size=4) + rng.normal(size=(_PROPOSALS, 4)))
        shapes = np.vstack([self._shape, shapes[(shapes[:, 0] < 0) & (shapes[:, 1] > 0)]])
        bells, logs = bells_of(shapes), -np.sum(((shapes - _USUAL_BELLS) / _BELLS_SPREAD) ** 2, axis=1) / 2
        for side in (0, 1):
            some = totals[rng.permutation(np.flatnonzero(inside == side))[:_MOST_BLOCKS]]
            likelihoods = np.exp(some - some.max(axis=1, keepdims=True))
            logs += np.log(likelihoods @ np.exp(bells[:, side]).T + 1e-300).sum(axis=0)
        chosen = drawn(logs, rng)
        self._shape, self.bells = shapes[chosen], bells[chosen]
