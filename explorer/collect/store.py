"""Studies as their host sees them. The caller checks who may see which."""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.collect.database import DAMAGE, Database, data_folder
from explorer.collect.exports import WHO, answers_of, people_of
from explorer.collect.records import (
    MAX_STUDIES,
    Damaged,
    Item,
    LiveStudy,
    Refused,
    Setup,
    StudyItems,
    check_fit,
    check_items,
)
from explorer.crowd import Answers
from explorer.data import Items

_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that a projector confuses


@dataclass(frozen=True, eq=False)
class Collected:
    """The answers in the order given, over all of the study's items. `times` are when, in Unix seconds."""

    answers: Answers
    truth: pd.Series | None
    times: np.ndarray
    people: int
    skipped: int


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
                "SELECT (SELECT count(*) FROM participants WHERE study = :s), "
                "(SELECT count(*) FROM questions WHERE study = :s AND status = 'skipped')",
                {"s": study},
            ).fetchone()
        labels = {name: label for name, label in items if label}
        return Collected(answers, pd.Series(labels, dtype=object) if labels else None, times, people, skipped)

    def people(self, study: str) -> pd.DataFrame:
        """List a study's participants.

        Parameters
        ----------
        study : str
            The study's id.

        Returns
        -------
        DataFrame
            `participant,state,answers,skipped,minutes,hourly_pay,checks_passed,checks,browsers`.
        """
        with self.database.transaction(write=False) as db:
            return people_of(db, find_study(db, "id", study))

    def forget(self, study: str, participant: str) -> None:
        """Delete one person's id and answers for good.

        Parameters
        ----------
        study : str
            The study's id.
        participant : str
            As in `people`.
        """
        with self.database.transaction() as db:
            query = f"DELETE FROM participants WHERE study = ? AND lower({WHO}) = lower(?)"
            if not db.execute(query, (study, participant)).rowcount:
                raise Refused(f"This study has no participant {participant[:80]!r}.")
            count_change(db, study)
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


@contextmanager
def _decoding() -> Iterator[None]:
    """SQLite has no checksums, so damage inside a value shows only when the value is used."""
    try:
        yield
    except (ValueError, TypeError, LookupError) as error:
        raise Damaged(f"The study could not be read: {DAMAGE.format(file='studies.sqlite')}.") from error


_store_in = cache(Store)
