import pandas as pd
import pytest

import explorer as ex
from explorer.pages import AnswersPage
from explorer.pages.answer_tabs import TABS
from explorer.projects import Project

TEXTS = ex.read_items(ex.sample_path("perception-texts.csv"))


def press(page, verdict):
    pair = page.result.question.pair
    page._tabs["ask"]._card.receive({"pair": list(pair), "verdict": verdict})
    return pair


def test_a_project_of_items_alone_is_asked_about_and_keeps_the_answers(tmp_path):
    project = Project()
    page = AnswersPage(project.model("answers"), view="ask")
    assert "no items" in page._tabs["ask"]._top.object
    page.model.items = TEXTS
    pairs = [press(page, verdict) for verdict in ("unsure", "same", "different", "same")]
    assert len(set(map(frozenset, pairs))) == 4 and not page.bar.problem
    page.model.take_back_answer()
    assert page.result.question.pair == pairs[-1] and page.model.answers_given == 3

    (tmp_path / "own.csv").write_bytes(page.downloads(page.result)["Your own answers"][1]())
    library = ex.cluster(tmp_path / "own.csv", features=TEXTS)
    assert library.score(page.model.table().set_index("item")["cluster"]).ari == 1
    project.keep(page.model)
    project.save(tmp_path / "project.zip")
    assert Project.open(tmp_path / "project.zip").model("answers").result.question.pair == pairs[-1]


@pytest.mark.parametrize("verdict", ["unsure", pytest.param("same", marks=pytest.mark.slow)])
def test_every_tab_shows_after_one_answer_and_the_sample_returns_after_undo(verdict):
    page = AnswersPage(items=TEXTS, view="ask")
    press(page, verdict)
    for view in TABS:
        page.model.view = view
        assert not page.bar.problem and set(page.result.clustering.items) == set(TEXTS.index), view
    page.model.take_back_answer()
    assert not page.model.project.batches and page.model.dataset == "triangles"


def test_a_verdict_is_final_is_saved_and_can_be_undone(tmp_path):
    answers = pd.DataFrame(
        [(*pair, said) for pair, said in {"ab": "same", "bc": "different", "cd": "same"}.items()] * 3
    )
    project = Project()
    model = project.model("answers")
    model.use(answers.set_axis(["item_a", "item_b", "answer"], axis=1))
    model.decide("b", "c", True)
    model.decide("a", "b", False)
    with pytest.raises(ex.InputError, match="chain"):
        model.decide("a", "c", True)
    project.save(tmp_path / "project.zip")
    cluster = Project.open(tmp_path / "project.zip").model("answers").table().set_index("item")["cluster"]
    assert cluster["a"] != cluster["b"] == cluster["c"]
    project.undo()
    project.undo()
    assert model.result.clustering.labels.tolist() == [0, 0, 1, 1]
