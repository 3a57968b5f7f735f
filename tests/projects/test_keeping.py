import io
import sqlite3
import time
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.data import Features
from explorer.datasets import load_sample
from explorer.projects import Project, store
from explorer.projects.keeper import wait_for_writes as saved
from explorer.projects.store import Shelf
from tests.projects.conftest import restart, study


def test_work_comes_back_for_its_own_browser_only(visit):
    model, keeper = visit("answers")
    model.use(study(30), "mine.csv")
    model.name_cluster(0, "cats")
    again, _ = visit("answers", after_restart=True)
    assert again.names() == {0: "cats"} and again.project.name == "mine.csv"
    stranger, other = visit("answers", "two", keeper.key)
    assert stranger.own is None and not other.shelf.entries()
    with pytest.raises(InputError):
        other.shelf.load(keeper.key)
    other.shelf.delete(keeper.key)
    assert keeper.shelf.entries()


def test_looking_stores_nothing(visit, tmp_path):
    visit("answers")[0].view = "next"
    saved()
    assert not (tmp_path / "data").exists()


def test_two_tabs_erase_no_name_pin_or_batch_of_each_other(visit):
    (one, _), (other, _) = visit("answers"), visit("answers")
    one.use(study(30))
    assert other.dataset == "upload"
    other.relay = lambda follow: None  # a tab that has not caught up yet
    found = one.result.clustering
    for number, tab in enumerate((one, other)):
        tab.name_cluster(number, f"name {number}", found)
        tab.pin(found.items[number], 2, found)
        tab.add_batch(study(30, 50, seed=number + 1))
    for tab in (one, other, visit("answers", after_restart=True)[0]):
        assert tab.names(found) == {0: "name 0", 1: "name 1"} and set(tab.pins) == set(found.items[:2])
        assert [len(batch.answers) for batch in tab.own.batches] == [240, 50, 50]


def test_two_tabs_erase_no_pick_of_each_other(visit):
    (one, _), (other, _) = visit("perception"), visit("perception")
    one.use(np.arange(8.0)[:, None])
    other.relay = lambda follow: None
    one.pick("low", ["0"])
    other.pick("high", ["7"])
    assert set(visit("perception", after_restart=True)[0].table()["group"]) == {"low", "high"}


def test_an_edit_writes_only_itself_and_its_undo(visit, monkeypatch):
    model, keeper = visit("answers")
    model.use(study(30))
    saved()
    written = []
    monkeypatch.setattr(keeper.shelf, "write", lambda key, changes: written.extend(changes))
    model.name_cluster(0, "cats")
    saved()
    assert sorted(fact for fact, _ in written) == ["history", "names"]


def test_undo_outlives_a_restart_and_brings_back_a_replaced_file(visit):
    model, _ = visit("answers")
    model.use(study(30))
    found = model.result.clustering
    model.features = Features(np.eye(30))
    model.name_cluster(0, "cats", found)
    model.name_cluster(0, "dogs", found)
    model.features = Features(np.ones((30, 2)))
    for names in ({0: "dogs"}, {0: "cats"}, {}):
        visit("answers", after_restart=True)[0].project.undo()
        model, _ = visit("answers", after_restart=True)
        assert (model.features.matrix.shape[1], model.names(found)) == (30, names)
    model.project.undo()
    model.project.undo()
    assert model.own is None and model.dataset == "triangles" and model.project.undo() is None


def test_files_kept_for_undo_give_way_to_new_work(visit, monkeypatch):
    model, keeper = visit("plan")
    model.features = Features(np.eye(100))
    saved()
    monkeypatch.setattr(store, "MOST_BYTES", 1.1 * keeper.shelf.entries()[0].size)
    model.features = Features(np.eye(10))
    saved()
    assert not keeper.warnings
    model.features = Features(2 * np.eye(100))
    assert visit("plan", after_restart=True)[0].features.matrix[0, 0] == 2 and not keeper.problem


