"""The projects and features that release 62c74de stored open whole. Its record.py says what they hold."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from explorer.files import read_features
from explorer.projects import Project
from explorer.projects.project import model_of
from explorer.projects.store import Shelf

FOLDER = Path(__file__).parent / "62c74de"
RECORD = json.loads((FOLDER / "projects.json").read_text(encoding="utf-8"))
NAME = '=1+1 <b>"é"'


def groups(clusters):
    """With the names that were given, and without the numbers, which depend on the method."""
    members = {}
    for item, cluster in clusters:
        members.setdefault(str(cluster), set()).add(item)
    return {frozenset(items): "" if name.isdecimal() else name for name, items in members.items()}


def check(name, model):
    """`model` gives a page's model of the project with this name."""
    for page, shown in RECORD["shown"][name].items():
        if page == "perception":
            seeds = model(page).result.grouping.seeds.table
            assert sorted(seeds.loc[seeds["item"] != "", ["group", "item"]].to_numpy().tolist()) == shown
        else:
            assert groups(model(page).table()[["item", "cluster"]].to_numpy()) == groups(shown.items())
    if name == "Dogs":
        answers, plan, collect = map(model, ("answers", "plan", "collect"))
        assert [(batch.name, len(batch.answers)) for batch in answers.own.batches] == [
            ("first.csv", 200),
            ("second.csv", 100),
        ]
        assert (len(answers.own_versus.answers), answers.price, list(answers.pins)) == (150, 0.5, ["0"])
        assert [len(file) for file in (answers.truth, answers.items, answers.images, answers.features)] == [
            30,
            30,
            4,
            30,
        ]
        assert list(answers.project.about("names", "triangles")) == ["on the sample"]
        assert (plan.budget, plan.crowd, plan.n, len(plan.pilot)) == (40, "pilot", 30, 300)
        assert (collect.title, collect.consent, collect.quota, collect.source) == (
            "Dogs, live",
            "I agree.",
            12,
            "upload",
        )
    if name == "Dishes":
        assert (
            "loops" in model("perception").project.picks["classes 0"]
            and model("perception").own.truth is not None
        )
    if name == "Mixed":
        assert list(model("plan").items.index[:3]) == ["007", "7", "NA"]
        assert model("perception").project.file_names["hints waiting"] == "waiting.csv"


@pytest.fixture
def shelf(tmp_path):
    shutil.copy(FOLDER / "projects.sqlite", tmp_path)
    return Shelf(RECORD["cookie"], tmp_path)


def check_shelf(shelf):
    projects = {entry.name: shelf.load(entry.id) for entry in shelf.entries()}
    assert all(loaded.writable and not loaded.damage for loaded in projects.values())
    assert set(projects) == {*RECORD["shown"], "Mixed (sorts)", "Mixed (plan)", "Mixed (perception)"}
    for name in RECORD["shown"]:
        check(
            name,
            lambda page, name=name: model_of(projects.get(f"{name} ({page})", projects[name]).project, page),
        )
    return projects


@pytest.mark.parametrize("name", RECORD["shown"])
def test_a_project_file_opens_whole(name):
    check(name, Project.open(FOLDER / f"{name.lower()}.zip").model)


def test_stored_projects_open_whole_and_their_edits_can_be_undone(shelf):
    dogs = check_shelf(shelf)["Dogs"].project
    while dogs.pins:
        dogs.undo()
    assert NAME in dogs.about("names", "upload") and not dogs.about("settings", "collect")
    while len(dogs.batches) > 1:
        dogs.undo()
    assert dogs.truth is None and dogs.answers.name == "first.csv"


@pytest.mark.slow
@pytest.mark.parametrize("writes", [1, 6])
def test_a_kill_during_the_migration_loses_nothing(shelf, tmp_path, writes):
    script = f"""
import os, pathlib
from explorer.projects import store
put, done = store._put, []
store._put = lambda *args: (put(*args), done.append(1), len(done) == {writes} and os._exit(9))
store.Shelf({RECORD["cookie"]!r}, pathlib.Path({str(tmp_path)!r})).entries()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    check_shelf(shelf)


def test_saved_features_open_whole():
    features = read_features(FOLDER / "features.npz")
    assert (features.items, features.texts, features.matrix.shape) == (
        ("007", "7", "é"),
        ("one", "two", NAME),
        (3, 4),
    )
