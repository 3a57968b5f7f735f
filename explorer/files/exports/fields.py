"""Which of an export's fields hold each question's items, and which its answer."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from string import ascii_lowercase
from typing import NamedTuple

from explorer.core import MAX_QUERY_SIZE
from explorer.data.answer_synonyms import ANSWER_COLUMNS, STEMS
from explorer.data.groupings import Spelling, meaning
from explorer.data.header import known_names, name_key
from explorer.files import triplets

_DIGITS = re.compile(r"[0-9]+")
_MARKS = (
    ("left", "middle", "right"),
    ("left", "center", "right"),
    ("left", "centre", "right"),
    tuple(map(str, range(MAX_QUERY_SIZE + 1))),
    tuple(map(str, range(1, MAX_QUERY_SIZE + 2))),
    tuple(ascii_lowercase[: MAX_QUERY_SIZE + 1]),
    ("left", "right"),
    ("first", "second", "third"),
    ("source", "target"),
)
_ANSWER_NAMES = {name_key(name) for name in ("answer", "nearer", "odd", *ANSWER_COLUMNS["answer"])}


class QuestionFields(NamedTuple):
    items: tuple[str, ...]
    answer: str


def find_questions(
    inputs: Collection[str], outputs: Mapping[str, Collection[str]], items: list[str], answer: str | None
) -> list[QuestionFields]:
    """A task's questions, or none if they cannot be told.

    `outputs` holds the values given under each name. `items` and `answer` are what the user has mapped, if
    anything: the fields of any one question, whose number then stands for all.
    """
    series: dict[str, dict[int, str]] = {}
    for name in outputs:
        if numbered := _numbered(name, -1):
            series.setdefault(numbered[0], {})[numbered[1]] = name
    if answer is not None:
        series = {pattern: names for pattern, names in series.items() if answer in names.values()}
    layouts = {pattern: _series(inputs, names, items) for pattern, names in series.items()}
    given = {p: [v for name in series[p].values() for v in outputs[name]] for p in series if layouts[p]}
    if given:
        return layouts[best] if (best := _answer_field(given)) else []
    items = items or _item_fields({name: name for name in inputs})
    answer = answer or _answer_field({name: values for name, values in outputs.items() if name not in items})
    return [QuestionFields(tuple(items), answer)] if items and answer else []


def with_anchors(questions: list[QuestionFields], inputs: Collection[str]) -> list[QuestionFields]:
    """If each pair has an anchor of the same number, that becomes its first item."""
    anchors = {tuple(_DIGITS.findall(name)): name for name in inputs if triplet_role(name) == "anchor"}
    found = [anchors.get(tuple(_DIGITS.findall(each.answer))) or anchors.get(()) for each in questions]
    if not all(found) or len(questions[0].items) != 2 or found[0] in questions[0].items:
        return questions
    return [
        QuestionFields((str(own), *each.items), each.answer)
        for own, each in zip(found, questions, strict=True)
    ]


def triplet_role(field: str) -> str | None:
    """`anchor_url_3` is "anchor"."""
    return known_names(triplets.COLUMNS).get(re.sub(r"\d|url|image|img|text", "", name_key(field)))


def _numbered(name: str, place: int) -> tuple[str, int] | None:
    """`image1_12` as ("image1_#", 12) for the last number, or ("image#_12", 1) for the first."""
    if not (runs := list(_DIGITS.finditer(name))) or len(runs[place][0]) > 9:
        return None
    return f"{name[: runs[place].start()]}#{name[runs[place].end() :]}", int(runs[place][0])


def _series(inputs: Collection[str], answers: dict[int, str], mapped: list[str]) -> list[QuestionFields]:
    """Numbered questions. They are matched by number, as platforms sort the answers as text."""
    layouts = []
    for place in (-1, 0):
        fields: dict[str, dict[int, str]] = {}
        for name in inputs:
            if (numbered := _numbered(name, place)) and name not in answers.values():
                fields.setdefault(numbered[0], {})[numbered[1]] = name
        if mapped:
            patterns = [pattern for name in mapped for pattern in fields if name in fields[pattern].values()]
        else:
            patterns = _item_fields({re.sub(r"(?i)^(?:q|question|pair)_?#", "", p): p for p in fields})
        if len(set(patterns)) < max(2, len(mapped)):
            continue
        numbers = fields[patterns[0]].keys() & fields[patterns[1]].keys()
        if answers.keys() <= numbers:
            questions = [
                QuestionFields(tuple(fields[pattern].get(n, "") for pattern in patterns), answers.get(n, ""))
                for n in sorted(numbers)
            ]
            layouts.append((len(numbers - answers.keys()), questions))
    layouts.sort()
    # With two questions of two items, image1_2 can be read both ways.
    unclear = len(layouts) == 2 and layouts[0][0] == layouts[1][0] and layouts[0][1] != layouts[1][1]
    return layouts[0][1] if layouts and not unclear else []


def _item_fields(fields: dict[str, str]) -> list[str]:
    """The values whose keys differ only in a mark, such as a and b. Ids win over pictures and texts."""
    keyed = {re.sub("url|name", "", name_key(name)): field for name, field in fields.items()}
    families: dict[str, list[str]] = {}
    for marks in _MARKS:
        for key in keyed:
            for before, after in ((key.removesuffix(marks[0]), ""), ("", key.removeprefix(marks[0]))):
                found = list(takewhile(keyed.__contains__, (before + mark + after for mark in marks)))
                if len(found) >= (3 if "left" in marks and len(marks) == 3 else 2):
                    families.setdefault(before + after, [keyed[name] for name in found])
    for stem in (*STEMS[:3], "", *STEMS[3:]):
        if name_key(stem) in families:
            return families[name_key(stem)]
    return next(iter(families.values())) if len(families) == 1 else []


def _answer_field(given: Mapping[str, Collection[str]]) -> str | None:
    """The only field; or else the only one named as an answer; or else the only one that holds answers."""
    for names in (
        list(given),
        [name for name in given if name_key(name) == "answer"],
        [name for name in given if name_key(name) in _ANSWER_NAMES],
        [name for name, values in given.items() if _are_answers(values)],
    ):
        if len(names) == 1:
            return names[0]
    return None


def _are_answers(values: Collection[str]) -> bool:
    spellings = {meaning(value).spelling for value in set(values)} - {Spelling.SKIPPED}
    return bool(spellings) and not spellings & {Spelling.UNKNOWN, Spelling.ODD_LETTERS}
