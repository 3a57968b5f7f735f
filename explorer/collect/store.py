"""Studies as their host sees them. The caller checks who may see which."""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from explorer.collect.database import DAMAGE, Database, data_folder
from explorer.collect.exports import WHO, answers_of, people_of, replies_of
from explorer.collect.limits import COUNTED, has_enough, has_enough_answers
from explorer.collect.platforms import return_problem
from explorer.collect.records import (
    ASKING,
    FINISHED,
    MAX_STUDIES,
    REJECTED,
    Damaged,
    Item,
    LiveStudy,
    Refused,
    Setup,
    StudyItems,
    check_fit,
    check_items,
)
from explorer.core import InputError
from explorer.crowd import Answers
from explorer.data import Items

_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that a projector confuses


@dataclass(frozen=True, eq=False)
class Collected:
    """The answers in the order given, over all of the study's items. `times` are when, in Unix seconds.

    People who are left out are in none of the counts; a note on the answers says how many they are.
    `has_enough` says whether the study has reached one of its limits.
    """

    answers: Answers
    truth: pd.Series | None
    times: np.ndarray
    people: int
    skipped: int
    has_enough: bool = False


class Store:
    """The studies in one folder.

    Parameters
    ----------
    folder : str or Path, optional
        Where studies.sqlite is. By default the user's data folder, which EXPLORER_DATA_DIR moves.
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self.database = Database(Path(folder or data_folder()))

    def create(self, setup: Setup, items: Items | Iterable[Item]) -> LiveStudy:
        """Store a new study.

        Parameters
        ----------
        setup : Setup
        items : Items or list of Item
            From 3 to 2,000, each with a text or a picture of at most 300 kB.

        Returns
        -------
        LiveStudy
        """
        items = check_items(StudyItems.of(items))
        check_fit(setup, len(items))
        if problem := return_problem(setup):
            raise InputError(problem)
        key, code = secrets.token_hex(4), "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
        with self.database.transaction() as db:
            if db.execute("SELECT count(*) FROM studies").fetchone()[0] >= MAX_STUDIES:
                raise Refused(f"This server holds {MAX_STUDIES} studies already. Delete one first.")
            db.execute(
                "INSERT INTO studies (id, setup, n_items, created, join_code, secret) VALUES (?, ?, ?, ?, ?, ?)",
                (key, json.dumps(asdict(setup)), len(items), time.time(), code, secrets.token_urlsafe(24)),
            )
            rows = [
                (key, at, secrets.token_urlsafe(12), i.name, i.text, i.label, i.image)
                for at, i in enumerate(items)
            ]
            db.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            return find_study(db, "id", key)

    def study(self, value: str, by: str = "id") -> LiveStudy:
        """Find a study.

        Parameters
        ----------
        value : str
        by : {"id", "join_code", "secret"}
            What `value` is.

        Returns
        -------
        LiveStudy
        """
        with self.database.transaction(write=False) as db:
            return find_study(db, by, value)

    def studies(self) -> list[LiveStudy]:
        """List the studies.

        Returns
        -------
        list of LiveStudy
            Newest first, without any that is damaged.
        """
        whole = []
        for key in self.ids():
            with suppress(Damaged):
                whole.append(self.study(key))
        return sorted(whole, key=lambda study: study.created, reverse=True)

    def ids(self) -> list[str]:
        """List the ids of all studies, also of those that are damaged.

        Returns
        -------
        list of str
        """
        if not self.database.path.exists():
            return []
        with self.database.transaction(write=False) as db:
            return [key for (key,) in db.execute("SELECT id FROM studies")]

    def items(self, study: str) -> StudyItems:
        """Read a study's items.

        Parameters
        ----------
        study : str
            The study's id.

        Returns
        -------
        StudyItems
            Items with their true `labels`, which also read as a list of Item.
        """
        with self.database.transaction(write=False) as db:
            query = "SELECT name, text, image, label FROM items WHERE study = ? ORDER BY position"
            return StudyItems.of(Item(*row) for row in db.execute(query, (study,)))

    def changes(self, study: str) -> int:
        """Count the changes to a study; cheap enough to poll.

        Parameters
        ----------
        study : str
            The study's id.

        Returns
        -------
        int
            A number that rises whenever something happens in the study.
        """
        with self.database.transaction(write=False) as db:
            find_study(db, "id", study)
            return int(db.execute("SELECT changes FROM studies WHERE id = ?", (study,)).fetchone()[0])

    def collected(self, study: str) -> Collected:
        """Read a study's answers so far.

        Parameters
        ----------
        study : str
            The study's id.

        Returns
        -------
        Collected
            The `answers` in the order given, with the `truth` and the counts of `people` and `skipped`.
        """
        with self.database.transaction(write=False) as db:
            found = find_study(db, "id", study)
            items = db.execute(
                "SELECT name, label FROM items WHERE study = ? ORDER BY position", (study,)
            ).fetchall()
            with _decoding():
                answers, times = answers_of(db, found, tuple(name for name, _ in items))
            people, skipped = db.execute(
                "SELECT (SELECT count(*) FROM participants WHERE study = :study AND left_out = ''), "
                f"(SELECT count(*) FROM questions WHERE study = :study AND status = 'skipped' AND {COUNTED})",
                {"study": study},
            ).fetchone()
            enough = has_enough(db, found)
        labels = {name: label for name, label in items if label}
        truth = pd.Series(labels, dtype=object) if labels else None
        return Collected(answers, truth, times, people, skipped, enough)

    def people(self, study: str) -> pd.DataFrame:
        """List a study's participants.

        Parameters
        ----------
        study : str
            The study's id.

        Returns
        -------
        DataFrame
            `participant,state,answers,skipped,minutes,hourly_pay,checks_passed,checks,browsers,may_reject,constant,left_out`.
        """
        with self.database.transaction(write=False) as db:
            return people_of(db, find_study(db, "id", study))

    def replies(self, study: str) -> pd.DataFrame:
        """Read everybody's replies to the questions that came first.

        Parameters
        ----------
        study : str
            The study's id.

        Returns
        -------
        DataFrame
            A row for each participant and a column for each question; "" where there is no reply.
        """
        with self.database.transaction(write=False) as db:
            return replies_of(db, find_study(db, "id", study))

    def reject(self, study: str, participant: str, rejected: bool = True) -> None:
        """Leave one person's answers out of every result and limit without deleting them, or count them again.

        Parameters
        ----------
        study : str
            The study's id.
        participant : str
            As in `people`.
        rejected : bool, default True
            False also counts somebody who was taken for a preview.
        """
        with self.database.transaction() as db:
            key, why = _participant_key(db, study, participant), REJECTED if rejected else ""
            query = "UPDATE participants SET left_out = :why WHERE id = :key AND left_out != :why"
            if db.execute(query, {"why": why, "key": key}).rowcount:
                _judge_limits_anew(db, study, keep_accurate=False)

    def set_limits(
        self, study: str, places: int | None = None, total: int | None = None, target: float | None = None
    ) -> LiveStudy:
        """Change when a running study has enough.

        Parameters
        ----------
        study : str
            The study's id.
        places, total, target : optional
            As in `Setup`, where 0 is no limit. What is not given stays as it is.

        Returns
        -------
        LiveStudy
        """
        limits: dict[str, Any] = {"places": places, "total": total, "target": target}
        with self.database.transaction() as db:
            before = find_study(db, "id", study).setup
            setup = replace(before, **{name: value for name, value in limits.items() if value is not None})
            db.execute("UPDATE studies SET setup = ? WHERE id = ?", (json.dumps(asdict(setup)), study))
            _judge_limits_anew(db, study, keep_accurate=0 < before.target <= setup.target)
            return find_study(db, "id", study)

    def forget(self, study: str, participant: str) -> None:
        """Delete one person's id, replies and answers for good.

        Parameters
        ----------
        study : str
            The study's id.
        participant : str
            As in `people`.
        """
        with self.database.transaction() as db:
            db.execute("DELETE FROM participants WHERE id = ?", (_participant_key(db, study, participant),))
            _judge_limits_anew(db, study, keep_accurate=False)
        self.database.forget_deleted()

    def pause(self, study: str, paused: bool = True) -> None:
        """Stop giving out questions, or go on.

        Parameters
        ----------
        study : str
            The study's id.
        paused : bool, default True
        """
        with self.database.transaction() as db:
            db.execute("UPDATE studies SET paused = ?, changes = changes + 1 WHERE id = ?", (paused, study))

    def delete(self, study: str) -> None:
        """Delete a study, with its items and answers, for good.

        Parameters
        ----------
        study : str
            The study's id.
        """
        with self.database.transaction() as db:
            db.execute("DELETE FROM studies WHERE id = ?", (study,))
        self.database.forget_deleted()


def shared_store() -> Store:
    """The store that the server's pages and routes share."""
    return _store_in(data_folder())


