"""Comparisons of the perception methods: Table 1, Figure 3, and checks that need no truth."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from explorer.core import (
    InputError,
    Progress,
    check_dense_size,
    check_seed,
    check_whole,
    no_progress,
    progress_between,
)
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.own_methods import Method, method_names
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.inputs import as_features, as_hints
from explorer.metrics import FScore, f_score
from explorer.perception.descriptions import with_example_items
from explorer.perception.grouping import truth_masks
from explorer.perception.link_seeds import apply_constraints, as_seeds
from explorer.perception.method_table import METHODS, PERCEPTION_METHODS, TABLE_1, find_method
from explorer.perception.methods import perceive
from explorer.perception.problem import DEFAULT_SETTINGS, GroupingProblem, Settings

NUMBERED = "default, group numbers"
"""The default method without the words, which shows what they add."""
LABELS = {name: method.label for name, method in PERCEPTION_METHODS.items()} | {
    NUMBERED: "Default, numbers for words"
}
_OTHERS = (name for name, method in PERCEPTION_METHODS.items() if method.compared)
COMPARED = tuple(dict.fromkeys((*TABLE_1, "default", NUMBERED, *_OTHERS)))
SEED_SETS = 30
_MOST_FOLDS = 5


def compared_methods(methods: Sequence[Method]) -> dict[str, Method]:
    """A comparison's rows, by name. Functions alone are compared with all of our methods."""
    if not isinstance(methods, list | tuple) or not methods:
        raise InputError("methods needs a list of one or more methods.")
    chosen = [m if callable(m) or m == NUMBERED else find_method(m).name for m in methods]
    chosen = list(dict.fromkeys([*chosen, *COMPARED] if all(map(callable, chosen)) else chosen))
    return dict(zip(method_names(chosen, METHODS), chosen, strict=True))


