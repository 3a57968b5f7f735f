"""The whole trip, with stand-ins for the platforms that know only the files they are given."""

import csv
import html
import io
import json
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.crowd import AnswerModel, cluster, first_batch, next_queries
from explorer.crowd.workers import simulate_crowd
from explorer.files import Upload, read_answers, read_items, task_archive, task_files


def mturk_pages(files):
    for row in csv.DictReader(io.StringIO(files["mturk-input.csv"].decode())):
        yield (
            row,
            re.sub(r"\$\{(\w+)\}", lambda name, row=row: row[name[1]], files["mturk-template.html"].decode()),
        )


def mturk_export(files, choose, batch):
    rows = []
    for at, (row, page) in enumerate(mturk_pages(files)):
        form = {}
        for block in page.split("<fieldset>")[1:][: int(row["questions"])]:
            buttons = re.findall(r'name="(\w+)" value="(\w+)"', block)
            chosen = choose([html.unescape(text) for text in re.findall("<p>(.*?)</p>", block)])
            form[buttons[0][0]] = {value: number == chosen for number, (_, value) in enumerate(buttons)}
        own = {"AssignmentId": f"{batch}-{at}", "WorkerId": f"W{at % 9}", "AssignmentStatus": "Approved"}
        inputs = {f"Input.{name}": value for name, value in row.items()}
        rows.append(own | inputs | {"Answer.taskAnswers": json.dumps([form], sort_keys=True)})
    return Upload(f"{batch}.csv", pd.DataFrame(rows).to_csv(index=False))


def label_studio_export(files, choose, batch):
    config = ElementTree.fromstring(files["label-studio-config.xml"])
    tasks = json.loads(files["label-studio-tasks.json"])
    names = [tag.get("name") for tag in config.iter() if tag.get("name")]
    assert len(names) == len(set(names))
    for at, task in enumerate(tasks):
        assert set(re.findall(r"\$(\w+)", files["label-studio-config.xml"].decode())) <= set(task["data"])
        result = []
        for block in config.findall("View"):
            control = block.find("Choices")
            assert control.get("toName") in names
            chosen = control[choose([task["data"][tag.get("value")[1:]] for tag in block.iter("Text")])]
            result.append({"from_name": control.get("name"), "value": {"choices": [chosen.get("alias")]}})
        task["annotations"] = [{"id": 1000 * batch + at, "completed_by": at % 9, "result": result}]
    return Upload(f"{batch}.json", json.dumps(tasks))


PLATFORMS = {"mturk": mturk_export, "label-studio": label_studio_export}


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_from_items_to_clusters(platform, size):
    labels, seeds = np.arange(45) % 3, iter(range(10_000))
    rows = "".join(f"{at:03},https://example.org/{at}.jpg?a&b,<bird> {at}\n" for at in range(45))
    items = read_items(Upload("items.csv", "item,image,text\n" + rows))

    def choose(texts):
        shown = np.array([[int(text.split()[1]) for text in texts]])
        given = simulate_crowd(labels, shown, AnswerModel(p=0.92, q=0.06), seed=next(seeds))
        order = ["same", "different", "lll", "llm", "lml", "mll", "lmj"][2 * (size - 2) :]
        return order.index(given.to_frame().answer[0])

    count = {2: 370, 3: 190}[size]  # the last task is short
    queries = first_batch(items.index, count, size)
    first = PLATFORMS[platform](task_files(queries, platform, items=items), choose, 1)
    answers = read_answers(first)
    asked = {frozenset(row) for row in answers.to_frame().iloc[:, :size].to_numpy()}
    assert asked == {frozenset(row) for row in queries.to_numpy()}
    assert len(answers) == count

    batch = next_queries(answers, 60, 3).to_frame()
    assert not asked & {frozenset(row) for row in batch.to_numpy()}
    second = PLATFORMS[platform](task_files(batch, platform, items=items), choose, 2)
    merged = read_answers([first, second, first])
    assert len(merged) == len(answers) + 60
    assert merged.items == tuple(items.index)
    assert len(set(zip(cluster(merged, 3).labels, labels, strict=True))) == 3


@pytest.mark.parametrize("platform", PLATFORMS)
def test_odd_ids_come_back_and_text_stays_text(platform):
    ids = ["007", "NA", "=1+1", '<b>"x", & y</b>', "${item_a1}", "é 🐦", "&amp;"]
    seen = set()
    files = task_files(
        first_batch(ids, 7, 3), platform, per_task=3, question="<i>Alike</i> for ${questions}?"
    )
    export = PLATFORMS[platform](files, lambda texts: seen.update(texts) or 0, 1)
    assert set(read_answers(export).items) == seen == set(ids)
    if platform == "mturk":
        assert "🐦" not in files["mturk-input.csv"].decode()
        assert not any("<i>" in page or '<b>"' in page for _, page in mturk_pages(files))


def test_a_filled_table_reads_as_answers():
    files = task_files(first_batch(list("abcdefghij"), 40, 2))
    table = pd.read_csv(io.BytesIO(zipfile.ZipFile(io.BytesIO(task_archive(files))).read("tasks.csv")))
    assert table.task.value_counts().tolist() == [30, 10]
    assert len(read_answers(table.assign(answer="yes"))) == 40


def test_items_that_workers_could_not_see():
    queries = first_batch(list("abc"), 3, 2)
    items = pd.DataFrame({"item": list("abc"), "image": ["a.jpg", "b.jpg", "c.jpg"]})
    assert b"will not see 3 images" in task_files(queries, "mturk", items=items)["README.txt"]
    with pytest.raises(InputError, match="no image for 1 item: 'c'"):
        task_files(queries, "mturk", items=items[:2])
