"""Nothing of the last file lands on this one, and nothing that a user made goes unasked."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from explorer import InputError, files
from explorer.analysis.item_features import gathered
from explorer.core import Undecided
from explorer.crowd import cluster
from explorer.data import Features
from explorer.datasets import load_sample, sample_path
from explorer.models import AnswersModel, CollectModel, PerceptionModel, PlanModel, SortsModel
from explorer.pages import AnswersPage, PerceptionPage, PlanPage, SortsPage
from explorer.projects import Project
from explorer.projects.intake import take_in
from tests.projects.conftest import study

TEXTS = ["red apple", "green apple", "ripe apple", "fast car", "slow car", "old car"]


def sample(name):
    return pd.read_csv(sample_path(f"perception-{name}.csv"))


def seeds_of(model):
    grouping = model.result.grouping
    table = pd.DataFrame(columns=["group", "item"]) if grouping is None else grouping.seeds.table
    return table.query("item != ''").groupby("group")["item"].agg(set).to_dict()


def upload(page, label, table, name="file.csv"):
    content = table.to_csv(index=False).encode()
    field = next(field for field in page.sidebar._root.shown() if field.label == label)
    for message in ({"size": len(content)}, {"name": name, "piece": content, "first": True}, {"done": True}):
        field.receive(message)


def reply(page, start):
    label = next(label for label in [*page.bar.question["choices"], "Cancel"] if label.startswith(start))
    page.bar.receive({"action": "answer", "label": label})


@pytest.mark.parametrize("as_texts", [True, False])
def test_picks_and_hints_stay_with_their_items_and_never_with_row_numbers(as_texts):
    def table(rows):
        texts, numbers = [*TEXTS, "new car", *(f"bill {n}x" for n in range(6))], np.arange(13.0)[:, None] ** 2
        return pd.DataFrame({"text": [texts[row] for row in rows]}) if as_texts else numbers[list(rows)]

    model = PerceptionModel()
    model.use(table(range(6)), pd.DataFrame({"group": ["cars"], "item": [5]}))
    model.pick("fruit", ["0", "1"])
    first = model.project
    model.use(table([6, *range(6)]))
    assert seeds_of(model) == {"fruit": {"1", "2"}, "cars": {"6"}} and model.project is first
    with pytest.raises(InputError, match="kept until"):
        model.use(hints=pd.DataFrame({"group": ["a"], "item": ["nowhere"]}))
    model.use(table(range(7, 13)))
    assert not seeds_of(model) and not model.picks and not model.project.waiting and first.waiting
    assert seeds_of(PerceptionModel(project=first)) == {"fruit": {"1", "2"}, "cars": {"6"}}


def test_picks_outlive_a_look_at_the_digits_and_a_reset():
    model = PerceptionModel()
    model.use(np.arange(8.0)[:, None])
    model.pick("low", ["0"])
    picks = model.picks
    model.dataset = "classes"
    assert not model.picks
    model.pick("round", ["d001"])
    model.reset()
    model.dataset = "upload"
    assert model.picks == picks and len(model.project.picks) == 2


def test_the_page_asks_about_other_content_under_the_same_serial_ids():
    page, table = PerceptionPage(), pd.DataFrame({"item": [f"n{n}" for n in range(6)], "x": range(6)})
    upload(page, "Items to group", table)
    page.model.pick("low", ["n0"])
    upload(page, "Items to group", table.assign(x=table["x"] + 0.5))
    reply(page, "Yes")
    assert seeds_of(page.model) == {"low": {"n0"}} and page.model.own.features.matrix[0, 0] == 0.5
    upload(page, "Items to group", table.assign(x=table["x"] + 0.25))
    reply(page, "No")
    assert not seeds_of(page.model)


def test_names_of_groups_from_links_go_with_their_members():
    model, links = PerceptionModel(), sample("constraints")
    model.use(sample("features"), links)
    for group, items in seeds_of(model).items():
        model.edit_group(group, min(items))
    named = seeds_of(model)
    model.use(hints=links[::-1], keep_picks=True)
    assert seeds_of(model) == named
    model.use(hints=links[::-1])
    assert set(seeds_of(model)) == {"g1", "g2", "g3"}


def test_a_correction_that_breaks_a_link_says_so():
    model, links = PerceptionModel(), sample("constraints")
    model.use(sample("features"), links)
    model.edit_group("g1", "first")
    assert "break" not in model.result.detail
    model.pick("mine", [item := links.query("link == 'must'")["item_a"].iloc[0]])
    assert "Your corrections break" in model.result.detail and item in model.result.detail


@pytest.mark.parametrize(
    "correct",
    [
        lambda model: model.delete_group(),
        lambda model: model.edit_group("cars", "fruit"),
        lambda model: model.pick("cars", ["0"]),
    ],
)
def test_a_saved_seeds_file_restores_its_groups(correct):
    page, seeds = PerceptionPage(), pd.DataFrame({"group": ["fruit", "fruit", "cars"], "item": [0, 1, 5]})
    page.model.use(pd.DataFrame({"text": TEXTS}), seeds)
    correct(page.model)
    upload(page, "Seeds or constraints", seeds)
    reply(page, "Use the file alone")
    assert seeds_of(page.model) == {"fruit": {"0", "1"}, "cars": {"5"}}


@pytest.mark.parametrize(
    "message",
    [
        {"do": "put", "item": "0", "group": "cars"},
        {"do": "remove", "item": "0"},
        {"do": "save", "group": "bills", "name": "bills", "words": ""},
    ],
)
def test_no_group_goes_unasked(message):
    page = PerceptionPage()
    model = page.model
    model.use(pd.DataFrame({"text": TEXTS}), pd.DataFrame({"group": ["fruit", "cars"], "item": [0, 5]}))
    model.pick("bills", [], "old ripe")
    for answer, groups in (("Cancel", 3), ("Delete", 2)):
        page._board.receive(message)
        reply(page, answer)
        assert len(model.result.grouping.groups) == groups


def test_clear_on_the_map_asks():
    page = PerceptionPage()
    page.model.use(np.arange(8.0)[:, None])
    page.model.pick("low", ["0"])
    page._picker._attempt(page._picker._clear)
    assert seeds_of(page.model)
    reply(page, "Delete all")
    assert not seeds_of(page.model)


@pytest.mark.parametrize(
    ("choice", "count", "is_same_project"),
    [("Cancel", 240, True), ("Add", 440, True), ("Replace", 200, True), ("Begin", 200, False)],
)
def test_upload_answers_replaces_nothing_without_a_word(choice, count, is_same_project):
    page = AnswersPage(method="spectral", k=3)
    upload(page, "Upload answers", study(30).to_frame(), "first.csv")
    first = page.model.project
    upload(page, "Upload answers", study(30, 200, seed=1).to_frame().assign(worker="new"), "second.csv")
    assert "first.csv" in page.bar.question["text"] and len(page.model.own.answers) == 240
    reply(page, choice)
    assert (len(page.model.own.answers), page.model.project is first) == (count, is_same_project)


def test_the_page_asks_whether_a_batch_is_a_correction_and_its_python_says_so():
    page, table = AnswersPage(method="spectral", k=3), study(30).to_frame()
    upload(page, "Upload answers", table)
    table.loc[0, "answer"] = next(answer for answer in table["answer"] if answer != table["answer"][0])
    upload(page, "Add a batch", table, "corrected.csv")
    assert len(page.model.own.batches) == 1
    reply(page, "A correction")
    assert page.model.own.answers.to_frame()["answer"].tolist() == table["answer"].tolist()
    assert "repeated='correction'" in page.bar.python


def test_birds_do_not_join_the_dogs_but_a_small_batch_of_dogs_does():
    model = AnswersModel()
    model.use(study(47), "dogs.csv")
    model.add_batch(study(47, 8, seed=2).only_asked())
    dogs = model.project
    with pytest.raises(Undecided, match=r"other items.*new_project=True"):
        model.add_batch(study(34, seed=1), "birds.csv")
    model.add_batch(study(34, seed=1), "birds.csv", new_project=True)
    assert (model.own.name, len(dogs.batches)) == ("birds.csv", 2)


def test_other_answers_leave_names_and_truth_behind_and_take_what_was_loaded_ahead():
    model = AnswersModel(k=3)
    model.use(study(45), "dogs.csv")
    model.truth = truth = pd.Series(np.arange(45) % 3, model.own.answers.items)
    model.name_cluster(0, "poodle")
    dogs, birds = model.project, study(36, seed=1)
    model.truth = ahead = pd.Series(np.arange(36) % 3, birds.items)
    model.use(birds, "birds.csv")
    assert not model.names() and model.truth is ahead and dogs.truth is truth
    assert AnswersModel(project=dogs, k=3).names() == {0: "poodle"}


def test_names_follow_their_clusters_when_a_batch_adds_many_items():
    model = AnswersModel(k=3)
    model.use(study(60))
    model.name_cluster(model.result.clustering.labels[0], "zero")
    model.add_batch(study(200), new_project=False)
    assert model.names() == {model.result.clustering.labels[0]: "zero"}
    model.dataset = "triangles"
    assert not model.names()


@pytest.mark.parametrize(
    "load",
    [
        lambda project, tickets: PerceptionModel(project=project).use(tickets),
        lambda project, tickets: PlanModel(project=project).use_items(tickets),
        lambda project, tickets: CollectModel(project=project).load_items(tickets),
    ],
)
def test_tickets_do_not_join_the_project_of_a_card_sort(load):
    sorts = SortsModel()
    sorts.use(load_sample("sorts").answers)
    before = sorts.project.contents()
    load(sorts.project, pd.DataFrame({"text": TEXTS}))
    assert sorts.project.contents() == before


def test_the_projects_files_are_not_applied_to_a_sample():
    texts = PerceptionModel()
    texts.use(pd.DataFrame({"text": TEXTS}))
    assert AnswersModel(project=texts.project).inputs() == AnswersModel().inputs()


def test_plan_asks_about_the_projects_own_items():
    answers, model = (
        files.read_answers(study(30, 25).to_frame().replace(r"^(\d+)$", r"dog\1", regex=True)),
        AnswersModel(),
    )
    model.use(answers)
    page = PlanPage(budget=20)
    upload(page, "Upload a pilot", answers.to_frame())
    for plan in (PlanModel(project=model.project, budget=20), page.model):
        assert plan.n == answers.n_items and set(plan._ids()) == set(answers.items)
    assert set(page.model.questions().to_numpy().ravel()) <= set(answers.items)


def test_the_example_on_sorts_removes_nothing():
    page = SortsPage()
    page.model.use(load_sample("sorts").answers, "mine.csv")
    page._switch()
    assert page.model.own is None and page.model.project.batches


def test_an_unasked_picture_has_the_id_that_answers_will_give_it():
    Image.new("RGB", (2, 2)).save(content := io.BytesIO(), "PNG")
    names = [f"{n}.jpg" for n in range(33)]
    answers, ids = study(30), tuple(map(str, range(33)))
    items = gathered(answers.items, None, dict.fromkeys(names, content.getvalue()))
    assert items.ids == ids and all(items.pictures)
    model = AnswersModel(k=3, features=Features(np.eye(3)[np.arange(33) % 3], names))
    model.use(answers)
    assert model.result.clustering.items == cluster(answers, 3, features=model.features).items == ids
    model.pin("32", int(model.result.clustering.labels[0]))
    model.add_batch(study(33, seed=1))
    assert model.table().set_index("item").loc["32", "placed_by"] == "pin"


@pytest.mark.parametrize(
    ("name", "page", "about"),
    [
        ("triangles.csv", "answers", "answers about"),
        ("sorts.csv", "sorts", "sorts about"),
        ("truth.csv", "answers", "the truth"),
        ("perception-texts.csv", "perception", "texts to group"),
        ("perception-features.csv", "perception", "rows of numbers"),
        ("perception-seeds.csv", "perception", "examples"),
        ("perception-constraints.csv", "perception", "links"),
    ],
)
def test_any_file_finds_its_page(name, page, about):
    intake = take_in([files.Upload(name, sample_path(name).read_bytes())])
    assert intake.page == page and about in intake.about and intake.project.contents()
    saved = take_in([files.Upload("p.zip", intake.project.to_bytes())])
    assert saved.page == page and "saved project" in saved.about


def test_a_file_that_is_nothing_known_says_where_to_go():
    with pytest.raises(InputError, match="not recognised"):
        take_in([files.Upload("a.pdf", b"%PDF-1.4\0\0\x01\x02")])
    with pytest.raises(InputError, match="cut short"):
        take_in([files.Upload("p.zip", Project().to_bytes()[:-30])])
