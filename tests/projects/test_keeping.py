import io
import time
import zipfile

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.crowd import AnswerModel, sample_queries, simulate_answers
from explorer.data import Features
from explorer.datasets import load_sample
from explorer.models import AnswersModel, PerceptionModel
from explorer.projects import store
from explorer.projects.keeper import WRITER, Keeper
from explorer.projects.project import STEPS
from explorer.projects.store import Shelf


def study(n, count=None, seed=0):
    queries = sample_queries(n, 3, count or 8 * n, seed)
    return simulate_answers(np.arange(n) % 3, queries, AnswerModel("tbm", 0.9, 0.1), seed)


def saved():
    WRITER.submit(lambda: None).result()


@pytest.fixture
def visit(tmp_path):
    def visit(page, browser="one", project=""):
        model = STEPS[page]()
        keeper = Keeper(Shelf(browser, tmp_path / "data"), page, model)
        keeper.restore(project)
        keeper.follow()
        return model, keeper

    yield visit
    saved()


def test_work_comes_back_for_its_own_browser_only(visit):
    model, keeper = visit("answers")
    model.use(study(30), "mine.csv")
    model.name_cluster(0, "cats")
    again, _ = visit("answers")
    assert again.names() == {0: "cats"} and keeper.name == "mine.csv"
    stranger, other = visit("answers", "two")
    assert stranger.own is None and not other.shelf.entries()
    (entry,) = keeper.shelf.entries()
    with pytest.raises(InputError):
        other.shelf.read(entry.id, "answers")
    other.shelf.delete(entry.id)
    assert keeper.shelf.entries()


def test_looking_stores_nothing(visit, tmp_path):
    model, _ = visit("answers")
    model.view = "next"
    saved()
    assert not (tmp_path / "data").exists()


def test_two_tabs_do_not_undo_each_other(visit):
    visit("answers")[0].use(study(30))
    (one, _), (other, _) = visit("answers"), visit("answers")
    one.name_cluster(0, "cats")
    other.price = 0.5
    again, _ = visit("answers")
    assert again.price == 0.5 and again.names() == {0: "cats"}


def test_edits_are_undone_one_by_one(visit):
    model, keeper = visit("answers")
    model.use(study(30))
    model.name_cluster(0, "cats")
    model.view = "clusters"
    model.name_cluster(0, "dogs")
    keeper.undo()
    assert model.names() == visit("answers")[0].names() == {0: "cats"} and model.view == "clusters"
    keeper.undo()
    keeper.undo()
    assert model.own is None and not keeper.can_undo


@pytest.mark.slow
def test_undo_outlives_a_reload_and_brings_back_a_replaced_file(visit):
    model, _ = visit("answers")
    model.use(study(30))
    model.features = Features(np.eye(30))
    model.name_cluster(0, "cats")
    model.features = Features(np.ones((30, 2)))
    for width, names in [(30, {0: "cats"}), (30, {})]:
        visit("answers")[1].undo()
        model, _ = visit("answers")
        assert (model.features.matrix.shape[1], model.names()) == (width, names)
    model, keeper = visit("answers")
    keeper.undo()
    keeper.undo()
    assert model.own is None and not visit("answers")[1].can_undo


def test_files_kept_for_undo_raise_no_warning_and_give_way_to_new_work_on_any_page(visit, monkeypatch):
    model, keeper = visit("plan")
    model.features = Features(np.eye(100))
    saved()
    monkeypatch.setattr(store, "MOST_BYTES", 1.1 * keeper.shelf.entries()[0].size)
    model.features = None
    model.features = Features(np.eye(10))
    _, reloaded = visit("plan")
    assert reloaded.can_undo and not reloaded.warnings
    model, keeper = visit("answers")
    model.features = Features(2 * np.eye(100))
    assert visit("answers")[0].features.matrix[0, 0] == 2 and not keeper.problem
    with pytest.raises(InputError, match="no longer kept"):
        reloaded.undo()
    assert not reloaded.can_undo


def test_a_replaced_file_is_in_no_saved_file_and_no_other_project_and_goes_with_its_own(visit, tmp_path):
    def is_on_disk(text):
        return any(text in path.read_bytes() for path in (tmp_path / "data").iterdir())

    model, keeper = visit("answers")
    model.use(study(45), "dogs.csv")
    for label in ("replaced", "current"):
        model.truth = pd.Series([f"{label} {'label' * 20}"] * 45, model.own.answers.items)
        saved()
    with zipfile.ZipFile(io.BytesIO(keeper.stored_project().to_bytes())) as file:
        content = b"".join(map(file.read, file.namelist()))
    assert b"current" in content and b"replaced" not in content and b"undo" not in content
    dogs = keeper.project_id
    model.use(study(36, seed=1), "birds.csv")
    assert not visit("answers")[1].can_undo
    _, reopened = visit("answers", project=dogs)
    reopened.undo()
    saved()
    assert is_on_disk(b"replaced")
    keeper.shelf.delete(dogs)
    assert not is_on_disk(b"replaced") and not is_on_disk(b"current")


