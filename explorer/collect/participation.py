"""What a participant can do: join, see one question, answer or skip it, and undo."""

import math
import secrets
import sqlite3
import time

from explorer.collect.asking import QuestionPicker
from explorer.collect.records import KINDS, MAX_PARTICIPANTS, MAX_STUDY_QUESTIONS, LiveStudy, Refused, Turn
from explorer.collect.store import Store, find_study
from explorer.core import InputError
from explorer.crowd.answer_models import EDGE_ANSWERS, TRIANGLE_ANSWERS
from explorer.data.answers import EMPTY

_LONGEST_SECONDS = 120
"""Somebody who took longer was away, so the time counts as unknown."""


class Participation:
    """Every call is one transaction, and repeating it changes nothing more. Only a random token is kept of a person."""

    def __init__(self, store: Store) -> None:
        self._store, self._picker = store, QuestionPicker(store)

    def join(self, join_code: str) -> str:
        """A new participant's token."""
        token = secrets.token_urlsafe(18)
        with self._store.database.transaction() as db:
            study = find_study(db, "join_code", join_code)
            (people,) = db.execute(
                "SELECT count(*) FROM participants WHERE study = ?", (study.id,)
            ).fetchone()
            if people >= MAX_PARTICIPANTS:
                raise Refused("This study is full.")
            db.execute(
                "INSERT INTO participants (study, number, token) VALUES (?, ?, ?)",
                (study.id, people + 1, token),
            )
            _count_change(db, study)
        return token

    def turn(self, token: str) -> Turn:
        """The open question; the same one until it is answered."""
        with self._store.database.transaction() as db:
            return self._turn(db, *_participant(db, token))

    def answer(self, token: str, question: int, answer: str | None, seconds: float | None = None) -> Turn:
        """Store "ll", "lm", "lll", … "lmj", or None to skip, and return the next turn.

        A question that was on the screen when the study was paused can still be answered.
        """
        with self._store.database.transaction() as db:
            person, study = _participant(db, token)
            query = "SELECT c FROM questions WHERE id = ? AND participant = ? AND status = 'open'"
            if row := db.execute(query, (question, person)).fetchone():
                possible = EDGE_ANSWERS if row[0] == EMPTY else TRIANGLE_ANSWERS
                if answer is not None and answer not in possible:
                    raise InputError(f"The answer must be one of {', '.join(possible)}.")
                timed = seconds is not None and math.isfinite(seconds) and 0 < seconds <= _LONGEST_SECONDS
                db.execute(
                    "UPDATE questions SET status = ?, answer = ?, seconds = ?, answered_at = ? WHERE id = ?",
                    (
                        "answered" if answer else "skipped",
                        answer,
                        seconds if timed else None,
                        time.time(),
                        question,
                    ),
                )
                _count_change(db, study)
            return self._turn(db, person, study)

    def undo(self, token: str, question: int | None) -> Turn:
        """Ask the last question again. `question` is the one now on the screen, so a double tap undoes once."""
        with self._store.database.transaction() as db:
            person, study = _participant(db, token)
            current = _last(db, person, "status = 'open'")
            last = _last(db, person, "status != 'open'")
            if last and not study.paused and question == (current and current[0]):
                db.execute("DELETE FROM questions WHERE id IN (?, ?)", (last[0], question))
                _ask(db, study, person, last[1:])
                _count_change(db, study)
            return self._turn(db, person, study)

    def image(self, token: str) -> bytes:
        with self._store.database.transaction(write=False) as db:
            row = db.execute(
                "SELECT image FROM items WHERE token = ? AND image IS NOT NULL", (token,)
            ).fetchone()
        if row is None:
            raise Refused("There is no such image.")
        return bytes(row[0])

    def _turn(self, db: sqlite3.Connection, person: int, study: LiveStudy) -> Turn:
        earlier = db.execute(
            "SELECT a, b, c, status FROM questions WHERE participant = ?", (person,)
        ).fetchall()
        answered, can_undo = sum(r[3] == "answered" for r in earlier), any(r[3] != "open" for r in earlier)
        if study.paused:
            return Turn(None, study.setup.question, (), answered, False, paused=True)
        if (current := _last(db, person, "status = 'open'")) is None:
            sizes, seen = KINDS[study.setup.kind], {frozenset(row[:3]) - {EMPTY} for row in earlier}
            changes = db.execute("SELECT changes FROM studies WHERE id = ?", (study.id,)).fetchone()[0]
            items = self._picker.pick(study, sizes[(len(earlier) + person) % len(sizes)], seen)
            if items is None or changes > MAX_STUDY_QUESTIONS:
                return Turn(None, study.setup.question, (), answered, can_undo, paused=False, finished=True)
            current = _ask(db, study, person, (*items, EMPTY)[:3])
        shown = []
        for position in (position for position in current[1:] if position != EMPTY):
            query = "SELECT token, text, image IS NOT NULL FROM items WHERE study = ? AND position = ?"
            token, text, pictured = db.execute(query, (study.id, position)).fetchone()
            shown.append({"image": token} if pictured else {"text": text})
        return Turn(current[0], study.setup.question, tuple(shown), answered, can_undo, paused=False)


def _participant(db: sqlite3.Connection, token: str) -> tuple[int, LiveStudy]:
    if (row := db.execute("SELECT id, study FROM participants WHERE token = ?", (token,)).fetchone()) is None:
        raise Refused("You are not in a study. It may have been deleted; otherwise open the join link again.")
    return row[0], find_study(db, "id", row[1])


def _last(db: sqlite3.Connection, person: int, condition: str) -> tuple[int, ...] | None:
    query = (
        f"SELECT id, a, b, c FROM questions WHERE participant = ? AND {condition} ORDER BY id DESC LIMIT 1"
    )
    return db.execute(query, (person,)).fetchone()


def _ask(db: sqlite3.Connection, study: LiveStudy, person: int, items: tuple[int, ...]) -> tuple[int, ...]:
    query = "INSERT INTO questions (study, participant, a, b, c, status) VALUES (?, ?, ?, ?, ?, 'open')"
    return db.execute(query, (study.id, person, *items)).lastrowid or 0, *items


def _count_change(db: sqlite3.Connection, study: LiveStudy) -> None:
    db.execute("UPDATE studies SET changes = changes + 1 WHERE id = ?", (study.id,))
