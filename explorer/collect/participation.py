"""What a participant can do: join, consent, see one question, answer or skip it, and undo."""

import json
import math
import random
import sqlite3
import time
from dataclasses import replace
from functools import partial
from typing import Any

from explorer.collect import checks, piles, practice
from explorer.collect.admission import Person, admit, next_stage, person_of
from explorer.collect.asking import QuestionPicker
from explorer.collect.background import checked_replies
from explorer.collect.limits import COUNTED, FULL, check_room, has_enough_answers
from explorer.collect.questions import CHECK, PRACTICE, REAL, Asked, ask, history_of
from explorer.collect.records import (
    ABOUT,
    ASKING,
    CONSENT,
    DECLINED,
    FINISHED,
    INSTRUCTIONS,
    KINDS,
    MAX_STUDY_QUESTIONS,
    SORT,
    Full,
    Refused,
    Turn,
)
from explorer.collect.store import Store, count_change
from explorer.core import InputError

_LONGEST_SECONDS, _LONGEST_SORT_SECONDS = 120, 3_600
"""Somebody who took longer was away, so the time counts as unknown."""
_STALE = "This page was out of date, so {}. This is where you are now."


class Participation:
    """Every call is one transaction, and repeating it changes nothing more."""

    def __init__(self, store: Store, picker: QuestionPicker | None = None) -> None:
        self._store, self._picker, self._random = store, picker or QuestionPicker(store), random.Random()

    def join(self, join_code: str, platform_id: str = "", attempt: str = "") -> str:
        """A participant's token. A known `platform_id` goes on where it was; an anonymous study ignores it."""
        with self._store.database.transaction() as db:
            token = admit(db, join_code, platform_id, attempt)
            _reconsider(db, person_of(db, token))
            return token

    def is_for(self, token: str, platform_id: str) -> bool:
        """Whether this token may go on under that id. Two people may share a computer."""
        with self._store.database.transaction(write=False) as db:
            own = person_of(db, token).platform_id
        return not own or platform_id.strip().lower() in ("", own.lower())

    def turn(self, token: str) -> Turn:
        """The open question; the same one until it is answered."""
        with self._store.database.transaction() as db:
            return self._turn(db, person_of(db, token))

    def agree(self, token: str, stage: str, agrees: bool = True) -> Turn:
        """Go on from the consent or the instructions, decline to consent, or come back from having declined."""
        with self._store.database.transaction() as db:
            person = person_of(db, token)
            if stage == DECLINED and agrees:
                person = _reconsider(db, person)
            elif stage == person.stage and stage in (CONSENT, INSTRUCTIONS):
                declines = stage == CONSENT and not agrees
                person = _move(db, person, DECLINED if declines else next_stage(person.study.setup, stage))
            return self._turn(db, person)

    def about(self, token: str, replies: object) -> Turn:
        """Store a reply to each of the questions that come first."""
        with self._store.database.transaction() as db:
            person = person_of(db, token)
            if person.stage == ABOUT:
                stored = checked_replies(replies, person.study.setup.questions_first)
                db.execute("UPDATE participants SET replies = ? WHERE id = ?", (stored, person.id))
                person = _move(db, person, next_stage(person.study.setup, ABOUT))
            return self._turn(db, person)

    def answer(self, token: str, question: int, answer: str | None, seconds: float | None = None) -> Turn:
        """Store "ll", "lm", "lll", … "lmj", or None to skip, and return the next turn.

        A question that was on the screen when the study was paused can still be answered.
        """
        with self._store.database.transaction() as db:
            person = person_of(db, token)
            kind, asked = person.study.setup.kind, _find(db, person, question)
            if kind == SORT:
                raise InputError("This study asks for piles.")
            if asked and asked.status == "open":
                if answer is None and asked.told:
                    return replace(self._turn(db, person), notice="This question cannot be skipped.")
                if answer is not None and answer not in (possible := checks.buttons(kind, len(asked.items))):
                    raise InputError(f"The answer must be one of {', '.join(possible)}.")
            turn = self._close(db, person, asked, answer, _timed(seconds, _LONGEST_SECONDS))
            if asked and asked.role == PRACTICE and answer and not turn.notice:
                return replace(turn, feedback=practice.feedback(asked.items, _labels(db, person), answer))
            return turn

    def sort(
        self,
        token: str,
        question: int,
        cards: object,
        names: object,
        finished: bool,
        seconds: float | None = None,
    ) -> Turn:
        """Store each card's pile and the piles' names. Until it is `finished`, the sort stays open."""
        with self._store.database.transaction() as db:
            person = person_of(db, token)
            asked = _find(db, person, question)
            if person.study.setup.kind != SORT:
                raise InputError("This study asks for no piles.")
            sort = asked and piles.checked_piles(cards, names, person.study.setup, len(asked.items), finished)
            if finished or not asked or asked.status != "open":
                return self._close(db, person, asked, sort, _timed(seconds, _LONGEST_SORT_SECONDS))
            drafts = asked.drafts | {str(person.device): json.loads(sort or "")}
            db.execute("UPDATE questions SET answer = ? WHERE id = ?", (json.dumps(drafts), asked.id))
            return self._turn(db, person)

    def undo(self, token: str, question: int | None) -> Turn:
        """Ask the last question again. `question` is the one now on the screen, so a double tap undoes once."""
        with self._store.database.transaction() as db:
            person = person_of(db, token)
            history, notice = history_of(db, person.id), ""
            current = next((each.id for each in history if each.status == "open"), None)
            if person.study.paused:
                notice = "The study is paused, so nothing was undone."
            elif question != current:
                notice = _STALE.format("nothing more was undone")
            elif last := _undoable(person, history):
                db.execute("DELETE FROM questions WHERE id IN (?, ?)", (last.id, question))
                ask(db, person.study, person.id, last.items, last.role, last.told)
                count_change(db, person.study.id)
            else:
                notice = "There is nothing that can be undone here."
            return replace(self._turn(db, person), notice=notice)

    def image(self, token: str) -> bytes:
        with self._store.database.transaction(write=False) as db:
            row = db.execute(
                "SELECT image FROM items WHERE token = ? AND image IS NOT NULL", (token,)
            ).fetchone()
        if row is None:
            raise Refused("There is no such image.")
        return bytes(row[0])

    def _close(
        self,
        db: sqlite3.Connection,
        person: Person,
        asked: Asked | None,
        answer: str | None,
        seconds: float | None,
    ) -> Turn:
        if asked and asked.status == "open":
            db.execute(
                "UPDATE questions SET status = ?, answer = ?, seconds = ?, answered_at = ?, device = ? WHERE id = ?",
                ("answered" if answer else "skipped", answer, seconds, time.time(), person.device, asked.id),
            )
            count_change(db, person.study.id)
        # Another device is not told whether its answer was the same, since that would reveal the first.
        elif not asked or (asked.answer, asked.device) != (answer, person.device):
            return replace(self._turn(db, person), notice=_STALE.format("your last answer was not stored"))
        return self._turn(db, person)

    def _turn(self, db: sqlite3.Connection, person: Person) -> Turn:
        setup, history = person.study.setup, history_of(db, person.id)
        counted = [each for each in history if each.role != PRACTICE and each.status != "open"]
        answered = sum(each.status == "answered" or each.role == CHECK for each in counted)
        total = 1 if setup.kind == SORT else setup.quota and setup.quota + setup.checks
        blank = Turn(
            None,
            setup.question,
            (),
            answered,
            can_undo=False,
            paused=False,
            stage=person.stage,
            kind=setup.kind,
            total=total,
            keeps_id=bool(setup.id_parameter),
            categories=setup.categories,
            own_piles=setup.own_piles,
        )
        if person.stage in (CONSENT, INSTRUCTIONS):
            return replace(blank, text=setup.consent if person.stage == CONSENT else setup.instructions)
        if person.stage == ABOUT:
            return replace(blank, fields=setup.questions_first)
        if person.stage == ASKING and (answered >= total if total else has_enough_answers(db, person.study)):
            if not answered:
                raise Full(FULL)
            person = _move(db, person, FINISHED)
        if person.stage == FINISHED:
            link = setup.return_link(person.platform_id or "")
            return replace(blank, stage=FINISHED, finished=True, code=setup.completion_code, return_url=link)
        if person.stage == DECLINED:
            return replace(blank, stage=DECLINED, finished=True)
        if person.study.paused:
            return replace(blank, paused=True)
        blank = replace(blank, can_undo=_undoable(person, history) is not None)
        current = next((each for each in history if each.status == "open"), None) or self._next(
            db, person, history
        )
        if current is None:
            return replace(blank, finished=True)
        instruction = checks.instruction(setup.kind, current)
        return replace(
            blank,
            id=current.id,
            items=tuple(
                _shown(db, person, card)
                if card >= 0
                else {"text": checks.card_text(setup, current.told[~card])}
                for card in current.items
            ),
            practice=current.role == PRACTICE,
            draft=current.drafts.get(str(person.device)),
            instruction=instruction,
            can_skip=not instruction,
        )

    def _next(self, db: sqlite3.Connection, person: Person, history: list[Asked]) -> Asked | None:
        study, setup = person.study, person.study.setup
        if (
            db.execute("SELECT changes FROM studies WHERE id = ?", (study.id,)).fetchone()[0]
            > MAX_STUDY_QUESTIONS
        ):
            return None
        self._picker.refit_when_due(study)
        pose = partial(ask, db, study, person.id)
        if setup.kind == SORT:
            rows = db.execute(
                f"SELECT cards FROM questions WHERE study = :study AND {COUNTED}", {"study": study.id}
            )
            dealt, told = (json.loads(row[0]) for row in rows), checks.piles_to_ask_for(setup, self._random)
            return pose(piles.deal(study, dealt, len(told), self._random), REAL, told)
        sizes, roles = KINDS[setup.kind], [each.role for each in history]
        size = sizes[(len(history) + person.id) % len(sizes)]
        if roles.count(PRACTICE) < setup.practice:
            return pose(
                practice.practice_items(_labels(db, person), size, setup.kind, self._random), PRACTICE, []
            )
        answered = [frozenset(each.items) for each in history if each.is_real_answer]
        if checks.is_due(setup, len(answered), roles.count(CHECK)):
            size = len(answered[-1])  # of this size, we know what she tends to answer
            told = [checks.answer_to_ask_for(setup.kind, size, history, self._random)]
            return pose(self._random.sample(range(study.n_items), size), CHECK, told)
        items = self._picker.pick(
            study, size, {frozenset(each.items) for each in history if each.role == REAL}
        )
        if items is None and setup.quota:  # all the rest was skipped
            items = self._picker.pick(study, size, set(answered))
        return None if items is None else pose(items, REAL, [])


