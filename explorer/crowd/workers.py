"""Simulated crowds whose workers differ: in skill, in bias, in pace, and in whether they look at all."""

import math
from dataclasses import replace
from numbers import Real

import numpy as np
from scipy.special import gammaln, softmax

from explorer.core import MAX_ANSWERS, InputError, check_probability, check_whole
from explorer.crowd.answer_models import EDGES, GROUPS, AnswerModel
from explorer.crowd.designs import DOGS3_SECONDS
from explorer.crowd.sampling import simulate_answers
from explorer.data.answers import EMPTY, Answers
from explorer.data.random_streams import random_stream

_SKILL_SPREAD, _BIAS_SPREAD = 0.5, 1.0  # standard deviations of log skill and of bias at unevenness 1
_PACE_SPREAD, _TIME_SPREAD, _CLICKER_PACE = 0.25, 0.3, 0.4


def simulate_crowd(
    labels: np.ndarray,
    queries: np.ndarray,
    model: AnswerModel,
    *,
    per_worker: int = 20,
    random_share: float = 0.0,
    unevenness: float = 0.0,
    seed: int = 0,
) -> Answers:
    """Answers to (m, 2) or (m, 3) queries, with workers and seconds. Each worker takes the next `per_worker`.

    Each worker is a random clicker ("clicker_7") with the chance `random_share`. The others ("worker_8") give an
    answer with a chance proportional to  Pr(answer)^skill · exp(bias · pairs called the same),  where `unevenness`,
    from 0 to 1, spreads skill around 1 and bias around 0. With both at 0 the answers are `simulate_answers`' own.
    For one seed, more queries leave the earlier answers and workers as they were.

    >>> simulate_crowd(np.array([0, 0, 1]), np.array([[0, 1], [1, 2]]), AnswerModel(), per_worker=1).worker_ids
    ('worker_1', 'worker_2')
    """
    check_whole("The number of answers a worker", per_worker, 1)
    check_probability("The share of random clickers", random_share)
    check_probability("The unevenness", unevenness)
    labels, plain = np.asarray(labels), simulate_answers(labels, queries, model, seed)
    size, workers = plain.queries.shape[1], np.arange(len(plain)) // per_worker
    count = math.ceil(len(plain) / per_worker)
    skill, bias, pace = random_stream(seed, "workers' traits").normal(size=(count, 3))[workers].T[:, :, None]
    is_clicker = random_stream(seed, "random clickers").random(count) < random_share

    chances = model.answer_probabilities(labels[plain.queries], labels.max(initial=0) + 1)
    chances = chances ** np.exp(unevenness * _SKILL_SPREAD * skill)
    chances *= np.exp(unevenness * _BIAS_SPREAD * bias * EDGES[size].sum(axis=1))
    chances[is_clicker[workers]] = 1
    cumulative = chances.cumsum(axis=1)
    luck = random_stream(seed, f"answers of {size}").random((len(plain), 1))
    chosen = (luck * cumulative[:, -1:] >= cumulative[:, :-1]).sum(axis=1)

    noise = random_stream(seed, f"seconds of {size}").normal(size=len(plain))
    slowness = np.exp(
        _PACE_SPREAD * pace[:, 0] + _TIME_SPREAD * noise - (_PACE_SPREAD**2 + _TIME_SPREAD**2) / 2
    )
    seconds = DOGS3_SECONDS[size - 2] * slowness * np.where(is_clicker[workers], _CLICKER_PACE, 1)
    names = tuple(f"{'clicker' if clicks else 'worker'}_{at + 1}" for at, clicks in enumerate(is_clicker))
    return replace(
        plain, groups=GROUPS[size][chosen], workers=workers, worker_ids=names, seconds=seconds.round(2)
    )


def with_random_clickers(answers: Answers, ratio: float = 1.0, seed: int = 0) -> Answers:
    """Adds `ratio` times as many workers ("clicker_…"), who pick any grouping of new random queries with equal chance.

    Each copies a present worker's number and sizes of queries. Answers without a worker column grow by `ratio` times
    their number, and stay without one.
    """
    if not isinstance(ratio, Real) or not 0 <= ratio * max(len(answers), 1) <= MAX_ANSWERS:
        raise InputError(
            f"The ratio of clickers must be 0 or more and add at most {MAX_ANSWERS:,} answers, not {ratio}."
        )
    rng = random_stream(seed, "added clickers")
    owners = np.arange(len(answers)) if answers.workers is None else answers.workers
    loads = np.unique(owners, return_counts=True)[1]
    rows_of = np.split(np.argsort(owners, kind="stable"), loads.cumsum()[:-1])
    copied = np.resize(rng.permutation(len(loads)), round(ratio * len(loads)))
    if not len(copied):
        return answers
    sizes = answers.sizes[np.concatenate([rows_of[worker] for worker in copied])]
    queries, groups = np.full((2, len(sizes), sizes.max()), EMPTY)
    asked = np.flatnonzero(answers.times_shown)
    for size in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        queries[rows, :size] = asked[_random_queries(rng, len(asked), size, len(rows))]
        groups[rows, :size] = _random_groupings(rng, size, len(rows))
    if answers.workers is None:
        return answers.followed_by(Answers(answers.items, queries, groups))
    taken = set(answers.worker_ids)
    names = [name for at in range(len(copied) + len(taken)) if (name := f"clicker_{at + 1}") not in taken]
    workers = np.repeat(np.arange(len(copied)), loads[copied])
    return answers.followed_by(Answers(answers.items, queries, groups, workers, tuple(names[: len(copied)])))


def _random_queries(rng: np.random.Generator, n: int, size: int, count: int) -> np.ndarray:
    """Unlike `sample_queries`, these may repeat, so any number can be drawn."""
    queries = rng.integers(n - np.arange(size), size=(count, size))
    for column in range(size - 2, -1, -1):
        later = queries[:, column + 1 :]
        later += later >= queries[:, [column]]
    return queries


def _random_groupings(rng: np.random.Generator, size: int, count: int) -> np.ndarray:
    """Uniform over partitions (Stam, 1983): throw the items into u urns, with Pr(u) ∝ u^size / u!."""
    urns = np.arange(1, 50)
    chosen = rng.choice(urns, (count, 1), p=softmax(size * np.log(urns) - gammaln(urns + 1)))
    return rng.integers(chosen, size=(count, size))
