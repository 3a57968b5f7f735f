import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.analysis import report
from explorer.crowd import Answers, Clustering
from explorer.models import AnswersModel
from explorer.pages import AnswersPage
from explorer.pages.answer_tabs import TABS


def test_a_name_follows_its_items_and_waits_while_they_are_scattered():
    def clustering(labels):
        return Clustering(tuple("abcdefgh"), np.array(labels), "spectral")

    model, first = AnswersModel(), clustering([0, 0, 0, 0, 1, 1, 1, 1])
    model.name_cluster(0, "cats", first)
    assert model.names(clustering([1, 1, 1, 0, 0, 0, 0, 0])) == {1: "cats"}
    assert model.names(clustering([0, 1] * 4)) == {} and model.names(first) == {0: "cats"}
    for taken in ("cats", "outlier"):
        with pytest.raises(InputError, match="already"):
            model.name_cluster(1, taken, first)
    model.name_cluster(0, "", first)
    assert model.names(first) == {}


def test_items_need_no_new_fit_names_reach_downloads_and_web_images_wait(monkeypatch):
    page = AnswersPage(k=4, view="clusters")
    before = page.result.clustering.to_frame()
    monkeypatch.setattr(report, "cluster", None)
    page.model.items = pd.DataFrame({"image": ["https://pictures.invalid/a.png"]}, index=["new"])
    after = page.result.clustering.to_frame()
    assert after["item"][0] == "new" and after[1:].reset_index(drop=True).equals(before)
    gallery = page._tabs["clusters"]._cards[-1]._gallery
    assert "pictures.invalid" not in gallery.object
    page.model.web_images = True
    assert "pictures.invalid" in gallery.object and "web_images" not in page.bar.query
    page.model.name_cluster(0, "terriers")
    for label in ("Clusters", "Probabilities", "Confusable clusters"):
        assert b"terriers" in page.downloads(page.result)[label][1]()


@pytest.mark.parametrize("settings", [{"k": 1}, {"k": 2, "outliers": True}, {"k": 2, "method": "kmeans"}])
def test_every_tab_and_download_copes_with_a_few_answers(settings):
    model = AnswersModel(**settings)
    model.use(Answers.from_groupings(["ab", "bc", "cd"], ["ll", "lm", "ll"], ["x", "y", "x"]))
    page = AnswersPage(model)
    for view in TABS:
        model.view = view
        assert page.bar.problem == "" and "<h2>" in page._tabs[view]._top.object
    assert all(make() for _, make in page.downloads(page.result).values())


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]
)
def test_a_copy_keeps_batches_names_and_pictures_and_is_independent(duplicate):
    model = AnswersModel(k=2, images={"a.png": b"picture"})
    model.use(Answers.from_groupings(["ab", "bc"], ["ll", "lm"]), "first.csv")
    model.add_batch(Answers.from_groupings(["cd"], ["ll"]), "second.csv", read_options={"encoding": "cp1251"})
    model.name_cluster(0, "cats")
    assert model.shown_items().picture("a") == b"picture"
    twin = duplicate(model)
    assert (twin.names(), twin.file_lines()) == (model.names(), model.file_lines())
    assert twin.shown_items() == model.shown_items()
    twin.param.update(view="next", images={})
    assert twin.with_batch and not model.with_batch
    assert not twin.shown_items().has_pictures and model.shown_items().has_pictures