def test_a_reloaded_tab_keeps_to_its_project_and_a_stranger_gets_nothing_by_its_id(visit):
    model, keeper = visit("plan")
    model.k = 7
    saved()
    keeper.shelf.create("opened in another tab")
    assert visit("plan")[0].k == visit("plan", "two", keeper.project_id)[0].k == 3
    assert visit("plan", project=keeper.project_id)[0].k == 7


def test_files_serve_other_pages_but_replace_nothing_unasked(visit):
    model, _ = visit("answers")
    model.use(study(30), "pilot.csv")
    model.features = Features(np.eye(30))
    plan, keeper = visit("plan")
    assert len(plan.pilot) == 240 and plan.features is not None and "from Answers" in keeper.notice
    assert visit("sorts")[0].own is None and len(visit("perception")[0].own.features) == 30
    model.add_batch(study(30, 10, seed=1))
    plan, keeper = visit("plan")
    assert len(plan.pilot) == 240
    keeper.take(keeper.offers[0])
    assert len(visit("plan")[0].pilot) > 240 and not visit("plan")[1].offers


def test_a_file_that_was_forgotten_is_not_borrowed_again(visit):
    visit("sorts")[0].use(load_sample("sorts").answers)
    model, _ = visit("answers")
    assert model.own is not None
    model.param.update(own=None, dataset="pairs")
    assert visit("answers")[0].own is None


@pytest.mark.slow
def test_unrelated_answers_begin_a_new_project_without_the_old_names_and_truth(visit):
    model, keeper = visit("answers")
    model.use(study(45), "dogs.csv")
    model.truth = pd.Series(np.arange(45) % 3, model.own.answers.items)
    saved()
    model.name_cluster(0, "poodle")
    model.use(study(36, seed=1), "birds.csv")
    saved()
    assert not model.names() and model.truth is None
    birds, dogs = keeper.shelf.entries()
    assert (birds.name, dogs.name) == ("birds.csv", "dogs.csv")
    assert keeper.shelf.project(dogs).model("answers").names() == {0: "poodle"}


def test_names_follow_their_clusters_when_a_batch_adds_many_items():
    model = AnswersModel(k=3)
    model.use(study(60))
    model.name_cluster(model.result.clustering.labels[0], "zero")
    model.add_batch(study(200))
    assert model.names() == {model.result.clustering.labels[0]: "zero"}
    model.dataset = "triangles"
    assert not model.named
    model.dataset = "upload"
    assert list(model.names().values()) == ["zero"]


def test_picks_outlive_the_same_features_more_items_and_a_look_at_the_digits():
    model, points = PerceptionModel(), np.arange(12.0)[:, None]
    model.use(points[:8])
    model.pick("low", ["0"])
    picks = model.picks
    model.use(points[:8].copy())
    model.use(points)
    model.dataset = "classes"
    assert not model.picks
    model.dataset = "upload"
    assert model.picks == picks


def test_limits_are_announced_and_then_refused_without_loss(visit, monkeypatch):
    model, keeper = visit("answers")
    model.use(study(30))
    saved()
    monkeypatch.setattr(store, "MOST_BYTES", keeper.shelf.entries()[0].size + 100)
    model.k = 3
    saved()
    assert "may have" in keeper.warnings[0] and not keeper.problem
    model.add_batch(study(30, seed=1))
    saved()
    assert "not being kept" in keeper.problem and len(visit("answers")[0].own.answers) == 240
    monkeypatch.undo()
    model.k = 4
    saved()
    assert not keeper.problem and len(visit("answers")[0].own.answers) > 240


def test_old_projects_are_announced_and_then_deleted(tmp_path, monkeypatch):
    shelf, now = Shelf("one", tmp_path), time.time()
    shelf.create("old")
    monkeypatch.setattr(time, "time", lambda: now + 170 * 86_400)
    shelf.create("new")
    assert shelf.warnings(shelf.entries()) == ["“old” will be deleted in 10 days unless you open it."]
    monkeypatch.setattr(time, "time", lambda: now + 181 * 86_400)
    assert [entry.name for entry in shelf.entries()] == ["new"]


def test_a_folder_that_cannot_be_written_is_reported(visit, tmp_path):
    (tmp_path / "data").write_text("a file in the folder's place")
    model, keeper = visit("answers")
    model.k = 2
    saved()
    assert "not being kept" in keeper.problem
