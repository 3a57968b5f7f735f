"""The job of the `sorts` page. A merged name or another comparison does not resample the people again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.analysis import analyses, with_pile_names
from explorer.analysis.sorts.cards import Cards
from explorer.analysis.sorts.study import SortStudy
from explorer.core import InputError, Progress
from explorer.data import Answers, Items
from explorer.data.items import as_items
from explorer.models.base import is_same
from explorer.models.sort_edits import SortEdits

Kept = dict[str, tuple[object, Any]]
"""The last value of each step, after all that it depends on."""


@dataclass(frozen=True, eq=False)
class SortWork:
    answers: Answers
    edits: SortEdits
    items: Items | pd.DataFrame | None
    images: Mapping[str, bytes] | None
    linkage: str
    seed: int
    k: int | None
    kept: Kept

    def __call__(self, progress: Progress) -> Iterator[SortAnalysis]:
        edits = self.edits
        who = edits.people, edits.described, edits.left_out, edits.kept, edits.rules, edits.only
        study = self._step("study", (self.answers, self.linkage, self.seed, who), self._study)
        key, whole = self.kept.get("whole", (None, None))
        if not is_same(key, (study, self.k)):
            for whole in analyses(study, self.k, progress):
                if whole.curve is None and study.piles is not None:
                    yield self._edited(whole)
            self.kept["whole"] = (study, self.k), whole
        analysis = self._edited(whole)
        try:
            if edits.compare:
                found = self._step(
                    "comparison",
                    (study, edits.compare),
                    lambda: analysis.compare(*edits.compare, progress=progress),
                )
                analysis = replace(analysis, comparison=found.comparison)
        except InputError as error:  # as when a filter has emptied a segment
            analysis = replace(analysis, why_not_compared=str(error))
        yield analysis

    def _study(self) -> SortStudy:
        answers, selection = self.edits.applied(self.answers)
        return SortStudy(answers, self.linkage, self.seed, selection)

    def _edited(self, analysis: SortAnalysis) -> SortAnalysis:
        def cards() -> Cards:
            made = Cards.of(analysis.items, None if self.items is None else as_items(self.items), self.images)
            _ = made.pictures  # now, so that drawing does not hold up the server
            return made

        analysis = replace(
            analysis, cards=self._step("cards", (analysis.items, self.items, self.images), cards)
        )
        if (written := analysis.study.pile_names) is None:
            return analysis
        key = written, self.edits.pile_names, self.edits.categories
        return with_pile_names(analysis, self._step("names", key, lambda: self.edits.named(written)))

    def _step(self, name: str, key: object, make: Callable[[], Any]) -> Any:
        old, value = self.kept.get(name, (None, None))
        if not is_same(old, key):
            self.kept[name] = key, (value := make())
        return value
