import copy
import pickle
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import panel as pn
import pytest

from explorer import InputError
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.datasets import make_digit_users, sample_path
from explorer.files import read_features, read_groups, read_hints
from explorer.models.perception import PerceptionModel
from explorer.pages.perception import PerceptionPage
from explorer.pages.url import apply_query, to_query
from explorer.perception import default, perceive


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
    assert f"with F = {scores['f'][3]:.2f} on the" in model.result.headline
    assert {"beta", "gamma", "kernel", "pool", "leave_out", "overlap", "encoder", "k"} == model.ignored()


@pytest.mark.parametrize("order", ["features hints truth", "truth hints features", "hints features truth"])
def test_files_come_in_any_order(order):
    model, files = PerceptionModel(), _files()
    for kind in order.split():
        try:
            model.use(**{kind: files[kind]})
        except InputError as error:
            assert "Now upload the features" in str(error) and model.dataset != "upload"
    assert "F = " in model.result.headline


def test_hints_wait_for_their_items_which_leave_the_old_files_behind():
    model = PerceptionModel()
    model.use(**_files())
    before, first = model.result, model.project
    with pytest.raises(InputError, match="without features"):
        model.use(hints=Seeds(pd.DataFrame({"group": ["low", "high"], "item": [0, 3]})))
    assert model.result is before
    model.use(features=Features(np.array([[0.0], [1], [8], [9]])))
    assert model.result.to_frame()["group"].tolist() == ["low", "low", "high", "high"]
    assert model.own.truth is None and first.true_groups is not None and not first.waiting


def _tables(features="features", hints="seeds"):
    return [pd.read_csv(sample_path(f"perception-{name}.csv")) for name in (features, hints, "truth")]


@pytest.mark.parametrize("kinds", [("features", "constraints"), ("texts", "seeds")])
def test_data_frames_give_what_the_files_give(kinds):
    from_files, from_tables = PerceptionModel(), PerceptionModel()
    from_files.use(**_files(*kinds))
    from_tables.use(*_tables(*kinds))
    assert from_tables.result.headline == from_files.result.headline
    assert from_tables.result.to_frame().equals(from_files.result.to_frame())
    assert from_tables.own.items.has_texts == (kinds[0] == "texts")


def test_an_array_takes_numbers_as_ids_in_seeds_truth_and_picks():
    model, truth = PerceptionModel(), pd.DataFrame({"group": [7, 7, 8, 8], "item": range(4)})
    model.use(np.array([[0.0], [1], [8], [9]]), truth.iloc[[0, 3]], truth)
    assert model.result.headline.endswith("F = 1.00.")
    model.pick("mine", np.array([0, 1]), may_delete=True)
    assert model.result.request.user == ""


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"features": "features.csv"}, "no file features.csv"),
        ({"features": pd.DataFrame({"x": [1, None]})}, "'1' has a missing"),
        ({"features": pd.DataFrame()}, "a row for each"),
        ({"hints": [1, 2]}, "not this list"),
        ({"hints": pd.DataFrame({"item": [1]})}, "column 'group'"),
        ({"hints": pd.DataFrame([[1, 2, 3]], columns=["item", "item", "group"])}, "could each be 'item'"),
        ({"truth": np.arange(5)}, "each of the 18 items"),
        ({"truth": pd.DataFrame({"group": ["a"]})}, "column 'item'"),
    ],
)
def test_unusable_data_is_named_and_changes_nothing(given, message):
    model = PerceptionModel()
    model.use(*_tables())
    before = model.own
    with pytest.raises(InputError, match=message):
        model.use(**given)
    assert model.own is before


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_has_its_own_files_and_picks(duplicate):
    model, (features, seeds, _) = PerceptionModel(), _tables()
    model.use(features, seeds)
    model.pick("mine", seeds["item"][:2], may_delete=True)
    memberships, twin = model.result.to_frame(), duplicate(model)
    assert twin.result.to_frame().equals(memberships)
    twin.use(hints=seeds[:4])
    twin.forget_files()
    assert twin.picks == "" and model.picks and model.result.to_frame().equals(memberships)


