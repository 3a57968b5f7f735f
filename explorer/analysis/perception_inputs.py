"""What the `perception` page works on: an example or uploaded files, and the user's corrections."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.seed_edits import DISMISS, KEEP, SPLIT, Edit, edited, last_said
from explorer.core import InputError, Progress, counted
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.items import Items
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.datasets import make_digit_users
from explorer.encoders import encode
from explorer.encoders.table import TFIDF
from explorer.perception.descriptions import check_examples
from explorer.perception.grouping import Grouping, truth_masks
from explorer.perception.link_seeds import as_seeds

YOU = "you (map)"
"""The user who starts from nothing on an example."""
TEN_DIGITS = "the sorter of all ten digits"
_EXAMPLES_A_DIGIT = 5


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
    alone: "PerceptionInputs | None" = None
    """One more user of an example, who is not pooled with the others."""
    links: Constraints | None = None
    """The links that `hints` were made from, once they have been corrected."""
    edits: tuple[Edit, ...] = ()

    def kept(self, user: str) -> set[str]:
        """The seeds that came with a suggested group, and that she has not picked herself."""
        return self._last_by(KEEP, user)

    def set_aside(self, user: str) -> set[str]:
        return self._last_by(DISMISS, user)

    def splits(self, user: str) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        return [
            (edit.items, edit.members) for edit in self.edits if (edit.action, edit.user) == (SPLIT, user)
        ]

    def _last_by(self, action: str, user: str) -> set[str]:
        said = last_said(edit for edit in self.edits if edit.user == user)
        return {item for item, last in said.items() if last == action}

    @property
    def users(self) -> list[str]:
        return [] if self.hints is None else self.hints.users

    @property
    def offered_users(self) -> list[str]:
        """Those whose groups can be shown, even before there are hints."""
        if not self.simulated:
            return self.users or [""]
        return [*(self.alone.users if self.alone else ()), *self.users, YOU]

    @property
    def can_be_encoded(self) -> bool:
        return bool(self.features.terms) or self.awaits_encoder

    @property
    def awaits_encoder(self) -> bool:
        return self.features.names == _NOT_ENCODED

    def encoded(self, encoder: str, known: dict[Any, Features], progress: Progress) -> "PerceptionInputs":
        """`known` keeps the last encoded features, and with them all that the methods have derived from them."""
        if encoder == TFIDF or not self.can_be_encoded:
            return self
        if (features := known.get(key := (self.features, encoder))) is None:
            features = encode(replace(self.items, notes=self.features.notes), encoder, progress)
            known.clear()
            known[key] = features
        return replace(self, features=features)

    def truth_of(self, user: str) -> pd.DataFrame | None:
        """This user's true groups. A truth that names no users holds for all of them."""
        if self.truth is None:
            return None
        named = set(self.truth["user"])
        for_all = named == {""} or (len(named) == 1 and self.users == [""])
        rows = self.truth if for_all else self.truth[self.truth["user"] == user]
        return rows.assign(user=user) if len(rows) else None

    def corrected(self, user: str, edits: list[Edit], k: int, seed: int) -> "PerceptionInputs":
        """What is shown for `user`, after those of the edits that apply."""
        if self.simulated:  # one user's corrections never change another's figures
            own = [replace(edit, user=user) for edit in edits if (edit.user or YOU) == user]
            return (self.alone if self.alone and user in self.alone.users else self).with_edits(own, k, seed)
        # Corrections made before a file of seeds came are its first user's.
        users = self.offered_users
        return self.with_edits([e if e.user in users else replace(e, user=users[0]) for e in edits], k, seed)

    def with_edits(self, edits: list[Edit], k: int, seed: int) -> "PerceptionInputs":
        """Links become the seeds that they gave, so that their groups can be edited too."""
        if not edits:
            return self
        self.features.positions([item for edit in edits for item in edit.items], "The picked seeds")
        seeds = None if self.hints is None else as_seeds(self.features, self.hints, k, seed)
        links = self.hints if isinstance(self.hints, Constraints) else None
        return replace(
            self, hints=edited(seeds, edits, self.features.reads_words), links=links, edits=tuple(edits)
        )

    def seeds_by_group(self, user: str, k: int, seed: int) -> dict[str, tuple[str, ...]]:
        if self.hints is None:
            return {}
        table = as_seeds(self.features, self.hints, k, seed).table
        groups = table[table["user"] == user].groupby("group", sort=False)["item"]
        return {str(group): tuple(filter(None, items)) for group, items in groups}

    def broken_links(self, found: Grouping, user: str) -> str:
        """A sentence on the user's links that her corrections have overruled, if there are any."""
        if self.links is None:
            return ""
        links, members = (
            self.links.table[self.links.table["user"] == user],
            found.members[:, found.columns_of(user)],
        )
        first, second = (
            members[self.features.positions(links[end], "The links")] for end in ("item_a", "item_b")
        )
        broken = links[(first & second).any(axis=1) != (links["link"] == "must").to_numpy()]
        if broken.empty:
            return ""
        one = broken.iloc[0]
        return (
            f"Your corrections break {counted(len(broken), 'uploaded link')}, "
            f"such as the {one['link']}-link of “{one['item_a']}” and “{one['item_b']}”."
        )


