"""Sorts in; groups, matrix, tree and names out."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import param

from explorer.analysis.cluster_names import names_by_label, renamed
from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.analysis import named_piles
from explorer.analysis.sorts.names import PileNames
from explorer.analysis.sorts.roster import RULES, details_of, with_people
from explorer.analysis.sorts.segments import as_texts, members
from explorer.analysis.sorts.study import SortStudy
from explorer.core import MAX_SORTED_ITEMS, InputError, check_choice
from explorer.crowd.methods import are_forced_choices, are_shares
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.similarity import LINKAGES
from explorer.data import Answers, QuestionKind
from explorer.data.cells import quoted
from explorer.datasets import CrowdData, load_sample
from explorer.datasets.own_answers import AnswersBatch
from explorer.files import read_people
from explorer.files.sources import Source
from explorer.inputs import AnswersLike, as_answers
from explorer.models.base import HIDDEN, Job, without
from explorer.models.item_files import batch_arguments, images_line, table_call, table_lines
from explorer.models.project_model import Fact, ProjectModel, check_label
from explorer.models.project_state import UPLOAD
from explorer.models.sort_edits import SortEdits, fingerprint
from explorer.models.sort_work import Kept, SortWork

EXAMPLE = "sorts"
"""What the example's names and edits are kept under."""


@cache
def _example() -> CrowdData:
    return replace(load_sample("sorts"), name="Example card sort")


def are_sorts(answers: Answers) -> bool:
    return bool(
        answers.is_kind(QuestionKind.SORT).all() or are_shares(answers) or are_forced_choices(answers)
    )


