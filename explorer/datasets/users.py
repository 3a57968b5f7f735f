"""Simulated users, by the recipe for the Song data in §4 of the Perception Embedded paper."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from explorer.core import InputError, check_probability, check_seed, check_whole, counted
from explorer.data.features import Features, Matrix, dense
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.inputs import as_features

_LEAST_GROUP_SIZE = 11
_POOL_SHARE = 2 / 3  # the paper draws 30 groups from 20 pairs of tags
_MOST_TAG_SETS = 200_000
_MOST_USERS = 10_000


def make_users(
    features: Features | np.ndarray,
    tags: pd.DataFrame,
    n_users: int = 10,
    groups: int = 3,
    tags_per_group: int = 2,
    seeds_per_group: int = 2,
    biased: float = 0.5,
    seed: int = 0,
) -> tuple[Seeds, pd.DataFrame]:
    """Simulate users who group items by tags.

    A group is all items that have each of a few tags, and has more than 10 of them. The tags are its name
    and its words. Users share groups, but no two have the same combination.

    Parameters
    ----------
    features : Features or array of shape (items, features)
    tags : DataFrame of shape (items, tags)
        0 and 1, or booleans, in the order of the features' rows.
    n_users, groups, tags_per_group, seeds_per_group : int
        How many users there are, and how many groups, tags and seeds each has.
    biased : float
        The share of users whose seeds are a random member and the members nearest to it, and so show only a
        corner of the group. At 0.5 it is every second user. The others pick members at random.
    seed : int
        The random seed.

    Returns
    -------
    seeds : Seeds
    truth : DataFrame
        `user,group,item`, a row for each true membership.
    """
    features = as_features(features)
    check_whole("The number of users", n_users, 1, _MOST_USERS)
    check_whole("The number of groups", groups, 1)
    check_whole("The number of tags a group", tags_per_group, 1)
    check_whole("The number of seeds a group", seeds_per_group, 1)
    check_probability("The share of biased users", biased)
    if len(tags) != len(features) or not tags.isin([0, 1, True, False]).to_numpy().all():
        raise InputError(f"Tags need a row of 0 and 1 for each of the {len(features):,} items.")
    # Two streams, so that `biased` changes the seeds and leaves the groups as they are.
    for_groups, for_seeds = np.random.default_rng(check_seed(seed)).spawn(2)
    has = tags.to_numpy(bool)
    usable = _tag_sets(has, tags_per_group, max(_LEAST_GROUP_SIZE, seeds_per_group))
    matrix, items = features.scaled(), features.items

    seeds, truth = [], []
    for number, chosen in enumerate(_combinations(len(usable), n_users, groups, for_groups)):
        user = f"user{number + 1:0{len(str(n_users))}}"
        is_biased = int((number + 1) * biased + 1e-9) > int(number * biased + 1e-9)
        for columns in (usable[at] for at in chosen):
            name = " ".join(str(tags.columns[column]) for column in columns)
            members = np.flatnonzero(has[:, columns].all(axis=1))
            examples = for_seeds.choice(members, seeds_per_group, replace=False)
            if is_biased:
                examples = _nearest_first(matrix, members, examples[0])[:seeds_per_group]
            seeds += [(user, name, items[row], name) for row in examples]
            truth += [(user, name, items[row]) for row in members]
    return Seeds(pd.DataFrame(seeds, columns=[*MEMBERSHIP, "words"])), pd.DataFrame(truth, columns=MEMBERSHIP)


def _tag_sets(has: np.ndarray, size: int, least_items: int) -> list[list[int]]:
    common = np.flatnonzero(has.sum(axis=0) >= least_items).tolist()
    if comb(len(common), size) > _MOST_TAG_SETS:
        raise InputError(f"{len(common):,} tags give too many sets of {size}. Use fewer tags.")
    sets = map(list, combinations(common, size))
    return [columns for columns in sets if has[:, columns].all(axis=1).sum() >= least_items]


def _combinations(available: int, n_users: int, groups: int, rng: np.random.Generator) -> list[list[int]]:
    """Each user's groups, from a pool small enough that groups recur."""
    if comb(available, groups) < n_users:
        raise InputError(
            f"The tags give {counted(available, 'group')} with enough items: too few for "
            f"{counted(n_users, 'different user')} with {counted(groups, 'group')} each."
        )
    size = max(groups, round(_POOL_SHARE * n_users * groups))
    while comb(size, groups) < n_users:
        size += 1
    pool = rng.permutation(available)[:size]
    drawn: dict[frozenset[int], list[int]] = {}
    while len(drawn) < n_users:
        chosen = rng.choice(pool, groups, replace=False).tolist()
        drawn.setdefault(frozenset(chosen), chosen)
    return list(drawn.values())


def _nearest_first(matrix: Matrix, members: np.ndarray, row: int) -> np.ndarray:
    rows, centre = matrix[members], dense(matrix[[row]])
    return members[np.argsort((rows * rows).sum(axis=1) - 2 * rows @ centre[0], kind="stable")]