_NOT_ENCODED = ("not encoded yet",)


def first_features(items: Items) -> Features:
    """Texts start as TF-IDF. Pictures have no numbers until a model is chosen, only ids to check the hints against."""
    if items.has_texts:
        return encode(items, TFIDF)
    blank = np.zeros((len(items), 1))
    return Features(
        blank, tuple(items.ids), _NOT_ENCODED, notes=tuple(items.notes), pictures=tuple(items.pictures)
    )


@lru_cache(maxsize=8)
def digits_example(kind: str, seed: int) -> PerceptionInputs:
    data = make_digit_users(kind, seed=seed)
    assert data.images is not None and data.tags is not None
    items, width = Items.from_pixels(data.features.items, data.images, ink=True), data.images.shape[2]
    example = PerceptionInputs(data.features, items, data.seeds, data.truth, data.description, True, width)
    if kind != "classes":
        return example
    rows = [(TEN_DIGITS, name, item) for name, inside in data.tags.items() for item in inside.index[inside]]
    truth = pd.DataFrame(rows, columns=MEMBERSHIP)
    seeds = Seeds(truth.groupby("group", sort=False).head(_EXAMPLES_A_DIGIT).assign(words=truth["group"]))
    about = (
        f"Simulated: one user gave {_EXAMPLES_A_DIGIT} random examples of each digit, among {len(items):,} "
        "handwritten ones (UCI; Alpaydin and Kaynak). Choose another user for the paper's setting."
    )
    return replace(example, alone=replace(example, hints=seeds, truth=truth, description=about))


def fitting(
    features: Features, hints: Seeds | Constraints | None, truth: pd.DataFrame | None
) -> PerceptionInputs:
    """The features, with as much of the rest as fits them."""
    notes = []
    try:
        check_fit(features, hints, None)
    except InputError as error:
        hints, notes = None, [f"The hints were left out. {error}"]
    try:
        check_fit(features, hints, truth)
    except InputError as error:
        truth, notes = None, [*notes, f"The truth was left out. {error}"]
    return PerceptionInputs(features, features.content, hints, truth, " ".join(notes))


def check_fit(
    features: Features | None, hints: Seeds | Constraints | None, truth: pd.DataFrame | None
) -> None:
    if features is None:
        raise InputError("Now upload the features.")
    if isinstance(hints, Seeds):
        check_examples(features, hints)
    elif hints is not None:
        features.positions([*hints.table["item_a"], *hints.table["item_b"]], "The constraints")
    if truth is not None:
        features.positions(truth["item"], "The true groups")
        if hints is not None:
            truth_masks(truth, features.items, hints.users)