def count_change(db: sqlite3.Connection, study: str) -> None:
    db.execute("UPDATE studies SET changes = changes + 1 WHERE id = ?", (study,))


def find_study(db: sqlite3.Connection, by: str, value: str) -> LiveStudy:
    column = {name: name for name in ("id", "join_code", "secret")}[by]
    query = f"SELECT id, setup, n_items, paused, created, join_code, secret, accurate FROM studies WHERE {column} = ?"
    if (row := db.execute(query, (value,)).fetchone()) is None:
        raise Refused("There is no such study. It may have been deleted, or the link is incomplete.")
    with _decoding():
        setup = Setup(**json.loads(row[1]))
    return LiveStudy(row[0], setup, row[2], bool(row[3]), row[4], row[5], row[6], bool(row[7]))


def _participant_key(db: sqlite3.Connection, study: str, participant: str) -> int:
    query = f"SELECT id FROM participants WHERE study = ? AND lower({WHO}) = lower(?)"
    if (row := db.execute(query, (study, participant)).fetchone()) is None:
        raise Refused(f"This study has no participant {participant[:80]!r}.")
    return int(row[0])


def _judge_limits_anew(db: sqlite3.Connection, key: str, keep_accurate: bool) -> None:
    """The next fit says whether the target is still met. People whom only a limit had stopped may go on."""
    query = "UPDATE studies SET accurate = accurate AND ?, changes = changes + 1 WHERE id = ?"
    db.execute(query, (keep_accurate, key))
    study = find_study(db, "id", key)
    if not (study.setup.has_end or has_enough_answers(db, study)):
        query = "UPDATE participants SET stage = ?, finished = NULL WHERE study = ? AND stage = ?"
        db.execute(query, (ASKING, key, FINISHED))


@contextmanager
def _decoding() -> Iterator[None]:
    """SQLite has no checksums, so damage inside a value shows only when the value is used."""
    try:
        yield
    except (ValueError, TypeError, LookupError) as error:
        raise Damaged(f"The study could not be read: {DAMAGE.format(file='studies.sqlite')}.") from error


_store_in = cache(Store)
