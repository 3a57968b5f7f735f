"""`import explorer as ex`: functions take what a user has in hand, and results are alike."""

import io
from dataclasses import replace

import holoviews as hv
import numpy as np
import pandas as pd
import pytest

import explorer as ex

TRIANGLES, TRUTH = ex.sample_path("triangles.csv"), ex.sample_path("truth.csv")
TEXTS = ["red apple pie", "apple juice", "green apple", "fast car race", "car engine", "old car door"]
ROWS = [("a", "b", "same"), ("a", "c", "different"), ("c", "d", "same"), ("b", "d", "different")]


@pytest.fixture(scope="module")
def found():
    return ex.cluster(ex.read_answers(TRIANGLES), 3)


@pytest.mark.parametrize("given", [TRIANGLES, str(TRIANGLES), [TRIANGLES], pd.read_csv(TRIANGLES)])
def test_answers_as_a_path_or_a_table(found, given):
    assert ex.cluster(given, 3).to_frame().equals(found.to_frame())


def test_answers_as_rows_or_a_matrix_and_what_was_left_out_is_said():
    found = ex.cluster([*ROWS, ("a", "d", "skip")], 2, "spectral")
    assert found.labels.tolist() == [0, 0, 1, 1] and "Left out 1 row" in found.notes[-1]
    assert ex.cluster(np.kron(np.eye(2), np.ones((3, 3))), 2, "spectral").labels.tolist() == [
        0,
        0,
        0,
        1,
        1,
        1,
    ]


def test_a_truth_in_any_form(found):
    truth = ex.read_truth(TRUTH)
    by_class = {label: list(own.index) for label, own in truth.groupby(truth)}
    forms = [TRUTH, pd.read_csv(TRUTH), truth.to_dict(), by_class, truth[list(found.items)].to_numpy()]
    assert {found.score(form) for form in forms} == {found.score(truth)}
    assert (
        ex.crowd.summarise(TRIANGLES, TRUTH)
        .to_frame()
        .equals(ex.crowd.summarise(found.answers, truth).to_frame())
    )
    with pytest.raises(ex.InputError, match="a label for each of the 120 items"):
        found.score([0, 1])


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        np.array(TEXTS),
        pd.Series(TEXTS),
        dict(enumerate(TEXTS)),
        pd.DataFrame({"text": TEXTS}),
        pd.DataFrame({"item": range(6), "text": TEXTS, "by": "me"}),
    ],
)
@pytest.mark.parametrize(
    "hints",
    [
        {"apple": [0], "car": ["3"]},
        {"apple": 0, "car": "car engine and race"},
        ["apple", "car"],
        pd.DataFrame({"name": ["apple", "car"], "description": ["an apple", "a car"]}),
        pd.Series(["apple", None, None, "car", None, None]),
    ],
)
def test_texts_and_hints_in_any_form(texts, hints):
    groups = ex.perceive(texts, hints)
    assert [groups.names[label] for label in groups.labels] == ["apple"] * 3 + ["car"] * 3
    assert groups.score([1, 1, 1, 2, 2, 2])["f"].tolist() == [1]


def test_encode_takes_texts_or_a_file():
    assert ex.encode(pd.Series(TEXTS, list("uvwxyz")), "tfidf").items == tuple("uvwxyz")
    assert len(ex.encode(ex.sample_path("perception-texts.csv"), "tfidf")) == 18


@pytest.mark.parametrize("bad", [None, 3, object(), [], {}, [[1, 2], [3]], np.zeros((2, 2, 2))])
def test_anything_else_is_bad_input(bad):
    for call in (
        ex.cluster,
        ex.analyse_sorts,
        lambda x: ex.perceive(x, ["a"]),
        lambda x: ex.perceive(TEXTS, x),
    ):
        with pytest.raises(ex.InputError):
            call(bad)


def test_results_are_alike(found):
    sorts = ex.load_sample("sorts")
    for result, truth in (
        (found, TRUTH),
        (ex.analyse_sorts(sorts), [item[0] for item in sorts.answers.items]),
        (ex.perceive(TEXTS, ["apple", "car"]), [0, 0, 0, 1, 1, 1]),
    ):
        assert len(result.labels) == len(result.confidence) == len(result.items) == len(result.to_frame())
        assert result.score(truth) is not None
        own = pd.DataFrame({"item": result.items[::-1], "mine": "x"})
        name = result.join(own).iloc[0, 2]
        assert name == result.names[result.labels[-1]]
        assert hv.render(result.plot(), backend="bokeh").renderers


def test_other_results_have_a_picture():
    trial = ex.experiments.Trial.simulate(ex.Scenario(n=30), "E")
    plan = ex.plan(ex.Study(60, 3, 20), ex.Crowd.guess(0.8, 0.2))
    for result in (trial, plan, ex.crowd.recover(np.kron(np.eye(2), np.ones((5, 5))), 0.5, 50)):
        assert hv.render(result.plot(), backend="bokeh").renderers
    assert ex.plots.adjacency_heatmap(trial.answers).renderers


def test_functions_are_methods_too_and_use_the_names(found):
    named = found.with_names({"1": "owls", 1: "cod"})
    assert named.names == {0: "owls", 1: "cod", 2: "3"}
    assert named.uncertain_items(1.1).equals(ex.crowd.uncertain_items(found, {0: "owls", 1: "cod"}, 1.1))
    assert named.confusable_clusters()["cluster_a"].isin(["owls", "cod"]).all()
    assert found.match_probabilities().equals(ex.crowd.match_probabilities(TRIANGLES, found))
    assert set(found.answers_behind(found.items[0])["item"]) == {found.items[0]}
    assert len(found.next_queries(5)) == 5
    assert len(ex.perceive(TEXTS, {"apple": [0], "car": [3]}).next_items(2)) == 2


def test_a_join_keeps_every_row_of_the_user_s_table():
    tickets = pd.DataFrame({"text": [*TEXTS, "unheard of"], "group": "mine"}, index=range(70, 0, -10))
    groups = ex.perceive(tickets["text"], {"apple": [70], "car": [40]})
    table = replace(groups, members=groups.members & (np.arange(7) < 6)[:, None]).join(tickets)
    assert table[["text", "group"]].equals(tickets)
    assert table["found_group"].tolist() == ["apple"] * 3 + ["car"] * 3 + [""]


def test_a_join_that_could_go_two_ways_is_asked_about():
    shuffled = pd.DataFrame({"text": TEXTS}).iloc[::-1]
    groups = ex.perceive(shuffled["text"].tolist(), ["apple", "car"])
    with pytest.raises(ex.InputError, match="on='position'"):
        groups.join(shuffled)
    assert groups.join(shuffled, "position")["group"].tolist() == ["car"] * 3 + ["apple"] * 3


@pytest.mark.parametrize("name", ["id", "song_id", ""])
def test_a_table_s_numbered_ids_are_no_feature(name):
    file = ex.files.Upload("f.csv", f"{name},x\n10,0\n900,1\n20,8\n800,9")
    for given in (file, pd.read_csv(io.StringIO(file.content))):
        groups = ex.perceive(given, {"low": [10], "high": [800]})
        assert groups.features.names == ("x",) and groups.labels.tolist() == [0, 0, 1, 1]


def test_groups_without_answers_say_so():
    with pytest.raises(ex.InputError, match="no answers"):
        ex.discover(TEXTS).confusable_clusters()
