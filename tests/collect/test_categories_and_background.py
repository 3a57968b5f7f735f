import pytest

from explorer import InputError
from explorer.analysis.approval import approval_table
from explorer.collect.records import Setup
from tests.collect.taking_part import finish, send_sort

BACKGROUND = "How often; or when? Do you cook? | Daily; twice | Rarely\n\n state "


@pytest.mark.parametrize("own_piles", [True, False])
def test_a_sort_keeps_its_categories_first(begin, own_piles):
    store, study, room = begin(4, kind="sort", categories=" a \n\nb\nnone", own_piles=own_piles)
    turn = room.turn(token := room.join(study.join_code))
    assert (turn.categories, turn.own_piles) == (("a", "b", "none"), own_piles)
    wrong = [["b", "a", "none"], ["a", "b"], []] + [["a", "b", "none", "mine"]] * (not own_piles)
    for names in wrong:
        with pytest.raises(InputError, match="categories"):
            room.sort(token, turn.id, [-1] * 4, names, False)
    last = "mine" if own_piles else "b"
    assert send_sort(room, token, lambda text: text[0].replace("c", last)).finished
    answers = store.collected(study.id).answers
    assert answers.categories == ("a", "b", "none") and answers.people is None
    assert dict(zip(answers.queries[0], answers.pile_names[0], strict=True)) == {
        0: "a",
        1: "b",
        2: last,
        3: "a",
    }


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"categories": ["a", "b"]}, "Only a sort"),
        ({"kind": "sort", "categories": ["a"], "own_piles": False}, "two categories"),
        ({"kind": "sort", "categories": ["Tea", "tea "]}, "twice"),
        ({"kind": "sort", "categories": ["x" * 61]}, "60 characters"),
        ({"background": ["Age? | Young"]}, "2 to 30"),
        ({"background": ["| Yes | No"]}, "no question"),
        ({"background": ["Age?", "Age? | 1 | 2"]}, "twice"),
        ({"background": list("abcdefghijk")}, "At most 10"),
    ],
)
def test_bad_categories_and_questions_are_refused(setup, cause):
    with pytest.raises(InputError, match=cause):
        Setup(**setup)


def test_questions_come_first_and_their_replies_go_with_the_person(begin):
    store, study, room = begin(
        id_parameter="id", quota=1, consent="?", instructions="!", background=BACKGROUND
    )
    cook = "How often; or when? Do you cook?"
    for who, replies in (("ann", ["Daily; twice", " Atlantis\n"]), ("bo", ["", ""])):
        token = room.join(study.join_code, who)
        assert room.about(token, replies).stage == "consent"
        assert room.agree(token, "consent").fields == (
            {"text": cook, "options": ("Daily; twice", "Rarely")},
            {"text": "state", "options": ()},
        )
        assert room.agree(token, "about").stage == "about"
        for bad in (None, ["Rarely"], ["Never", ""], ["", 1], ["", "x" * 201]):
            with pytest.raises(InputError):
                room.about(token, bad)
        assert (
            room.about(token, replies).stage == room.about(token, ["Rarely", "again"]).stage == "instructions"
        )
        room.agree(token, "instructions")
    finish(room, token)
    assert store.collected(study.id).answers.people.to_dict("index") == {
        "ann": {cook: "Daily; twice", "state": "Atlantis"},
        "bo": {cook: "", "state": ""},
    }
    table = approval_table(store, study.id)
    assert table.loc[0, ["state", "state (reply)"]].tolist() == ["unfinished", "Atlantis"]
    store.reject(study.id, "ann")
    assert store.collected(study.id).answers.people.index.tolist() == ["bo"]
    store.forget(study.id, "ann")
    assert not any(b"Atlantis" in file.read_bytes() for file in store.database.path.parent.iterdir())
