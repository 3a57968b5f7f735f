from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.datasets import make_digit_users, sample_path
from explorer.files import read_features, read_groups, read_hints
from explorer.models.perception import PerceptionModel
from explorer.pages.perception import PerceptionPage
from explorer.pages.url import apply_query, to_query
from explorer.perception.methods import perceive


def _files(features="features", hints="seeds"):
    readers = {
        "features": (read_features, features),
        "hints": (read_hints, hints),
        "truth": (read_groups, "truth"),
    }
    return {kind: read(sample_path(f"perception-{name}.csv")) for kind, (read, name) in readers.items()}


def test_the_headline_has_the_librarys_score_for_the_chosen_user():
    data = make_digit_users()
    scores = perceive(data.features, data.seeds, "okm*").score(data.truth)
    model = PerceptionModel(method="okm*", user=scores["user"][3])
    assert model.result.headline.endswith(f"F = {scores['f'][3]:.2f}.")
    assert {"beta", "gamma", "kernel", "pool", "leave_out", "k"} == model.ignored()


@pytest.mark.parametrize("order", ["features hints truth", "truth hints features", "hints features truth"])
def test_files_come_in_any_order(order):
    model, files = PerceptionModel(), _files()
    for kind in order.split():
        try:
            model.use(**{kind: files[kind]})
        except InputError as error:
            assert "Now upload the features" in str(error) and model.dataset != "upload"
    assert "F = " in model.result.headline


def test_new_files_wait_for_each_other_and_an_old_truth_is_left_out():
    model = PerceptionModel()
    model.use(**_files())
    before = model.result
    with pytest.raises(InputError, match="without features"):
        model.use(features=Features(np.array([[0.0], [1], [8], [9]])))
    assert model.result is before
    model.use(hints=Seeds(pd.DataFrame({"group": ["low", "high"], "item": [0, 3]})))
    assert model.result.to_frame()["group"].tolist() == ["low", "low", "high", "high"]
    assert "left out" in model.own.description


def test_picks_travel_in_the_link_and_go_when_the_items_change():
    model, copy = PerceptionModel(dataset="tags", method="okm*"), PerceptionModel()
    model.pick("a & b", ["d001", "d002"], "round, 圆")
    model.pick("c", ["d003"])
    with pytest.raises(InputError, match="nobody"):
        model.pick("c", ["nobody"])
    assert apply_query(copy, dict(parse_qsl(to_query("perception", model)))) == []
    assert copy.result.to_frame().equals(model.result.to_frame())
    assert "2 groups for you" in copy.result.headline
    copy.seed = 1
    assert copy.picks == ""


@pytest.mark.parametrize(
    "inputs", [{"picks": "[1]"}, {"picks": "{"}, {"view": "figure1", "dragged": "1,²,-3,4"}]
)
def test_a_spoilt_link_gets_a_message(inputs):
    with pytest.raises(InputError):
        _ = PerceptionModel(**inputs).result


def test_dragging_to_the_same_item_keeps_the_seeds_apart():
    model = PerceptionModel(view="figure1")
    for seed in range(4):
        model.dragged = model.result.moved(model.dragged, seed, [0.9, 0.9])
    assert len(set(model.result.seed_rows)) == 4
    assert np.abs(model.result.points[model.result.seed_rows] - 0.9).max() < 0.15


@pytest.mark.parametrize("kinds", [("features", "constraints"), ("texts", "seeds")])
def test_every_view_shows_something_as_files_arrive(kinds):
    page = PerceptionPage(method="okm*")
    for kind, file in _files(*kinds).items():
        page.model.use(**{kind: file})
        for view in ("groups", "map", "comparison", "figure3", "words"):
            page.model.view = view
            assert (page.bar.state, page.bar.problem) == ("ready", ""), (kind, view)
            assert all(make() for _, make in page.downloads(page.result).values())
