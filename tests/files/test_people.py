"""Columns about people are kept from every layout of sorts."""

from pathlib import Path

import pandas as pd
import pytest

from explorer import InputError
from explorer.files import Upload, read_answers, read_people, write_answers
from explorer.files.merging import merge_answers

CARDS, ROLES = list("abcdefgh"), {f"p{at}": role for at, role in enumerate(["Nurse", "Cook"] * 3)}
PILES = ["Wet"] * 4 + ["Dry"] * 4
LAYOUTS = {
    "rows": ["worker,item,group,ward,position"]
    + [
        f"{who},{card},{PILES[at]},{role},{at}"
        for who, role in ROLES.items()
        for at, card in enumerate(CARDS)
    ],
    "piles": ["worker,ward,group,items"]
    + [f"{who},{role},{pile}" for who, role in ROLES.items() for pile in ("Wet,a|b|c|d", "Dry,e|f|g|h")],
    "columns": ["worker,ward,Wet,Unused,Dry"]
    + [f"{who},{role},a|b|c|d,,e|f|g|h" for who, role in ROLES.items()],
    "grid, last": [f"worker,{','.join(CARDS)},ward"]
    + [f"{who},{','.join(PILES)},{role}" for who, role in ROLES.items()],
    "grid, first": [f"worker,ward,{','.join(CARDS)}"]
    + [f"{who},{role},1,1,1,1,2,2,2,2" for who, role in ROLES.items()],
}


def read(lines):
    return read_answers(Upload("s.csv", "\n".join(lines)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_column_about_people_is_kept_and_saved(layout, tmp_path):
    answers = read(LAYOUTS[layout])
    assert answers.items == tuple(CARDS) and answers.people.to_dict() == {"ward": ROLES}
    assert "Kept 1 column about people: 'ward'." in answers.notes
    write_answers(answers, tmp_path / "saved.csv")
    assert read_answers(tmp_path / "saved.csv").people.to_dict() == {"ward": ROLES}


@pytest.mark.parametrize("last", [["Misc"] * 6, ["Misc", "Other", "Dry"] * 2])
def test_a_last_card_that_stands_alone_is_still_a_card(last):
    rows = [f"{who},{','.join(PILES)},{own}" for who, own in zip(ROLES, last, strict=True)]
    assert read([f"worker,{','.join(CARDS)},z", *rows]).n_items == 9


def test_last_cards_that_share_a_pile_are_still_cards():
    rows = [f"{who},{','.join(PILES)},{role},{role}" for who, role in ROLES.items()]
    assert read([f"worker,{','.join(CARDS)},y,z", *rows]).n_items == 10


@pytest.mark.parametrize("slip", ["NURSE", "Nurse.", "n/a", ""])
def test_a_column_stays_a_persons_if_one_row_spells_it_otherwise(slip):
    lines = LAYOUTS["rows"].copy()
    lines[2] = lines[2].replace("Nurse", slip)
    assert read(lines).people.to_dict() == {"ward": ROLES}


def test_a_column_for_each_pile_is_a_closed_sort():
    assert read(LAYOUTS["columns"]).categories == ("Wet", "Unused", "Dry")
    qualtrics = read_answers(Path(__file__).parent / "inputs/qualtrics-pgr.csv")
    assert qualtrics.categories == ("Fruit", "Tools", "Birds")
    assert list(qualtrics.people) == ["StartDate", "Progress", "Finished"]


def test_new_people_of_the_same_ids_keep_their_own_columns():
    later = read([line.replace("Nurse", "Clerk") for line in LAYOUTS["rows"]])
    both = merge_answers([read(LAYOUTS["rows"]), later], [None, "new"])
    assert both.people.loc[["p0", "p0 (2)"], "ward"].tolist() == ["Nurse", "Clerk"]


def test_a_file_of_people():
    people = read_people(Upload("p.csv", "Our panel\n\nParticipant id;Age\n007;31\n007;31\n8;"))
    assert people.to_dict() == {"Age": {"007": "31", "8": ""}} and read_people(people).equals(people)
    with pytest.raises(InputError, match="person '7' has '32' here"):
        read_people(pd.DataFrame({"worker": [7, 7], "age": [31, 32]}))
    with pytest.raises(InputError, match="worker"):
        read_people(pd.DataFrame({"age": [31], "job": ["Cook"]}))
