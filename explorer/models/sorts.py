"""Sorts in; groups, matrix, tree and names out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import param

from explorer.analysis.cluster_names import names_by_label, renamed
from explorer.analysis.same_study import is_same_study
from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.analysis import analyses
from explorer.analysis.sorts.study import SortStudy
from explorer.core import MAX_SORTED_ITEMS, InputError, Progress
from explorer.crowd.sorts.similarity import LINKAGES
from explorer.data import Answers
from explorer.datasets import CrowdData, load_sample
from explorer.datasets.own_answers import AnswersBatch, OwnAnswers, batches_of
from explorer.models.base import HIDDEN, Job, Model
from explorer.models.item_files import read_call


@cache
def _example() -> CrowdData:
    return replace(load_sample("sorts"), name="Example card sort")


class SortsModel(Model):
    """Analyses a sort; the model behind the `sorts` page. Give it your own answers with `use`.

    Parameters
    ----------
    **values
        Any of the inputs, such as `k` and `linkage`. `SortsModel.param` describes them all.

    Attributes
    ----------
    result : SortAnalysis
        Under people's own names for the groups. `named_result` adds yours.
    """

    own = param.ClassSelector(
        class_=CrowdData, precedence=HIDDEN, doc="Your answers, or None for the example."
    )
    k = param.Integer(
        0,
        bounds=(0, MAX_SORTED_ITEMS),
        softbounds=(0, 20),
        label="Groups, K (0: choose)",
        doc="With 0, the number that agrees best with people's own sorts. Dragging the tree's cut sets this too.",
    )
    linkage = param.Selector(
        objects={name.capitalize(): name for name in LINKAGES},
        label="Tree's linkage",
        doc="How alike two branches are: as their pairs on average, as the least alike pair (complete), "
        "or as the most alike (single).",
    )
    view = param.Selector(
        objects={
            "Tree": "tree",
            "Groups": "groups",
            "Matrix": "matrix",
            "Map": "map",
            "Items": "items",
            "Pile names": "names",
            "People": "people",
            "Enough people?": "enough",
        },
        doc="The tab that is open.",
    )
    named = param.Dict(
        {}, precedence=HIDDEN, doc="The items that each of your names was given to; see `name_group`."
    )

    study = param.String(
        "", precedence=HIDDEN, doc="The id of a live study, which the page follows if it may."
    )

    studies_begun = 0
    """How often `use` was given sorts of other items than before."""
    unkept = ("study",)
    view_options = ("view", "named", "study")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._studies: dict[tuple[Any, ...], SortStudy] = {}

    @property
    def data(self) -> CrowdData:
        """Your answers, or else the example."""
        return self.own or _example()

    def use(
        self, answers: Answers, name: str = "Your sorts", *, read_options: dict[str, Any] | None = None
    ) -> None:
        """Analyse your own answers, with the number of groups chosen anew.

        Parameters
        ----------
        answers : Answers
            Sorts, a similarity matrix or triplets.
        name : str, optional
            What the page and the report call them.
        read_options : dict, optional
            The keywords that `read_answers` was given, such as `encoding`, for `file_lines`.
        """
        SortStudy(
            answers, self.linkage, self.seed
        )  # refuses what cannot be analysed, before anything is replaced
        goes_on = is_same_study(self.data.answers, answers)
        self.studies_begun += self.own is not None and not goes_on
        own = OwnAnswers.merged([AnswersBatch(answers, name, read_options or {})])
        self.param.update(own=own, k=0, named=self.named if goes_on else {})

    def named_result(self, analysis: SortAnalysis | None = None) -> SortAnalysis:
        """Apply your names to the groups that are still recognisably the ones you named.

        Parameters
        ----------
        analysis : SortAnalysis, optional
            By default the result.

        Returns
        -------
        SortAnalysis
        """
        analysis = analysis or self.result
        return replace(analysis, chosen_names=names_by_label(self.named, analysis.clustering))

    def name_group(self, label: int, name: str, analysis: SortAnalysis | None = None) -> None:
        """Name a group. The name stays with its items when the groups are computed again.

        Parameters
        ----------
        label : int
            The group's label, from 0.
        name : str
            An empty name brings back people's own.
        analysis : SortAnalysis, optional
            By default the result.
        """
        found = (analysis or self.result).clustering
        if not 0 <= label < found.k:
            raise InputError(f"There is no label {label}: labels run from 0 to {found.k - 1}.")
        self.named = renamed(self.named, found, label, name)

    def table(self) -> Any:
        return self.named_result().to_frame()

    def file_lines(self) -> list[str]:
        lines = [
            f"model.use({read_call('read_answers', batch.name.split(' + '), batch.read_options)}, {batch.name!r})"
            for batch in batches_of(self.own)
        ]
        return [*lines, f"model.k = {self.k}"] if lines and self.k else lines

    def job(self) -> Job:
        key, k, studies = (self.data.answers, self.linkage, self.seed), self.k or None, self._studies

        def run(progress: Progress) -> Iterator[SortAnalysis]:
            if (study := studies.get(key)) is None:
                study = SortStudy(*key)
                studies.clear()
                studies[key] = study
            yield from analyses(study, k, progress)

        return run
