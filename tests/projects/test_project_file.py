import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer import InputError, files
from explorer.data import Features, Items
from explorer.datasets import load_sample, sample_path
from explorer.models import AnswersModel, CollectModel, PerceptionModel, PlanModel, SortsModel
from explorer.projects import Project
from explorer.projects.project import used_pages
from tests.encoders.material import write_photos
from tests.files.test_exports import EXPORTS

NAME = '=1+1 <b>"é"'


def sample(reader, name):
    return reader(sample_path(name))


def answers_model():
    answers = sample(files.read_answers, "triangles.csv")
    model = AnswersModel(k=3, truth=sample(files.read_truth, "truth.csv"))
    model.use(answers.take(slice(400)), "first.csv")
    model.add_batch(answers.take(slice(400, None)), "second.csv")
    model.features = Features(np.random.default_rng(0).normal(size=(answers.n_items, 3)), answers.items)
    model.name_cluster(1, NAME)
    model.pin(answers.items[0], 2)
    return model


def sorts_model():
    model = SortsModel(linkage="complete")
    model.use(load_sample("sorts").answers)
    model.name_group(0, NAME)
    return model


def perception_model(hints="seeds"):
    model = PerceptionModel()
    readers = {"texts": files.read_features, hints: files.read_hints, "truth": files.read_groups}
    model.use(*(sample(reader, f"perception-{name}.csv") for name, reader in readers.items()))
    model.pick(NAME, ["lemon tart"], "sour")
    return model


def plan_model():
    model = PlanModel(
        budget=40, items=pd.DataFrame(index=pd.Index(["007", "7", "NA", *"abcdefg"], name="item"))
    )
    model.use_pilot(load_sample("pairs").answers)
    return model


MAKERS = {
    "answers": answers_model,
    "sorts": sorts_model,
    "perception": perception_model,
    "perception links": lambda: perception_model("constraints"),
    "plan": plan_model,
}


def reopened(project):
    return Project.open(files.Upload("p.zip", project.to_bytes()))


@pytest.mark.parametrize("kind", MAKERS)
def test_a_saved_project_gives_the_same_numbers_and_names(kind):
    model, project = MAKERS[kind](), Project(NAME)
    project.keep(model)
    again = reopened(project)
    assert again.name == NAME and used_pages(again) == [model.page]
    pd.testing.assert_frame_equal(again.model(kind.split()[0]).table(), model.table(), check_dtype=False)


def test_pictures_come_back_and_the_file_holds_only_plain_formats(tmp_path):
    write_photos(tmp_path, 2)
    images, project = files.read_images(tmp_path), Project()
    project.keep(CollectModel(source="upload", images=images))
    project.keep(answers_model())
    seeing = PerceptionModel()
    seeing.use(Items.from_pictures(images))
    project.keep(seeing)
    again = reopened(project)
    assert again.model("collect").images == images and again.model("perception").own.awaits_encoder
    names = zipfile.ZipFile(io.BytesIO(project.to_bytes())).namelist()
    assert {Path(name).suffix for name in names} == {".json", ".csv", ".npy", ".jpg"}
    assert sum(name.endswith(".jpg") for name in names) == 4


def test_models_of_unrelated_studies_are_each_kept_whole():
    project, models = Project(), [make() for kind, make in MAKERS.items() if kind != "perception links"]
    for model in models:
        project.keep(model)
    again = reopened(project)
    for model in models[:3]:
        pd.testing.assert_frame_equal(again.model(model.page).table(), model.table(), check_dtype=False)
    assert len(again.by_study()) == 4


def test_a_platforms_export_is_kept_with_its_ids():
    export, model = files.Upload("export.tsv", EXPORTS["toloka"].encode()), AnswersModel()
    model.use(files.read_answers(export))
    again = reopened(Project.from_state(model.project)).model("answers")
    again.add_batch(files.read_answers(export))
    assert len(again.own.answers) == len(model.own.answers)


def test_a_file_of_format_1_still_opens():
    project = Project.open(Path(__file__).parent / "format-1.zip")
    assert NAME in set(project.model("answers").table()["cluster"])
    assert project.model("answers").table()["placed_by"].iloc[0] == "pin"
    assert NAME in set(project.model("sorts").table()["cluster"])
    assert NAME in set(project.model("perception").table()["group"])
    assert list(project.model("plan").items.index[:3]) == ["007", "7", "NA"]


def with_index(**changes):
    index = {"format": "cluster-explorer project", "version": 1, "name": "x", "pages": {}} | changes
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("project.json", json.dumps(index))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"item,label\n", "not a project file"),
        (with_index()[:-30], "damaged"),
        (with_index(version=3), "newer"),
        (with_index(version=2, facts={"history": {"1": 1}}, apart={}), "damaged"),
        (with_index(version=2, facts={"features": {"": 1}}, apart={}), "damaged"),
        (with_index(format="other"), "another program"),
        (with_index(pages={"answers": {"k": -1}}), "damaged"),
        (with_index(pages={"answers": {"web_images": True}}), "damaged"),
        (with_index(pages={"answers": {"own": {"type": "os.system"}}}), "damaged"),
        (with_index(pages={"answers": {"own": {"type": "json", "file": "../x"}}}), "damaged"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        Project.open(files.Upload("p.zip", content))


def test_no_flipped_byte_gives_another_project_or_a_crash():
    project = Project()
    project.keep(plan_model())
    content, rng = project.to_bytes(), np.random.default_rng(0)
    for at in rng.integers(len(content), size=30):
        try:
            again = Project.open(
                files.Upload("p.zip", content[:at] + bytes([content[at] ^ 16]) + content[at + 1 :])
            )
        except InputError:
            continue
        assert np.array_equal(again.model("plan").pilot.queries, project.model("plan").pilot.queries)


def test_a_file_that_unzips_past_the_limit_is_refused():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("project.json", bytes(201 * 2**20))
    with pytest.raises(InputError, match="once unzipped"):
        Project.open(files.Upload("p.zip", content.getvalue()))
