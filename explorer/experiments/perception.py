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
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.metrics import FScore, f_score
from explorer.perception.grouping import Grouping, truth_masks
from explorer.perception.methods import (
    TABLE_1,
    as_features,
    as_hints,
    as_seeds,
    check_size,
    honour,
    method_name,
    perceive,
    solve,
)
from explorer.perception.problem import DEFAULT_SETTINGS, Problem, Settings

NUMBERED = "default, group numbers"
COMPARED = (*TABLE_1, "default", NUMBERED, "label-spreading", "everything")
_MOST_FOLDS = 5


def iter_comparison(
    features: Features,
    hints: Seeds | Constraints,
    truth: pd.DataFrame,
    *,
    user: str | None = None,
    k: int | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    count_seeds: bool = False,
    pool: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Iterator[pd.DataFrame]:
    """A growing table `method,user,recall,precision,f` of all methods, for one user or each in turn.

    The default pools the seeds of all users either way.
    """
    features, hints = as_features(features), as_hints(hints)
    check_dense_size(len(features), "The comparison of methods")
    seeds = as_seeds(features, hints, k, seed)
    masks = truth_masks(truth, features.items, seeds.users if user is None else [_known(user, seeds)])
    rows = []
    defaults: dict[str, Grouping] = {}
    for index, (name, mask) in enumerate(masks.items()):
        problem = Problem(features, seeds.of_user(name), settings)
        for step, method in enumerate(COMPARED):
            progress((index + step / len(COMPARED)) / len(masks), f"Scoring {method}")
            if method in ("default", NUMBERED):
                if method not in defaults:
                    given = seeds.numbered() if method == NUMBERED else seeds
                    together = pool and method != NUMBERED
                    given = given if together or user is None else given.of_user(user)
                    defaults[method] = perceive(features, given, pool=together, seed=seed)
                members = defaults[method].members[:, defaults[method].groups["user"] == name]
            else:
                members = solve(problem, method, seed)
            if isinstance(hints, Constraints):
                members = honour(features, problem.seeds, members, exactly=True)
            rows.append((method, name, *_score(mask.to_numpy(), members, problem, count_seeds)))
            yield pd.DataFrame(rows, columns=["method", "user", "recall", "precision", "f"])


def compare_methods(
    features: Features, hints: Seeds | Constraints, truth: pd.DataFrame, **options: Any
) -> pd.DataFrame:
    """The finished table of `iter_comparison`, which takes the same options."""
    return deque(iter_comparison(features, hints, truth, **options), maxlen=1)[0]


def held_out_seeds(
    features: Features,
    hints: Seeds | Constraints,
    method: str = "default",
    *,
    user: str | None = None,
    k: int | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    leave_out: bool = False,
    pool: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """`user,held_out,recovered,chance`: hide one seed of each group at a time, and see whether it returns.

    `held_out` counts the hidden seeds, up to five a group; a group's only seed is never hidden. `recovered` is
    the share that returned, and `chance` the share of all other items that those groups took in.
    """
    features, method = as_features(features), method_name(method)
    seeds = as_seeds(features, as_hints(hints), k, seed)
    users = seeds.users if user is None else [_known(user, seeds)]
    if user is not None and not (method == "default" and pool):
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
            seed=seed,
            progress=part,
        )
        tested = seeds.table.loc[hidden, MEMBERSHIP].drop_duplicates()
        columns = pd.MultiIndex.from_frame(found.groups).get_indexer(
            pd.MultiIndex.from_frame(tested[["user", "group"]])
        )
        given = (
            rest.table.drop_duplicates(MEMBERSHIP).groupby(["user", "group"], sort=False).size().to_numpy()
        )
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
    methods: Sequence[str] = ("okm*", "lpe+okm*", "npe+okm*", "default"),
    count: int = 30,
    seed: int = 0,
    progress: Progress = no_progress,
    *,
    settings: Settings = DEFAULT_SETTINGS,
    count_seeds: bool = False,
    pool: bool = True,
) -> Iterator[pd.DataFrame]:
    """Figure 3b, as a growing table `method,seed_set,f`: the user's words, with seeds redrawn from the truth."""
    features, methods = as_features(features), [method_name(method) for method in methods]
    for method in methods:
        check_size(method, len(features))
    user = seeds.users[0] if user is None else _known(user, seeds)
    own, others = seeds.of_user(user), seeds.table[seeds.table["user"] != user]
    mask = truth_masks(truth, features.items, [user])[user]
    sources = _true_groups(Problem(features, own, settings), mask)
    rng, rows, group_of_row = np.random.default_rng(check_seed(seed)), [], own.group_of_row
    for seed_set in range(check_whole("The number of seed sets", count, 1)):
        progress(seed_set / count, f"Seed set {seed_set + 1} of {count}")
        items = own.table["item"].to_numpy(object, copy=True)
        for group, source in sources.items():
            places = np.flatnonzero(group_of_row == group)
            drawn = rng.choice(source, len(places), replace=len(places) > len(source))
            items[places] = [features.items[row] for row in drawn]
        problem = Problem(features, Seeds(own.table.assign(item=items)), settings)
        for method in methods:
            if method == "default":
                given = Seeds(pd.concat([problem.seeds.table, others])) if pool else problem.seeds
                members = perceive(features, given, seed=seed).members[:, : len(own.groups)]
            else:
                members = solve(problem, method, seed)
            rows.append((method, seed_set, _score(mask.to_numpy(), members, problem, count_seeds).f))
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
    problem = Problem(
        features, seeds.of_user(seeds.users[0] if user is None else _known(user, seeds)), settings
    )
    words = problem.perception[1] if problem.has_vectors else problem.seeds.groups["group"]
    rows = [
        (str(word), features.names[column], weights[column])
        for word, weights in zip(words, problem.reliance.T, strict=True)
        for column in np.argsort(-weights, kind="stable")[:most]
        if weights[column] > 1e-9
    ]
    return pd.DataFrame(rows, columns=["word", "feature", "weight"])


def _known(user: str, seeds: Seeds) -> str:
    if user not in seeds.users:
        raise InputError(f"User {user!r} gave no seeds. The first who did is {seeds.users[0]!r}.")
    return user


def _score(truth: np.ndarray, members: np.ndarray, problem: Problem, count_seeds: bool) -> FScore:
    kept = count_seeds | ~problem.seeded.any(axis=1)
    return f_score(truth[kept], members[kept])


def _folds(seeds: Seeds, users: list[str]) -> list[np.ndarray]:
    """Masks of seed rows to hide. An item leaves all of a user's groups at once, and no group is left empty."""
    keys = list(zip(seeds.table["user"], seeds.table["item"], strict=True))
    groups_of: dict[tuple[str, str], set[int]] = {}
    for key, group in zip(keys, seeds.group_of_row, strict=True):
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


def _true_groups(problem: Problem, truth: pd.DataFrame) -> dict[int, np.ndarray]:
    """The true members of each seeded group. Groups are matched by their seeds, and by name in a tie."""
    shared = problem.seeded.T.astype(float) @ truth.to_numpy()
    same_name = problem.seeds.groups["group"].to_numpy()[:, None] == truth.columns.to_numpy()
    pairs = zip(*linear_sum_assignment(shared + 0.5 * same_name, maximize=True), strict=True)
    return {group: np.flatnonzero(truth.iloc[:, column]) for group, column in pairs}
