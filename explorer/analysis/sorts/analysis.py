"""The analysis of a sort, in steps, so that a page can show the groups before it knows how sure they are."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.sorts import segments, tables, verdicts
from explorer.analysis.sorts.cards import Cards, check_cards
from explorer.analysis.sorts.names import PileNames
from explorer.analysis.sorts.roster import Selection, with_people
from explorer.analysis.sorts.segments import as_texts
from explorer.analysis.sorts.study import SortFindings, SortStudy
from explorer.core import (
    MAX_ITEMS,
    InputError,
    Progress,
    check_whole,
    from_above,
    no_progress,
    progress_between,
)
from explorer.crowd import Clustering, cluster
from explorer.crowd.methods import are_shares
from explorer.crowd.sorts.method import SortFit, matrix_consensus
from explorer.data import Items
from explorer.data.items import as_items
from explorer.files import read_people
from explorer.files.sources import Source
from explorer.inputs import AnswersLike, TruthLike, as_answers, as_item_table
from explorer.metrics import Scores


@dataclass(frozen=True, eq=False, repr=False)
class SortAnalysis(SortFindings):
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
    cards, pile_names
        The items' texts and pictures, and people's names for their piles.
    comparison, why_not_compared
        What `compare` found, with a `verdict` and a `p_value`; or why a model could not compare.
    """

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

    def merge_names(self, names: Iterable[str], into: str = "") -> "SortAnalysis":
        """Count several pile names as one. The piles, and so the groups, stay as they are.

        Parameters
        ----------
        names : the pile names. The table "Similar names" suggests some.
        into : what to call them. By default the most common one.

        Returns
        -------
        The same analysis with these names merged.
        """
        return with_pile_names(self, named_piles(self).merge(as_texts(names), into))

    def part_name(self, spelling: str) -> "SortAnalysis":
        """Take one spelling out of the pile name that it was merged into.

        Parameters
        ----------
        spelling : as somebody wrote it.

        Returns
        -------
        The same analysis, with that spelling as a name of its own.
        """
        return with_pile_names(self, named_piles(self).part(spelling))

    def compare(
        self, column: str, first: object, second: object = None, *, progress: Progress = no_progress
    ) -> "SortAnalysis":
        """Test whether two segments of the people sort differently, by permuting the people.

        Parameters
        ----------
        column : a column about people.
        first, second : a value in that column, or a list of values. Without `second`, everybody else.
        progress : called with the share done and a message.

        Returns
        -------
        The same analysis with a `comparison`, which has a `verdict` and a `p_value`, and two more tables.
        """
        roster, piles = self.study.roster, self.study.piles
        if roster is None or piles is None:
            raise InputError("To compare segments takes each person's own sort.")
        ours, theirs = as_texts(first), () if second is None else as_texts(second)
        if not ours:
            raise InputError("Name the first segment, by a value in that column.")
        one = segments.members(roster.details, column, ours)
        other = segments.members(roster.details, column, theirs) if theirs else ~one
        titles = " or ".join(ours), " or ".join(theirs) or segments.REST
        masks = np.array([one, other])[:, roster.counts]
        return replace(
            self, comparison=segments.compare(piles, column, titles, masks, self.study.seed, progress)
        )

    def to_frame(self) -> pd.DataFrame:
        """List the items with their groups.

        Returns
        -------
        `item,cluster,confidence`, under the groups' names.
        """
        return self.clustering.to_frame(self.names)

    @property
    def items(self) -> tuple[str, ...]:
        return self.clustering.items

    @property
    def labels(self) -> np.ndarray:
        """Each item's group, from 0."""
        return self.clustering.labels

    @property
    def confidence(self) -> np.ndarray | None:
        return self.clustering.confidence

    def score(self, truth: TruthLike) -> Scores:
        """Compare the groups with true classes.

        Parameters
        ----------
        truth : as for `Clustering.score`.

        Returns
        -------
        Scores
        """
        return self.clustering.score(truth)

    def join(self, table: pd.DataFrame | pd.Series, on: str | None = None) -> pd.DataFrame:
        """Put the groups beside your own columns.

        Parameters
        ----------
        table, on : as for `Clustering.join`.

        Returns
        -------
        Every row of `table`, and then the columns of `to_frame`.
        """
        return self.clustering.with_names(self.names).join(table, on)

    def plot(self) -> Any:
        """Draw how often each two items share a pile, in the order of the tree.

        Returns
        -------
        A HoloViews image.
        """
        return from_above("plots.results:sorts_plot")(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Make every table that these answers allow.

        Returns
        -------
        By title: "Groups", "Items", "Similarity matrix", "Tree" and "Map"; and for sorts also "People",
        "Pile names", "Similar names", "Categories", "More people" and others.
        """
        return {title: make() for title, make in tables.makers(self).items()}

    def __repr__(self) -> str:
        return f"<SortAnalysis: {self.headline}>"

    def _repr_html_(self) -> str:
        return tables.groups(self).to_html(index=False, float_format="{:z.2f}".format)


def analyses(study: SortStudy, k: int | None, progress: Progress) -> Iterator[SortAnalysis]:
    """Ever more complete analyses; the last is whole."""
    if k is not None:
        check_whole("The number of groups", k, 1, MAX_ITEMS)
    progress(0, "Building the matrix and the tree")
    if study.piles is None:
        if are_shares(study.answers):
            yield with_groups(study, matrix_consensus(study.similarity, study.tree, k))
        else:
            yield with_groups(study, cluster(study.answers, k, seed=study.seed, progress=progress))
        return
    fit = SortFit(study.piles, study.tree, k, study.seed)
    assert study.roster is not None and study.agreement is not None
    yield (
        analysis := replace(with_groups(study, fit.groups), agreement=study.agreement[study.roster.counts])
    )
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
        camps=study.camps,
    )


def with_groups(study: SortStudy, found: Clustering) -> SortAnalysis:
    analysis = SortAnalysis(
        study, found, study.similarity, study.tree.order, study.map, None, None, cards=Cards.of(found.items)
    )
    return with_pile_names(analysis, study.pile_names) if study.pile_names else analysis


def with_pile_names(analysis: SortAnalysis, names: PileNames) -> SortAnalysis:
    candidates = names.for_groups(analysis.labels)
    return replace(analysis, pile_names=names, name_candidates=candidates, placements=names.placements)


def named_piles(analysis: SortAnalysis) -> PileNames:
    if analysis.pile_names is None:
        raise InputError("These answers have no names for piles.")
    return analysis.pile_names


def analyse_sorts(
    answers: AnswersLike,
    k: int | None = None,
    *,
    items: Items | Source | None = None,
    people: Source | None = None,
    categories: Iterable[str] = (),
    leave_out: Iterable[str] = (),
    rules: Iterable[str] = (),
    only: Mapping[str, object] | None = None,
    linkage: str = "average",
    seed: int = 0,
    progress: Progress = no_progress,
) -> SortAnalysis:
    """Analyse a card sort or pile sort. A similarity matrix or triplets give the parts that need no sorts.

    Parameters
    ----------
    answers : what people did; see `explorer.files.read_answers`.
    k : the number of groups. Without it, the number that agrees best with people's own sorts.
    items : the cards' texts or pictures, to show in place of their ids: `Items`, or what `read_items` reads.
    people : more columns about the people; see `explorer.files.read_people`.
    categories : the pile names that a closed or hybrid sort offered, if the file does not show them.
    leave_out : the ids of people who should not count.
    rules : also leave out whoever is "unfinished", "too fast", has "one pile", or is "far from everyone".
    only : count only the people with this value, or one of these values, in each of these columns.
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
    answers = as_answers(answers)
    answers = replace(answers, categories=as_texts(categories) or answers.categories)
    answers = with_people(answers, None if people is None else read_people(people))
    wanted = tuple((column, as_texts(values)) for column, values in (only or {}).items())
    study = SortStudy(answers, linkage, seed, Selection(as_texts(leave_out), as_texts(rules), only=wanted))
    known = items if isinstance(items, Items | None) else as_items(as_item_table(items))
    known = None if known is None else check_cards(known, answers.items)
    analysis = deque(analyses(study, k, progress), maxlen=1)[0]
    return replace(analysis, cards=Cards.of(analysis.items, known))
