"""The questions that one person has been asked, as they are stored."""

import json
import sqlite3
from typing import Any, NamedTuple

from explorer.collect.records import SORT, LiveStudy
from explorer.data.answers import EMPTY

REAL, PRACTICE, CHECK = "real", "practice", "check"
"""A question's roles. Only a real one gives an answer."""


class Asked(NamedTuple):
    """`items` are positions in the study. In a sort, ~i is the card that tells the person to do `told[i]`.

    `told` has what attention checks ask for: an answer, or the name of a pile.
    """

    id: int
    items: list[int]
    told: list[str]
    status: str
    role: str
    answer: str | None
    device: int

    @property
    def drafts(self) -> dict[str, Any]:
        """An open sort's piles by device, so that one device can neither read nor overwrite another's."""
        return dict(json.loads(self.answer or "{}"))

    @property
    def is_real_answer(self) -> bool:
        return self.role == REAL and self.status == "answered"


def history_of(db: sqlite3.Connection, participant: int) -> list[Asked]:
    rows = db.execute(
        "SELECT id, a, b, c, cards, told, status, role, answer, device FROM questions "
        "WHERE participant = ? ORDER BY id",
        (participant,),
    )
    return [
        Asked(
            key,
            json.loads(cards) if cards else [a, b] if c == EMPTY else [a, b, c],
            json.loads(told) if told else [],
            *rest,
        )
        for key, a, b, c, cards, told, *rest in rows
    ]


def ask(
    db: sqlite3.Connection, study: LiveStudy, participant: int, items: list[int], role: str, told: list[str]
) -> Asked:
    cards = json.dumps(items) if study.setup.kind == SORT else None
    key = db.execute(
        "INSERT INTO questions (study, participant, a, b, c, cards, told, role, status) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'open')",
        (study.id, participant, *[*items, EMPTY][:3], cards, json.dumps(told) if told else None, role),
    ).lastrowid
    return Asked(key or 0, items, told, "open", role, None, 0)
