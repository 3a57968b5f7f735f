"""What the `perception` page works on: an example or uploaded files, and the seeds picked on its map."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

import pandas as pd

from explorer.core import InputError
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.items import Items
from explorer.data.seeds import Seeds
from explorer.datasets import make_digit_users
from explorer.perception.grouping import truth_masks

YOU = "you (map)"
"""The user whose seeds were picked on the map."""
Picks = list[tuple[str, str, list[str]]]
"""Group, words and items, for each time that seeds were added."""


@dataclass(frozen=True, eq=False)
class PerceptionInputs:
    """Items, and what users said about them. `hints` is None until there are seeds or constraints."""

    features: Features
    items: Items
    hints: Seeds | Constraints | None = None
    truth: pd.DataFrame | None = None
    description: str = ""
    simulated: bool = False
    pixels_across: int = 0
    """The pictures' width, if the features are their pixels."""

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

    def with_picks(self, picks: Picks) -> "PerceptionInputs":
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
def digits_example(kind: str, seed: int) -> PerceptionInputs:
    data = make_digit_users(kind, seed=seed)
    assert data.images is not None
    items, width = Items.from_pixels(data.features.items, data.images, ink=True), data.images.shape[2]
    return PerceptionInputs(
        data.features, items, data.seeds, data.truth, data.description, data.simulated, width
    )


def parse_picks(text: str) -> Picks:
    try:
        return [
            (str(group), str(words), list(map(str, items)))
            for group, words, items in json.loads(text or "[]")
        ]
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The link's picked seeds cannot be read. Clear them on the map.") from error


def combine_files(
    new: dict[str, Any], waiting: dict[str, Any], current: PerceptionInputs | None
) -> PerceptionInputs:
    """The `new` files with the newest others that fit them. If there are none, InputError says why.

    `new` and `waiting` hold "features", "hints" or "truth". Files that are `waiting` did not fit when they came.
    """

    def candidates(kind: str) -> list[Any]:
        if kind in new:
            return [new[kind]]
        return [file for file in (waiting.get(kind), getattr(current, kind, None)) if file is not None] or [
            None
        ]

    truths, errors = candidates("truth") + ([] if "truth" in new else [None]), []
    for features, hints, truth in product(candidates("features"), candidates("hints"), truths):
        try:
            _check_fit(features, hints, truth)
        except InputError as error:
            errors.append(error)
            continue
        left_out = truth is None and truths[0] is not None
        note = "The truth file does not fit these files, so it was left out." if left_out else ""
        return PerceptionInputs(features, Items(features.items, features.texts), hints, truth, note)
    raise InputError(f"{errors[0]} The file is kept until the others fit it; the result below is unchanged.")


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
