"""The first queries of a study, when nothing is known about the items."""

import math
from collections import Counter
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import MAX_ANSWERS, MAX_ITEMS, InputError, check_whole
from explorer.crowd.sampling import is_repeat, without_repeats
from explorer.data.answers import ITEM_COLUMNS
from explorer.data.random_streams import random_stream
from explorer.inputs import as_item_table


def first_batch(items: Any, count: int, size: int, seed: int = 0) -> pd.DataFrame:
    """Choose the first queries of a study: random, distinct, and showing all items equally often.

    The numbers of times that two items are shown differ by at most one.

    Parameters
    ----------
    items : the items' ids, all distinct.
    count : the number of queries.
    size : the number of items in a query, 2 or 3.
    seed : fixes the random draws.

    Returns
    -------
    A table of `count` rows in random order, with ids in the columns `item_a`, `item_b` and, for 3, `item_c`.

    Examples
    --------
    >>> first_batch(list("abcdef"), 4, 3).stack().value_counts().tolist()
    [2, 2, 2, 2, 2, 2]
    """
    if not isinstance(items, list | tuple | range | np.ndarray | pd.Index | pd.Series):
        items = as_item_table(items).index
    ids = np.array([str(item) for item in items], dtype=object)
    check_whole("The size of a query", size, 2, 3)
    n = check_whole("The number of items", len(ids), size, MAX_ITEMS)
    if (twice := ids[pd.Index(ids).duplicated()]).size:
        raise InputError(f"Item {twice[0]!r} is listed twice. Ids must be distinct.")
    possible = math.comb(n, size)
    if check_whole("The number of queries", count, 1, MAX_ANSWERS) > possible:
        raise InputError(f"{n:,} items have only {possible:,} different queries of {size}, not {count:,}.")
    rng = random_stream(seed, f"first batch of {size}")
    queries = _even_queries(n, size, min(count, possible - count), rng)
    if len(queries) < count:  # past half of all queries, it is easier to choose those that are left out
        every = np.fromiter(chain.from_iterable(combinations(range(n), size)), np.int64).reshape(-1, size)
        queries = without_repeats(np.vstack([queries, every]))[len(queries) :]
    queries = rng.permuted(rng.permutation(queries), axis=1)
    return pd.DataFrame(ids[queries], columns=list(ITEM_COLUMNS[:size]))


def _even_queries(n: int, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Cut shuffled lists of all items into queries, then repair bad ones by swaps, which keep each item's count."""
    shuffles = rng.permuted(np.tile(np.arange(n), (math.ceil(count * size / n), 1)), axis=1)
    queries = np.sort(shuffles.ravel()[: count * size].reshape(count, size), axis=1)
    to_check = np.flatnonzero(is_repeat(queries) | (np.diff(queries) == 0).any(axis=1)).tolist()
    if not to_check:
        return queries
    rows = list(map(tuple, queries.tolist()))
    uses = Counter(rows)

    def is_bad(row: tuple[int, ...]) -> bool:
        return uses[row] > 1 or len(set(row)) < size

    while to_check:
        one, other = to_check[-1], int(rng.integers(count))
        if not is_bad(rows[one]):
            to_check.pop()
        elif one != other:
            old, (give, take) = (rows[one], rows[other]), rng.integers(size, size=2)
            left, right = map(list, old)
            left[give], right[take] = right[take], left[give]
            new = tuple(sorted(left)), tuple(sorted(right))
            uses.subtract(old)
            uses.update(new)
            if all(map(is_bad, new)):
                uses.subtract(new)
                uses.update(old)
            else:  # passing the fault on is allowed, or small designs could get stuck
                rows[one], rows[other] = new
                to_check.append(other)
    return np.array(rows)