def test_a_watcher_of_the_result_hears_of_new_data_once():
    model, seen = PerceptionModel(), []
    model.pick("mine", ["d001"])
    model.param.watch(lambda event: seen.append(event.new.headline), "result")
    model.use(*_tables())
    assert len(seen) == 1 and "of 18 items" in seen[0]


def test_the_form_offers_the_settings_and_no_files():
    labels = {widget.name for widget in pn.Param(PerceptionModel()).layout}
    assert {"View", "Method", "Seed weight, β"} <= labels and not {"Own", "Picks", "Dragged"} & labels


def test_the_page_fits_once_for_all_users(monkeypatch):
    fits, fit = [], default.group_by_default
    monkeypatch.setattr(default, "group_by_default", lambda problem: fits.append(problem) or fit(problem))
    page = PerceptionPage(user="user01")
    page.model.user = "user02"
    assert "for user02" in page.result.headline and len(fits) == 1


def test_picks_travel_in_the_link_and_go_when_the_items_change():
    model, twin = PerceptionModel(dataset="tags", method="okm*"), PerceptionModel()
    model.pick("a & b", ["d001", "d002"], "round, 圆")
    model.pick("c", ["d003"])
    with pytest.raises(InputError, match="nobody"):
        model.pick("c", ["nobody"])
    assert apply_query(twin, dict(parse_qsl(to_query("perception", model)))) == []
    assert twin.result.to_frame().equals(model.result.to_frame())
    assert "2 groups for you" in twin.result.headline
    twin.seed = 1
    assert twin.picks == ""


@pytest.mark.parametrize(
    "inputs", [{"picks": "[1]"}, {"picks": "{"}, {"view": "figure1", "dragged": "1,²,-3,4"}]
)
def test_a_spoilt_link_gets_a_message(inputs):
    with pytest.raises(InputError):
        _ = PerceptionModel(**inputs).result


def test_figure_1_shows_seeds_misleading_okm_but_not_pe():
    model = PerceptionModel(view="figure1")
    seeds_only, _, pe, _, trivial = model.result.scores["f"]
    assert seeds_only < trivial < 0.95 < pe
    model.dragged = model.result.representative
    assert model.result.scores["f"].iloc[0] > 0.95


def test_the_things_to_try_on_figure_1_do_what_they_say():
    def scores(**inputs):
        return PerceptionModel(view="figure1", **inputs).result.scores["f"]

    lpe, npe = "lpe+okm*", "npe+okm*"
    model = PerceptionModel(view="figure1")
    opening = model.result.scores["f"]
    assert not {"beta", "gamma", "kernel"} & model.ignored()
    assert opening[npe] < 0.7 and scores(kernel="linear")[npe] > 0.95
    assert scores(gamma=10)[[lpe, npe]].max() <= opening["everything"]
    assert 0.8 < scores(kernel="linear", beta=0.001)[npe] < 0.92
    for handle, corner in enumerate([[1.15, 0.85]] * 2 + [[0.25, 0.25]] * 2):
        model.dragged = model.result.moved(model.dragged, handle, corner)
    assert model.result.scores["f"][lpe] < 0.8


def test_dragging_to_the_same_item_keeps_the_seeds_apart():
    model = PerceptionModel(view="figure1")
    for seed in range(4):
        model.dragged = model.result.moved(model.dragged, seed, [1.15, 0.85])
    assert len(set(model.result.seed_rows)) == 4
    assert np.abs(model.result.points[model.result.seed_rows] - [1.15, 0.85]).max() < 0.15


@pytest.mark.slow
@pytest.mark.parametrize("kinds", [("features", "constraints"), ("texts", "seeds")])
def test_every_view_shows_something_as_files_arrive(kinds):
    page = PerceptionPage(method="okm*")
    for kind, file in _files(*kinds).items():
        page.model.use(**{kind: file})
        for view in ("groups", "map", "comparison", "figure3", "words"):
            page.model.view = view
            assert (page.bar.state, page.bar.problem) == ("ready", ""), (kind, view)
            assert all(make() for name, make in page.downloads(page.result).values() if ".png" not in name)


