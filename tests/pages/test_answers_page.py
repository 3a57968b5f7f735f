import copy
import io
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.analysis import report
from explorer.crowd import Answers, Clustering
from explorer.files import read_answers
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
    assert model.view == "overview"
    assert not twin.shown_items().has_pictures and model.shown_items().has_pictures


@pytest.fixture(scope="module")
def records():
    return AnswersPage(dataset="records")


def test_the_doubtful_pairs_are_counted_alike_everywhere_and_can_be_searched(records):
    records.model.view = "pairs"
    tab, pairs = records._tabs["pairs"], pd.read_csv(io.BytesIO(download(records, "Match probabilities")))
    assert len(pairs) == len(records.result.analyses[0].data.answers) / 3
    doubtful = int(((pairs["together"] - pairs["probability"]).abs() > 0.2).sum())
    assert doubtful > 1 and f"{doubtful} doubtful pairs" in records.result.headline
    assert f"{doubtful} doubtful pairs" in tab._top.object
    assert pairs["item_a"][0] in tab._body.object
    tab._search.value = "KETTLE alderby"
    tab._redraw()
    assert "Alderby" in tab._body.object and "Brisko" not in tab._body.object


def test_a_search_finds_a_records_whole_group_and_those_alone_share_a_card(records):
    records.model.view = "clusters"
    tab, found = records._tabs["clusters"], records.result.clustering
    members = np.array(found.items)[found.labels == 30]
    tab._search.value = members[0]
    tab._redraw()
    assert len(tab._grid.objects) == 1 and all(item in tab._cards[0]._gallery.object for item in members)
    tab._search.value, tab._pager.value = "", 1000
    tab._redraw()
    last = tab._cards[len(tab._grid.objects) - 1]
    assert last._field.label == "Alone" and f"{(found.sizes == 1).sum()} items" in last._gallery.object


@pytest.mark.slow
@pytest.mark.parametrize("marked", [False, True])
def test_a_truth_by_pairs_gives_precision_and_recall(marked):
    model = AnswersModel(dataset="records")
    labels = dict(zip(model.result.clustering.items, model.result.clustering.labels, strict=True))
    classes = model.result.analyses[0].classes.to_dict()
    pairs = {(a, b): classes[a] == classes[b] for a, b in itertools.combinations(list(classes)[:100], 2)}
    model.truth = pd.Series({pair: match for pair, match in pairs.items() if match or marked})
    page, matches = AnswersPage(model), [pair for pair, match in pairs.items() if match]
    summary = model.result.to_frame().iloc[0]
    assert summary["recall"] == pytest.approx(np.mean([labels[a] == labels[b] for a, b in matches]))
    assert ("misplaced" in summary) != marked and "Precision" in page._tabs["overview"]._top.object
    assert all(make() for _, make in page.downloads(page.result).values())


def test_every_tab_says_first_that_a_result_contradicts_the_answers():
    page = AnswersPage(dataset="records", k=1)
    for view in TABS.keys() - {"ask"}:  # without items, that tab shows no result
        page.model.view = view
        assert "<h2>This result contradicts the answers" in page._tabs[view]._top.object
    pairs = pd.read_csv(io.BytesIO(download(page, "Match probabilities")))
    assert pairs["probability"].isna().all() and pairs["said_same"][0] == 0


def test_k_may_be_as_large_as_the_number_of_items():
    model = AnswersModel(k=1100)
    model.use(Answers.from_groupings([[f"a{i}", f"b{i}"] for i in range(1100)] * 2, ["ll"] * 2200))
    assert model.result.clustering.k == 1100


def test_only_items_in_real_doubt_are_listed_as_uncertain():
    page = AnswersPage(dataset="pairs", view="uncertain")
    clusters = pd.read_csv(io.BytesIO(download(page, "Clusters")))
    doubtful = set(clusters["item"][clusters["confidence"] < 0.8])
    assert 0 < len(doubtful) < (clusters["confidence"] < 0.99).sum()
    for label in ("Uncertain items", "Answers behind uncertain items"):
        assert set(pd.read_csv(io.BytesIO(download(page, label)))["item"]) == doubtful
    assert f"{len(doubtful)} items under 80% sure." in page._tabs["uncertain"]._top.object


def test_the_density_download_has_the_users_names_with_and_without_a_truth():
    model = AnswersModel(k=2)
    model.use(Answers.from_groupings(["ab", "cd", "ac", "bd"] * 3, ["ll", "ll", "lm", "lm"] * 3))
    page = AnswersPage(model)
    model.name_cluster(0, "cats")
    without = download(page, "Density matrix")
    model.truth = pd.Series(list("xxxy"), index=list("abcd"))
    assert b"cats" in without and download(page, "Density matrix") == without
    by_class = pd.read_csv(io.BytesIO(download(page, "Density by true class")), index_col=0)
    assert by_class.loc["x"].to_dict() == {"x": 0.5, "y": 0.5}


@pytest.mark.slow
def test_the_next_batch_asks_doubtful_pairs_again_but_unsure_ones_only_on_request():
    def batch(page):
        return set(map(frozenset, pd.read_csv(io.BytesIO(download(page, "Next batch"))).to_numpy()))

    page = AnswersPage(dataset="records", view="next", count=40)
    asked = page.result.analyses[0].pairs[["item_a", "item_b"]]
    assert frozenset(asked.iloc[0]) in batch(page)

    rows = [("a", "b", "same"), ("a", "c", "different"), ("b", "c", "unsure")]
    page.model.use(read_answers(pd.DataFrame(rows, columns=["item_a", "item_b", "answer"])))
    assert not len(page.result.batch) and "marked unsure" in page._tabs["next"]._body.object
    page.model.ask_skipped = True
    assert batch(page) == {frozenset("bc")}


def download(page, label):
    return page.downloads(page.result)[label][1]()
