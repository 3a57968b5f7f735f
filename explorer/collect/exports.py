"""A study's stored rows as `Answers`, and as tables of its people."""

import json
import math
import sqlite3
from collections import Counter
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from explorer.collect import checks
from explorer.collect.limits import COUNTED
from explorer.collect.platforms import is_prolific
from explorer.collect.questions import PRACTICE, history_of
from explorer.collect.records import (
    ASKING,
    DECLINED,
    FINISHED,
    ODD,
    PREVIEWED,
    REJECTED,
    SORT,
    LiveStudy,
    Setup,
)
from explorer.core import counted
from explorer.data.answers import EMPTY, Answers, QuestionKind

_STATES = {ASKING: "unfinished", DECLINED: "declined", FINISHED: "finished"}
WHO = "coalesce(platform_id, 'participant_' || number)"
_LONG_STUDY_MINUTES = 5
"""From this length on, Prolific takes only two failed checks as a ground for rejection."""


@dataclass(frozen=True)
class _Person:
    participant: str
    state: str
    answers: int
    skipped: int
    minutes: float
    hourly_pay: float
    checks_passed: int
    checks: int
    browsers: int
    may_reject: bool
    constant: str
    left_out: str


def answers_of(
    db: sqlite3.Connection, study: LiveStudy, items: tuple[str, ...]
) -> tuple[Answers, np.ndarray]:
    """Without practice, attention checks and people who are left out; and when each was given."""
    setup, key = study.setup, {"study": study.id}
    people = dict(
        db.execute(
            f"SELECT id, {WHO} FROM participants WHERE study = :study AND left_out = '' ORDER BY number", key
        )
    )
    rows = db.execute(
        "SELECT a, b, c, cards, answer, participant, seconds, answered_at FROM questions "
        f"WHERE study = :study AND status = 'answered' AND role = 'real' AND {COUNTED} ORDER BY answered_at, id",
        key,
    ).fetchall()
    who, seconds, times = np.array([row[5:] for row in rows], float).reshape(-1, 3).T
    if setup.kind == SORT and rows:
        sorts = [_placed(json.loads(row[3]), json.loads(row[4])) for row in rows]
        queries, groups = (np.array([sort[part] for sort in sorts]) for part in (0, 1))
        names = np.array([sort[2] for sort in sorts], object)
    else:
        queries, names = np.array([row[:3] for row in rows], int).reshape(-1, 3), None
        groups = np.array([[*map(ord, row[4]), EMPTY][:3] for row in rows], int).reshape(-1, 3)
    special = {SORT: QuestionKind.SORT, ODD: QuestionKind.ODD_ONE_OUT}.get(setup.kind)
    answers = Answers(
        items,
        queries,
        groups,
        workers=pd.Index(list(people)).get_indexer(pd.Index(who.astype(int))),
        worker_ids=tuple(people.values()),
        seconds=seconds,
        notes=_left_out_notes(db, study),
        kinds=None if special is None or not rows else np.full(len(rows), special),
        pile_names=names,
        people=replies_of(db, study).loc[list(people.values())] if setup.background else None,
        categories=setup.categories,
    )
    return answers, times


def _placed(cards: list[int], sort: dict[str, Any]) -> tuple[list[int], list[int], list[str]]:
    """The items, their piles and those piles' names. Of a card that came twice, the last place counts."""
    pile_of = {card: pile for card, pile in zip(cards, sort["piles"], strict=True) if card >= 0}
    return list(pile_of), list(pile_of.values()), [sort["names"][pile] for pile in pile_of.values()]


def _left_out_notes(db: sqlite3.Connection, study: LiveStudy) -> tuple[str, ...]:
    why = Counter(
        row[0] for row in db.execute("SELECT left_out FROM participants WHERE study = ?", (study.id,))
    )
    rejected = "1 person" if why[REJECTED] == 1 else f"{why[REJECTED]:,} people"
    parts = {REJECTED: f"{rejected} whom the host rejected", PREVIEWED: counted(why[PREVIEWED], "preview")}
    named = " and ".join(text for reason, text in parts.items() if why[reason])
    return (f"Left out: {named}.",) if named else ()


def replies_of(db: sqlite3.Connection, study: LiveStudy) -> pd.DataFrame:
    texts = [question["text"] for question in study.setup.questions_first]
    query = f"SELECT {WHO}, replies FROM participants WHERE study = ? ORDER BY number"
    replies = {
        who: json.loads(own) if own else [""] * len(texts) for who, own in db.execute(query, (study.id,))
    }
    return pd.DataFrame(list(replies.values()), index=list(replies), columns=texts, dtype=object)


def people_of(db: sqlite3.Connection, study: LiveStudy) -> pd.DataFrame:
    setup, people = study.setup, []
    for key, who, stage, left_out, minutes, browsers in db.execute(
        f"SELECT p.id, {WHO}, stage, left_out, (coalesce(finished, max(answered_at)) - joined) / 60, "
        "1 + (SELECT count(*) FROM devices d WHERE d.participant = p.id) FROM participants p "
        "LEFT JOIN questions ON participant = p.id WHERE p.study = ? GROUP BY p.id ORDER BY number",
        (study.id,),
    ).fetchall():
        history = history_of(db, key)
        answered = [each for each in history if each.status == "answered" and each.role != PRACTICE]
        followed = [done for each in answered for done in checks.followed(setup, each)]
        passed = followed + [done for each in answered for done in checks.repeats_noticed(setup, each)]
        is_paid = stage == FINISHED and setup.reward and minutes
        people.append(
            _Person(
                participant=who,
                state=_STATES.get(stage, "not begun"),
                answers=sum(each.is_real_answer for each in history),
                skipped=sum(each.status == "skipped" for each in history),
                minutes=math.nan if minutes is None else minutes,
                hourly_pay=60 * setup.reward / minutes if is_paid else math.nan,
                checks_passed=sum(passed),
                checks=len(passed),
                browsers=browsers,
                may_reject=_may_reject(setup, followed.count(False)),
                constant=checks.constant_answer(setup, history),
                left_out=left_out,
            )
        )
    return pd.DataFrame(list(map(vars, people)), columns=[each.name for each in fields(_Person)])


def _may_reject(setup: Setup, failed: int) -> bool:
    """Prolific's is the only policy that we know. The length is the one in the listing; unstated, it may be long."""
    is_short = 0 < math.ceil(setup.minutes) < _LONG_STUDY_MINUTES
    return is_prolific(setup) and failed >= (1 if is_short else 2)
