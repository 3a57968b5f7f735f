"""The pairs whose answers should settle most: each stands for a doubtful decision about two groups."""

from itertools import product

import numpy as np

from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.joint.one_sided import controls
from explorer.crowd.joint.regrowth import Twigs, regrow
from explorer.data.answers import EMPTY, Answers
from explorer.data.random_streams import random_stream
from explorer.topics.topics import Topics

_SETTLED = 0.002  # the variance of a decision that is not worth a question
_MOST_LOAD = 2  # questions of one round about the same twigs, as each answer may make the next needless
_CONTROLS_A_ROUND = 2


def settling_pairs(topics: Topics, answers: Answers, count: int) -> np.ndarray:
    """At most (count, 2) rows of the features, the most useful first, and none if nothing is in doubt.

    The answers' items begin with the features' rows. No pair has been answered or skipped.
    """
    asked = AskedPairs.of(answers)
    skipped = np.empty((0, 2), int) if answers.skipped is None else answers.skipped
    skipped = skipped[(skipped[:, 2:] == EMPTY).all(axis=1), :2]
    shown = np.vstack([np.column_stack([asked.first, asked.second]), skipped])
    if pairs := _controls(topics, asked, shown, min(count, _CONTROLS_A_ROUND)):
        return np.array(pairs)
    grown = regrow(topics, asked)
    bears_on = grown.decisions_of(*shown.T)

    doubt = grown.chances * (1 - grown.chances)
    doubt /= 2.0 ** np.bincount(bears_on[len(asked) :] + 1, minlength=len(doubt) + 1)[1:]
    # By the pairs of items at stake, small groups would never be asked about: ARI 0.67 on Banking77, for 0.74.
    at_stake = np.sqrt((grown.holds @ grown.twigs.sizes)[grown.sides].prod(axis=0))
    doubtful = np.flatnonzero(doubt > _SETTLED)
    load = np.zeros(len(grown.twigs.sizes), int)
    for decision in doubtful[np.argsort(-(doubt * at_stake)[doubtful], kind="stable")]:
        sides = grown.holds[grown.sides[:, decision]]
        if load[sides[0]].min() + load[sides[1]].min() >= _MOST_LOAD:
            continue
        members = [topics.typical_first(np.flatnonzero(side[grown.twigs.of_item])) for side in sides]
        if pair := _new_pair(members, shown[bears_on == decision]):
            pairs.append(pair)
            load += sides.any(axis=0)
        if len(pairs) == count:
            break
    return np.array(pairs, int).reshape(-1, 2)


def _controls(topics: Topics, asked: AskedPairs, shown: np.ndarray, count: int) -> list[tuple[int, int]]:
    """For the judge who gave the last answer, while it is open whether she always says the same."""
    twigs = Twigs.of(topics, len(asked))
    sided = twigs.one_sided(asked)
    if not len(asked) or not sided.is_open[judge := asked.worker[-1]]:
        return []
    fits = np.triu(controls(twigs.likeness[1], sided.habit[judge]), 1)
    ends = twigs.of_item[shown[shown.max(axis=1) < len(twigs.of_item)]]
    fits[ends.min(axis=1), ends.max(axis=1)] = False
    drawn = random_stream(len(shown), "controls").permutation(np.argwhere(fits))[:count]
    typical = {
        twig: int(topics.typical_first(np.flatnonzero(twigs.of_item == twig))[0]) for twig in drawn.flat
    }
    return [(typical[one], typical[other]) for one, other in drawn]


def _new_pair(members: list[np.ndarray], earlier: np.ndarray) -> tuple[int, int] | None:
    """The most typical item of each side. A check takes other items, since a judge may err on the same ones again."""
    one, other = (
        rows[np.argsort((rows[:, None] == earlier.ravel()).sum(axis=1), kind="stable")].tolist()
        for rows in members
    )
    taken = set(map(frozenset, earlier.tolist()))
    return next((pair for pair in product(one, other) if frozenset(pair) not in taken), None)
