"""Forced choices, as experiments save them."""

from pathlib import Path

import numpy as np
import pytest

from explorer import InputError
from explorer.core import Undecided
from explorer.data.answers import QuestionKind
from explorer.files import UnknownColumns, Upload, read_answers, write_answers

INPUTS = Path(__file__).parent / "inputs"
ODD, NEARER = QuestionKind.ODD_ONE_OUT, QuestionKind.NEARER


def read(text, **columns):
    return read_answers(Upload("t.csv", text), columns=columns)


def choices(answers, kind):
    """Each answer as "kept kept|apart"."""
    assert answers.is_kind(kind).all()
    found = []
    for query, groups in zip(answers.queries, answers.groups, strict=True):
        ids, alone = np.array(answers.items)[query], np.bincount(groups)[groups] == 1
        found.append(f"{' '.join(ids[~alone])}|{ids[alone][0]}")
    return found


@pytest.mark.parametrize(
    "text",
    [
        "item_a,item_b,item_c,answer\nowl,wren,cod,3\ncod,owl,wren,1",
        "item_a,item_b,item_c,answer\nowl,wren,cod,2\ncod,owl,wren,0",
        "item_a,item_b,item_c,answer\nowl,wren,cod,3.0\ncod,owl,wren,1.0\nowl,wren,cod,",
        "item_a,item_b,item_c,answer\nowl,wren,cod,cod\ncod,owl,wren,COD",
        "My study\n\nImage1;Image2;Image3;Odd one out\nowl;wren;cod;C\ncod;owl;wren;a",
        "left,middle,right,choice\nowl,wren,cod,right\ncod,owl,wren,left",
        "left,center,right,odd\nowl,wren,cod,cod\ncod,owl,wren,cod",
        "item_a,item_b,odd\nowl,wren,cod\nowl,wren,cod",
    ],
)
def test_the_odd_one_by_position_or_id(text):
    assert choices(read(text), ODD) == ["owl wren|cod"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "Center,Left,Right,Answer\nowl,wren,cod,wren\ncod,owl,eel,eel",
        "anchor,item_a,item_b,answer\nowl,wren,cod,left\ncod,owl,eel,right",
        "reference,a,b,choice\nowl,wren,cod,1\ncod,owl,eel,2",
        "left,center,right,winner\nwren,owl,cod,wren\nowl,cod,eel,eel",
        "head,left,right,winner,loser\nowl,wren,cod,wren,cod\ncod,owl,eel,eel,owl",
        "anchor,positive,negative\nowl,wren,cod\ncod,eel,owl",
    ],
)
def test_the_nearer_of_two(text):
    assert choices(read(text), NEARER) == ["owl wren|cod", "cod eel|owl"]


def test_ids_of_three_letters_are_not_groupings():
    answers = read_answers(INPUTS / "triplets-anchor-three-letter-ids.csv")
    assert choices(answers, NEARER) == ["owl hen|cod", "cod eel|owl", "eel cod|hen", "hen owl|eel"]
    assert answers.worker_ids == ("1", "2")


@pytest.mark.parametrize("header", ["left,center,right", "center,left,right,item_c", "item_a,item_b,item_c"])
def test_groupings_stay_groupings(header):
    cells = ",".join("wxyz"[: header.count(",") + 1])
    assert read(f"{header},answer\n{cells},ABA").kinds is None


def test_without_a_header_both_readings_are_named():
    with pytest.raises(UnknownColumns, match=r"no header.*anchor,nearer,farther.*item_a,item_b,odd"):
        read_answers(INPUTS / "triplets-ordered-no-header.csv")
    mapped = read_answers(
        INPUTS / "triplets-ordered-no-header.csv", columns={"anchor": 1, "nearer": 2, "farther": 3}
    )
    assert choices(mapped, NEARER) == ["1 2|3", "4 5|6", "2 1|6", "5 4|3"]


@pytest.mark.parametrize("role", ["odd", "answer"])
def test_positions_among_numeric_ids(role):
    with pytest.raises(UnknownColumns, match=r"no header.*anchor.*odd one out"):
        read_answers(INPUTS / "odd-one-out-position.tsv")
    columns = {"item_a": 1, "item_b": 2, "item_c": 3, role: 4, "worker": 5}
    answers = read_answers(INPUTS / "odd-one-out-position.tsv", columns=columns)
    assert choices(answers, ODD) == ["1 2|3", "4 5|2", "1 6|5"] and answers.worker_ids == ("7", "8")


