"""Vectors kept on disk by model and content, so that only new items cost time."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from explorer.core import cache_folder


def cache_file() -> Path:
    return cache_folder() / "vectors.sqlite"


def key_of(model: str, content: str | bytes) -> bytes:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(model.encode() + b"\0" + data).digest()


def stored(keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
    found = {}
    with _optional(), closing(_connect()) as database:
        for key in keys:
            if row := database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone():
                found[key] = np.frombuffer(row[0], "<f4")
    return found


def store(vectors: Mapping[bytes, np.ndarray]) -> None:
    rows = [(key, vector.astype("<f4").tobytes()) for key, vector in vectors.items()]
    with _optional(), closing(_connect()) as database, database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)


def _connect() -> sqlite3.Connection:
    cache_file().parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_file(), timeout=30)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    return database


@contextmanager
def _optional() -> Iterator[None]:
    """A full or read-only disk costs time, not the result."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        _warn_once(f"Vectors are not being kept in {cache_file()}: {error}.")


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("explorer").warning(message)
