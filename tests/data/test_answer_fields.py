"""Kinds of question, queries of any length, control questions, skipped queries and the names of piles."""

import pickle
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from explorer import InputError
from explorer.data import Answers, QuestionKind

PAIRS = Answers.from_groupings(["ab", "bc"], ["ll", "lm"])
SORT = Answers.from_groupings(["dcba"], [["fruit", 1, "fruit", "nuts"]], ["u"], kind=QuestionKind.SORT)


def skipped_ids(answers):
    return ["".join(answers.items[at] for at in row if at >= 0) for row in answers.skipped]


@pytest.mark.parametrize("seed", range(5))
def test_queries_of_any_length_reveal_exactly_their_pairs(seed):
    rng = np.random.default_rng(seed)
    queries = [rng.permutation(300)[:size].tolist() for size in (2, 200, *rng.integers(2, 40, 4))]
    marks = [rng.integers(1000, size=len(query)).tolist() for query in queries]
    marks[-1] = [mark % 3 for mark in marks[-1]]
    answers = Answers.from_groupings(queries, marks)
    expected = [
        (row, {str(a), str(b)}, mark_a == mark_b)
        for row in range(len(queries))
        for (a, mark_a), (b, mark_b) in combinations(zip(queries[row], marks[row], strict=True), 2)
    ]
    found = zip(*answers.pairs(), strict=True)
    assert [(row, {answers.items[a], answers.items[b]}, same) for a, b, same, row in found] == expected
    assert answers.sizes.tolist() == list(map(len, queries))
    assert answers.take([0]).queries.shape == (1, 2)


def test_a_long_query_has_a_row_for_each_item():
    frame = Answers.from_groupings([range(13)], [[9, 4] * 6 + [0]]).to_frame()
    assert frame.to_dict("list") == {
        "query": [1] * 13,
        "item": list(map(str, range(13))),
        "group": [1, 2] * 6 + [3],
    }


def test_kinds_follow_their_answers():
    odd = Answers.from_groupings(["abc"], ["mll"], kind=QuestionKind.ODD_ONE_OUT)
    joined = PAIRS.followed_by(odd)
    assert PAIRS.is_kind(QuestionKind.GROUPING).all() and "kind" not in PAIRS.to_frame()
    assert joined.is_kind(QuestionKind.ODD_ONE_OUT, QuestionKind.NEARER).tolist() == [False, False, True]
    assert joined.take([2, 0]).to_frame()["kind"].tolist() == ["odd_one_out", "grouping"]


@pytest.mark.parametrize(
    ("kind", "allowed"),
    [(QuestionKind.ODD_ONE_OUT, {"llm", "lml", "mll"}), (QuestionKind.NEARER, {"llm", "lml"})],
)
@pytest.mark.parametrize("marks", ["lll", "llm", "lml", "mll", "lmj", "lm", "llmm"])
def test_a_forced_choice_sets_one_of_three_apart(kind, allowed, marks):
    given = (["abc", "abcd"[: len(marks)]], ["llm", marks])
    if marks in allowed:
        assert Answers.from_groupings(*given, kind=kind).to_frame()["answer"][1] == marks
    else:
        with pytest.raises(InputError, match="Query 2 is a forced choice"):
            Answers.from_groupings(*given, kind=kind)


def test_piles_keep_their_names_beside_other_answers():
    joined = PAIRS.followed_by(SORT).with_items("zdc")
    assert joined.pile_names.tolist() == [[""] * 4, [""] * 4, ["fruit", "", "fruit", "nuts"]]
    assert joined.take([2]).to_frame().to_dict("list") == {
        "query": [1] * 4,
        "item": list("dcba"),
        "group": [1, 2, 1, 3],
        "name": ["fruit", "", "fruit", "nuts"],
        "kind": ["sort"] * 4,
        "worker": ["u"] * 4,
    }
    assert joined.take([0]).pile_names.shape == (1, 2)


def test_gold_is_numbered_like_the_groups_and_is_no_answer():
    checked = replace(PAIRS, gold=[[-1, -1], [7, 7]])
    assert checked.gold.tolist() == [[-1, -1], [0, 0]]
    assert checked.pairs().same.tolist() == [True, False]
    assert SORT.followed_by(checked).take([2, 0]).gold.tolist() == [[0, 0, -1, -1], [-1] * 4]


def test_skipped_differs_from_different_and_from_never_asked():
    answers = replace(PAIRS.with_items("abcde"), skipped=[[0, 2, -1], [0, 1, 3]])
    assert len(answers) == len(answers.pairs().same) == 2
    assert answers.times_shown.tolist() == [1, 2, 1, 0, 0]
    assert answers.only_skipped.tolist() == [False, False, False, True, False]
    assert not PAIRS.with_items("z").only_skipped.any()
    assert skipped_ids(answers.with_items("edz")) == ["ac", "abd"]
    assert skipped_ids(answers.with_items("ed").only_asked()) == ["ac"]
    assert skipped_ids(replace(SORT, skipped=[[0, 1]]).followed_by(answers)) == ["dc", "ac", "abd"]


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"kinds": [0, 9]}, "values of QuestionKind"),
        ({"kinds": [0]}, "kinds needs one value for each of the 2"),
        ({"gold": [0, 0]}, "gold needs one value for each item"),
        ({"pile_names": [["x", "y"]]}, "pile_names needs one value for each item"),
        ({"skipped": [[0, 3]]}, "positions in the list of 3 items"),
        ({"skipped": [[1, 1]]}, "'b' twice"),
    ],
)
def test_a_field_that_does_not_fit_is_refused(field, message):
    with pytest.raises(InputError, match=message):
        replace(PAIRS, **field)


@pytest.mark.parametrize("name", ["kinds", "pile_names", "gold", "skipped"])
def test_the_fields_are_read_only_and_survive_pickling(name):
    answers = replace(SORT, gold=[[0, 1, 0, 1]], skipped=[[0, 1]])
    assert not getattr(answers, name).flags.writeable
    assert getattr(pickle.loads(pickle.dumps(answers)), name).tolist() == getattr(answers, name).tolist()
