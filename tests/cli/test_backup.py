import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from explorer.collect.database import Database


@pytest.fixture
def running(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA_DIR", str(tmp_path / "data"))
    with closing(Database(tmp_path / "data", migrations=["CREATE TABLE answers (x)"])) as database:
        with database.transaction() as db:
            db.execute("INSERT INTO answers VALUES (1)")
        yield database


def answers(file):
    with closing(sqlite3.connect(file)) as db:
        return db.execute("SELECT x FROM answers").fetchall()


def test_a_backup_in_the_middle_of_a_write_has_all_that_was_stored(run, running, tmp_path):
    with running.transaction() as db:
        db.execute("INSERT INTO answers VALUES (2)")
        assert run("backup", "copy").status == 0
    assert [file.name for file in (tmp_path / "copy").iterdir()] == ["studies.sqlite"]
    assert answers("copy/studies.sqlite") == [(1,)]


@pytest.mark.parametrize(("folder", "cause"), [("data", "exists"), ("no/such", "Cannot write")])
def test_a_refused_backup_leaves_nothing(run, running, tmp_path, folder, cause):
    outcome = run("backup", folder)
    assert outcome.status == 2 and cause in outcome.err
    assert [file.name for file in tmp_path.iterdir()] == ["data"]


def test_a_damaged_database_is_set_apart_and_the_other_is_copied(run, running, tmp_path):
    (tmp_path / "data" / "projects.sqlite").write_bytes(b"damaged" * 200)
    outcome = run("backup", "copy")
    assert outcome.status == 1 and "projects.sqlite in the data folder is damaged" in outcome.err
    assert answers("copy/studies.sqlite") == [(1,)]
    assert sorted(file.name for file in (tmp_path / "copy").iterdir()) == ["damaged", "studies.sqlite"]
    assert (tmp_path / "copy/damaged/projects.sqlite").read_bytes() == b"damaged" * 200


def test_a_plain_copy_is_whole_soon_after_the_last_answer(running, tmp_path):
    time.sleep(2)
    assert answers(shutil.copy(running.path, tmp_path)) == [(1,)]