def test_a_replaced_file_is_in_no_saved_file_and_goes_with_its_project(visit, tmp_path):
    def is_on_disk(text):
        return any(text in path.read_bytes() for path in (tmp_path / "data").iterdir())

    model, keeper = visit("answers")
    model.use(study(45), "dogs.csv")
    for label in ("replaced", "current"):
        model.truth = pd.Series([f"{label} {'label' * 20}"] * 45, model.own.answers.items)
        saved()
    with zipfile.ZipFile(io.BytesIO(Project.from_state(keeper.project).to_bytes())) as file:
        content = b"".join(map(file.read, file.namelist()))
    assert b"current" in content and b"replaced" not in content and is_on_disk(b"replaced")
    keeper.shelf.delete(keeper.key)
    assert not is_on_disk(b"replaced") and not is_on_disk(b"current")
    model.truth = None  # in a tab that is still open
    assert len(visit("answers", after_restart=True)[0].own.answers) == 360


def test_a_reloaded_tab_keeps_to_its_project(visit):
    model, keeper = visit("answers")
    model.use(study(30))
    saved()
    keeper.shelf.create("opened in another tab")
    assert visit("answers")[0].own is None and visit("answers", project=keeper.key)[0].own is not None


def test_every_page_reads_the_same_files(visit):
    (model, _), (plan, _) = visit("answers"), visit("plan")
    model.use(study(30), "pilot.csv")
    model.features = Features(np.eye(30))
    model.add_batch(study(30, 10, seed=1))
    assert plan.pilot is model.own.answers and plan.features is model.features and plan.crowd == "pilot"
    assert visit("sorts")[0].own is None and visit("perception")[0].own.features is model.features


def test_a_name_given_on_sorts_holds_on_answers(visit):
    sorts, _ = visit("sorts")
    sorts.use(load_sample("sorts").answers)
    sorts.name_group(0, "mine")
    assert list(visit("answers")[0].names(sorts.result.clustering).values()) == ["mine"]


def test_limits_are_announced_and_then_refused_without_loss(visit, monkeypatch):
    model, keeper = visit("answers")
    model.use(study(30))
    saved()
    monkeypatch.setattr(store, "MOST_BYTES", keeper.shelf.entries()[0].size + 100)
    model.pins = {"0": ["1"]}
    saved()
    assert "may have" in keeper.warnings[0] and not keeper.problem
    model.add_batch(study(30, seed=1))
    saved()
    assert "not being kept" in keeper.problem and len(keeper.shelf.load(keeper.key).project.batches) == 1
    monkeypatch.undo()
    model.pins = {}
    saved()
    assert not keeper.problem and len(keeper.shelf.load(keeper.key).project.batches) == 2


def test_nothing_is_deleted_by_age(tmp_path, monkeypatch):
    shelf, now = Shelf("one", tmp_path), time.time()
    shelf.create("old")
    monkeypatch.setattr(time, "time", lambda: now + 3_000 * 86_400)
    shelf.create("new")
    assert [entry.name for entry in shelf.entries()] == ["new", "old"]


def test_a_folder_that_cannot_be_written_is_reported(visit, tmp_path):
    (tmp_path / "data").write_text("a file in the folder's place")
    model, keeper = visit("answers")
    model.use(study(30))
    saved()
    assert "not being kept" in keeper.problem


def test_whichever_page_of_the_file_is_damaged_it_is_named_and_what_is_whole_opens(visit, tmp_path):
    model, _ = visit("answers")
    model.use(study(30))
    model.features = Features(np.random.default_rng(0).normal(size=(30, 60)))
    model.pins = {"0": ["1"]}
    restart(tmp_path / "data")
    path = tmp_path / "data" / "projects.sqlite"
    with closing(sqlite3.connect(path)) as db:
        (size,) = db.execute("PRAGMA page_size").fetchone()
    whole, partly_opened = path.read_bytes(), 0
    for start in range(0, len(whole), size):
        restart(tmp_path / "data")
        path.write_bytes(whole[:start] + b"\xa5" * size + whole[start + size :])
        model, keeper = visit("answers")
        found = [model.own, model.features, model.pins]
        if not all(found):
            assert "projects.sqlite" in keeper.damage and "backup" in keeper.damage, start // size
            partly_opened += bool(model.own and model.pins)
        assert model.dataset == ("upload" if model.own else "triangles")
    assert partly_opened >= 3


def test_a_damaged_file_is_mended_by_loading_it_again(visit, tmp_path):
    visit("plan")[0].features = Features(np.eye(9))
    restart(tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data" / "projects.sqlite")) as db, db:
        db.execute("UPDATE files SET content = zeroblob(length(content))")
    model, keeper = visit("plan")
    assert model.features is None and "features" in keeper.damage
    model.features = Features(np.eye(9))
    assert len(visit("plan", after_restart=True)[0].features) == 9
