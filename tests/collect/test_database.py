import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from explorer.collect.database import Database
from explorer.collect.records import Damaged

TABLES = ["CREATE TABLE whole (x); CREATE TABLE torn (x); INSERT INTO whole VALUES (1)"]


def rows(database, query):
    with database.transaction(write=False) as db:
        return db.execute(query).fetchall()


def test_a_damaged_page_is_named_and_the_rest_still_opens(tmp_path):
    with closing(Database(tmp_path, migrations=TABLES)) as database:
        ((page,),) = rows(database, "SELECT rootpage FROM sqlite_master WHERE name = 'torn'")
        ((size,),) = rows(database, "PRAGMA page_size")
    with database.path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with pytest.raises(Damaged, match=r"studies\.sqlite .* damaged.*backup"):
        rows(database, "SELECT * FROM torn")
    assert rows(database, "SELECT * FROM whole") == [(1,)]


def test_a_file_that_is_no_database_is_damaged_and_left_alone(tmp_path):
    database, content = Database(tmp_path), b"not a database" * 100
    database.path.write_bytes(content)
    with pytest.raises(Damaged):
        rows(database, "SELECT * FROM studies")
    assert database.path.read_bytes() == content


KILLED = """
import os, pathlib, sqlite3, sys
from explorer.collect.database import Database
connect = sqlite3.connect
def mortal(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.create_function("die", 0, lambda: os._exit(9))
    return connection
sqlite3.connect = mortal
with Database(pathlib.Path(sys.argv[1]), migrations=sys.argv[2:]).transaction():
    pass
"""


def test_an_upgrade_that_is_killed_changes_nothing(tmp_path):
    with closing(Database(tmp_path, migrations=TABLES)) as database:
        rows(database, "SELECT 1")
    upgrade = [*TABLES, "ALTER TABLE whole ADD COLUMN y DEFAULT 2", "UPDATE whole SET x = 5"]
    killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path, *upgrade, "SELECT die()"], check=False)
    assert killed.returncode == 9
    with closing(sqlite3.connect(database.path)) as plain:
        assert plain.execute("SELECT * FROM whole, pragma_user_version").fetchall() == [(1, 1)]
    assert rows(Database(tmp_path, migrations=upgrade), "SELECT * FROM whole") == [(5, 2)]
