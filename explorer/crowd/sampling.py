"""Random queries and simulated answers.

For one seed, a longer draw begins with the shorter one and every query keeps its random number. So a
small change of the budget or of the model changes few answers.
"""

import math
from itertools import chain, combinations

import numpy as np
import pandas as pd

from explorer.core import MAX_ANSWERS, MAX_ITEMS, MAX_QUERY_SIZE, InputError, check_whole
from explorer.crowd.answer_models import GROUPS, AnswerModel
from explorer.data.answers import Answers
from explorer.data.random_streams import random_stream


def sample_queries(n: int, size: int, count: int, seed: int = 0) -> np.ndarray:
    """Draw queries uniformly at random, with no set of items drawn twice.

    Time and memory grow with `count`, not with the number of possible queries.

    Parameters
    ----------
    n : the number of items.
    size : the number of items in a query.
    count : the number of queries.
    seed : fixes the random draws. With one seed, a longer draw begins with the shorter one.

    Returns
    -------
    A (count, size) array of item positions, from 0 to n - 1, in random order within each row.
    """
    check_whole("The size of a query", size, 2, MAX_QUERY_SIZE)
    possible = math.comb(check_whole("The number of items", n, 1, MAX_ITEMS), size)
    if check_whole("The number of queries", count, 0, MAX_ANSWERS) > possible:
        raise InputError(f"{n:,} items have only {possible:,} different queries of {size}, not {count:,}.")
    # Past half of all queries most draws would be repeats, so the rest is listed and shuffled.
    queries = _draw_distinct(n, size, min(count, possible // 2), possible, seed)
    if len(queries) == count:
        return queries
    rng = random_stream(seed, f"remaining queries of {size}")
    every = np.fromiter(chain.from_iterable(combinations(range(n), size)), np.int32).reshape(-1, size)
    return without_repeats(np.vstack([queries, rng.permuted(rng.permutation(every), axis=1)]))[:count]


def without_repeats(queries: np.ndarray) -> np.ndarray:
    """The first occurrence of each set of items."""
    return queries[~is_repeat(queries)]


def is_repeat(queries: np.ndarray) -> np.ndarray:
    """A mask of the rows whose set of items occurred in an earlier row."""
    return pd.DataFrame(np.sort(queries, axis=1)).duplicated().to_numpy()


def simulate_answers(labels: np.ndarray, queries: np.ndarray, model: AnswerModel, seed: int = 0) -> Answers:
    """Let a simulated crowd answer queries.

    Parameters
    ----------
    labels : (n,) each item's true cluster, from 0, or -1 for an outlier.
    queries : (m, 2) or (m, 3) item positions, such as those from `sample_queries`.
    model : how the crowd answers.
    seed : fixes the random draws.

    Returns
    -------
    The m answers, about items with the ids "0", "1" and so on.
    """
    labels, queries = np.asarray(labels), np.asarray(queries)
    if queries.ndim != 2 or queries.shape[1] not in GROUPS:
        raise InputError("The answer models take queries of 2 or 3 items.")
    size = queries.shape[1]
    cumulative = model.answer_probabilities(labels[queries], labels.max(initial=0) + 1).cumsum(axis=1)
    uniform = random_stream(seed, f"answers of {size}").random((len(queries), 1))
    chosen = (uniform * cumulative[:, -1:] >= cumulative[:, :-1]).sum(axis=1)
    return Answers(tuple(map(str, range(len(labels)))), queries, GROUPS[size][chosen])


def _draw_distinct(n: int, size: int, count: int, possible: int, seed: int) -> np.ndarray:
    if count == 0:
        return np.empty((0, size), np.int32)
    draws = int(-1.05 * possible * math.log1p(-count / possible)) + 16
    while True:
        rng = random_stream(seed, f"queries of {size}")
        queries = (rng.random((draws, size)) * (n - np.arange(size))).astype(np.int32)
        # Each number counts among the items that the columns before it left over.
        for column in range(size - 2, -1, -1):
            later = queries[:, column + 1 :]
            later += later >= queries[:, [column]]
        queries = without_repeats(queries)
        if len(queries) >= count:
            return queries[:count]
        draws *= 2
