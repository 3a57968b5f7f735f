"""How often each worker calls a match, and a non-match, the same (Dawid and Skene, 1979)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln

from explorer.crowd.asked_pairs import AskedPairs

_IMAGINED = np.array([4.0, 1.0])  # right and wrong answers, before any is seen
_SHRINKAGES = 2.0 ** np.arange(1, 12)


@dataclass(frozen=True, eq=False)
class ErrorRates:
    """By worker. `counts` is (match or not, "same" or "different", workers): the votes that the rates rest on."""

    hit: np.ndarray
    false_alarm: np.ndarray
    counts: np.ndarray

    @classmethod
    def learn(cls, asked: AskedPairs, match: np.ndarray | None = None) -> "ErrorRates":
        """From each pair's chance of being a `match`, and from control questions. Without it, from those alone."""
        known = asked.gold >= 0
        chance = np.where(known, asked.gold, 0 if match is None else match[asked.pair])
        weight = asked.weight * known if match is None else asked.weight
        counts = np.array(
            [
                [np.bincount(asked.worker, weight * truth * said) for said in (asked.same, ~asked.same)]
                for truth in (chance, 1 - chance)
            ]
        )
        hit, false_alarm = _shrunk(counts[0], _IMAGINED), _shrunk(counts[1], _IMAGINED[::-1])
        # Someone who seems worse than chance is ignored, not turned around.
        return cls(np.maximum(hit, false_alarm), false_alarm, counts)

    def log_odds(self, asked: AskedPairs) -> np.ndarray:
        """What each vote says for a match, in nats; negative for "different"."""
        for_same = np.log(self.hit / self.false_alarm)
        for_different = np.log((1 - self.hit) / (1 - self.false_alarm))
        return np.asarray(
            asked.weight * np.where(asked.same, for_same[asked.worker], for_different[asked.worker])
        )

    def pooled(self) -> np.ndarray:
        """The whole crowd's hit rate and false-alarm rate."""
        totals = self.counts.sum(axis=2) + np.array([_IMAGINED, _IMAGINED[::-1]])
        return np.asarray(totals[:, 0] / totals.sum(axis=1))


def _shrunk(counts: np.ndarray, imagined: np.ndarray) -> np.ndarray:
    """Each worker's share of "same", pulled towards the crowd's as far as workers turn out to be alike."""
    (yes, no), totals = counts, counts.sum(axis=1) + imagined
    usual = totals[0] / totals.sum()
    a, b = usual * _SHRINKAGES[:, None], (1 - usual) * _SHRINKAGES[:, None]
    pull = _SHRINKAGES[(betaln(yes + a, no + b) - betaln(a, b)).sum(axis=1).argmax()]
    return np.asarray((yes + pull * usual) / (yes + no + pull))