def test_the_pages_python_names_a_chosen_encoding():
    page = PerceptionPage()
    content = "item,text\nщи,суп\nторт,крем\n".encode("cp1251")
    fields = {field.label: field for field in page.sidebar._root.shown()}
    for message in (
        {"size": len(content)},
        {"name": "a.csv", "piece": content, "first": True},
        {"done": True},
    ):
        fields["Items to group"].receive(message)
    (choice,) = (field for field in page._uploads.fields.shown() if field.kind == "select")
    choice.edit("Cyrillic (Windows-1251)")
    assert page.model.own.items.ids == ("щи", "торт")
    assert "read_features(\"features.csv\", encoding='cp1251')" in page.bar.python


def _seeds_by_group(model):
    table = model.result.grouping.seeds.table.query("item != ''")
    return table.groupby("group", sort=False)["item"].agg(set).to_dict()


@pytest.fixture
def dishes():
    model = PerceptionModel()
    seeds = {"group": ["soup", "soup", "sweet"], "item": ["tomato soup", "miso soup", "lemon tart"]}
    model.use(_tables("texts")[0], pd.DataFrame(seeds).assign(user="Anna"))
    return model


def test_every_correction_changes_the_uploaded_seeds_and_can_be_undone(dishes):
    soups, before = {"tomato soup", "miso soup"}, []
    steps = [
        (
            lambda: dishes.pick("Sweet", ["miso soup"]),
            {"soup": {"tomato soup"}, "sweet": {"lemon tart", "miso soup"}},
        ),
        (
            lambda: dishes.pick("SOUP", ["miso soup"], also=True),
            {"soup": soups, "sweet": {"lemon tart", "miso soup"}},
        ),
        (lambda: dishes.unpick(["miso soup"]), {"soup": {"tomato soup"}, "sweet": {"lemon tart"}}),
        (
            lambda: dishes.edit_group("soup", "Soup", "broth"),
            {"Soup": {"tomato soup"}, "sweet": {"lemon tart"}},
        ),
        (lambda: dishes.pick("raw", ["green salad"]), None),
        (
            lambda: dishes.edit_group("raw", "soup"),
            {"Soup": {"tomato soup", "green salad"}, "sweet": {"lemon tart"}},
        ),
        (lambda: dishes.delete_group("Soup"), {"sweet": {"lemon tart"}}),
    ]
    for step, expected in steps:
        before.append(_seeds_by_group(dishes))
        step()
        assert dishes.result.request.users == ["Anna"] and expected in (None, _seeds_by_group(dishes))
    dishes.delete_group()
    assert dishes.result.grouping is None and dishes.result.arrangement.suggested
    dishes.undo_pick()
    for seeds in reversed(before):
        dishes.undo_pick()
        assert _seeds_by_group(dishes) == seeds


def test_seeds_uploaded_after_picks_may_join_them():
    model, (features, seeds, _) = PerceptionModel(), _tables()
    model.use(features)
    model.pick("mine", ["green salad"])
    model.use(hints=seeds.assign(user="Anna"), keep_picks=True)
    assert set(_seeds_by_group(model)) == {*seeds["group"], "mine"}


def test_groups_from_links_can_be_named_and_are_marked_as_they_are_scored():
    model, (features, links, truth) = PerceptionModel(), _tables(hints="constraints")
    model.use(
        features, links, truth.assign(group=[f"g{(n + 1) % 3 + 1}" for n in pd.factorize(truth["group"])[0]])
    )
    assert model.result.headline.endswith("F = 1.00.") and not model.result.marks.wrong.any()
    model.edit_group("g1", "first")
    assert "first" in _seeds_by_group(model) and model.result.headline.endswith("F = 1.00.")


def test_the_opening_example_scores_every_item_and_the_papers_users_get_both_scores():
    model = PerceptionModel()
    assert model.result.marks.scored.all() and float(model.result.headline[-5:-1]) > 0.85
    model.user = "user01"
    result, data = model.result, make_digit_users()
    strict = result.grouping.score(data.truth, all_items=True)["f"][0]
    assert strict < 0.6 and result.headline.endswith(f"and {strict:.2f} on all.")


def test_your_groups_on_an_example_come_without_the_simulated_users():
    page = PerceptionPage(picks='[["a","round",["d001"]],["b","",["d002"]]]', user="you (map)")
    name, make = page.downloads(page.result)["Memberships"]
    assert name == "memberships.csv" and b"user01" not in make() and make().count(b"\n") == 531
