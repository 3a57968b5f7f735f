"""Merging and parting pile names, and the grid of cards and categories."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer import InputError, analyse_sorts
from explorer.analysis.sorts.names import PileNames
from explorer.crowd.sorts.piles import Piles
from explorer.data import Answers, QuestionKind
from explorer.models import SortsModel

CARDS = ["Elf", "Orc", "Cod", "Eel", "Cow", "Hen"]


def named(*names):
    """For each person, the names of three piles of two cards."""
    piles = [np.repeat(own, 2).tolist() for own in names]
    return Answers.from_groupings([CARDS] * len(names), piles, range(len(names)), kind=QuestionKind.SORT)


SORTS = named(
    ("Fantasy", "Sea animals", "Farm"),
    ("fantasy", "Sea animals", "Farm."),
    ("Fantasy", "Real animals", "FARM"),
    ("Fantasies", "Fish", "Farm"),
    ("Fictional", "Fish", "Barn"),
)


def people_by_name(analysis):
    return analysis.tables()["Pile names"].set_index("name")["people"].to_dict()


@pytest.mark.parametrize(
    "pair",
    [
        ("Sea animals", "Real animals"),
        ("papa", "papá"),
        ("C#", "C"),
        ("house boat", "boat house"),
        ("Dairy", "Diary"),
    ],
)
def test_what_could_be_another_name_is_only_suggested(pair):
    names = PileNames.of(Piles.of(named(*((name, "x", "y") for name in pair))))
    assert {names.name_of[name] for name in pair} == set(pair)
    assert set(names.suggestions.iloc[0, :2]) == set(pair)


def test_names_that_one_person_told_apart_are_not_suggested():
    sorts = named(("Shirts", "Skirts", "Hats"), ("Skirts", "Shirts", "Hats"))
    assert PileNames.of(Piles.of(sorts)).suggestions.empty


def test_merge_and_part_in_the_library():
    plain = analyse_sorts(SORTS)
    assert people_by_name(plain) == {
        "Farm": 4, "Fantasy": 3, "Fish": 2, "Sea animals": 2, "Barn": 1, "Fantasies": 1, "Fictional": 1,
        "Real animals": 1,
    }  # fmt: skip
    merged = plain.merge_names(["Fictional", "Fantasy", "Fantasies"], "Myth")
    assert people_by_name(merged)["Myth"] == 5 and "Myth" in merged.names.values()
    assert np.array_equal(merged.labels, plain.labels) and "Myth" not in people_by_name(plain)
    parted = people_by_name(merged.part_name("Fictional").part_name("Farm"))
    assert (parted["Myth"], parted["Fictional"], parted["Farm"], parted["FARM"]) == (4, 1, 2, 2)
    with pytest.raises(InputError, match="No pile is called 'Toys'"):
        plain.merge_names(["Toys", "Fish"])


def test_a_merge_holds_for_later_people_and_can_be_undone():
    model = SortsModel()
    model.use(SORTS)
    model.accept_names(["Fantasies", "Fictional"])
    assert people_by_name(model.result)["Fantasy"] == 5
    later = replace(named(("FICTIONAL", "Fish", "Farm")), worker_ids=("new",))
    model.use(SORTS.followed_by(later), new_project=False)
    assert people_by_name(model.result)["Fantasy"] == 6
    model.project.undo()
    model.project.undo()
    assert people_by_name(model.result)["Fantasy"] == 3


@pytest.mark.parametrize("seed", range(3))
def test_the_grid_is_a_count_of_each_cards_names(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        [
            (f"p{person}", card, rng.choice(["A; B", "C", "own", "7"]))
            for person in range(9)
            for card in CARDS
        ],
        columns=["worker", "item", "group"],
    ).sample(frac=0.9, random_state=seed)
    grid = analyse_sorts(rows, categories=["Empty", "C", "A; B"]).tables()["Categories"].set_index("item")
    wanted = pd.crosstab(rows["item"], rows["group"].replace("7", "Other or no name"), normalize="index")
    assert list(grid) == ["Empty", "C", "A; B", "own", "Other or no name"] and not grid["Empty"].any()
    assert np.allclose(grid.loc[wanted.index, wanted.columns], 100 * wanted, atol=0.051)


def test_only_a_sort_without_own_piles_is_called_closed():
    closed = replace(named(*[("a", "b", "c")] * 3), categories=("a", "b", "c", "d"))
    assert "into 4 given categories" in analyse_sorts(closed).headline
    assert "given" not in analyse_sorts(closed, categories=["a", "b"]).headline


def test_a_name_typed_in_another_case_joins_that_name():
    assert people_by_name(analyse_sorts(SORTS).merge_names(["Barn"], into="farm"))["farm"] == 5


def test_marks_of_categories_leave_those_of_the_next_file_alone():
    model = SortsModel()
    model.use(replace(SORTS, categories=("Fantasy", "Fish")))
    model.switch_categories(["Fish"])
    model.switch_categories(["Barn"])
    assert model.result.pile_names.given == ["Fantasy", "Barn"]
    model.use(replace(named(*[("Myth", "Sea", "Land")] * 3), categories=("Sea", "Myth")), new_project=False)
    assert model.result.pile_names.given == ["Sea", "Myth"]
