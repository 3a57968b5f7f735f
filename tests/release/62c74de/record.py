"""Wrote the files beside it. It runs only on release 62c74de: `PYTHONPATH=<that checkout> python record.py`."""

import io
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from explorer import files
from explorer.collect.participation import Participation
from explorer.collect.records import Setup
from explorer.collect.store import Store
from explorer.crowd import AnswerModel, sample_queries, simulate_answers
from explorer.data import Features
from explorer.datasets import load_sample, sample_path
from explorer.datasets.study_items import make_shape_items
from explorer.projects.keeper import WRITER, Keeper
from explorer.projects.project import STEPS
from explorer.projects.store import Shelf
from tests.release.record import study_contents

HERE, DATA, COOKIE = Path(__file__).parent, Path(tempfile.mkdtemp()), "0123456789abcdef" * 2
NAME = '=1+1 <b>"é"'
shelf = Shelf(COOKIE, DATA)


def visit(page):
    keeper = Keeper(shelf, page, model := STEPS[page]())
    keeper.restore()
    keeper.follow()
    return model


def begin(name):
    WRITER.submit(lambda: None).result()
    shelf.create(name)


def triangles(count, seed):
    return simulate_answers(
        np.arange(30) % 3, sample_queries(30, 3, count, seed), AnswerModel("tbm", 0.95, 0.05), seed
    )


def picture(item):
    Image.new("RGB", (8, 8), (8 * int(item), 0, 0)).save(content := io.BytesIO(), "PNG")
    return files.Upload(f"{item}.png", content.getvalue())


def sample(reader, name):
    return reader(sample_path(f"perception-{name}.csv"))


begin("Dogs")
model, first = visit("answers"), triangles(200, 0)
ids = first.items
model.name_cluster(0, "on the sample")
model.use(first, "first.csv")
model.add_batch(triangles(100, 1), "second.csv", read_options={"encoding": "cp1251"})
model.use(triangles(150, 2), "other.csv", versus=True)
model.param.update(k=3, price=0.5, truth=pd.Series([f"kind {n % 3}" for n in range(30)], ids))
model.items = pd.DataFrame({"text": [f"dog {item}" for item in ids]}, pd.Index(ids, name="item"))
model.images = files.read_images([picture(item) for item in ids[:4]])
model.features = Features(
    np.eye(3)[np.arange(30) % 3] + np.random.default_rng(0).normal(0, 0.1, (30, 3)), ids
)
model.name_cluster(1, NAME)
model.pin(ids[0], (int(model.result.clustering.labels[0]) + 1) % 3)
visit("plan").budget = 40
visit("collect").param.update(title="Dogs, live", consent="I agree.", quota=12)

begin("Cards")
model = visit("sorts")
model.use(load_sample("sorts").answers, "cards.csv")
model.linkage = "complete"
model.name_group(0, NAME)

begin("Dishes")
model = visit("perception")
model.pick("round", ["d001", "d002"], "loops")
model.use(
    sample(files.read_features, "texts"),
    sample(files.read_hints, "seeds"),
    sample(files.read_groups, "truth"),
    name="dishes.csv",
)
groups = list(dict.fromkeys(model.own.hints.table["group"]))
model.pick(NAME, ["lemon tart"], "sour")
model.pick(groups[0], ["lemon tart"], also=True)
model.pick("spare", ["green salad"])
model.delete_group("spare")
model.unpick([model.own.hints.table["item"].iloc[0]])
model.edit_group(groups[1], "Renamed", "other words")

begin("Links")
model = visit("perception")
model.use(sample(files.read_features, "features"), sample(files.read_hints, "constraints"))
model.edit_group("g1", "Soups")

# Each page had its own copy of the study, and they could be about different things.
begin("Mixed")
visit("answers").use(triangles(200, 3), "dogs.csv")
visit("sorts").use(load_sample("sorts").answers, "cards.csv")
visit("plan").use_items(pd.DataFrame(index=pd.Index(["007", "7", "NA", *"abcdefg"], name="item")))
model = visit("perception")
model.use(sample(files.read_features, "texts"), name="dishes.csv")
model.pick("sweet", ["lemon tart"])
with suppress(ValueError):
    model.use(hints=pd.DataFrame({"group": ["a"], "item": ["not there"]}), name="waiting.csv")

WRITER.submit(lambda: None).result()
shown = {}
for entry in shelf.entries():
    project = shelf.project(entry)
    project.save(HERE / f"{entry.name.lower()}.zip")
    tables = {page: project.model(page).table() for page in entry.pages if page in ("answers", "sorts")}
    shown[entry.name] = {
        page: dict(zip(t["item"], map(str, t["cluster"]), strict=True)) for page, t in tables.items()
    }
    if "perception" in entry.pages:
        seeds = project.model("perception").result.grouping.seeds.table
        shown[entry.name]["perception"] = sorted(
            seeds.loc[seeds["item"] != "", ["group", "item"]].values.tolist()
        )
(HERE / "projects.json").write_text(
    json.dumps({"cookie": COOKIE, "shown": shown}, ensure_ascii=False), "utf-8"
)
shelf._database.close()
shutil.copy(DATA / "projects.sqlite", HERE)

store = Store(DATA)
people, studies = Participation(store), {}
paid = {
    "id_parameter": "id",
    "completion_code": "C0DE",
    "consent": "I agree.",
    "instructions": "Look.",
    "quota": 3,
}
for setup in (
    Setup("Shapes", k=2, seed=3),
    Setup("Paid", kind="pairs", practice=1, checks=1, reward=1.5, minutes=5, **paid),
    Setup("Odd", kind="odd-one-out"),
    Setup(NAME, kind="sort"),
):
    study = store.create(setup, make_shape_items(6, 2))
    tokens = [people.join(study.join_code, f"person{number}") for number in range(3)]
    for number, token in enumerate(tokens):
        people.agree(token, "consent")
        people.agree(token, "instructions")
        if setup.kind == "sort":  # the last one is half done
            piles = [0, 0, 1, 1, 1, 0 if number < 2 else -1]
            people.sort(token, people.turn(token).id, piles, [NAME, "rest"], number < 2, 30)
        for step in range(0 if setup.kind == "sort" else 5):
            turn = people.turn(token)
            people.answer(token, turn.id, "llm"[-len(turn.items) :] if step else None, 1.5 + step)
        if setup.title == "Shapes":
            people.undo(token, people.turn(token).id)
    store.pause(study.id, paused=setup.title != "Shapes")
    if setup.kind == "odd-one-out":
        store.forget(study.id, store.collected(study.id).answers.worker_ids[-1])
    studies[study.id] = study_contents(store, study.id) | {"tokens": tokens}
store.database.close()
shutil.copy(DATA / "studies.sqlite", HERE)
(HERE / "studies.json").write_text(json.dumps(studies), "utf-8")

vectors = np.random.default_rng(0).normal(size=(3, 4)).astype(np.float32)
files.write_features(Features(vectors, ("007", "7", "é"), texts=("one", "two", NAME)), HERE / "features.npz")