def test_what_could_be_two_things():
    with pytest.raises(InputError, match="ids, or their positions"):
        read("item_a,item_b,item_c,odd\n3,1,2,3\n1,2,3,2")
    rows = "".join(f"x{i},y{i},z{i},{'yz'[i % 2]}{i}\n" for i in range(40))
    with pytest.raises(UnknownColumns, match=r"'item_a' is never chosen.*anchor.*odd one out"):
        read("item_a,item_b,item_c,answer\n" + rows)
    assert len(read("item_a,item_b,item_c,odd\n" + rows)) == 40


def test_a_wrong_choice_names_its_row():
    with pytest.raises(InputError, match=r"row 3, column 'winner': 'cod' is not one of the two items beside"):
        read("anchor,left,right,winner\nowl,wren,cod,wren\ncod,owl,eel,cod")
    with pytest.raises(UnknownColumns, match="also map anchor and nearer"):
        read("x,y,z\nowl,wren,cod", anchor="x")


def test_skips_and_attention_checks_are_counted():
    answers = read("anchor,left,right,winner\nowl,wren,cod,wren\ncod,owl,eel,skip\nowl,owl,cod,owl")
    assert len(answers) == len(answers.skipped) == 1
    assert "skipped answer (row 3)" in answers.notes[1] and "twice (row 4)" in answers.notes[2]


@pytest.mark.parametrize("name", ["triplets-anchor-winner", "similarity-percent", "cardsort-long"])
def test_written_answers_read_back_the_same(name, tmp_path):
    answers = read_answers(INPUTS / f"{name}.csv")
    write_answers(answers, tmp_path / "out.csv")
    assert read_answers(tmp_path / "out.csv").to_frame().equals(answers.to_frame())


@pytest.mark.parametrize(
    ("one", "other"), [("1", "0"), ("0", "1"), ("TRUE", "FALSE"), ("f", "j"), ("1", "-1")]
)
def test_two_codes_are_asked_about(one, other):
    file = Upload(
        "t.csv", f"anchor,left,right,response\nowl,wren,cod,{one}\ncod,owl,eel,{other}\nowl,cod,eel,"
    )
    with pytest.raises(Undecided, match="'left' is the nearer") as raised:
        read_answers(file)
    keywords = raised.value.choices[f"{one.lower()} means left"]
    assert choices(read_answers(file, **keywords), NEARER) == ["owl wren|cod", "cod eel|owl"]
    assert choices(read_answers(file, first=other), NEARER) == ["owl cod|wren", "cod owl|eel"]


@pytest.mark.parametrize("columns", [{}, {role: role for role in ("anchor", "item_a", "item_b", "nearer")}])
@pytest.mark.parametrize("name", ["mturk-triplets.csv", "label-studio-triplets.json"])
def test_triplets_in_an_export_equal_those_in_a_table(name, columns):
    exported = read_answers(INPUTS / name, columns=columns)
    plain = read_answers(INPUTS / "triplets-one-or-zero.csv", first=1)
    assert choices(exported, NEARER) == choices(plain, NEARER)
    assert len(read_answers([INPUTS / name] * 2, columns=columns)) == len(exported) == 150


def test_several_triplets_in_a_task():
    inputs = "".join(f"Input.{role}{number}," for number in (1, 2) for role in ("ref", "left", "right"))
    export = f"AssignmentId,{inputs}Answer.q1,Answer.q2\nA,owl,wren,cod,cod,owl,eel,left,right"
    assert choices(read(export), NEARER) == ["owl wren|cod", "cod eel|owl"]
    odd = "AssignmentId,Input.x,Input.y,Input.z,Answer.pick\nA,owl,wren,cod,3"
    assert choices(read(odd, item_a="x", item_b="y", item_c="z", odd="pick"), ODD) == ["owl wren|cod"]


def test_alien_eggs(real_data):
    answers = read_answers(real_data / "crowd/alien-eggs/responses.csv")
    assert answers.n_items == 300 and answers.is_kind(NEARER).all() and len(answers) > 17_500
    assert choices(answers.take([0]), NEARER) == ["i0464 i0532|i0546"]
