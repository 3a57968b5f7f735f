"""A truth given as pairs, and pairwise scores, against a count over every pair."""

from itertools import combinations

import numpy as np
import pytest

from explorer import InputError
from explorer.crowd import Answers, Clustering, summarise
from explorer.files import Upload, read_truth


def read(text):
    return read_truth(Upload("truth.csv", text))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("form", ["classes", "all matches", "chains", "marked"])
def test_scores_agree_with_a_count_over_every_pair(form, seed):
    rng = np.random.default_rng(seed)
    ids = [f"r{i}" for i in rng.permutation(24)]
    true = dict(zip(ids, rng.integers(9, size=24), strict=True))
    known = ids[:20]  # the others are in the truth alone
    labels = dict(zip(known, rng.integers(-2, 6, size=20), strict=True))
    pairs = list(combinations(known if form == "classes" else ids, 2))
    asked = [pair for pair in combinations(known, 2) if rng.random() < 0.3]
    answers = Answers.from_groupings(asked + [pair[::-1] for pair in asked], ["ll"] * 2 * len(asked))
    if form == "marked":
        pairs = [pair for pair in pairs if rng.random() < 0.5]
    matches = {(a, b) for a, b in pairs if true[a] == true[b]}
    truth = {
        "classes": true,
        "all matches": dict.fromkeys(matches, True),
        "chains": {max((p for p in matches if p[1] == b), key=lambda p: p[0]): True for _, b in matches},
        "marked": {pair[::-1]: pair in matches for pair in pairs},
    }[form]
    found = {(a, b) for a, b in pairs if labels.get(a, -1) == labels.get(b, -1) >= 0}

    scores = Clustering(tuple(known), np.array(list(labels.values()))).score_pairs(truth, answers)
    assert (scores.correct, scores.found, scores.true) == (len(found & matches), len(found), len(matches))
    assert scores.never_asked == len(matches - set(asked))
    assert scores.precision == len(found & matches) / len(found)
    assert scores.recall == len(found & matches) / len(matches)
    if scores.correct:
        assert scores.f1 == pytest.approx(2 / (1 / scores.precision + 1 / scores.recall))
    scored = [pair for pair in asked if pair in pairs]
    assert summarise(answers, truth).error == pytest.approx(np.mean([pair not in matches for pair in scored]))


def test_a_list_of_matches_gives_every_item_a_class():
    truth = read("id1;id2\na;b\nb;a\nc;b\nd;d\n")
    assert truth.to_dict() == {("a", "b"): True, ("c", "b"): True}
    assert "list of all matches" in truth.attrs["notes"][-1]
    scores = Clustering(tuple("abcde"), np.array([0, 0, 0, 1, 2])).score(truth)
    assert (scores.n_items, scores.misplaced) == (5, 0)


def test_no_pair_found_has_no_precision():
    scores = Clustering(tuple("abc"), np.arange(3)).score_pairs({("a", "b"): True})
    assert str(scores).startswith("precision undefined, recall 0.000, F1 0.000 over all pairs of 3 items.")


@pytest.mark.parametrize(
    "header", ["item_a,item_b,match", "left,right,label", "Record 1,Record 2,is_duplicate"]
)
@pytest.mark.parametrize("marks", [("1", "0"), ("Yes", "no"), ("same", "different"), ("1", "-1")])
def test_marked_pairs(header, marks):
    truth = read(f"id,{header}\n1,007,7,{marks[0]}\n2,7,8,{marks[1]}\n3,8,9,\n")
    assert truth.to_dict() == {("007", "7"): True, ("7", "8"): False}


def test_items_with_columns_left_and_right_stay_items():
    assert read("id,left,right,label\na,1,2,cat\n").to_dict() == {"a": "cat"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item_a,item_b,match\na,b,1\nb,a,0\n", "row 3: the pair 'b', 'a' is marked otherwise in row 2"),
        ("item_a,item_b,match\na,b,0.7\n", "'0.7' does not say whether the pair matches"),
        ("item_a,item_b,checked\na,b,1\na,c,0\n", "call it 'match'"),
        ("item_a,item_b,item_c,answer\na,b,c,lll\n", "two items a row"),
        ("item_a,item_b\na,\n", "needs an item"),
        ("item_a,item_b\n", "no pairs"),
        ("x,y\np,q\n", "or for pairs item_a,item_b"),
    ],
)
def test_unclear_files_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_pairs_about_other_items_are_refused():
    with pytest.raises(InputError, match="names none"):
        Clustering(tuple("ab"), np.arange(2)).score_pairs({("x", "y"): True})
