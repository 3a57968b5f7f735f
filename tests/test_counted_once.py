"""Nothing is counted or paid for twice, and no plan passes its budget."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from explorer import InputError
from explorer.crowd import first_batch
from explorer.datasets import load_sample
from explorer.experiments.planning.sessions import Sessions
from explorer.files import Upload, read_answers, task_files
from explorer.files.images import read_images, with_more
from explorer.files.tasks import task_warnings
from explorer.models import CollectModel, PlanModel


def test_sessions_multiply_out_pay_the_wage_and_stay_within_the_budget():
    rng = np.random.default_rng(0)
    for _ in range(500):
        seconds, wage, fee, budget = rng.uniform([1, 5, 0, 1], [90, 30, 0.5, 900])
        sessions = Sessions.of(int(rng.integers(1, 30_000)), seconds, wage, fee, budget)
        assert 0 <= sessions.total <= budget
        assert sessions.total == pytest.approx(sessions.people * sessions.reward * (1 + fee), abs=0.006)
        assert (
            60 * sessions.reward / sessions.minutes >= wage
            and 60 * sessions.minutes > sessions.questions * seconds
        )


def test_a_plan_keeps_its_budget_warns_of_low_pay_and_becomes_a_study():
    model = PlanModel(wage=7.25, target=2, first_share=100)
    assert model.sessions(model.result)[1].total <= 500 and "below Prolific's minimum" in " ".join(
        model.result.notes
    )
    study = CollectModel(**model.hosted_study())
    assert study.people * study.reward * 1.333 <= 500 and study.platform == "prolific"


def test_pairs_get_a_first_batch_by_the_same_rule_as_triangles():
    model = PlanModel(budget=5000, first_share=100)
    costs = [
        model.param.update(design=each) and model.first_step(model.result)[2]
        for each in ("pairs", "triangles")
    ]
    assert max(costs) < 3 * min(costs) < 2500


def test_after_a_pilot_the_plan_asks_only_new_queries():
    answers = load_sample("triangles").answers
    model = PlanModel(
        items=pd.DataFrame(index=list(answers.items)), k=4, target=0.1, design="triangles", budget=100
    )
    first = model.questions().head(900)
    model.use_pilot(answers.from_groupings(first.to_numpy().tolist(), ["llm"] * len(first)))
    assert not set(map(frozenset, first.to_numpy())) & set(map(frozenset, model.questions().to_numpy()))


def test_label_studios_padding_is_not_read_as_answers():
    files = task_files(first_batch(list("abcdefghij"), 44, 3), "label-studio")
    tasks = json.loads(files["label-studio-tasks.json"])
    result = [{"from_name": f"answer{n}", "value": {"choices": ["AAB"]}} for n in range(1, 21)]
    for number, task in enumerate(tasks):
        task["annotations"] = [
            {"id": 10 * number + by, "completed_by": by, "result": result} for by in (1, 2)
        ]
    answers = read_answers(Upload("export.json", json.dumps(tasks).encode()))
    assert len(answers) == 88 and answers.skipped is None
    assert "will see only ids" in task_warnings(files)[0]


def test_a_corrected_table_replaces_the_first():
    table = load_sample("pairs").answers.to_frame().drop(columns=["worker", "seconds"], errors="ignore")
    corrected = table.copy()
    corrected.loc[0, "answer"] = next(answer for answer in table["answer"] if answer != table["answer"][0])
    merged = read_answers(
        [Upload(f"{n}.csv", each.to_csv(index=False).encode()) for n, each in enumerate((table, corrected))]
    )
    assert len(merged) == len(table) and "came again with 1 changed" in " ".join(merged.notes)
    assert merged.to_frame()["answer"].tolist() == corrected["answer"].tolist()


def zipped(name, colour):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for number in range(1, 5):
            Image.new("RGB", (8, 8), (colour, 40 * number, 0)).save(picture := io.BytesIO(), "JPEG")
            archive.writestr(f"{number}.jpg", picture.getvalue())
    return Upload(name, content.getvalue())


def test_two_zips_with_the_same_names_are_both_kept():
    cats, dogs = zipped("cats.zip", 0), zipped("dogs.zip", 255)
    in_turn = with_more(read_images(cats), read_images(dogs), "dogs.zip")
    assert len(in_turn) == 8 and "dogs/" in in_turn.notes[0]
    with pytest.raises(InputError, match="Two different images"):
        read_images([cats, dogs])
