"""What is worked out from a sort. Its tables and verdicts are made from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.sorts.cards import Cards
from explorer.analysis.sorts.names import PileNames, suggested
from explorer.analysis.sorts.roster import Roster, Selection
from explorer.analysis.sorts.scaling import ItemMap, scale, with_spread
from explorer.analysis.sorts.segments import SegmentComparison
from explorer.core import MAX_SORTED_ITEMS, InputError, check_seed
from explorer.crowd import Clustering
from explorer.crowd.forced_choice.similarity import predicted_similarity
from explorer.crowd.methods import are_forced_choices
from explorer.crowd.sorts.camps import Camps, find_camps
from explorer.crowd.sorts.people import agreement_with_others, sample_people
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.resampling import Stability
from explorer.crowd.sorts.similarity import Similarity, Tree
from explorer.data import Answers
from explorer.data.random_streams import random_stream


class SortStudy:
    """What does not depend on the number of groups. Each part is worked out once, when it is first needed."""

    def __init__(self, answers: Answers, linkage: str, seed: int, selection: Selection | None = None) -> None:
        if not isinstance(answers, Answers):
            raise InputError(
                f"Expected Answers, not {type(answers).__name__}: see explorer.files.read_answers."
            )
        if not len(answers):
            raise InputError("There are no answers to analyse.")
        self.answers, self.linkage, self.seed = answers.only_asked(), linkage, check_seed(seed)
        if self.answers.n_items > MAX_SORTED_ITEMS:
            raise InputError(
                f"A matrix and a tree show at most {MAX_SORTED_ITEMS:,} items, and there are {self.answers.n_items:,}."
            )
        self.piles, self.roster = Piles.of(self.answers), None
        if self.piles is not None:
            self.roster = Roster(self.answers, self.piles, selection or Selection(), self.seed)
            counted = self.piles.take(self.roster.counts)
            self.piles = counted.about(counted.sorted_items.any(axis=0))
        elif selection not in (None, Selection()):
            raise InputError("To leave people out takes each person's own sort.")
        self.unsorted = answers.n_items - (self.piles or self.answers).n_items

    @property
    def is_modelled(self) -> bool:
        """Whether the matrix holds a model's predictions. Triplets show each pair too seldom for raw shares."""
        return are_forced_choices(self.answers)

    @cached_property
    def similarity(self) -> Similarity:
        if self.piles is not None:
            return Similarity.of_piles(self.piles)
        counted = Similarity.of_answers(self.answers)
        if self.is_modelled:
            return replace(counted, share=predicted_similarity(self.answers, self.seed))
        return counted

    @cached_property
    def tree(self) -> Tree:
        return self.similarity.tree(self.linkage)

    @cached_property
    def map(self) -> ItemMap:
        plain = scale(self.similarity)
        if self.piles is None:
            return plain
        return with_spread(plain, self.piles, self.similarity, random_stream(self.seed, "map"))

    @cached_property
    def pile_names(self) -> PileNames | None:
        names = None if self.piles is None else PileNames.of(self.piles, self.answers.categories)
        return None if names is None or names.written.empty else names

    @cached_property
    def agreement(self) -> np.ndarray | None:
        """Of everybody in the roster, with the people who count."""
        if self.piles is None or self.roster is None:
            return None
        sample = sample_people(self.piles, random_stream(self.seed, "people"))
        return agreement_with_others(self.roster.everybody, np.flatnonzero(self.roster.counts)[sample])

    @cached_property
    def camps(self) -> Camps | None:
        return None if self.piles is None else find_camps(self.piles, random_stream(self.seed, "camps"))


@dataclass(frozen=True, eq=False, repr=False)
class SortFindings:
    """The groups of a sort, and all that is known about them so far. `SortAnalysis` describes the fields."""

    study: SortStudy
    clustering: Clustering
    similarity: Similarity
    order: np.ndarray
    map: ItemMap
    name_candidates: pd.DataFrame | None
    placements: pd.DataFrame | None
    stability: Stability | None = None
    curve: pd.DataFrame | None = None
    changed_by_doubling: float | None = None
    agreement: np.ndarray | None = None
    camps: Camps | None = None
    chosen_names: Mapping[int, str] = field(default_factory=dict)
    cards: Cards = field(default_factory=lambda: Cards.of(()))
    pile_names: PileNames | None = None
    comparison: SegmentComparison | None = None
    why_not_compared: str = ""

    @property
    def left_out(self) -> int:
        """How many people do not count."""
        return self.study.roster.left_out if self.study.roster else 0

    @cached_property
    def names(self) -> dict[int, str]:
        """The groups' names by label: yours, or else the one that fits best among people's own."""
        if self.name_candidates is None:
            return dict(self.chosen_names)
        return suggested(self.name_candidates, self.chosen_names)
