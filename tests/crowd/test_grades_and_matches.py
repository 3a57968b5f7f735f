"""Grades in the crowd model, and at most one match for each record."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from explorer import InputError
from explorer.crowd import Answers, cluster
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.one_to_one import best_matching, match_chances
from explorer.data import QuestionKind
from explorer.metrics import score
from tests.crowd.graded_studies import graded_study, two_tables


def asked_about(pairs):
    pairs = np.array(pairs)
    return AskedPairs.of(Answers(tuple(range(pairs.max() + 1)), pairs, np.zeros_like(pairs)))


def test_grades_at_the_ends_of_the_scale_are_plain_answers():
    plain, _ = two_tables(20, 2, 0)
    graded = replace(plain, shares=plain.pairs().same, kinds=np.full(len(plain), QuestionKind.GRADE))
    assert AskedPairs.of(graded).totals() == pytest.approx(AskedPairs.of(plain).totals())
    assert Factors(graded).to_items.toarray() == pytest.approx(Factors(plain).to_items.toarray())


def test_a_strong_grade_outweighs_two_weak_ones():
    votes = Answers.from_groupings(["ab", "cd", "ef", "ac", "bd", "ce"] * 3, (["ll"] * 3 + ["lm"] * 3) * 3)
    shares = np.where(votes.pairs().same, 0.95, 0.05)
    shares[[2, 8]], shares[14] = 0.55, 0.02
    groups = np.column_stack([0 * shares, shares <= 0.5]).astype(int)
    found = cluster(replace(votes, groups=groups, shares=shares, kinds=np.full(18, QuestionKind.GRADE)))
    assert found.labels.tolist() == [0, 0, 1, 1, 2, 3]


@pytest.mark.parametrize(
    "shape", ["ratings, 4 clusters", pytest.param("probabilities, records", marks=pytest.mark.slow)]
)
def test_grades_beat_their_threshold(shape):
    answers, truth = graded_study(shape, 0)
    graded, rounded = (
        score(truth, cluster(each).labels).ari
        for each in (answers, replace(answers, shares=None, kinds=None))
    )
    assert graded > max(rounded, 0.8)


@pytest.mark.parametrize("seed", range(5))
def test_the_matching_is_the_best_assignment(seed):
    log_odds = np.random.default_rng(seed).normal(size=(12, 15))
    asked = asked_about(list(product(range(12), range(12, 27))))
    chosen = best_matching(asked, log_odds.ravel()).reshape(log_odds.shape)
    best = np.zeros_like(chosen)
    best[linear_sum_assignment(log_odds.clip(0), maximize=True)] = True
    assert (chosen == best & (log_odds > 0)).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_chances_are_those_of_all_matchings(seed):
    rng = np.random.default_rng(seed)
    asked, log_odds = asked_about([(rng.integers(item), item) for item in range(1, 10)]), rng.normal(1, 3, 9)
    ends = np.stack([asked.first, asked.second])
    sets = map(np.array, product([False, True], repeat=9))
    matchings = np.array([each for each in sets if len(np.unique(ends[:, each])) == 2 * each.sum()])
    weights = np.exp(matchings @ log_odds)
    assert match_chances(asked, log_odds) == pytest.approx(weights @ matchings / weights.sum(), abs=1e-4)


def test_no_record_gets_two_matches():
    answers, truth = two_tables(100, 3, 0)
    found = cluster(answers, one_to_one=True)
    assert found.sizes.max() == 2
    assert score(truth, found.labels).ari > 0.85
    assert (found.probabilities.sum(axis=1) < 1 + 1e-6).all()


def test_a_tie_is_in_doubt_and_leaves_the_other_matches_alone():
    sure = [(f"a{at}", f"b{at}") for at in range(10)]
    apart = [(f"a{at}", f"b{at + 1}") for at in range(9)]
    answers = Answers.from_groupings([("x", "y"), ("x", "z"), *sure, *apart], ["ll"] * 12 + ["lm"] * 9)
    found = cluster(answers, one_to_one=True)
    assert found.sizes.tolist() == [2] * 11 + [1]
    assert found.matches.toarray()[0, 1:3].max() < 0.55


def test_what_does_not_go_with_one_match_is_named():
    with pytest.raises(InputError, match="more than two items or a given number"):
        cluster(Answers.from_groupings(["abc"], ["llm"]), 2, one_to_one=True)
