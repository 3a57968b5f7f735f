"""The commands `projects` and `studies`, also on damaged files."""

import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from explorer.collect.records import Item, Setup
from explorer.collect.store import Store
from explorer.projects import Project
from explorer.projects.keeper import add_project
from explorer.projects.store import Shelf

RELEASE = Path(__file__).parents[1] / "release/62c74de"


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def dogs(data):
    return add_project(Shelf("one"), Project.open(RELEASE / "dogs.zip"))


def table(outcome):
    return pd.read_csv(io.StringIO(outcome.out), dtype=str)


def execute(file, query, *values):
    with closing(sqlite3.connect(file)) as db, db:
        return db.execute(query, values).fetchall()


def test_an_empty_folder_lists_nothing_and_stays_empty(run, data):
    outcome = run("projects")
    assert outcome.status == 0 and table(outcome)["name"].empty and not data.exists()


def test_all_browsers_projects_are_listed_as_text_and_one_is_deleted(run, dogs):
    Shelf("two").create("=1+1")
    listed = table(run("projects"))
    assert listed["name"][0] == "'=1+1" and listed["browser"].nunique() == 2 and dogs in set(listed["id"])
    assert run("projects", dogs, "--delete").status == 0
    assert set(table(run("projects"))["id"]) == set(listed["id"]) - {dogs}


@pytest.mark.slow
def test_a_releases_project_is_saved_without_its_cookie(run, data):
    data.mkdir()
    shutil.copy(RELEASE / "projects.sqlite", data)
    ((key,),) = execute(data / "projects.sqlite", "SELECT id FROM projects WHERE name = 'Dogs'")
    assert run("projects", key, "--out", "before.zip").status == 0
    assert table(run("projects")).set_index("id")["name"][key] == "Dogs"
    assert run("projects", key).status == 0
    right = Project.open(RELEASE / "dogs.zip").model("answers").table()
    for file in ("before.zip", f"{key}.project.zip"):
        pd.testing.assert_frame_equal(Project.open(file).model("answers").table(), right)


@pytest.mark.parametrize(
    "line",
    [
        "nothing --out a.zip",
        "nothing --delete",
        "--delete",
        "ID --delete --out a.zip",
        "ID --out no/a.zip",
        "ID --out data/projects.sqlite",
    ],
)
def test_bad_input_changes_nothing(run, dogs, line):
    outcome = run("projects", *line.replace("ID", dogs).split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert list(Path().iterdir()) == [Path("data")] and dogs in run("projects").out


def test_what_is_whole_of_a_project_is_saved(run, data, dogs):
    execute(data / "projects.sqlite", "UPDATE facts SET value = '{' WHERE fact = 'names'")
    outcome = run("projects", dogs, "--out", "a.zip")
    assert outcome.status == 1 and "names" in outcome.err and Project.open("a.zip").batches


@pytest.mark.parametrize("command", ["projects", "studies"])
def test_a_file_that_is_no_database_is_named(run, data, command):
    data.mkdir()
    (data / f"{command}.sqlite").write_bytes(b"damaged" * 200)
    outcome = run(command, "--out", "a.csv")
    assert (
        outcome.status == 2
        and f"{command}.sqlite" in outcome.err
        and list(Path().iterdir()) == [Path("data")]
    )


@pytest.mark.parametrize("damage", ["value", "page"])
def test_a_damaged_study_is_named_and_the_others_are_listed_and_backed_up(run, data, damage):
    store, file = Store(data), data / "studies.sqlite"
    whole, _, damaged = (
        store.create(Setup(), [Item(f"{name} {i}", "text " * 200) for i in range(12)]).id
        for name in ("whole", "between", "damaged")
    )
    store.database.close()
    if damage == "value":
        execute(file, "UPDATE studies SET setup = '{' WHERE id = ?", damaged)
    else:
        content = file.read_bytes()
        start = content.index(b"damaged 7") // 4096 * 4096
        file.write_bytes(content[:start] + bytes(4096) + content[start + 4096 :])
    outcome = run("studies")
    assert outcome.status == 1 and damaged in outcome.err and "studies.sqlite" in outcome.err
    assert len(table(outcome)) == 2 and whole in outcome.out
    assert run("studies", damaged).status == 2
    run("backup", "copy")
    (copy,) = Path("copy").rglob("studies.sqlite")
    assert len(Store(copy.parent).items(whole)) == 12