def iter_comparison(
    features: Features,
    hints: Seeds | Constraints,
    truth: pd.DataFrame,
    *,
    methods: Sequence[Method] = COMPARED,
    user: str | None = None,
    k: int | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    count_seeds: bool = False,
    pool: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Iterator[pd.DataFrame]:
    """The table of `compare_methods`, each time that it has gained a row."""
    features = as_features(features)
    hints = as_hints(hints, features)
    check_dense_size(len(features), "The comparison of methods")
    seeds = as_seeds(features, hints, k, seed)
    masks = truth_masks(truth, features.items, seeds.users if user is None else [_check_user(user, seeds)])
    rows, pooled, seed, compared = [], {}, check_seed(seed), compared_methods(methods)
    for index, (owner, mask) in enumerate(masks.items()):
        problem = GroupingProblem(features, seeds.of_user(owner), settings, seed, overlap=seeds.overlap)
        for step, (name, method) in enumerate(compared.items()):
            progress((index + step / len(compared)) / len(masks), f"Scoring {name}")
            if method == NUMBERED:
                nameless = problem.seeds.numbered().table.assign(group=problem.seeds.group_of_row)
                members = perceive(features, nameless, overlap=seeds.overlap, seed=seed).members
            elif pool and "pool" in find_method(method).settings:
                if name not in pooled:
                    pooled[name] = perceive(features, seeds, method, settings=settings, seed=seed).members
                members = pooled[name][:, seeds.groups["user"] == owner]
            else:
                members = find_method(method).solve(problem).members
            if isinstance(hints, Constraints):
                members = apply_constraints(features, problem.seeds, members)
            rows.append((name, owner, *_score(mask.to_numpy(), members, problem, count_seeds)))
            yield pd.DataFrame(rows, columns=["method", "user", "recall", "precision", "f"])


def compare_methods(
    features: Features, hints: Seeds | Constraints, truth: pd.DataFrame, **options: Any
) -> pd.DataFrame:
    """Score the perception methods against the true groups, for at most 5,000 items.

    Parameters
    ----------
    features, hints
        As for `perceive`.
    truth : DataFrame
        `[user,]group,item`. No method sees it.
    **options
        `methods` lists those to score, as `perceive` takes them; a list of only your own functions is scored
        beside all of ours. `user` scores that user alone, though the default method still pools everyone's seeds.
        `count_seeds` scores the seeds too. `k`, `settings`, `pool`, `seed` and `progress` are as for `perceive`.

    Returns
    -------
    DataFrame
        `method,user,recall,precision,f`, a row for each method and user.
    """
    return deque(iter_comparison(features, hints, truth, **options), maxlen=1)[0]


def held_out_seeds(
    features: Features,
    hints: Seeds | Constraints,
    method: Method = "default",
    *,
    user: str | None = None,
    k: int | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    leave_out: bool = False,
    pool: bool = True,
    overlap: bool | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Check a method without a truth: hide one seed of each group at a time, and see whether it returns.

    Parameters
    ----------
    features, hints, method, k, settings, leave_out, pool, overlap, seed, progress
        As for `perceive`.
    user : str, optional
        Whose seeds to hide; by default everyone's.

    Returns
    -------
    DataFrame
        `user,held_out,recovered,chance`. `held_out` counts the hidden seeds, up to five a group; a group's only
        seed is never hidden. `recovered` is the share that returned, and `chance` the share of all other items
        that those groups took in.
    """
    features, pools = as_features(features), "pool" in find_method(method).settings
    seeds = as_seeds(features, as_hints(hints, features), k, seed)
    users = seeds.users if user is None else [_check_user(user, seeds)]
    if user is not None and not (pool and pools):
        seeds = seeds.of_user(user)
    folds = _folds(seeds, users)
    trials: list[tuple[str, bool, float]] = []
    for index, hidden in enumerate(folds):
        part = progress_between(progress, index / len(folds), (index + 1) / len(folds))
        rest = seeds.take(~hidden)
        found = perceive(
            features,
            rest,
            method,
            settings=settings,
            leave_out=leave_out,
            pool=pool,
            overlap=seeds.overlap if overlap is None else overlap,
            seed=seed,
            progress=part,
        )
        tested = seeds.table.loc[hidden, MEMBERSHIP].drop_duplicates()
        columns = pd.MultiIndex.from_frame(found.groups).get_indexer(
            pd.MultiIndex.from_frame(tested[["user", "group"]])
        )
        given = found.seeded.sum(axis=0)
        chance = ((found.members.sum(axis=0) - given) / (len(features) - given).clip(1))[columns]
        back = found.members[features.positions(tested["item"], "The seeds"), columns]
        trials += zip(tested["user"], back, chance, strict=True)
    table = pd.DataFrame(trials, columns=["user", "recovered", "chance"]).set_index("user").astype(float)
    means = table.groupby("user").mean().reindex(users)
    means.insert(0, "held_out", table.index.value_counts().reindex(users, fill_value=0))
    return means.reset_index()


def over_seed_sets(
    features: Features,
    seeds: Seeds,
    truth: pd.DataFrame,
    user: str | None = None,
    methods: Sequence[Method] = ("okm*", "lpe+okm*", "npe+okm*", "default"),
    count: int = SEED_SETS,
    seed: int = 0,
    progress: Progress = no_progress,
    *,
    settings: Settings = DEFAULT_SETTINGS,
    count_seeds: bool = False,
    pool: bool = True,
) -> Iterator[pd.DataFrame]:
    """Figure 3b, as a growing table `method,seed_set,f`: the user's words, with seeds redrawn from the truth."""
    features, chosen = as_features(features), [find_method(name) for name in methods]
    for method in chosen:
        method.check_size(len(features))
    user, overlap, seeds = _check_user(user, seeds), seeds.overlap, with_example_items(features, seeds)
    own, others = seeds.of_user(user), seeds.table[seeds.table["user"] != user]
    mask = truth_masks(truth, features.items, [user])[user]
    sources = _true_groups(GroupingProblem(features, own), mask)
    rng, rows, group_of_row = np.random.default_rng(check_seed(seed)), [], own.group_of_row
    for seed_set in range(check_whole("The number of seed sets", count, 1)):
        progress(seed_set / count, f"Seed set {seed_set + 1} of {count}")
        items = own.table["item"].to_numpy(object, copy=True)
        for group, source in sources.items():
            places = np.flatnonzero(group_of_row == group)
            drawn = rng.choice(source, len(places), replace=len(places) > len(source))
            items[places] = [features.items[row] for row in drawn]
        problem = GroupingProblem(
            features, Seeds(own.table.assign(item=items)), settings, seed, overlap=overlap
        )
        for method in chosen:
            given = problem
            if pool and "pool" in method.settings:
                given = GroupingProblem(
                    features, Seeds(pd.concat([problem.seeds.table, others])), settings, seed, overlap=overlap
                )
            members = method.solve(given).members[:, : len(own.groups)]
            rows.append((method.name, seed_set, _score(mask.to_numpy(), members, problem, count_seeds).f))
        yield pd.DataFrame(rows, columns=["method", "seed_set", "f"])


def word_features(
    features: Features,
    seeds: Seeds,
    user: str | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    most: int = 8,
) -> pd.DataFrame:
    """`word,feature,weight`: the `most` features that raise each of a user's words most, according to LPE.

    A weight is the rise in the word's score for one standard deviation of the feature.
    """
    features = as_features(features)
    problem = GroupingProblem(features, seeds.of_user(_check_user(user, seeds)), settings)
    words = problem.perception[1] if problem.has_vectors else problem.seeds.groups["group"]
    rows = [
        (str(word), features.names[column], weights[column])
        for word, weights in zip(words, problem.standardised_weights.T, strict=True)
        for column in np.argsort(-weights, kind="stable")[:most]
        if weights[column] > 1e-9
    ]
    return pd.DataFrame(rows, columns=["word", "feature", "weight"])


def _check_user(user: str | None, seeds: Seeds) -> str:
    """The user, or without one the first."""
    if user is None:
        return seeds.users[0]
    if user not in seeds.users:
        raise InputError(f"User {user!r} gave no seeds. The first who did is {seeds.users[0]!r}.")
    return user


def _score(truth: np.ndarray, members: np.ndarray, problem: GroupingProblem, count_seeds: bool) -> FScore:
    kept = count_seeds | ~problem.given.any(axis=1)
    return f_score(truth[kept], members[kept])


def _folds(seeds: Seeds, users: list[str]) -> list[np.ndarray]:
    """Masks of seed rows to hide. An item leaves all of a user's groups at once, and no group is left empty."""
    keys = list(zip(seeds.table["user"], seeds.table["item"], strict=True))
    groups_of: dict[tuple[str, str], set[int]] = {}
    for key, group in zip(keys, seeds.group_of_row, strict=True):
        if key[1]:
            groups_of.setdefault(key, set()).add(group)
    sizes = np.bincount([group for groups in groups_of.values() for group in groups])
    busy: list[set[int]] = [set() for _ in range(_MOST_FOLDS)]
    fold_of = {}
    for key, groups in groups_of.items():
        free = [fold for fold, taken in enumerate(busy) if not taken & groups]
        if key[0] in users and free and sizes[list(groups)].min() > 1:
            fold_of[key] = free[0]
            busy[free[0]] |= groups
    return [np.array([fold_of.get(key) == fold for key in keys]) for fold, taken in enumerate(busy) if taken]


def _true_groups(problem: GroupingProblem, truth: pd.DataFrame) -> dict[int, np.ndarray]:
    """The true members of each seeded group. Groups are matched by their seeds, and by name in a tie."""
    shared = problem.seeded.T.astype(float) @ truth.to_numpy()
    same_name = problem.seeds.groups["group"].to_numpy()[:, None] == truth.columns.to_numpy()
    pairs = zip(*linear_sum_assignment(shared + 0.5 * same_name, maximize=True), strict=True)
    return {group: np.flatnonzero(truth.iloc[:, column]) for group, column in pairs}
