"""Card sorts and pile sorts, as people and their tools save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.core import Undecided
from explorer.data.answers import QuestionKind
from explorer.files import UnknownColumns, Upload, read_answers

INPUTS = Path(__file__).parent / "inputs"
LONG = "worker,item,group\n"


def read(text, **columns):
    return read_answers(Upload("s.csv", text), columns=columns)


def piles(answers):
    """For each person, the sorted (name, items) of each pile."""
    assert answers.is_kind(QuestionKind.SORT).all()
    found = {}
    for (worker, _), pile in answers.to_frame().groupby(["worker", "group"]):
        found.setdefault(worker, []).append((pile["name"].iloc[0], " ".join(pile["item"])))
    return {worker: sorted(each) for worker, each in found.items()}


BIRDS = {"1": [("birds", "Owl Wren"), ("fish", "Cod")], "2": [("night", "Owl"), ("small", "Cod Wren")]}


def test_a_row_for_each_person_and_item():
    assert piles(read_answers(INPUTS / "cardsort-long.csv")) == BIRDS


def test_a_file_without_a_header_is_mapped_by_position_and_keeps_its_first_row():
    path = INPUTS / "cardsort-no-header.csv"
    with pytest.raises(UnknownColumns, match=r"no header.*worker,item,group") as raised:
        read_answers(path)
    assert raised.value.kind == "sort"
    assert raised.value.first_rows[3].tolist()[:3] == ["Owl", "Wren", "Cod"]
    assert piles(read_answers(path, columns={"worker": "1", "item": "3", "group": "4"})) == BIRDS
    with pytest.raises(UnknownColumns, match=r"no column 7.*1 to 6"):
        read_answers(path, columns={"worker": "1", "item": "3", "group": "7"})


@pytest.mark.parametrize("top", ["", "My study\n", "wer,was,wohin\n", "participant,card,pile\n"])
def test_positions_work_with_or_without_a_header(top):
    answers = read(top + "p,a,x\np,b,x\nq,a,x\nq,b,card\n", worker=1, item=2, group=3)
    assert piles(answers) == {"p": [("x", "a b")], "q": [("card", "b"), ("x", "a")]}


def test_the_id_decides_the_pile_and_placeholders_are_no_names():
    names = ["x", "x", "", "", "Group 2", "G3", "Untitled", "Unnamed category", "2.0", "Group games"]
    rows = "".join(f"p,i{at},{at},{name}\n" for at, name in enumerate(names))
    answers = read("user,card,pile id,pile name\n" + rows)
    assert answers.groups.tolist() == [list(range(10))]
    assert answers.pile_names.tolist() == [["x", "x", *[""] * 7, "Group games"]]


def test_items_that_share_a_label_stay_apart():
    answers = read("user,card id,card,pile\np,1,Help,x\np,2,Help,y\np,3,Shop,y\n")
    assert answers.items == ("Help (1)", "Help (2)", "Shop")


def test_items_left_out_are_absent_and_counted():
    answers = read(LONG + "p,a,1\np,b,1.0\np,c,Unsorted\np,d,\nq,a,1\nq,c,2\nr,a,1\n")
    assert piles(answers) == {"p": [("", "a b")], "q": [("", "a"), ("", "c")]}
    assert answers.items == tuple("abcd")
    notes = " ".join(answers.notes)
    assert "2 rows whose pile is blank" in notes and "4 in all" in notes and "two items: 'r'" in notes


def test_an_item_in_two_piles_of_one_person():
    answers = read(LONG + "p,a,x\np,b,x\np,c,y\np,c,x\np,a,x\n")
    assert piles(answers) == {"p": [("x", "a b")]}
    assert "Left out 2 rows where one person put one item in several piles (rows 4, 5)." in answers.notes
    with pytest.raises(InputError, match=r"row 2, column 'item'.*sorted twice"):
        read(LONG + "p,a,x\np,b,x\np,a,y\np,b,z\n")


def test_a_person_who_is_named_only_on_the_first_row():
    assert piles(read(LONG + "p,a,x\n,b,x\nq,a,y\n,b,y\n")) == {"p": [("x", "a b")], "q": [("y", "a b")]}


def test_people_who_agree_both_count_but_a_file_counts_once():
    file = Upload("s.csv", LONG + "p,a,x\np,b,x\nq,a,x\nq,b,x\n")
    assert len(read_answers(file)) == len(read_answers([file, file])) == 2


def test_items_by_people_and_the_other_way_round():
    answers = read_answers(INPUTS / "sort-items-by-people.csv")
    assert piles(answers)["J2"] == [("", "Cod Wren"), ("", "Eel"), ("", "Owl")]
    assert piles(answers)["J3"] == [("night;big", "Eel Owl"), ("small", "Cod Wren")]
    turned = pd.read_csv(INPUTS / "sort-items-by-people.csv", index_col=0).T
    assert piles(read_answers(turned)) == piles(read(turned.to_csv())) == piles(answers)


def test_a_grid_that_could_run_either_way():
    grid = ",Ann,Bob,Cy\nOwl,A,A,B\nWren,A,B,B\nCod,B,B,A\n"
    with pytest.raises(UnknownColumns, match=r"a row for each item.*a row for each person"):
        read(grid)
    assert read("item" + grid).items == read(grid, item=1).items == ("Cod", "Owl", "Wren")
    assert read("worker" + grid).items == read(grid, worker=1).items == ("Ann", "Bob", "Cy")


def test_measurements_are_not_taken_for_piles():
    with pytest.raises(UnknownColumns):
        read("item,x,y\na,0.5,1.5\nb,0.5,1.5\nc,2.5,1.5\n")


def test_many_items():
    labels = np.random.default_rng(0).integers(1, 9, (1001, 4))
    answers = read_answers(pd.DataFrame(labels[:500], columns=list("pqrs")).rename_axis("item"))
    assert (answers.groups == [pd.factorize(each)[0] for each in labels[:500].T]).all()
    with pytest.raises(InputError, match="1,001 items, and a sort may have 1,000"):
        read_answers(pd.DataFrame(labels, columns=list("pqrs")).rename_axis("item"))


@pytest.mark.parametrize("name", ["juice.xlsx", "perfume.csv", "uxrozum.xlsx"])
def test_real_sorts_as_saved_give_the_piles_of_their_clean_versions(real_data, name):
    saved = read_answers(real_data / "sorts" / "as-saved" / name)
    clean = read_answers((real_data / "sorts" / name).with_suffix(".csv"))
    # The clean uxrozum makes a person of three rows that name nobody.
    whole = [own for own in piles(clean).values() if own != [("", "Cockroach Dragonfly Spider")]]
    assert sorted(piles(saved).values()) == sorted(whole)


def test_a_real_kardsort_export(real_data):
    path = real_data / "sorts" / "as-saved" / "kardsort.csv"
    expected = {}
    for (user, _, name), pile in pd.read_csv(path).groupby(["user_id", "category_id", "category_label"]):
        expected.setdefault(str(user), []).append((name, " ".join(sorted(pile["card_label"]))))
    assert piles(read_answers(path)) == {user: sorted(each) for user, each in expected.items()}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "participant,card index,card label,category index,category label,complete,start time (UTC),"
            "finish time (UTC),login,entry,comment,sorted position",
            "{person},{number},{card},{pile},{name},yes,2026-01-05 10:00,2026-01-05 10:09,,,,{number}",
        ),
        ("Respondent ID,Status,Card,Category,Standardized category", "{person},Completed,{card},{name},"),
    ],
    ids=["OptimalSort", "UXtweak"],
)
def test_the_columns_of_card_sorting_tools(header, row):
    sorted_ = pd.read_csv(INPUTS / "cardsort-long.csv").to_numpy()
    rows = [row.format(number=a, card=b, pile=c, name=d, person=e) for a, b, c, d, e in sorted_]
    assert piles(read("\n".join([header, *rows]))) == BIRDS


@pytest.mark.parametrize(
    "text",
    [
        'participant,category,cards\n1,birds,"Owl, Wren"\n1,fish,Cod\n2,night,Owl\n2,small,"Cod,Wren"',
        "Juge;Groupe;Carte 1;Carte 2;Carte 3\n1;birds;Owl;Wren;\n1;fish;Cod;;\n2;night;Owl;;\n2;small;Cod;Wren;",
        "user,pile,Owl,Wren,Cod\n1,birds,x,x,\n1,fish,,,x\n2,night,1,0,0\n2,small,0,1,1",
        "Teilnehmer,Kategorie,Karte\n1,birds,Owl\n,,Wren\n,fish,Cod\n2,night,Owl\n,small,Cod\n,,Wren",
        "Session,Card,Group\n1,Owl,birds\n1,Wren,birds\n1,Cod,fish\n2,Owl,night\n2,Cod,small\n2,Wren,small",
    ],
    ids=["listed", "side by side", "ticked", "outline", "people under another name"],
)
def test_sorts_as_people_type_them(text):
    assert piles(read(text)) == BIRDS


def test_a_guess_at_the_people_is_said():
    notes = read("Session,Card,Group\n1,Owl,a\n1,Cod,a\n2,Owl,b\n2,Cod,c").notes
    assert "There is no column 'worker', so 'Session' gives the people." in notes


def test_one_person_s_piles_that_are_spelled_alike_are_pointed_out():
    notes = read("card,p1,p2\nOwl,Birds,birds\nWren,Birds,Birds\nCod,fish,fish\nEel,fish,fish").notes
    assert "Read 'birds', 'Birds' as two piles of 'p2'. If they are one, spell them alike." in notes


def test_a_comma_in_a_card_does_not_make_it_a_list():
    answers = read(LONG + 'p,"Owl, barn",x\np,"Owl, snowy",x\np,Cod,y\n')
    assert answers.items == ("Cod", "Owl, barn", "Owl, snowy")


def test_a_file_for_each_person():
    one = Upload("1.csv", "card,pile\nOwl,birds\nWren,birds\nCod,fish")
    two = Upload("2.csv", "Group;Item\nnight;Owl\nsmall;Cod\nsmall;Wren")
    assert piles(read_answers([one, two])) == BIRDS
    with pytest.raises(UnknownColumns, match="no column 'worker'"):  # more likely a truth, given by mistake
        read_answers([one, INPUTS / "cardsort-long.csv"])


def test_unknown_names_over_a_sort_ask_for_the_columns_of_a_sort():
    with pytest.raises(UnknownColumns, match="worker,item,group") as raised:
        read("Who,Thing,Bucket\np,Owl,x\np,Cod,x\nq,Owl,y\nq,Cod,z")
    assert raised.value.kind == "sort"


def test_a_form_s_details_are_not_cards_but_a_card_may_be_called_email():
    rows = "".join(
        f"{at},{name},Sales,talk,talk,buy\n" for at, name in enumerate(["Al", "Bo", "Cy", "Di", "Ed"])
    )
    answers = read("respondent,Your name,Department,Email,Phone,Shop\n" + rows)
    assert answers.items == ("Email", "Phone", "Shop") and "'Your name', 'Department'" in answers.notes[0]


def test_numbered_cards_go_by_their_names():
    rows = "".join(f"{at + 1},{card},{at % 2 + 1},{at // 2 + 1}\n" for at, card in enumerate("vwxyz"))
    answers = read("Nr,Wort,P1,P2\n" + rows)
    assert (answers.items, answers.worker_ids) == (tuple("vwxyz"), ("P1", "P2"))


def test_counts_of_cards_in_categories_are_not_taken_for_sorts():
    with pytest.raises(InputError, match=r"count how often.*raw data"):
        read("card,A,B,C,D\nv,9,0,0,1\nw,8,2,0,0\nx,0,10,0,0\ny,0,0,5,5\nz,0,0,1,9")


def test_rows_without_a_person_are_nobody_s_sort():
    answers = read(LONG + "p,a,x\np,b,x\n,a,y\n,b,y\nq,a,x\nq,b,y\n")
    assert (
        answers.worker_ids == ("p", "q") and "Left out 2 rows without a person (rows 4, 5)." in answers.notes
    )


NINE = [("Birds", "Crow Owl Wren"), ("Fruit", "Apple Pear Plum"), ("Tools", "Drill File Saw")]


def test_a_column_for_each_pile():
    typed, qualtrics = (
        piles(read_answers(INPUTS / name)) for name in ("person-by-pile.csv", "qualtrics-pgr.csv")
    )
    assert len(typed) == 8 and typed["p0"] == NINE and ("Birds", "Owl Wren") in typed["p2"]
    assert list(qualtrics.values()) == list(typed.values()) and "R_0x" in qualtrics


@pytest.mark.parametrize("seed", range(8))
def test_a_column_for_each_pile_among_a_form_s_other_columns(seed):
    rng, mark = np.random.default_rng(seed), [", ", ";", " | ", "\n"][seed % 4]
    cards, rows, expected = np.array([f"c{at}" for at in range(9)]), [], {}
    for person in range(6):
        pile = rng.integers(3, size=len(cards))
        own = {f"Pile {'xyz'[at]}": cards[pile == at] for at in range(3)}
        expected[f"p{person}"] = [(name, " ".join(each)) for name, each in own.items() if len(each)]
        lists = {name: mark.join(each) for name, each in own.items()}
        rows.append(
            {
                "When": f"May {person}, 2030",
                "Name": f"p{person}",
                "Done": 100,
                **lists,
                "Why": ["Hm, hard", "", "Easy, fun"][person % 3],
            }
        )
    assert piles(read_answers(pd.DataFrame(rows))) == expected


def test_qualtrics_with_numbers_for_cards_previews_and_two_questions():
    rows = [
        ["ResponseId", "DistributionChannel", "Q1_0_GROUP", "Q1_1_GROUP", "Q2_0_GROUP"]
        + [f"Q1_0_{at}_RANK" for at in (1, 2, 3)],
        ["Response ID", "Distribution Channel", "S - Groups - Air", "S - Groups - Sea", "T - Groups - All"]
        + [f"S - Ranks - Air - {card}" for card in ("Owl, barn", "Wren", "Cod")],
        ["R_0", "preview", "1", "2,3", "", "", "", ""],
        ["R_1", "email", "1,2", "3", "x,y", "1", "2", ""],
    ]
    file = Upload("q.csv", pd.DataFrame(rows).to_csv(header=False, index=False))
    with pytest.raises(Undecided, match="2 sorting questions") as raised:
        read_answers(file)
    answers = read_answers(file, **raised.value.choices["Q1"])
    assert piles(answers) == {"R_1": [("Air", "Owl, barn Wren"), ("Sea", "Cod")]}


def test_a_file_for_each_person_with_a_column_for_each_pile():
    files = [INPUTS / f"columns-p{number}.csv" for number in (1, 2, 3)]
    together = piles(read_answers(files))
    assert len(together) == 3 and together["columns-p1"] == NINE
    with pytest.raises(UnknownColumns, match="a file for each person"):
        read_answers(files[0])
    assert piles(read_answers(files[0], layout="one-sort")) == {"columns-p1": NINE}


@pytest.mark.parametrize("people", ["p1,p2,p3", "Ann,Bo,Cy"])
def test_a_grid_whose_items_come_last_or_are_missing(people):
    rows = ["1,1,2", "1,2,2", "2,2,1", "2,3,1", "3,3,3"]
    named = read(
        "\n".join([f"{people},item", *(f"{row},{item}" for row, item in zip(rows, "vwxyz", strict=True))])
    )
    assert named.items == tuple("vwxyz") and len(named) == 3
    with pytest.raises(UnknownColumns, match="item,p1,p2"):
        read("\n".join([people, *rows]))


@pytest.mark.parametrize(
    "text",
    [
        "name,city,colour\nAl,Rome,red\nBo,Rome,red\nCy,Oslo,blue\nDi,Oslo,red",
        "date,doors,seats,gears\nMay 1,2,2,5\nMay 2,4,4,5\nMay 3,4,5,5\nMay 4,2,2,6",
        'name,uses,likes\nAl,"a, b","c, d"\nBo,"a, e","f, g"\nCy,"b, h","c, f"',
        "x\n1\n2",
    ],
)
def test_no_layout_is_the_last_resort(text):
    with pytest.raises(UnknownColumns) as raised:
        read(text)
    assert list(raised.value.first_rows.columns) == text.split("\n")[0].split(",")


@pytest.mark.parametrize("turned", [False, True])
def test_a_grid_whose_piles_are_numbered_through_all_people(turned):
    piles = pd.DataFrame(100 + 2 * np.arange(6)[:, None] + np.arange(8) // 4, [f"p{at}" for at in range(6)])
    grid = piles.add_prefix("card ").rename_axis(index="worker", columns="item")
    answers = read_answers((grid.T if turned else grid).reset_index())
    assert (len(answers), answers.n_items, answers.groups.max()) == (6, 8, 1)
