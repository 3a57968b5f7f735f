"""Control questions and skipped queries, from the file to `Answers` and back."""

import json

import pytest

from explorer import InputError
from explorer.crowd import cluster
from explorer.files import Upload, read_answers, write_answers

PLAIN = """item_a,item_b,item_c,answer,worker,gold
a,b,,same,w1,different
a,c,,different,w1,
a,b,c,llm,w2,lll
a,x,,Not sure,w2,same
b,c,d,,w2,
b,b,,skip,w2,
c,y,,not asked,w2,
"""
TOLOKA = """INPUT:left\tINPUT:right\tOUTPUT:same\tGOLDEN:same\t\
ASSIGNMENT:assignment_id\tASSIGNMENT:worker_id\tASSIGNMENT:status
a\tb\ttrue\ttrue\t1\tw1\tAPPROVED
a\tc\tfalse\t\t1\tw1\tAPPROVED
a\td\tunsure\t\t1\tw1\tAPPROVED
a\te\t\t\t1\tw1\tAPPROVED
a\tf\t\t\t2\tw2\tSKIPPED
a\tg\t\t\t3\tw2\tEXPIRED
a\th\tunsure\tfalse\t4\tw3\tREJECTED
"""


def read(*texts):
    return read_answers([Upload(f"{at}.csv", text) for at, text in enumerate(texts)])


def spelled(answers, query):
    return "".join(answers.items[item] for item in query if item >= 0)


def skipped(answers):
    return sorted(spelled(answers, query) for query in answers.skipped)


def gold(answers):
    rows = zip(answers.queries, answers.gold, strict=True)
    return {spelled(answers, query): groups[groups >= 0].tolist() for query, groups in rows if groups[0] >= 0}


def test_a_plain_table():
    answers = read(PLAIN)
    assert skipped(answers) == ["ax", "bcd"]
    assert gold(answers) == {"ab": [0, 1], "abc": [0, 0, 0]}
    assert cluster(answers).notes[:2] == (
        "Never asked about, so in no cluster: 1 item.",
        "Only ever skipped or marked unsure, so in no cluster: 2 items.",
    )


def test_toloka():
    answers = read(TOLOKA)
    assert skipped(answers) == ["ad", "ae", "af"]
    assert gold(answers) == {"ab": [0, 0]}


def test_label_studio_tells_a_skipped_task_from_one_that_nobody_opened():
    result = [{"from_name": "answer", "value": {"choices": ["same"]}}]
    annotations = {"b": [{"id": 1, "result": result}], "c": [{"id": 2, "was_cancelled": True}], "d": []}
    tasks = [{"data": {"item_a": "a", "item_b": b}, "annotations": each} for b, each in annotations.items()]
    assert skipped(read_answers(Upload("export.json", json.dumps(tasks)))) == ["ac"]


def test_both_survive_merging_and_count_once():
    only_unsure = "item_a,item_b,answer\nz,a,unsure\n"
    answers = read(only_unsure, TOLOKA, PLAIN.replace("a,b,,", "b,a,,"), TOLOKA)
    assert skipped(answers) == ["ad", "ae", "af", "ax", "bcd", "za"]
    assert gold(answers) == {"ab": [0, 0], "ba": [0, 1], "abc": [0, 0, 0]}
    with pytest.raises(InputError, match="no answers to read"):
        read(only_unsure)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "json"])
@pytest.mark.parametrize("text", [PLAIN, TOLOKA, "a,b,c,answer,gold\nx,y,,1,same\nx,y,z,?,\n"])
def test_both_survive_writing(text, ending, tmp_path):
    answers = read(text)
    write_answers(answers, tmp_path / f"answers.{ending}")
    again = read_answers(tmp_path / f"answers.{ending}")
    assert (skipped(again), gold(again), len(again)) == (skipped(answers), gold(answers), len(answers))


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("gold", ("1", "0", ""), {"ab": [0, 0], "ac": [0, 1]}),
        ("Gold answer", ("yes", "", ""), {"ab": [0, 0]}),
        ("gold", ("1", "0", "0"), "may only mark the control questions"),
        ("gold", ("TRUE", "", ""), "may only mark the control questions"),
        ("gold", ("same", "silver", ""), "'silver' in row 3"),
    ],
)
def test_a_gold_column_is_used_only_if_it_holds_answers(name, cells, expected):
    rows = "".join(f"a,{other},same,{cell}\n" for other, cell in zip("bcd", cells, strict=True))
    answers = read(f"item_a,item_b,answer,{name}\n{rows}")
    if isinstance(expected, str):
        assert answers.gold is None
        assert expected in answers.notes[0]
    else:
        assert gold(answers) == expected
