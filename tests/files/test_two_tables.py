"""Pairs of records from two tables whose ids overlap."""

from pathlib import Path

import pandas as pd
import pytest

from explorer import InputError
from explorer.core import Undecided
from explorer.crowd import cluster, summarise
from explorer.files import Upload, read_answers, read_truth
from explorer.models import AnswersModel
from explorer.projects import Project

INPUTS = Path(__file__).with_name("inputs")
ROWS = "1,1,1\n1,2,0\n2,1,0\n2,3,1\n3,2,0"


def pairs(header, rows=ROWS):
    return Upload("a.csv", f"{header}\n{rows}")


@pytest.mark.parametrize(
    ("name", "options", "tables", "matched", "alone"),
    [
        ("two-tables.csv", {"tables": 2}, {"left", "right"}, 30, 59),
        ("two-tables-splink.csv", {}, {"shop", "depot"}, 30, 59),
        ("two-tables-magellan.csv", {}, {"left", "right"}, 12, 0),
    ],
)
def test_each_table_keeps_its_records(name, options, tables, matched, alone):
    answers = read_answers(INPUTS / name, **options)
    found = cluster(answers)
    assert found.sizes.tolist() == [2] * matched + [1] * alone
    assert set(found.to_frame()["item"].str.split(":", n=1).str[0]) == tables
    assert found.score_pairs(read_truth(INPUTS / name), answers).f1 == 1


def test_only_sided_ids_that_overlap_are_asked_about():
    with pytest.raises(Undecided) as asked:
        read_answers(sided := pairs("left_id,right_id,label"))
    assert [read_answers(sided, **way).n_items for way in asked.value.choices.values()] == [3, 6]
    assert read_answers(pairs("left,right,label")).n_items == 3
    assert read_answers(pairs("left_id,right_id,label", "a,x,1\nb,x,0")).items == ("a", "b", "x")


def test_one_source_is_one_table():
    header = "match_weight,match_probability,source_dataset_l,source_dataset_r,unique_id_l,unique_id_r,name_l,name_r"
    rows = "5,0.97,a,a,1,2,x,y\n-3,0.11,a,{},2,3,y,z"
    assert read_answers(pairs(header, rows.format("a"))).items == ("1", "2", "3")
    answers = read_answers(pairs(header, rows.format("b")))
    assert answers.items == ("a:1", "a:2", "b:3")
    assert answers.shares.tolist() == [0.97, 0.11]


def test_a_later_batch_has_our_ids():
    batches = [pairs("left_id,right_id,label"), pairs("item_a,item_b,answer", "right:3,left:3,0")]
    assert read_answers(batches, tables=2).n_items == 6


def test_a_truth_follows_the_answers():
    answers = read_answers(pairs("ltable_id,rtable_id,label"))
    found, truth = cluster(answers), read_truth(pairs("left_id,right_id", "1,1\n3,2\n2,3"))
    scores = found.score_pairs(truth, answers)
    assert (scores.precision, scores.recall) == (1, pytest.approx(2 / 3))
    assert "20.0% of them wrong" in str(summarise(answers, truth))
    one_set = cluster(read_answers(pairs("left,right,label", "1,2,0\n2,3,1")))
    assert one_set.score_pairs(truth).f1 == 1
    with pytest.raises(InputError, match="table:id"):
        cluster(read_answers(INPUTS / "two-tables-splink.csv")).score_pairs(truth)


def test_a_project_keeps_tables_truth_and_the_limit(tmp_path):
    project, model = Project("Shops"), AnswersModel(one_to_one=True)
    model.use(read_answers(pairs("ltable_id,rtable_id,label", "1,1,1\n1,1,1\n1,2,1\n2,3,1\n2,3,1\n3,3,0")))
    model.truth = read_truth(pairs("ltable_id,rtable_id", "1,1\n2,3"))
    project.keep(model)
    project.save(tmp_path / "a.zip")
    again = Project.open(tmp_path / "a.zip").model("answers")
    pd.testing.assert_frame_equal(again.table(), model.table())
    assert again.result.analyses[0].pair_scores.f1 == 1
