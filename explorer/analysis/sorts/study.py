"""The analysis of a sort, in steps, so that a page can show the groups before it knows how sure they are."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.sorts import tables, verdicts
from explorer.analysis.sorts.names import PileNames, suggested
from explorer.analysis.sorts.scaling import ItemMap, scale, with_spread
from explorer.core import (
    MAX_ITEMS,
    MAX_SORTED_ITEMS,
    InputError,
    Progress,
    check_seed,
    check_whole,
    no_progress,
    progress_between,
)
from explorer.crowd import Clustering, cluster
from explorer.crowd.forced_choice.similarity import predicted_similarity
from explorer.crowd.methods import are_forced_choices, are_shares
from explorer.crowd.sampling import random_stream
from explorer.crowd.sorts.camps import Camps, find_camps
from explorer.crowd.sorts.method import SortFit, matrix_consensus
from explorer.crowd.sorts.people import agreement_with_others, sample_people
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.resampling import Stability
from explorer.crowd.sorts.similarity import Similarity, Tree
from explorer.data import Answers


class SortStudy:
    """What does not depend on the number of groups. Each part is worked out once, when it is first needed."""

    def __init__(self, answers: Answers, linkage: str, seed: int) -> None:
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
        self.piles = Piles.of(self.answers)
        self.unsorted = answers.n_items - self.answers.n_items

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
        names = None if self.piles is None else PileNames.of(self.piles)
        return None if names is None or names.uses.empty else names

    @cached_property
    def placements(self) -> pd.DataFrame | None:
        return self.pile_names.placements() if self.pile_names else None

    @cached_property
    def agreement(self) -> np.ndarray | None:
        if self.piles is None:
            return None
        return agreement_with_others(
            self.piles, sample_people(self.piles, random_stream(self.seed, "people"))
        )

    @cached_property
    def camps(self) -> Camps | None:
        return None if self.piles is None else find_camps(self.piles, random_stream(self.seed, "camps"))

    def analyses(self, k: int | None, progress: Progress) -> Iterator["SortAnalysis"]:
        """Ever more complete analyses; the last is whole."""
        if k is not None:
            check_whole("The number of groups", k, 1, MAX_ITEMS)
        progress(0, "Building the matrix and the tree")
        if self.piles is None:
            if are_shares(self.answers):
                yield self.with_groups(matrix_consensus(self.similarity, self.tree, k))
            else:
                yield self.with_groups(cluster(self.answers, k, seed=self.seed, progress=progress))
            return
        fit = SortFit(self.piles, self.tree, k, self.seed)
        yield (analysis := self.with_groups(fit.groups))
        found, stability = fit.with_confidence(progress_between(progress, 0.1, 0.5))
        curve = fit.resampler.curve(progress_between(progress, 0.5, 0.9))
        changed = fit.resampler.changed_by_doubling()
        progress(0.9, "Comparing people")
        yield replace(
            analysis,
            clustering=found,
            stability=stability,
            curve=curve,
            changed_by_doubling=changed,
            agreement=self.agreement,
            camps=self.camps,
        )

    def with_groups(self, found: Clustering) -> "SortAnalysis":
        candidates = self.pile_names.for_groups(found.labels) if self.pile_names else None
        return SortAnalysis(
            self, found, self.similarity, self.tree.order, self.map, candidates, self.placements
        )


@dataclass(frozen=True, eq=False, repr=False)
class SortAnalysis:
    """What `analyse_sorts` returns. Tables call a group by its name in `names`, or else by its number from 1.

    Parameters
    ----------
    study : SortStudy
        The sorts, and what does not depend on the groups.
    clustering : Clustering
        The consensus groups, with each item's confidence.
    similarity, map
        How often each two items share a pile, and the items' places in a plane.
    name_candidates, placements : DataFrame or None
        People's own names for the groups, and where people put each item.
    stability, agreement
        How often the groups come back when the people are resampled, and how far each person agrees with them.
    chosen_names : mapping of int to str
        Your names for the groups, by label.
    order : ndarray
        The items' positions in the order of the tree.
    curve : DataFrame or None
        By the number of people in a new study, how many items it would place otherwise.
    changed_by_doubling : float or None
        How many items would move if as many people again were added.
    camps : Camps or None
        Two camps of people who sort differently, if there are any.
    """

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

    @cached_property
    def names(self) -> dict[int, str]:
        """The groups' names by label: yours, or else the one that fits best among people's own."""
        if self.name_candidates is None:
            return dict(self.chosen_names)
        return suggested(self.name_candidates, self.chosen_names)

    @property
    def headline(self) -> str:
        """The result in a sentence or two."""
        return verdicts.headline(self)

    def with_names(self, names: Mapping[str, str]) -> "SortAnalysis":
        """Give groups your own names.

        Parameters
        ----------
        names : the new name for each group, by what the tables call it now or by its number from 1.

        Returns
        -------
        The same analysis under these names.
        """
        count = self.clustering.k
        labels = {str(label + 1): label for label in range(count)} | {v: k for k, v in self.names.items()}
        if unknown := [old for old in map(str, names) if old not in labels]:
            raise InputError(f"There is no group {unknown[0]!r}. The groups are {', '.join(labels)}.")
        chosen = {**self.chosen_names, **{labels[str(old)]: new for old, new in names.items()}}
        if len(set(chosen.values())) < len(chosen):
            raise InputError("Two groups cannot have the same name.")
        return replace(self, chosen_names=chosen)

    def to_frame(self) -> pd.DataFrame:
        """List the items with their groups.

        Returns
        -------
        `item,cluster,confidence`, under the groups' names.
        """
        return self.clustering.to_frame(self.names)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Make every table that these answers allow.

        Returns
        -------
        By title: "Groups", "Items", "Similarity matrix", "Tree" and "Map"; and for sorts also "People",
        "Pile names", "More people" and others.
        """
        return {title: make() for title, make in tables.makers(self).items()}

    def __repr__(self) -> str:
        return f"<SortAnalysis: {self.headline}>"

    def _repr_html_(self) -> str:
        return tables.groups(self).to_html(index=False, float_format="{:z.2f}".format)


def analyse_sorts(
    answers: Answers,
    k: int | None = None,
    *,
    linkage: str = "average",
    seed: int = 0,
    progress: Progress = no_progress,
) -> SortAnalysis:
    """Analyse a card sort or pile sort. A similarity matrix or triplets give the parts that need no sorts.

    Parameters
    ----------
    answers : what people did; see `explorer.files.read_answers`.
    k : the number of groups. Without it, the number that agrees best with people's own sorts.
    linkage : how the tree measures two branches: by their "average", least ("complete") or most ("single") alike pair.
    seed : the same seed gives the same resamples.
    progress : called with the share done and a message.

    Returns
    -------
    A `SortAnalysis`. With the default linkage, its groups are those of `explorer.crowd.cluster`.

    Examples
    --------
    >>> from explorer.datasets import load_sample
    >>> analyse_sorts(load_sample("sorts").answers).names[0]
    'Vegetables'
    """
    return deque(SortStudy(answers, linkage, seed).analyses(k, progress), maxlen=1)[0]