def _find(db: sqlite3.Connection, person: Person, question: int) -> Asked | None:
    return next((each for each in history_of(db, person.id) if each.id == question), None)


def _undoable(person: Person, history: list[Asked]) -> Asked | None:
    """Somebody who only knows a person's id must not be able to erase her answers."""
    last = next((each for each in reversed(history) if each.status != "open"), None)
    is_own = last is not None and last.device == person.device and last.role != PRACTICE
    return last if is_own and person.stage == ASKING else None


def _reconsider(db: sqlite3.Connection, person: Person) -> Person:
    """Somebody who declined begins again, like anyone who arrives now."""
    if person.stage != DECLINED:
        return person
    check_room(db, person.study)
    db.execute("UPDATE participants SET joined = ? WHERE id = ?", (time.time(), person.id))
    return _move(db, person, next_stage(person.study.setup))


def _move(db: sqlite3.Connection, person: Person, stage: str) -> Person:
    finished = time.time() if stage == FINISHED else None
    db.execute("UPDATE participants SET stage = ?, finished = ? WHERE id = ?", (stage, finished, person.id))
    count_change(db, person.study.id)
    return replace(person, stage=stage)


def _labels(db: sqlite3.Connection, person: Person) -> list[str]:
    return [
        row[0]
        for row in db.execute("SELECT label FROM items WHERE study = ? ORDER BY position", (person.study.id,))
    ]


def _shown(db: sqlite3.Connection, person: Person, position: int) -> dict[str, Any]:
    query = "SELECT token, text, image IS NOT NULL FROM items WHERE study = ? AND position = ?"
    token, text, pictured = db.execute(query, (person.study.id, position)).fetchone()
    with_text = {"text": text} if text and (person.study.setup.show_both or not pictured) else {}
    return ({"image": token} if pictured else {}) | with_text


def _timed(seconds: float | None, longest: float) -> float | None:
    return seconds if seconds is not None and math.isfinite(seconds) and 0 < seconds <= longest else None
