"""A user's function is a method wherever one of ours is."""

import importlib
import threading
import traceback
from copy import copy
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

import explorer as ex
from explorer.crowd import compare_sources
from explorer.experiments import Trial, compare_methods, held_out_seeds
from explorer.experiments.pool import warm_up_workers
from explorer.models import AnswersModel, CompareModel, CurvesModel, PerceptionModel
from explorer.pages import AnswersPage, ComparePage, CurvesPage, PerceptionPage
from explorer.pages.url import apply_query
from explorer.projects import Project

ANSWERS = ex.Answers.from_groupings(["abc", "abd", "cde"], ["llm", "llm", "lll"])
SMALL = ex.Scenario(n=30, r=0.5, p=0.95, q=0.05)
POINTS, SEEDS = [[0.0], [1.0], [2.0], [8.0], [9.0], [10.0]], {"low": [0, 1], "high": [4, 5]}


def thirds(answers, k):
    return np.arange(answers.n_items) * k // answers.n_items


def together(answers, k):
    return [0] * answers.n_items


def broken(answers, k):
    return 1 / 0


def nearest(X, y):
    return KNeighborsClassifier(1).fit(X[y >= 0], y[y >= 0]).predict(X)


def menu(page, label):
    return next(field for field in page.sidebar._root.shown() if field.label == label)


@pytest.mark.parametrize(
    "returned",
    [
        [7, 7, 3, 3, 3],
        np.array([1.0, 1.0, -1.0, -1.0, -1.0]),
        (True, True, False, False, False),
        [(0, 1), (0, 1), (1, 0), (1, 0), (1, 0)],
        pd.Series(list("xxyyy")),
        pd.Series(list("yyyxx"), list("edcba")),
        dict(zip("edcba", [0, 0, 0, "x", "x"], strict=True)),
        {4: 0, 3: 0, 2: 0, 1: 1, 0: 1},
        ex.cluster(ANSWERS, 2, "spectral"),
    ],
)
def test_labels_of_any_type_and_in_any_container(returned):
    assert ex.cluster(ANSWERS, 2, lambda answers, k: returned).labels.tolist() == [1, 1, 0, 0, 0]


def test_words_name_the_clusters_and_no_label_is_an_outlier():
    found = ex.cluster(ANSWERS, 2, lambda answers, k: [None, -1, "fish", "fish", np.nan])
    assert found.to_frame()["cluster"].tolist() == ["outlier", "outlier", "fish", "fish", "outlier"]
    assert "&lt;lambda&gt;" in found._repr_html_()


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (None, "return` missing"),
        (3, "type int"),
        ("aabbb", "type str"),
        ([{0, 1}, {2, 3, 4}], "2 values"),
        (np.zeros((5, 2)), r"shape \(5, 2\)"),
        ([[0]] * 5, "list as a label"),
        (np.linspace(0.1, 0.9, 5), "scores"),
        ({"a": 0}, "no label for 4 items"),
        ({"z": 0}, "'z', which is no item"),
    ],
)
def test_a_wrong_return_is_named(returned, message):
    with pytest.raises(ex.InputError, match=message):
        ex.cluster(ANSWERS, 2, lambda answers, k: returned)


def test_numbers_that_could_be_ids_or_positions_are_not_guessed():
    answers = ex.Answers.from_groupings([[2, 0, 1]], ["llm"])
    with pytest.raises(ex.InputError, match="ids or positions"):
        ex.cluster(answers, 2, lambda answers, k: {0: "x", 1: "y", 2: "x"})


def test_a_function_that_wraps_our_method_scores_as_it_does_even_with_items_never_asked_about():
    def spectral(answers, k):
        return ex.cluster(answers, k, "spectral").labels

    table = ex.sweep(SMALL, {"r": [0.05, 0.5]}, methods=[spectral, "spectral"], repeats=1, jobs=1)
    own, ours = (
        table[table["method"] == name]["misplaced"].tolist() for name in ("spectral (2)", "spectral")
    )
    assert own == ours and own[0] > 0


def test_the_estimator_a_trial_and_a_comparison_of_sources_use_the_function():
    answers = SMALL.simulate("E")
    assert clone(ex.CrowdClustering(3, method=thirds)).fit_predict(answers).tolist() == SMALL.truth.tolist()
    trial = Trial.simulate(SMALL, "E").clustered(partial(together))
    assert (trial.clustering.method, trial.scores.misplaced) == ("together", 20)
    both = ex.cluster(answers, 3, together, features=np.eye(3)[SMALL.truth])
    assert next(iter(compare_sources(answers, both).results.values())).k == 1


def test_faults_of_the_function_stop_a_sweep_with_their_traceback():
    run = partial(ex.sweep, SMALL, {"p": [0.9]}, jobs=1)
    with pytest.raises(ZeroDivisionError) as caught:
        run(methods=[broken])
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"
    with pytest.raises(ex.InputError, match="returned None"):
        run(methods=[lambda answers, k: None])
    with pytest.raises(ex.InputError, match=r"\(answers, k\), but it takes \(answers\)"):
        run(methods=[lambda answers: None])
    lock = threading.Lock()
    with pytest.raises(ex.InputError, match="jobs=1"):
        run(methods=[lambda answers, k: lock], jobs=2)


