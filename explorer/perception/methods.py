"""Every method by name, and `perceive`, which runs one."""

from typing import Any

import numpy as np
import pandas as pd

from explorer.core import (
    InputError,
    Progress,
    check_choice,
    check_dense_size,
    check_seed,
    counted,
    no_progress,
)
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.perception.baselines.ccskl import seeded_ccskl
from explorer.perception.baselines.moc import seeded_moc
from explorer.perception.baselines.okm import seeded_okm, unseeded_okm
from explorer.perception.baselines.sec import seeded_sec
from explorer.perception.baselines.space import Space
from explorer.perception.baselines.spreading import spread_labels
from explorer.perception.default import group_by_default
from explorer.perception.grouping import Grouping
from explorer.perception.link_seeds import seeds_from_links
from explorer.perception.problem import DEFAULT_SETTINGS, Problem, Settings

_SEEDED = {"okm*": seeded_okm, "sec*": seeded_sec, "ccskl*": seeded_ccskl, "moc*": seeded_moc}
TABLE_1 = tuple(embedding + name for name in _SEEDED for embedding in ("", "lpe+", "npe+"))
"""The rows of the paper's Table 1, in its order."""
METHODS = ("default", "okm", *TABLE_1, "label-spreading", "everything")
_ALIASES = {name.rstrip("*"): name for name in TABLE_1 if name != "okm*"} | {"seeded-okm": "okm*"}


def perceive(
    features: Features | Any,
    hints: Seeds | Constraints | pd.DataFrame,
    method: str = "default",
    *,
    k: int | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    leave_out: bool = False,
    pool: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Grouping:
    """Each user's groups, which may overlap. Seeds stay in their groups, and every link is honoured.

    `features` may also be an array or a table. Constraints need the number of groups, `k`. `settings` are for
    LPE and NPE. `leave_out` (items that resemble no group) and `pool` (users' seeds) are for the default.

    >>> seeds = pd.DataFrame({"group": ["low", "high"], "item": [0, 3]})
    >>> perceive([[0], [1], [8], [9]], seeds, "okm*").to_frame()["group"].tolist()
    ['low', 'low', 'high', 'high']
    """
    method, features, hints = method_name(method), as_features(features), as_hints(hints)
    if leave_out and method != "default":
        raise InputError(f"Only the default method can leave items out, and {method} cannot.")
    check_size(method, len(features))
    seeds = as_seeds(features, hints, k, seed)
    owners, notes = seeds.groups["user"].to_numpy(), []
    if isinstance(hints, Constraints):
        notes += [note for note in seeds.notes if note not in hints.notes]
    elif k is not None and (seeds.groups["user"].value_counts() != k).any():
        notes.append(f"k = {k} was not used: the seeds say which groups there are.")
    if method == "default":
        found = group_by_default(features, seeds, pool=pool, seed=seed, progress=progress)
        members = found.members & ~found.resembles_none if leave_out else found.members
        notes += found.notes
    else:
        members, wordless = np.zeros((len(features), len(owners)), bool), 0
        for index, user in enumerate(seeds.users):
            progress(index / len(seeds.users), f"Grouping by {method}")
            problem = Problem(features, seeds.of_user(user), settings)
            members[:, owners == user] = solve(problem, method, seed)
            wordless += not problem.has_vectors
        if wordless and "+" in method:
            notes.append(
                f"{counted(wordless, 'user')} gave no perception vectors, so group numbers stood in."
            )
    if method != "default" and (lone := int((seeds.groups["user"].value_counts() == 1).sum())):
        notes.append(f"{counted(lone, 'user')} gave one group only, and {method} puts every item in it.")
    members = honour(features, seeds, members, exactly=isinstance(hints, Constraints))
    progress(1.0, "Done")
    return Grouping(features.items, members, seeds, method, tuple(notes))


def solve(problem: Problem, method: str, seed: int) -> np.ndarray:
    """One user's (items, groups) mask by any method but the default."""
    if method == "everything" or problem.seeded.shape[1] == 1:
        return np.ones_like(problem.seeded)
    if method == "okm":
        return unseeded_okm(Space(problem.plain.compact), problem.seeded, seed)
    if method == "label-spreading":
        return spread_labels(problem.plain, problem.seeded)
    embedding, _, name = method.rpartition("+")
    return _SEEDED[name](getattr(problem, embedding or "augmented"), problem.seeded)


def honour(features: Features, seeds: Seeds, members: np.ndarray, exactly: bool) -> np.ndarray:
    """Put seeds in their groups and, if `exactly`, in no other group of their user: that satisfies all links."""
    rows, members = features.positions(seeds.table["item"], "The seeds"), members.copy()
    if exactly:
        owners = seeds.groups["user"].to_numpy()
        for user, own in seeds.table.groupby("user").indices.items():
            members[np.ix_(rows[own], owners == user)] = False
    members[rows, seeds.group_of_row] = True
    return members


def method_name(name: str) -> str:
    """The spelling in `METHODS`. Case is ignored, and so is a missing star, but "okm" is the unseeded one."""
    plain = "".join(str(name).lower().split()).replace("_", "-")
    return check_choice("The method", _ALIASES.get(plain, plain), METHODS)


def check_size(method: str, n_items: int) -> None:
    if any(part in method for part in ("npe", "sec", "ccskl", "spreading")):
        check_dense_size(n_items, f"Unlike the default method, {method}")


def as_features(features: Any) -> Features:
    """A table's ids are its column `item`, or else its index; a lone column `text` holds texts."""
    if not isinstance(features, pd.DataFrame):
        return features if isinstance(features, Features) else Features(features)
    table = features.set_index("item") if "item" in features else features
    if list(table) == ["text"]:
        return Features.from_texts(table["text"].fillna("").astype(str).tolist(), tuple(table.index))
    return Features(table.to_numpy(), tuple(table.index), tuple(table.columns))


def as_hints(hints: Any) -> Seeds | Constraints:
    if isinstance(hints, pd.DataFrame):
        return Constraints(hints) if "item_a" in hints else Seeds(hints)
    if not isinstance(hints, Seeds | Constraints):
        raise InputError(f"Give Seeds, Constraints or a table of either, not a {type(hints).__name__}.")
    return hints


def as_seeds(features: Features, hints: Seeds | Constraints, k: int | None, seed: int) -> Seeds:
    seed = check_seed(seed)
    return hints if isinstance(hints, Seeds) else seeds_from_links(features, hints, k, seed)
