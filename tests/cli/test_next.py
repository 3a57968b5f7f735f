import io

import pandas as pd

from explorer.crowd import next_queries
from explorer.datasets import sample_path
from explorer.files import read_answers
from explorer.models import AnswersModel

TRIANGLES = sample_path("triangles.csv")


def command(run, *args):
    status, out, err = run(*args)
    return status, out and pd.read_csv(io.StringIO(out), dtype=str), err


def test_the_command_the_library_and_the_page_choose_the_same_batch(run):
    status, table, said = command(run, "next", TRIANGLES, "--count", 30, "--k", 4, "--price", 0.05)
    assert status == 0 and "should put" in said
    for batch in (
        next_queries(read_answers(TRIANGLES), 30, 4),
        AnswersModel(view="next", count=30, k=4).result.batch,
    ):
        assert table.to_numpy().tolist() == batch.to_frame().to_numpy().tolist()


def test_new_items_come_first_and_tasks_are_written(run, tmp_path):
    (tmp_path / "items.csv").write_text("item\nnew1\nnew2\n")
    options = ["--count", 4, "--size", 2, "--items", tmp_path / "items.csv", "--tasks", tmp_path / "tasks"]
    _, table, _ = command(run, "next", TRIANGLES, *options, "--platform", "label-studio")
    assert list(table) == ["item_a", "item_b"] and {"new1", "new2"} <= set(table.to_numpy().ravel())
    assert {path.suffix for path in (tmp_path / "tasks").iterdir()} >= {".json", ".xml"}


def test_batches_merge_once_and_columns_can_be_named(run, tmp_path):
    assert "Read 2,070 answers" in command(run, "crowd", TRIANGLES, TRIANGLES, "--k", 1)[2]
    (tmp_path / "odd.csv").write_text("foo,bar,baz\na,b,1\nb,c,0\n")
    status, _, said = command(run, "next", tmp_path / "odd.csv", "--count", 1)
    assert status == 2 and "--column" in said
    names = [part for pair in ("item_a=foo", "item_b=bar", "answer=baz") for part in ("--column", pair)]
    assert set(command(run, "next", tmp_path / "odd.csv", "--count", 5, *names)[1].iloc[0]) == {"a", "c"}
