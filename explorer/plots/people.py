"""The host's view of who takes part in a live study and what they are asked, as HTML."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer.collect.background import Question
from explorer.collect.platforms import is_prolific
from explorer.collect.records import Setup
from explorer.core import counted
from explorer.plots.tables import card, number, table, tag

_POLICY = (
    "“May be rejected” follows Prolific's rule: two failed checks, or one in a study of under five minutes. "
)
_NO_GROUND = "Constant answers and low skill are no ground for refusing pay. "
_SKILL = "Skill is agreement with the others, with its 90% interval; 0 is chance."
_NO_SKILL = "Nobody has a skill while the answers show no structure to agree with."
_HEADER = ("Participant", "State", "Answers", "Minutes", "$ an hour", "Checks passed", "Skill", "Remarks")


def sort_as_read(setup: Setup) -> Markup:
    if not setup.categories:
        return tag("p", "An open sort: people make and name all the piles.", class_="muted")
    kind = "A hybrid" if setup.own_piles else "A closed"
    count = "1 category" if len(setup.categories) == 1 else f"{len(setup.categories)} categories"
    return tag("p", f"{kind} sort with {count}: {_quoted(setup.categories)}.", class_="muted")


def questions_as_read(questions: Sequence[Question]) -> Markup:
    return Markup().join(
        tag(
            "p",
            tag("b", f"{at}. {question['text']}"),
            " · ",
            f"One of {_quoted(question['options'])}."
            if question["options"]
            else "A short reply in free text.",
            class_="muted",
        )
        for at, question in enumerate(questions, start=1)
    )


def limits_meaning(has_platform: bool, has_end: bool) -> Markup:
    if has_platform and has_end:
        text = "Everyone whom the platform sends may finish. You are told when a limit is reached."
    elif has_end:
        text = "At a limit, nobody new is taken, and those who have begun may finish. 0 is no limit."
    else:
        text = "People count from when they join. Enough answers end the study for everybody. 0 is no limit."
    return tag("p", text, class_="muted")


def standing(setup: Setup, has_enough: bool, notes: Sequence[str]) -> Markup:
    """Whether a limit is reached, and who is left out. It names nobody, so it may be projected."""
    action = "You can stop it on the platform." if setup.platform_decides else "It takes nobody new."
    enough = (
        tag("p", f"The study has reached a limit. {action}", class_="warning") if has_enough else Markup()
    )
    return enough + Markup().join(tag("p", text, class_="muted") for text in notes)


def listing_card(fields: Mapping[str, str]) -> Markup:
    lines = (
        tag("p", text, class_="warning")
        if name == "Warning"
        else tag(
            "p", tag("b", f"{name}: "), tag("span", text, style="user-select:all;overflow-wrap:anywhere")
        )
        for name, text in fields.items()
    )
    return card("Paste this into the platform's form", *lines)


def people_card(people: pd.DataFrame, setup: Setup) -> Markup:
    counts = people["left_out"] == ""
    title = f"{counted(int(counts.sum()), 'participant')}, {(people['state'][counts] == 'finished').sum():,} finished"
    title += "" if counts.all() else f"; {(~counts).sum():,} more left out"
    rows = table(_HEADER, map(_row, people.to_dict("records")))
    wide = tag("div", rows, style="min-width:50em")  # a phone scrolls it
    how = _POLICY * is_prolific(setup) + _NO_GROUND + (_SKILL if people["skill"].notna().any() else _NO_SKILL)
    return card(title, tag("div", wide, class_="scrolling"), tag("p", how, class_="muted"))


def _row(person: Mapping[Hashable, Any]) -> list[Any]:
    skill = number(person["skill"])
    if not pd.isna(person["skill_low"]):
        skill += f" ({person['skill_low']:z.2f} to {person['skill_high']:z.2f})"
    checks = f"{person['checks_passed']} of {person['checks']}" if person["checks"] else "–"
    remarks = [person["constant"], f"in {person['browsers']} browsers" if person["browsers"] > 1 else ""]
    cells = [
        tag("span", person["participant"], style="user-select:all"),
        f"{person['left_out']}, left out" if person["left_out"] else person["state"],
        f"{person['answers']:,}",
        number(person["minutes"], ".1f"),
        number(person["hourly_pay"], ",.2f"),
        tag("span", f"{checks}: may be rejected", class_="warning") if person["may_reject"] else checks,
        skill,
        "; ".join(filter(None, remarks)),
    ]
    return [tag("span", cell, class_="muted") for cell in cells] if person["left_out"] else cells


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
