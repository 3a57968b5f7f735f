"""The whole trip, with stand-ins for the platforms that know only the files they are given."""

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


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 3])
def test_from_items_to_clusters(size):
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
    first = label_studio_export(task_files(queries, "label-studio", items=items), choose, 1)
    answers = read_answers(first)
    asked = {frozenset(row) for row in answers.to_frame().iloc[:, :size].to_numpy()}
    assert asked == {frozenset(row) for row in queries.to_numpy()}
    assert len(answers) == count

    batch = next_queries(answers, 60, 3).to_frame()
    assert not asked & {frozenset(row) for row in batch.to_numpy()}
    second = label_studio_export(task_files(batch, "label-studio", items=items), choose, 2)
    merged = read_answers([first, second, first])
    assert len(merged) == len(answers) + 60
    assert merged.items == tuple(items.index)
    assert len(set(zip(cluster(merged, 3).labels, labels, strict=True))) == 3


def test_odd_ids_come_back_and_text_stays_text():
    ids = ["007", "NA", "=1+1", '<b>"x", & y</b>', "${item_a1}", "é 🐦", "&amp;"]
    seen = set()
    files = task_files(
        first_batch(ids, 7, 3), "label-studio", per_task=3, question="<i>Alike</i> for ${questions}?"
    )
    export = label_studio_export(files, lambda texts: seen.update(texts) or 0, 1)
    assert set(read_answers(export).items) == seen == set(ids)


def test_a_filled_table_reads_as_answers():
    files = task_files(first_batch(list("abcdefghij"), 40, 2))
    table = pd.read_csv(io.BytesIO(zipfile.ZipFile(io.BytesIO(task_archive(files))).read("tasks.csv")))
    assert table.task.value_counts().tolist() == [30, 10]
    assert len(read_answers(table.assign(answer="yes"))) == 40


def test_items_that_workers_could_not_see():
    queries = first_batch(list("abc"), 3, 2)
    items = pd.DataFrame({"item": list("abc"), "image": ["a.jpg", "b.jpg", "c.jpg"]})
    assert b"will not see images" in task_files(queries, "label-studio", items=items)["README.txt"]
    with pytest.raises(InputError, match="no image for 1 item: 'c'"):
        task_files(queries, "label-studio", items=items[:2])