class SortsModel(ProjectModel):
    """Analyses a sort; the model behind the `sorts` page. Give it your own answers with `use`.

    Its other methods are edits of its project, which `model.project.undo()` takes back.

    Parameters
    ----------
    **values
        Any of the inputs, such as `k` and `linkage`. `SortsModel.param` describes them all.

    Attributes
    ----------
    result : SortAnalysis
        Under people's own names for the groups. `named_result` adds yours.
    """

    example = param.Boolean(
        True, precedence=HIDDEN, doc="Show the example, whatever answers the project has."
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

    @property
    def own(self) -> CrowdData | None:
        """Your answers, or None while the example is on show."""
        return None if self.example else self.project.answers

    @property
    def data(self) -> CrowdData:
        """Your answers, or else the example."""
        return self.own or _example()

    @property
    def _subject(self) -> str:
        return UPLOAD if self.own else EXAMPLE

    @property
    def edits(self) -> SortEdits:
        return SortEdits(**self.project.about("sort_edits", self._subject))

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

    def rename_piles(self, names: Mapping[str, str]) -> None:
        """Count each of these spellings under the pile name given for it."""
        self._change("changing pile names", pile_names={**self.edits.pile_names, **names})

    def merge_names(self, names: Iterable[str], into: str = "", analysis: SortAnalysis | None = None) -> None:
        """Count several pile names as one, as `SortAnalysis.merge_names` does."""
        self.rename_piles(self._pile_names(analysis).merge(as_texts(names), into).merged)

    def accept_names(self, names: Iterable[str], analysis: SortAnalysis | None = None) -> None:
        """Merge each of these into the name that the table "Similar names" suggests for it."""
        piles = self._pile_names(analysis)
        chosen = piles.suggestions[piles.suggestions["name"].isin(as_texts(names))]
        into = dict(zip(chosen["name"], chosen["into"], strict=True))

        def final(name: str) -> str:
            return final(into[name]) if name in into else name

        touched = {*into, *into.values()}
        self.rename_piles(
            {spelling: final(name) for spelling, name in piles.name_of.items() if name in touched}
        )

    def part_name(self, spelling: str, analysis: SortAnalysis | None = None) -> None:
        """Make one spelling a pile name of its own again."""
        self.rename_piles(self._pile_names(analysis).part(spelling).merged)

    def switch_categories(self, names: Iterable[str], analysis: SortAnalysis | None = None) -> None:
        """Mark pile names as the categories that the study gave. If they all are, unmark them."""
        piles, names = self._pile_names(analysis), as_texts(names)
        if not (spellings := piles.spellings(names)):
            raise InputError("Choose the names that the study gave to everybody.")
        others = [category for category in piles.categories if category not in spellings]
        new = {piles.name_of[spelling]: spelling for spelling in reversed(spellings)}
        marked = [] if new.keys() <= set(piles.given) else sorted(new.values(), key=spellings.index)
        self._change("marking categories", categories=[*others, *marked])

    def leave_out(self, people: Iterable[str] | str) -> None:
        """Leave people out by their ids. The choice stays with each one's sort, not with another of that id."""
        chosen, edits = self._fingerprints(people), self.edits
        self._change(
            "leaving out", left_out={**edits.left_out, **chosen}, kept=without({**edits.kept}, *chosen)
        )

    def count(self, people: Iterable[str] | str) -> None:
        """Count these people again, also if one of the rules in force leaves them out."""
        chosen, edits = self._fingerprints(people), self.edits
        kept = {**edits.kept, **chosen} if edits.rules else None
        self._change("counting again", left_out=without({**edits.left_out}, *chosen), kept=kept)

    def set_rules(self, rules: Iterable[str]) -> None:
        """Leave out whoever breaks these rules of `analyse_sorts`."""
        self._change("the rules", rules=[check_choice("A rule", rule, RULES) for rule in as_texts(rules)])

    def filter(self, column: str, values: object) -> None:
        """Count only the people with this value, or one of these, in a column. None lifts that filter."""
        only = without({**self.edits.only}, column)
        self._change(
            "the filter", only=only if values is None else only | {column: self._segment(column, values)}
        )

    def count_everybody(self) -> None:
        self._change("counting everybody", left_out=None, kept=None, rules=None, only=None)

    def compare(self, column: str | None, first: object = (), second: object = ()) -> None:
        """Give the result a comparison, as `SortAnalysis.compare` does. With None for the column, it has none."""
        chosen = column and [column, self._segment(column, first), self._segment(column, second)]
        self._change("the comparison", compare=chosen or None)

    def describe_people(self, people: Source | None) -> None:
        """Add columns about people, from anything that `read_people` reads. None takes them away."""
        table = None if people is None else read_people(people)
        if table is not None:
            with_people(self.data.answers, table)  # refuses one about other people
            table.attrs = dict(getattr(people, "attrs", {}))
        self._change("loading the people", people=table)

    def set_report(self, **choices: Any) -> None:
        """Keep `title`, `sections` or `ids` for the report that the page downloads."""
        self._change("the report's settings", report={**self.edits.report, **choices})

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

    def _edit_lines(self) -> list[str]:
        if not self.inputs()["edits"]:
            return []
        edits = self.edits
        who = edits.applied(self.data.answers)[1]
        calls = {
            f"describe_people({table_call('people', edits.people)})": edits.people is not None,
            f"rename_piles({edits.pile_names!r})": edits.pile_names,
            f"leave_out({list(who.leave_out)!r})": who.leave_out,
            f"set_rules({list(who.rules)!r})": who.rules,
            f"count({list(who.keep)!r})": who.keep,
            **{f"filter({column!r}, {list(wanted)!r})": wanted for column, wanted in who.only},
            f"compare{tuple(edits.compare)!r}": edits.compare,
        }
        return [f"model.{call}" for call, applies in calls.items() if applies]

    def _change(self, label: str, **fields: Any) -> None:
        self.edit(label, {("sort_edits", f"{self._subject}/{name}"): value for name, value in fields.items()})

    def _pile_names(self, analysis: SortAnalysis | None) -> PileNames:
        """With the latest edits, which a page's `analysis` may not have yet."""
        return self.edits.named(named_piles(analysis or self.result))

    def _piles(self) -> Piles:
        if (piles := self.project.derived(Piles.of, self.data.answers)) is None:
            raise InputError("To choose among people takes each person's own sort.")
        return piles

    def _fingerprints(self, people: Iterable[str] | str) -> dict[str, str]:
        found = {person: fingerprint(self._piles(), person) for person in as_texts(people)}
        if unknown := [person for person, sort in found.items() if not sort]:
            raise InputError(f"Nobody is called {quoted(unknown[0])}.")
        return found

    def _segment(self, column: str, values: object) -> list[str]:
        known = self.edits.applied(self.data.answers)[0].people
        members(details_of(known, self._piles().people), column, as_texts(values))  # refuses what nobody has
        return list(as_texts(values))
