"""A judge who says the same thing whatever the pair, as a small language model may.

Such answers never contradict each other, so no check finds them out. Only a *control* does: a pair of twigs so far
apart that it should be different, or so close that it should be the same.
"""

import numpy as np
from scipy.special import expit

from explorer.crowd.asked_pairs import AskedPairs

_FEWEST_ANSWERS, _SHARE = 8, 0.9  # of one kind, before a judge is suspected
_PRIOR_NATS, _SETTLED_NATS = -2.0, 4.0
_NATS = np.log([0.05 / 0.5, 0.95 / 0.5])
"""For a control that is passed, and one that is failed. A true judge may fail half, if the groups are her own."""


def controls(closeness: np.ndarray, says_same: bool) -> np.ndarray:
    """A mask of the pairs of twigs that test a judge who keeps saying this."""
    if says_same:
        return np.asarray(closeness < np.median(closeness))
    closeness = np.where(np.eye(len(closeness), dtype=bool), -np.inf, closeness)
    return np.asarray(closeness >= np.median(closeness.max(axis=1)))


class OneSided:
    """By worker: the `habit` of saying "same" or not, and the `nats` for its being all that there is to the answers.

    Only chosen pairs are tested. Others may be nearly all the same, or all different, by the way they were drawn.
    """

    def __init__(self, closeness: np.ndarray, twig_of_item: np.ndarray, asked: AskedPairs) -> None:
        workers = int(asked.worker.max(initial=0)) + 1
        self.habit, self.nats = np.zeros(workers, bool), np.full(workers, -np.inf)
        tested = asked.chosen & (asked.second[asked.pair] < len(twig_of_item))
        for worker in np.unique(asked.worker[tested]):
            own = tested & (asked.worker == worker)
            self.habit[worker] = asked.same[own].mean() > 0.5
            by_habit = asked.same[own] == self.habit[worker]
            if len(by_habit) >= _FEWEST_ANSWERS and by_habit.mean() >= _SHARE:
                ends = (twig_of_item[end[asked.pair[own]]] for end in (asked.first, asked.second))
                is_control = controls(closeness, bool(self.habit[worker]))[tuple(ends)]
                self.nats[worker] = _PRIOR_NATS + _NATS[by_habit[is_control].astype(int)].sum()

    @property
    def chances(self) -> np.ndarray:
        return np.asarray(expit(self.nats))

    @property
    def is_open(self) -> np.ndarray:
        """A mask of the workers who should get further controls."""
        return np.asarray(np.abs(self.nats) < _SETTLED_NATS)
