"""Nothing is counted or paid for twice, and no plan passes its budget."""

import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from explorer import InputError
from explorer.crowd import first_batch
from explorer.datasets import load_sample
from explorer.experiments.planning.sessions import Pricing
from explorer.files import Upload, read_answers, task_files
from explorer.files.images import read_images, with_more
from explorer.files.tasks import task_warnings
from explorer.models import CollectModel, PlanModel


def test_sessions_multiply_out_pay_the_wage_and_stay_within_the_budget():
    rng = np.random.default_rng(0)
    for _ in range(500):
        seconds, wage, fee, budget = rng.uniform([1, 5, 0, 1], [90, 30, 0.5, 900])
        pricing = Pricing(seconds, wage, fee)
        assert 0 <= pricing.within(budget).total <= budget
        sessions = pricing.cheapest(int(rng.integers(1, 30_000)))
        assert sessions.total == pytest.approx(sessions.people * sessions.reward * (1 + fee), abs=0.006)
        assert (
            60 * sessions.reward / sessions.minutes >= wage
            and 60 * sessions.minutes > sessions.questions * seconds
        )


def test_a_plan_keeps_its_budget_warns_of_low_pay_and_becomes_a_study():
    model = PlanModel(wage=7.25, target=2, first_share=100)
    assert model.choice(model.result).sessions.total <= 500 and "below Prolific's minimum" in " ".join(
        model.result.notes
    )
    study = CollectModel(**model.hosted_study())
    assert study.people * study.reward * 1.333 <= 500 and study.platform == "prolific"


def test_pairs_get_a_first_batch_by_the_same_rule_as_triangles():
    model = PlanModel(budget=5000, first_share=100)
    costs = [
        model.param.update(design=each) and model.choice(model.result).dollars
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


def uploads(*tables):
    return [Upload(f"{n}.csv", each.to_csv(index=False).encode()) for n, each in enumerate(tables)]


@pytest.fixture
def table():
    return load_sample("pairs").answers.to_frame().assign(seconds=lambda rows: 1 + rows.index / 10)[:200]


@pytest.mark.parametrize("lacking", [["seconds"], ["worker"], ["worker", "seconds"]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_that_lacks_a_column_counts_once_and_the_fuller_one_stays(table, lacking, order):
    merged = read_answers(uploads(table, table.drop(columns=lacking))[::order]).to_frame()
    assert merged["seconds"].tolist() == table["seconds"].tolist()
    assert merged["worker"].tolist() == table["worker"].tolist()


@pytest.mark.parametrize("lacking", [[], ["seconds"], ["worker", "seconds"]])
@pytest.mark.slow
def test_a_table_that_comes_again_with_a_change_is_not_guessed_at(table, lacking, tmp_path):
    first = table.drop(columns=lacking)
    second = first.copy()
    second.loc[0, "answer"] = next(answer for answer in first["answer"] if answer != first["answer"][0])
    both = uploads(first, second)
    with pytest.raises(InputError, match=r"200 questions of 0.csv again, 1 of them .*repeated='correction'"):
        read_answers(both)
    for meaning, counts in (("copy", [first]), ("correction", [second]), ("new", [first, second])):
        merged = read_answers(both, repeated=meaning).to_frame()
        assert merged["answer"].tolist() == pd.concat(counts)["answer"].tolist()
    assert "worker" in lacking or merged["worker"].nunique() == 2 * first["worker"].nunique()
    paths = [tmp_path / file.name for file in both]
    for path, file in zip(paths, both, strict=True):
        path.write_bytes(file.content)
    command = [sys.executable, "-m", "explorer", "crowd", "--method", "spectral", "--k", "3", *paths]
    if not lacking:
        refused = subprocess.run(command, capture_output=True, text=True, check=False)
        assert refused.returncode == 2 and "--repeated correction" in refused.stderr
        assert subprocess.run([*command, "--repeated", "new"], capture_output=True, check=True).stdout


def test_unnamed_raters_of_the_same_queries_are_asked_about_unless_their_times_differ(table):
    first = table.drop(columns=["worker", "seconds"])
    second = first.assign(answer=first["answer"].sample(frac=1, random_state=0).to_numpy())
    with pytest.raises(InputError, match="repeated='new'"):
        read_answers(uploads(first, second))
    assert len(read_answers(uploads(first, second), repeated="new")) == 400
    assert len(read_answers(uploads(first.assign(seconds=2), second.assign(seconds=3)))) == 400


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
