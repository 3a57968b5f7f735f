"""Attention checks that tell a person what to do, and signs that she did not look."""

import json
import random
import re
from collections import Counter
from collections.abc import Sequence

from explorer.collect.practice import keeps_twins
from explorer.collect.questions import CHECK, Asked
from explorer.collect.records import ODD, SORT, Setup

_BUTTONS = {
    2: {"ll": "Same", "lm": "Different"},
    3: {
        "lll": "All the same",
        "llm": "Only A and B",
        "lml": "Only A and C",
        "mll": "Only B and C",
        "lmj": "All different",
    },
}
_ODD_BUTTONS = {"llm": "C is the odd one", "lml": "B is the odd one", "mll": "A is the odd one"}
_ANSWERS_BETWEEN_CHECKS = 20
_PILE_NUMBERS = range(101, 1000)
"""Names that are quick to type in any language, and that nobody gives a pile by counting."""
_FEWEST_FOR_CONSTANT = 5


def buttons(kind: str, size: int) -> dict[str, str]:
    """The possible answers, with their labels on the participant's page."""
    return _ODD_BUTTONS if kind == ODD else _BUTTONS[size]


def is_due(setup: Setup, answered: int, checked: int) -> bool:
    """Checks are spread evenly over the quota, after the first answer."""
    span = setup.quota or _ANSWERS_BETWEEN_CHECKS * setup.checks
    return checked < setup.checks and answered >= max(1, int((checked + 0.5) * span / setup.checks))


def answer_to_ask_for(kind: str, size: int, history: Sequence[Asked], rng: random.Random) -> str:
    """The one that she was told least often, but never one that she has given every time."""
    given = {each.answer for each in history if each.is_real_answer and len(each.items) == size}
    told = Counter(answer for each in history for answer in each.told)
    possible = [answer for answer in buttons(kind, size) if {answer} != given]
    return min(rng.sample(possible, len(possible)), key=told.__getitem__)


def piles_to_ask_for(setup: Setup, rng: random.Random) -> list[str]:
    """A pile's name for each check card. A closed sort gets two at least, or one pile could hold the only one."""
    if setup.own_piles or not setup.checks:
        numbers = [str(number) for number in _PILE_NUMBERS if str(number) not in setup.categories]
        return rng.sample(numbers, setup.checks)
    categories = rng.sample(setup.categories, len(setup.categories))
    return [categories[at % len(categories)] for at in range(max(2, setup.checks))]


def instruction(kind: str, asked: Asked) -> str:
    if asked.role != CHECK or not asked.told:
        return ""
    label = buttons(kind, len(asked.items))[asked.told[0]]
    return f"This is an attention check. Whatever the items are, choose “{label}”."


def card_text(setup: Setup, pile: str) -> str:
    if setup.own_piles:
        return f"Attention check: put this card alone in a new pile, and name that pile {pile}."
    return f"Attention check: put this card in “{pile}”."


def followed(setup: Setup, asked: Asked) -> list[bool]:
    """For each instruction in an answered question, whether she did as she was told."""
    if setup.kind != SORT:
        return [asked.answer == answer for answer in asked.told]
    sort = json.loads(asked.answer or "")
    pile_of = dict(zip(asked.items, sort["piles"], strict=True))
    with_items = {pile for card, pile in pile_of.items() if card >= 0}

    def is_right(pile: int, name: str) -> bool:
        if setup.own_piles:
            return pile not in with_items and name in re.findall(r"\d+", sort["names"][pile])
        return bool(sort["names"][pile] == name)

    return [is_right(pile_of[~at], name) for at, name in enumerate(asked.told)]


def repeats_noticed(setup: Setup, asked: Asked) -> list[bool]:
    """Stores from before schema 3 hold checks that showed one item twice, and gave no instruction."""
    if asked.told or len(set(asked.items)) == len(asked.items):
        return []
    answer = asked.answer or ""
    return [keeps_twins(asked.items, json.loads(answer)["piles"] if setup.kind == SORT else answer)]


def constant_answer(setup: Setup, history: Sequence[Asked]) -> str:
    """In words, the one thing that she did every time, or ""."""
    real = [each for each in history if each.is_real_answer]
    if setup.kind == SORT and real:
        piles = json.loads(real[0].answer or "")["piles"]
        used = {card: pile for card, pile in zip(real[0].items, piles, strict=True) if card >= 0}
        count = len(set(used.values()))
        return (
            "one pile" if count == 1 else "every card alone" if count == len(used) and setup.own_piles else ""
        )
    given = sorted({(len(each.items), each.answer or "") for each in real})
    if len(real) < _FEWEST_FOR_CONSTANT or len(given) > len(dict(given)):
        return ""
    return "always " + " or ".join(f"“{buttons(setup.kind, size)[answer]}”" for size, answer in given)
