import random

import pytest

from explorer.analysis.approval import approval_table
from explorer.collect.checks import buttons
from explorer.server.handler import STATIC
from tests.collect.taking_part import attentive, finish, send_sort

PROLIFIC = {"id_parameter": "PROLIFIC_PID", "completion_code": "C0DE"}
CLOSED = {"categories": ("a", "b", "c"), "own_piles": False}


def row(store, study, who):
    return store.people(study.id).set_index("participant").loc[who]


@pytest.mark.parametrize(
    ("kind", "habits"),
    [
        ("pairs", [["ll"], ["lm"]]),
        ("triangles", [["lll"], ["llm"], ["lml"], ["mll"], ["lmj"]]),
        ("both", [["ll", "lll"], ["lm", "llm"], ["lm", "lmj"]]),
        ("odd-one-out", [["llm"], ["lml"], ["mll"]]),
    ],
)
def test_every_constant_answer_fails_every_check_and_a_reader_passes(begin, kind, habits):
    store, study, room = begin(**PROLIFIC, kind=kind, quota=5, checks=3)
    for number, habit in enumerate(habits):
        by_size = {len(answer): answer for answer in habit}
        token = room.join(study.join_code, f"p{number}")
        assert finish(room, token, lambda turn, own=by_size: own[len(turn.items)])[-1].code
        person = row(store, study, f"p{number}")
        assert (person.checks_passed, person.checks, person.may_reject) == (0, 3, True)
        assert person.constant.startswith("always “")
    finish(room, room.join(study.join_code, "reads"))
    person = row(store, study, "reads")
    assert (person.checks_passed, person.answers, person.may_reject) == (3, 5, False)


def test_checks_vary_cannot_be_skipped_and_survive_an_undo(begin):
    store, study, room = begin(kind="pairs", quota=8, checks=2)
    turn, told = room.turn(token := room.join(study.join_code)), []
    while turn.id:
        assert turn.can_skip == (not turn.instruction)
        if turn.instruction:
            told.append(turn.instruction)
            refused = room.answer(token, turn.id, None)
            assert refused.id == turn.id and "cannot be skipped" in refused.notice
            turn = room.undo(token, room.answer(token, turn.id, "ll").id)
            assert turn.instruction == told[-1]
        turn = room.answer(
            token, turn.id, attentive(turn) if turn.instruction else ("ll", "lm")[turn.answered % 2]
        )
    assert len(set(told)) == 2 and store.people(study.id)["checks_passed"].tolist() == [2]


@pytest.mark.parametrize(
    ("setup", "failures", "may_reject"),
    [
        ({"minutes": 5}, 1, False),
        ({"minutes": 4.5}, 1, False),  # listed as 5 minutes
        ({}, 1, False),
        ({"minutes": 4}, 1, True),
        ({"minutes": 4}, 0, False),
        ({"minutes": 5}, 2, True),
        ({"id_parameter": "elsewhere"}, 2, False),
    ],
)
def test_only_what_prolific_allows_is_marked(begin, setup, failures, may_reject):
    store, study, room = begin(**PROLIFIC | setup, kind="pairs", quota=2, checks=2)
    to_fail = list(range(failures))

    def answer(turn):
        if turn.instruction and to_fail:
            to_fail.pop()
            return {"ll": "lm", "lm": "ll"}[attentive(turn)]
        return attentive(turn)

    finish(room, room.join(study.join_code, "p"), answer)
    person = row(store, study, "p")
    assert (person.checks_passed, person.may_reject) == (2 - failures, may_reject)


@pytest.mark.parametrize("setup", [{}, {"categories": ("a", "b")}, CLOSED], ids=["open", "hybrid", "closed"])
def test_one_pile_fails_a_sorts_check_whose_card_is_no_item(begin, setup):
    store, study, room = begin(**PROLIFIC, kind="sort", checks=1, **setup)
    send_sort(room, room.join(study.join_code, "reads"), lambda text: text[0])
    for pile in "abc":
        send_sort(room, room.join(study.join_code, pile), lambda _, pile=pile: pile, reads_checks=False)
    people = store.people(study.id)
    assert (people["checks_passed"] == people["checks"]).tolist() == [True, False, False, False]
    assert people["constant"].tolist() == ["", *["one pile"] * 3]
    answers = store.collected(study.id).answers
    assert answers.sizes.tolist() == [12] * 4 and set(answers.pile_names.ravel()) == set("abc")


def test_a_constant_sort_is_flagged_apart_from_its_checks(begin):
    store, study, room = begin(**PROLIFIC, kind="sort", checks=2)
    send_sort(room, room.join(study.join_code, "heap"), lambda _: "all")
    send_sort(room, room.join(study.join_code, "apart"), lambda text: text, reads_checks=False)
    assert store.people(study.id)[["checks_passed", "may_reject", "constant"]].to_numpy().tolist() == [
        [2, False, "one pile"],
        [0, True, "every card alone"],
    ]


def test_the_labels_in_instructions_are_those_of_the_buttons():
    script = "".join(file.read_text(encoding="utf-8") for file in STATIC.glob("*.js"))
    for kind, size in (("pairs", 2), ("triangles", 3), ("odd-one-out", 3)):
        assert all(f'["{code}", "{label}"' in script for code, label in buttons(kind, size).items())


def test_skill_does_not_rest_on_clusters_that_were_only_asked_for(begin, monkeypatch):
    rng = random.Random(0)
    with monkeypatch.context() as seeded:
        seeded.setattr(random, "Random", lambda: rng)
        store, study, room = begin(36, quota=25, k=3)
    for habit in (["lll"], ["lll", "lmj"], ["lll", "lmj"]):
        finish(room, room.join(study.join_code), lambda turn, own=habit: rng.choice(own)[: len(turn.items)])
    assert approval_table(store, study.id)["skill"].isna().all()


@pytest.mark.parametrize("people", [1, 3])
@pytest.mark.parametrize("habit", ["ll", "lm", "one pile"])
def test_nobody_has_a_skill_without_a_structure(begin, people, habit):
    store, study, room = begin(kind="sort") if habit == "one pile" else begin(kind="pairs", quota=15, k=3)
    for _ in range(people):
        token = room.join(study.join_code)
        send_sort(room, token, lambda _: "") if habit == "one pile" else finish(room, token, lambda _: habit)
    assert approval_table(store, study.id)[["skill", "skill_low", "skill_high"]].isna().all(axis=None)
