"""A study's stored rows as `Answers`, and as a table of its people."""

import json
import sqlite3

import numpy as np
import pandas as pd

from explorer.collect.controls import keeps_twins
from explorer.collect.records import ASKING, CONSENT, DECLINED, FINISHED, INSTRUCTIONS, ODD, SORT, LiveStudy
from explorer.data.answers import EMPTY, Answers, QuestionKind

_STATES = {
    CONSENT: "not begun",
    INSTRUCTIONS: "not begun",
    ASKING: "unfinished",
    DECLINED: "declined",
    FINISHED: "finished",
}
WHO = "coalesce(platform_id, 'participant_' || number)"


def answers_of(
    db: sqlite3.Connection, study: LiveStudy, items: tuple[str, ...]
) -> tuple[Answers, np.ndarray]:
    """Without practice and attention checks; and when each was given."""
    people = dict(
        db.execute(f"SELECT id, {WHO} FROM participants WHERE study = ? ORDER BY number", (study.id,))
    )
    rows = db.execute(
        "SELECT a, b, c, cards, answer, participant, seconds, answered_at FROM questions "
        "WHERE study = ? AND status = 'answered' AND role = 'real' ORDER BY answered_at, id",
        (study.id,),
    ).fetchall()
    who, seconds, times = np.array([row[5:] for row in rows], float).reshape(-1, 3).T
    workers, kind, names = (
        pd.Index(list(people)).get_indexer(pd.Index(who.astype(int))),
        study.setup.kind,
        None,
    )
    if kind == SORT and rows:
        sorts = [(json.loads(row[4]), json.loads(row[3])) for row in rows]
        # Of a card that came twice, the last place counts.
        placed = [dict(zip(cards, sort["piles"], strict=True)) for sort, cards in sorts]
        queries, groups = (
            np.array([list(each) for each in placed]),
            np.array([list(each.values()) for each in placed]),
        )
        names = np.array(
            [np.array(sort["names"], object)[own] for (sort, _), own in zip(sorts, groups, strict=True)]
        )
    else:
        queries = np.array([row[:3] for row in rows], int).reshape(-1, 3)
        groups = np.array([[*map(ord, row[4]), EMPTY][:3] for row in rows], int).reshape(-1, 3)
    special = {SORT: QuestionKind.SORT, ODD: QuestionKind.ODD_ONE_OUT}.get(kind)
    kinds = None if special is None or not rows else np.full(len(rows), special)
    return Answers(
        items, queries, groups, workers, tuple(people.values()), seconds, kinds=kinds, pile_names=names
    ), times


def people_of(db: sqlite3.Connection, study: LiveStudy) -> pd.DataFrame:
    passed: dict[int, list[bool]] = {}
    query = (
        "SELECT participant, a, b, c, cards, answer FROM questions WHERE study = ? AND status != 'open' AND "
    )
    for person, *items, cards, answer in db.execute(
        query + "(role = 'check' OR cards IS NOT NULL)", (study.id,)
    ):
        shown = json.loads(cards) if cards else [item for item in items if item != EMPTY]
        if len(set(shown)) < len(shown):
            groups = json.loads(answer)["piles"] if cards else answer
            passed.setdefault(person, []).append(bool(groups) and keeps_twins(shown, groups))
    rows = db.execute(
        f"SELECT p.id, {WHO}, stage, total(status = 'answered' AND role = 'real'), total(status = 'skipped'), "
        "(coalesce(finished, max(answered_at)) - joined) / 60, "
        "1 + (SELECT count(*) FROM devices d WHERE d.participant = p.id) FROM participants p "
        "LEFT JOIN questions ON participant = p.id WHERE p.study = ? GROUP BY p.id ORDER BY number",
        (study.id,),
    )
    table = pd.DataFrame(
        [
            (
                who,
                _STATES[stage],
                int(answers),
                int(skipped),
                minutes,
                sum(checks := passed.get(key, [])),
                len(checks),
                browsers,
            )
            for key, who, stage, answers, skipped, minutes, browsers in rows
        ],
        columns=[
            "participant",
            "state",
            "answers",
            "skipped",
            "minutes",
            "checks_passed",
            "checks",
            "browsers",
        ],
    ).astype({"minutes": float})
    pay = (60 * study.setup.reward / table["minutes"]).where(
        (table["state"] == FINISHED) & (study.setup.reward > 0)
    )
    table.insert(5, "hourly_pay", pay)
    return table
