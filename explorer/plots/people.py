"""The host's view of who takes part in a live study, as HTML."""

from collections.abc import Mapping

import pandas as pd
from markupsafe import Markup

from explorer.core import counted
from explorer.plots.tables import card, number, table, tag

_HOW = (
    "Skill 0 is chance, and the interval is 90%. It rests on agreement with others, so it is no ground for refusing "
    "pay. A skipped check counts as failed. Several browsers mean that a person changed devices, or shared her id."
)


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


def people_card(people: pd.DataFrame) -> Markup:
    rows = (
        [
            person["participant"],
            person["state"] + (f", in {person['browsers']} browsers" if person["browsers"] > 1 else ""),
            f"{person['answers']:,}",
            number(person["minutes"], ".1f"),
            number(person["hourly_pay"], ",.2f"),
            tag(
                "span",
                f"{person['checks_passed']} of {person['checks']}" if person["checks"] else "–",
                class_="warning" if person["checks_passed"] < person["checks"] else "",
            ),
            number(person["skill"]),
            "–"
            if pd.isna(person["skill_low"])
            else f"{person['skill_low']:z.2f} to {person['skill_high']:z.2f}",
        ]
        for person in people.to_dict("records")
    )
    header = ["Participant", "State", "Answers", "Minutes", "$ an hour", "Checks passed", "Skill", "Interval"]
    title = f"{counted(len(people), 'participant')}, {(people['state'] == 'finished').sum():,} finished"
    wide = tag("div", table(header, rows), style="min-width:46em")  # a phone scrolls it
    return card(title, tag("div", wide, class_="scrolling"), tag("p", _HOW, class_="muted"))
