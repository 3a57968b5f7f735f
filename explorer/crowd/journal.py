"""A judge's answers on disk while `ask` runs, so that a call that died can go on."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from explorer.core import cache_folder
from explorer.data.features import Features

Verdict = tuple[str, str, bool | None]
"""Two ids, and whether they are the same. None is unsure."""


class Journal:
    """That of one judge on one set of items. It outlives a `with` block only if that ends in an exception.

    It is locked meanwhile, so a second call at the same time neither reads nor spoils it.
    """

    def __init__(self, features: Features, worker: str) -> None:
        self._file = cache_folder() / "asking" / f"{_digest(features, worker)}.sqlite"
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> "Journal":
        with self._optional():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._file, timeout=0, isolation_level=None)
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS verdicts (verdict TEXT NOT NULL); COMMIT"
            )
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        if self._database is not None:
            self._database.close()
            if failure is None:
                with self._optional():
                    self._file.unlink()

    def read(self) -> list[Verdict]:
        return [
            tuple(json.loads(text)) for (text,) in self._run("SELECT verdict FROM verdicts ORDER BY rowid")
        ]

    def add(self, verdict: Verdict) -> None:
        self._run("INSERT INTO verdicts VALUES (?)", json.dumps(verdict))

    def clear(self) -> None:
        self._run("DELETE FROM verdicts")

    def _run(self, statement: str, *values: str) -> list[tuple[str]]:
        with self._optional():
            if self._database is not None:
                return self._database.execute(statement, values).fetchall()
        return []

    @contextmanager
    def _optional(self) -> Iterator[None]:
        """A full or read-only disk must not stop the asking. The answers still come with any exception."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            logging.getLogger("explorer").warning(f"The answers are not being kept in {self._file}: {error}.")
            if self._database is not None:
                self._database.close()
            self._database = None


def _digest(features: Features, worker: str) -> str:
    """By what the items are, where that is known: vectors that are encoded again can differ in their last digits."""
    digest = hashlib.sha256(json.dumps([worker, features.items, features.texts]).encode())
    if features.pictures:
        digest.update(b"".join(picture or b"" for picture in features.pictures))
    elif not features.texts:
        matrix = features.matrix
        for part in (
            (matrix,) if isinstance(matrix, np.ndarray) else (matrix.data, matrix.indices, matrix.indptr)
        ):
            digest.update(np.ascontiguousarray(part))
    return digest.hexdigest()[:24]
