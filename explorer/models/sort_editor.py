"""What a user does to a sort. Each method is one operation on the project."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
import param

from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.analysis import named_piles
from explorer.analysis.sorts.names import PileNames
from explorer.analysis.sorts.roster import RULES, Selection, details_of, with_people
from explorer.analysis.sorts.segments import as_texts, members
from explorer.core import InputError, check_choice
from explorer.crowd.sorts.piles import Piles
from explorer.data import Answers
from explorer.data.cells import quoted
from explorer.datasets import CrowdData, load_sample
from explorer.files import read_people
from explorer.files.sources import Source
from explorer.models.base import HIDDEN, without
from explorer.models.item_files import table_call
from explorer.models.project_model import ProjectModel
from explorer.models.project_state import UPLOAD
from explorer.models.sort_edits import SortEdits, fingerprints

EXAMPLE = "sorts"
"""What the example's names and edits are kept under."""


@cache
def _example() -> CrowdData:
    return replace(load_sample("sorts"), name="Example card sort")


def _applied(answers: Answers, edits: Mapping[str, Any]) -> tuple[Answers, Selection]:
    return SortEdits(**edits).applied(answers)


class SortEditor(ProjectModel):
    """A page passes the `analysis` that it shows, so that an edit never waits for a new result."""

    example = param.Boolean(
        True, precedence=HIDDEN, doc="Show the example, whatever answers the project has."
    )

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

    def rename_piles(self, names: Mapping[str, str]) -> None:
        """Count each of these spellings under the pile name given for it."""
        self._change("changing pile names", pile_names={**self.edits.pile_names, **names})

    def merge_names(self, names: Iterable[str], into: str = "", analysis: SortAnalysis | None = None) -> None:
        """Count several pile names as one.

        Parameters
        ----------
        names, into : as for `SortAnalysis.merge_names`.
        analysis : by default the result.
        """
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
        """Make one spelling a pile name of its own again.

        Parameters
        ----------
        spelling : as somebody wrote it.
        analysis : by default the result.
        """
        self.rename_piles(self._pile_names(analysis).part(spelling).merged)

    def switch_categories(self, names: Iterable[str], analysis: SortAnalysis | None = None) -> None:
        """Mark pile names as the categories that the study gave. If they all are, unmark them."""
        piles, names = self._pile_names(analysis), as_texts(names)
        if not (spellings := piles.spellings(names)):
            raise InputError("Choose the names that the study gave to everybody.")
        usual = {piles.name_of[spelling]: spelling for spelling in reversed(spellings)}
        marked = () if usual.keys() <= set(piles.given) else usual.values()
        self._change(
            "marking categories",
            categories={**self.edits.categories, **{each: each in marked for each in spellings}},
            # Or else a category would go by its own spelling.
            pile_names={**piles.merged, **{each: piles.name_of[each] for each in spellings}},
        )

    def mark_categories(self, is_given: Mapping[str, bool]) -> None:
        """Say of each of these spellings whether the study gave it as a category."""
        self._change("marking categories", categories={**self.edits.categories, **is_given})

    def leave_out(self, people: Iterable[str] | str) -> None:
        """Leave people out. The choice stays with each one's sort, and not with another person of that id.

        Parameters
        ----------
        people : their ids.
        """
        chosen, edits = self._fingerprints(people), self.edits
        self._change(
            "leaving out", left_out={**edits.left_out, **chosen}, kept=without({**edits.kept}, *chosen)
        )

    def count(self, people: Iterable[str] | str) -> None:
        """Count people again, also if one of the rules in force leaves them out.

        Parameters
        ----------
        people : their ids.
        """
        chosen, edits = self._fingerprints(people), self.edits
        kept = {**edits.kept, **chosen} if edits.rules else None
        self._change("counting again", left_out=without({**edits.left_out}, *chosen), kept=kept)

    def set_rules(self, rules: Iterable[str]) -> None:
        """Leave people out by rule.

        Parameters
        ----------
        rules : as for `analyse_sorts`. They take the place of the earlier ones.
        """
        self._change("the rules", rules=[check_choice("A rule", rule, RULES) for rule in as_texts(rules)])

    def filter(self, column: str, values: object) -> None:
        """Count only some of the people.

        Parameters
        ----------
        column : a column about people.
        values : a value in it, or a list of values. None lifts this column's filter.
        """
        only = without({**self.edits.only}, column)
        self._change(
            "the filter", only=only if values is None else only | {column: self._segment(column, values)}
        )

    def count_everybody(self) -> None:
        self._change("counting everybody", left_out=None, kept=None, rules=None, only=None)

    def compare(self, column: str | None, first: object = (), second: object = ()) -> None:
        """Give the result a `comparison` of two segments.

        Parameters
        ----------
        column, first, second : as for `SortAnalysis.compare`. With None for the column, nothing is compared.
        """
        chosen = column and [column, self._segment(column, first), self._segment(column, second)]
        self._change("the comparison", compare=chosen or None)

    def describe_people(self, people: Source | None) -> None:
        """Add columns about people, from anything that `read_people` reads. None takes them away."""
        if people is None:
            self._change("removing the people", people=None, described=None)
            return
        table = read_people(people)
        with_people(self.data.answers, table)  # refuses one about other people
        table.attrs = dict(getattr(people, "attrs", {}))
        self._change("loading the people", people=table, described=fingerprints(self._piles(), table.index))

    def known_about_people(self) -> pd.DataFrame:
        """A row for each sort, whether it counts or not."""
        return details_of(self._applied()[0].people, self._piles().people)

    def set_report(self, **choices: Any) -> None:
        """Keep `title`, `sections` or `ids` for the report that the page downloads."""
        self._change("the report's settings", report={**self.edits.report, **choices})

    def _edit_lines(self) -> list[str]:
        if not self.inputs()["edits"]:
            return []
        edits = self.edits
        who = self._applied()[1]
        calls = {
            f"describe_people({table_call('people', edits.people)})": edits.people is not None,
            f"rename_piles({edits.pile_names!r})": edits.pile_names,
            f"mark_categories({edits.categories!r})": edits.categories,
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

    def _applied(self) -> tuple[Answers, Selection]:
        """Kept, since a page asks for its Python at every move of a control."""
        return self.project.derived(
            _applied, self.data.answers, self.project.about("sort_edits", self._subject)
        )

    def _piles(self) -> Piles:
        if (piles := self.project.derived(Piles.of, self.data.answers)) is None:
            raise InputError("To choose among people takes each person's own sort.")
        return piles

    def _fingerprints(self, people: Iterable[str] | str) -> dict[str, str]:
        found = fingerprints(self._piles(), people := as_texts(people))
        if unknown := [person for person in people if person not in found]:
            raise InputError(f"Nobody is called {quoted(unknown[0])}.")
        return found

    def _segment(self, column: str, values: object) -> list[str]:
        members(self.known_about_people(), column, as_texts(values))  # refuses what nobody has
        return list(as_texts(values))
