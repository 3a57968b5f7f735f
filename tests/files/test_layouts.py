"""A layout, an export and a platform are each added by one line in a table."""

import numpy as np
import pandas as pd

from explorer.data import Answers, Items
from explorer.files import Upload, read_answers, read_items, task_files
from explorer.files.exports.submissions import Submission
from explorer.files.layouts import LAYOUTS, Layout, export
from explorer.files.tasks.platforms import PLATFORMS, Platform


def recognises(table, stated):
    return table.find(stated.columns.get("twin", "twin")) is not None


def read(table, stated):
    pairs = zip(
        table.ids(table.find("item")), table.ids(table.find(stated.columns.get("twin", "twin"))), strict=True
    )
    return Answers.from_groupings(list(pairs), ["ll"] * len(table))


def test_a_new_layout(monkeypatch):
    monkeypatch.setitem(
        LAYOUTS, "twins", Layout("Twins", recognises, read, {"item": (), "twin": ()}, ("twin",))
    )
    expected = [["a", "b", "same"], ["c", "d", "same"]]
    answers = read_answers(Upload("t", "Twins;found;in;May\nitem;twin\na;b\nc;d\n"))
    assert answers.to_frame().to_numpy().tolist() == expected
    mapped = read_answers(Upload("t", "item,copy\na,b\nc,d\n"), columns={"twin": "copy"})
    assert mapped.to_frame().to_numpy().tolist() == expected
    assert len(read_answers(Upload("t", "item_a,item_b,answer\na,b,0\n"))) == 1


def test_a_new_export(monkeypatch):
    def submissions(table):
        for row, (job, pair, vote) in enumerate(zip(*map(table.text, range(3)), strict=True)):
            shown = dict(zip(("left", "right"), pair.split("+"), strict=True))
            yield Submission(row, job, "", np.nan, "", shown, {"answer": vote})

    monkeypatch.setitem(
        LAYOUTS, "jobs", export("Jobs", lambda table, _: "job" in table.header, submissions, {})
    )
    answers = read_answers([Upload("t", "job,pair,vote\n1,a+b,no\n")] * 2)
    assert answers.to_frame().to_numpy().tolist() == [["a", "b", "different"]]
    assert "Read a Jobs export" in answers.notes[0]


def test_a_new_platform_and_items_as_items(monkeypatch):
    def write(batch):
        return {"texts.txt": " ".join(sorted(batch.fields["text"].ravel())).encode()}

    monkeypatch.setitem(PLATFORMS, "paper", Platform("On paper", write))
    queries, items = pd.DataFrame({"item_a": ["a"], "item_b": ["b"]}), Items(["a", "b"], ["ant", "bee"])
    assert read_items(items).text.to_dict() == {"a": "ant", "b": "bee"}
    for given in (items, read_items(items)):
        assert task_files(queries, "paper", items=given) == {"texts.txt": b"ant bee"}