@pytest.mark.slow
def test_workers_run_lambdas_and_a_reloaded_module_and_report_faults(tmp_path, monkeypatch):
    warm_up_workers().result()
    monkeypatch.syspath_prepend(tmp_path)
    run = partial(ex.sweep, SMALL, {"p": [0.9]}, designs=["E"], repeats=4)
    for size, misplaced in (("10", 0), ("1000", 20)):
        source = f"def size(): return {size}\ndef mine(a, k): return [i // size() for i in range(a.n_items)]"
        (tmp_path / "homework.py").write_text(source)
        importlib.invalidate_caches()
        mine = importlib.reload(importlib.import_module("homework")).mine
        table = run(methods=[mine, lambda a, k: [0] * 30, lambda a, k: SMALL.truth])
        means = table.groupby("method")["misplaced"].mean().to_dict()
        assert means == {"mine": misplaced, "<lambda>": 20, "<lambda> (2)": 0}
    with pytest.raises(ZeroDivisionError) as caught:
        run(methods=[broken])
    assert "in broken" in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("model", "choose", "score"),
    [
        (partial(CompareModel, n=30, r=0.5), lambda f: {"method": f}, lambda r: r["E"].scores.vi),
        (
            partial(CurvesModel, n=30, r=0.5, points=2, repeats=2, designs=["E"]),
            lambda f: {"methods": [f]},
            lambda r: r.table["vi"].mean(),
        ),
        (partial(AnswersModel, k=3), lambda f: {"method": f}, lambda r: r.clustering.k),
    ],
)
def test_a_redefined_function_replaces_its_namesake_in_that_model_alone(model, choose, score):
    def defined(body):
        def mine(answers, k):
            return body(answers, k)

        return mine

    made = model(**choose(defined(thirds)))
    before, second = score(made.result), defined(together)
    made.param.update(choose(second))
    assert score(made.result) != before
    (name,) = choose(None)
    assert list(filter(callable, made.param[name].objects)) == [second]
    assert getattr(copy(made), name) == getattr(made, name)
    assert not any(map(callable, model().param[name].objects))


def test_a_page_lists_the_function_shares_it_by_name_and_says_how_it_failed():
    page = ComparePage(n=30, r=0.5, method=thirds, order="result")
    assert "misplace 0 items" in page.result.headline
    assert menu(page, "Method").describe()["value"] == ["thirds"]
    names = {"thirds": thirds}
    exec(page.python(), names)
    assert names["result"].headline == page.result.headline
    assert "method=own:thirds" in page.bar.query
    assert "was ignored" in apply_query(CompareModel(), {"method": "own:thirds"})[0]
    menu(page, "Method").edit("Spectral")
    menu(page, "Method").edit("thirds")
    assert page.model.method is thirds
    page.model.method = lambda answers, k: [None, *range(answers.n_items - 1)]
    assert page.bar.state == "ready"
    page.model.method = broken
    line = broken.__code__.co_firstlineno + 1
    assert (
        page.bar.problem == f"Your method broken failed at line {line}. ZeroDivisionError: division by zero"
    )


def test_the_other_pages_show_a_function_and_a_project_is_saved_without_it(tmp_path):
    curves = CurvesPage(n=30, r=0.5, points=2, repeats=2, methods=["spectral", thirds])
    assert curves.bar.state == "ready" and "thirds" in curves.result.caption
    page = AnswersPage(AnswersModel(k=3, method=thirds))
    assert page.bar.state == "ready" and page.result.clustering.method == "thirds"
    project = Project()
    project.keep(page.model)
    project.save(tmp_path / "project.zip")
    assert Project.open(tmp_path / "project.zip").model("answers").method == "likelihood"


@pytest.mark.parametrize(
    "function",
    [
        nearest,
        lambda X, y: np.where(X[:, 0] < 5, "small", "large"),
        lambda X, y: (X[:, 0] < 5).astype(int),
        lambda X, y: np.sign(X[:, 0] - 5),
        lambda X, y: np.hstack([X < 5, X > 5]),
        lambda X, y, P: nearest(X, np.where(np.isnan(P[:, 0]), -1, P[:, 1])),
    ],
)
def test_a_perception_functions_labels_go_to_the_groups_of_their_seeds(function):
    found = ex.perceive(POINTS, SEEDS, function)
    assert found.to_frame()["group"].tolist() == ["low"] * 3 + ["high"] * 3


def test_a_perception_function_may_leave_items_out_but_not_return_scores():
    assert ex.perceive(POINTS, SEEDS, lambda X, y: y).labels.tolist() == [0, 0, -1, -1, 1, 1]
    with pytest.raises(ex.InputError, match="True and False"):
        ex.perceive(POINTS, SEEDS, lambda X, y: np.full((6, 2), 0.5))


def test_a_perception_function_is_scored_beside_ours():
    truth = {"low": [0, 1, 2], "high": [3, 4, 5]}
    table = compare_methods(POINTS, SEEDS, truth, methods=[nearest, "OKM*"])
    assert table[["method", "f"]].to_numpy().tolist() == [["nearest", 1], ["okm*", 1]]
    assert held_out_seeds(POINTS, SEEDS, nearest)["recovered"].tolist() == [1]
    model = PerceptionModel(method=nearest)
    model.use(POINTS, SEEDS, truth)
    page = PerceptionPage(model)
    assert page.result.headline.startswith("nearest put 6 of 6")
    model.view = "comparison"
    assert "your nearest, 1.00" in page.result.headline and "lpe+okm*" in set(page.result.own["method"])
