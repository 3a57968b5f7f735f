"""Sorts in; groups, matrix, tree and names out."""

from dataclasses import replace
from typing import Any

import param

from explorer.analysis.cluster_names import names_by_label, renamed
from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.study import SortStudy
from explorer.core import MAX_SORTED_ITEMS
from explorer.crowd.methods import are_forced_choices, are_shares
from explorer.crowd.sorts.similarity import LINKAGES
from explorer.data import Answers, QuestionKind
from explorer.datasets.own_answers import AnswersBatch
from explorer.inputs import AnswersLike, as_answers
from explorer.models.base import HIDDEN, Job, without
from explorer.models.item_files import batch_arguments, images_line, table_lines
from explorer.models.project_model import Fact, check_label
from explorer.models.sort_editor import SortEditor
from explorer.models.sort_work import Kept, SortWork


def are_sorts(answers: Answers) -> bool:
    return bool(
        answers.is_kind(QuestionKind.SORT).all() or are_shares(answers) or are_forced_choices(answers)
    )


class SortsModel(SortEditor):
    """Analyses a sort; the model behind the `sorts` page. Give it your own answers with `use`.

    Methods such as `merge_names` and `leave_out` edit its project, and `model.project.undo()` takes each back.

    Parameters
    ----------
    **values
        Any of the inputs, such as `k` and `linkage`. `SortsModel.param` describes them all.

    Attributes
    ----------
    result : SortAnalysis
        Under people's own names for the groups. `named_result` adds yours.
    """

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
            "Categories": "categories",
            "Pile names": "names",
            "People": "people",
            "Segments": "segments",
            "Enough people?": "enough",
        },
        doc="The tab that is open.",
    )
    study = param.String(
        "", precedence=HIDDEN, doc="The id of a live study, which the page follows if it may."
    )

    items, images = Fact(), Fact()

    page, with_own_answers = "sorts", {"example": False}
    reads = ("batches", "names", "sort_edits", "items", "images")

    def __init__(self, **values: Any) -> None:
        self._kept: Kept = {}
        super().__init__(**values)

    def suggested(self) -> dict[str, Any]:
        own = self.project.answers
        return {"example": own is None or not are_sorts(own.answers)}

    def inputs(self) -> dict[str, Any]:
        files = self.facts("batches", "items", "images")
        edits = without(self.project.about("sort_edits", self._subject), "report")
        settings = without(super().inputs(), "view", "study", "example")
        return settings | (files if self.own else dict.fromkeys(files)) | {"edits": edits}

    def shareable(self) -> dict[str, Any]:
        return without(super().shareable(), "example")

    def use(
        self,
        answers: AnswersLike,
        name: str = "Your sorts",
        *,
        read_options: dict[str, Any] | None = None,
        new_project: bool | None = None,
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
        new_project : bool, optional
            Leave the names behind. By default so if the answers are about other items than before.
        """
        answers = as_answers(answers)
        SortStudy(answers, self.linkage, self.seed)  # refuses what cannot be analysed
        self.load_answers(AnswersBatch(answers, name, read_options or {}), new_project, k=0)

    def named_result(self, analysis: SortAnalysis | None = None) -> SortAnalysis:
        """The analysis, with your names on the groups that are still recognisably the ones you named."""
        analysis = analysis or self.result
        named = self.project.about("names", self._subject)
        return replace(analysis, chosen_names=names_by_label(named, analysis.clustering))

    def name_group(self, label: int, name: str, analysis: SortAnalysis | None = None) -> None:
        """Name the group with this label, from 0. The name stays with its items, and an empty one removes it."""
        found = (analysis or self.result).clustering
        check_label(label, found.k)
        names = renamed(self.project.about("names", self._subject), found, label, name)
        self.edit("a name", self.project.replacing("names", self._subject, names))

    def table(self) -> Any:
        return self.named_result().to_frame()

    def file_lines(self) -> list[str]:
        batches = self.project.batches.values() if self.own else ()
        if len(batches) > 1:
            files = [file for batch in batches for file in batch.name.split(" + ")]
            said = next(filter(None, (batch.repeated for batch in batches)), None)
            batches = [AnswersBatch(self.data.answers, " + ".join(files), {"repeated": said})]
        lines = [f"model.use({batch_arguments(batch)})" for batch in batches]
        if lines:
            lines += table_lines({"items": self.items}) + ([images_line(self.images)] if self.images else [])
            lines += [f"model.k = {self.k}"] if self.k else []
        return lines + self._edit_lines()

    def job(self) -> Job:
        items, images = (self.items, self.images) if self.own else (None, None)
        settings = self.linkage, self.seed, self.k or None
        return SortWork(self.data.answers, self.edits, items, images, *settings, self._kept)
