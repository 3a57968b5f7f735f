"""What the `perception` page works on: an example or uploaded files, and the seeds picked on its map."""

import json
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.datasets import make_digit_users
from explorer.perception.grouping import truth_masks

YOU = "you (map)"
"""The user whose seeds were picked on the map."""
Picks = list[tuple[str, str, list[str]]]
"""Group, words and items, for each time that seeds were added."""


@dataclass(frozen=True, eq=False)
class Study:
    """Items, and what users said about them. `hints` is None until there are seeds or constraints."""

    features: Features
    hints: Seeds | Constraints | None = None
    truth: pd.DataFrame | None = None
    images: np.ndarray | None = None
    description: str = ""
    simulated: bool = False

    @property
    def users(self) -> list[str]:
        return [] if self.hints is None else self.hints.users

    def truth_of(self, user: str) -> pd.DataFrame | None:
        """This user's true groups. A truth that names no users holds for all of them."""
        if self.truth is None:
            return None
        named = set(self.truth["user"])
        for_all = named == {""} or (len(named) == 1 and self.users == [""])
        rows = self.truth if for_all else self.truth[self.truth["user"] == user]
        return rows.assign(user=user) if len(rows) else None

    def with_picks(self, picks: Picks) -> "Study":
        """Adds the user YOU. Others stay, to be pooled with, only if they too gave seeds with words."""
        if not picks:
            return self
        rows = [(YOU, group, item, words) for group, words, items in picks for item in items]
        table = pd.DataFrame(rows, columns=["user", "group", "item", "words"])
        self.features.positions(table["item"], "The picked seeds")
        if isinstance(self.hints, Seeds) and "words" in self.hints.table:
            table = pd.concat([self.hints.table, table])
        return replace(self, hints=Seeds(table.drop_duplicates(["user", "group", "item"], keep="last")))


@lru_cache(maxsize=8)
def example(kind: str, seed: int) -> Study:
    data = make_digit_users(kind, seed=seed)
    return Study(data.features, data.seeds, data.truth, data.images, data.description, data.simulated)


def parse_picks(text: str) -> Picks:
    try:
        return [
            (str(group), str(words), list(map(str, items)))
            for group, words, items in json.loads(text or "[]")
        ]
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The link's picked seeds cannot be read. Clear them on the map.") from error


@dataclass
class Inbox:
    """Takes files in any order. One that does not fit yet waits for the others."""

    used: dict[str, Any] = field(default_factory=dict)
    waiting: dict[str, Any] = field(default_factory=dict)

    def add(self, **files: Any) -> Study:
        """The study of the newest files that fit these. If there is none, InputError says why."""
        self.waiting |= files
        choices = [
            [files[kind]]
            if kind in files
            else [s[kind] for s in (self.waiting, self.used) if kind in s] or [None]
            for kind in ("features", "hints", "truth")
        ]
        if "truth" not in files:
            choices[2].append(None)
        problem = ""
        for features, hints, truth in product(*choices):
            try:
                _check_fit(features, hints, truth)
            except InputError as error:
                problem = problem or str(error)
                continue
            left_out = truth is None and choices[2][0] is not None
            chosen = {"features": features, "hints": hints, "truth": truth}
            self.used = {kind: file for kind, file in chosen.items() if file is not None}
            self.waiting = {k: file for k, file in self.waiting.items() if file is not chosen[k]}
            note = "The truth file does not fit these files, so it was left out." if left_out else ""
            return Study(features, hints, truth, description=note)
        raise InputError(
            f"{problem} The file is kept until the others fit it; the result below is unchanged."
        )


def _check_fit(
    features: Features | None, hints: Seeds | Constraints | None, truth: pd.DataFrame | None
) -> None:
    if features is None:
        raise InputError("Now upload the features.")
    if isinstance(hints, Seeds):
        features.positions(hints.table["item"], "The seeds")
    elif hints is not None:
        features.positions([*hints.table["item_a"], *hints.table["item_b"]], "The constraints")
    if truth is not None:
        features.positions(truth["item"], "The true groups")
        if hints is not None:
            truth_masks(truth, features.items, hints.users)
