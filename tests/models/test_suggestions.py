"""The perception page from the items alone: suggested groups, what a user does with them, and next week's items."""

import io

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.models import AnswersModel, PerceptionModel
from explorer.pages.perception import PerceptionPage
from explorer.projects import Project
from tests.topics.test_discover import blobs, tickets

TEXTS, TOPICS = tickets(90, 0)


@pytest.fixture
def model():
    model = PerceptionModel()
    model.use(TEXTS)
    return model


def groups(model):
    """Each group's rows, by its kind and name."""
    table = model.result.arrangement.to_frame()
    return {(kind, name): set(rows.index) for (kind, name), rows in table.groupby(["kind", "group"])}


def rows_about(topic):
    return set(np.flatnonzero(topic == TOPICS))


def suggestion(model, topic):
    return next(name for name in model.arrangement().suggested if topic in name)


def test_without_hints_the_groups_are_those_of_discover(model):
    assert model.table()["group"].tolist() == ex.discover(TEXTS).to_frame()["cluster"].tolist()
    assert sorted(groups(model).values(), key=min) == sorted(map(rows_about, set(TOPICS)), key=min)


def test_more_groups_split_one_in_its_place(model):
    before = model.result.arrangement.labels
    model.change_level(more=True)
    after = model.result.arrangement.labels
    pairs = sorted(set(zip(after, before, strict=True)))
    assert len(pairs) == 4 and [old for _, old in pairs] == sorted(old for _, old in pairs)
    model.change_level(more=False)
    assert (model.result.arrangement.labels == before).all()


def test_a_kept_group_stays_as_it_was_at_every_level_and_so_do_the_others(model):
    before = groups(model)
    model.keep(suggestion(model, "refund"), name="Money")
    assert sorted(groups(model).values(), key=min) == sorted(before.values(), key=min)
    for model.level in (2, 9):
        assert groups(model)["yours", "Money"] == rows_about("refund")


def test_half_a_topic_can_be_kept(model):
    model.split(suggestion(model, "refund"))
    name, half = next(
        (name, rows) for (_, name), rows in groups(model).items() if rows < rows_about("refund")
    )
    model.keep(name)
    assert len(groups(model)["yours", name] ^ half) <= 2 and len(model.arrangement().suggested) == 3


def test_every_edit_is_saved_follows_its_items_and_can_be_undone(model, tmp_path):
    steps = [
        lambda: model.dismiss(suggestion(model, "password")),
        model.restore,
        lambda: model.keep(suggestion(model, "refund"), suggestion(model, "delivery"), name="Orders"),
        lambda: model.split("Orders"),
        lambda: model.split(suggestion(model, "password")),
        lambda: model.set_aside([str(min(rows_about("refund")))]),
    ]
    states = [groups(model)]
    for step in steps:
        step()
        states.append(groups(model))
    assert states[1]["set aside", ""] == rows_about("password") and states[2] == states[0]
    assert states[3]["yours", "Orders"] == rows_about("refund") | rows_about("delivery")
    assert [len(state) for state in states[3:]] == [2, 3, 4, 5]
    assert sorted(states[4].values(), key=min) == sorted(states[0].values(), key=min)

    project = Project()
    project.keep(model)
    project.save(tmp_path / "p.zip")
    opened = Project.open(tmp_path / "p.zip").model("perception")
    assert groups(opened) == states[-1]
    opened.use(TEXTS[::-1])
    yours = opened.arrangement().to_frame().query("group == 'Orders'")["text"]
    assert set(yours) == {TEXTS[row] for row in states[-1]["yours", "Orders"]}
    for state in states[-2::-1]:
        model.project.undo()
        assert groups(model) == state


def test_other_topics_stay_out_of_invented_groups_as_in_perceive(model):
    model.pick("Money", [], "refund")
    model.pick("Access", [str(min(rows_about("password")))])
    found = groups(model)
    assert (found["yours", "Money"], found["yours", "Access"]) == (
        rows_about("refund"),
        rows_about("password"),
    )
    same = ex.perceive(TEXTS, model.result.grouping.seeds, leave_out=True)
    assert model.table().equals(same.to_frame())


def test_the_items_that_she_moved_are_listed(model):
    for name in model.arrangement().suggested:
        model.keep(name)
    model.view = "moved"
    assert model.result.table.empty
    moved, other = (
        str(min(rows_about("refund"))),
        next(n for n in model.arrangement().names if "password" in n),
    )
    model.pick(other, [moved])
    assert model.result.table[["item", "your_group"]].drop_duplicates().to_numpy().tolist() == [
        [moved, other]
    ]
    assert "2 of 91" in model.result.headline


def test_new_items_go_to_her_groups_the_suggested_ones_or_none(model):
    model.keep(suggestion(model, "refund"), name="refund")
    model.dismiss(suggestion(model, "delivery"))
    before, (new, topics) = groups(model), tickets(20, 1)
    table = model.place([*new, "bicycle pump"])
    kinds = {"refund": "yours", "password": "suggested", "delivery": "fits no group", "": "fits no group"}
    assert table["kind"].tolist() == [kinds[topic] for topic in (*topics, "")]
    assert groups(model) == before


def upload(page, content):
    field = page._new_items.button
    for message in (
        {"size": len(content)},
        {"name": "n.csv", "piece": content, "first": True},
        {"done": True},
    ):
        field.receive(message)


def test_the_page_keeps_the_new_items_and_refuses_a_file_of_another_kind(model):
    page, new = PerceptionPage(model), tickets(5, 1)[0]
    upload(page, pd.DataFrame({"text": new}).to_csv(index=False).encode())
    upload(page, b"item,x,y\na,1,2\nb,3,4\n")
    assert page.bar.problem and model.project.new_items.texts == tuple(new)
    table = pd.read_csv(io.BytesIO(page.downloads(page.result)["New items"][1]()))
    assert table["group"].tolist() == model.place(new)["group"].tolist()


@pytest.mark.slow
def test_answers_with_features_place_new_items_under_her_names():
    points, truth = blobs(2)
    pairs = np.random.default_rng(0).permuted(np.tile(np.arange(60), (300, 1)), axis=1)[:, :2]
    answers = pd.DataFrame(pairs, columns=["item_a", "item_b"])
    model = AnswersModel(k=4)
    model.use(answers.assign(answer=np.where(truth[pairs[:, 0]] == truth[pairs[:, 1]], "same", "different")))
    model.features = ex.Features(points[:60])
    clustering = model.result.clustering
    model.name_cluster(clustering.labels[clustering.items.index(str(truth.argmin()))], "first")
    placed = model.place(points[200:])["cluster"]
    assert set(truth[200:][placed == "first"]) == {0} and np.mean(placed[truth[200:] == 0] == "first") > 0.9
