from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits

from explorer.crowd import (
    AnswerModel,
    Answers,
    Population,
    sample_queries,
    simulate_answers,
)
from explorer.crowd.likelihood.crowd_model import CrowdModel, worker_kinds
from explorer.crowd.likelihood.factors import Factors, Form
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.likelihood.starts import SpectralStarts, centred_votes, softened
from explorer.crowd.likelihood.truths import EveryTuple, SameOrNot
from explorer.crowd.workers import simulate_crowd
from explorer.data.answers import QuestionKind
from explorer.metrics import adjusted_rand_index, misplaced
from tests.crowd.simulated_triplets import planted

TBM, CLEAR = AnswerModel("tbm", 0.7, 0.25), AnswerModel("tbm", 0.85, 0.1)


def shuffled(*sizes, outliers=0):
    return np.random.default_rng(0).permutation(Population(sizes, outliers).labels())


def asked(truth, size, count, model=TBM, seed=0):
    return simulate_answers(truth, sample_queries(len(truth), size, count, seed), model, seed)


def case_of(truths, labels, outlier):
    if isinstance(truths, EveryTuple):
        return np.ravel_multi_index(labels, (truths.k,) * len(labels))
    same = "".join(str(int(a == b != outlier)) for a, b in combinations(labels, 2))
    return {"1": 0, "0": 1, "111": 0, "100": 1, "010": 2, "001": 3, "000": 4}[same]


@pytest.mark.parametrize("kind", [EveryTuple, SameOrNot])
@pytest.mark.parametrize(("size", "outliers", "columns"), list(product((2, 3), (False, True), (1, 6))))
def test_chances_and_messages_equal_sums_over_every_labelling(kind, size, outliers, columns):
    rng, truths = np.random.default_rng(0), kind(4, outliers)
    beliefs = rng.dirichlet(np.ones(4), (size, 6)).transpose(0, 2, 1)
    table = rng.random((len(truths.cells(size)), columns))
    chances, messages = np.zeros((len(table), 6)), np.zeros_like(beliefs)
    for labels in product(range(4), repeat=size):
        case, each = case_of(truths, labels, 3 if outliers else None), beliefs[range(size), labels]
        chances[case] += each.prod(axis=0)
        messages[range(size), labels] += table[case] * each.prod(axis=0) / each
    assert_allclose(truths.chances(beliefs), chances)
    assert_allclose(truths.messages(table, beliefs), messages)


@pytest.mark.parametrize("truths", [EveryTuple(3, False), SameOrNot(3, False)], ids=["every", "brief"])
@pytest.mark.parametrize(("name", "size"), list(product(("tbm", "cbm", "one-coin"), (2, 3))))
def test_the_crowd_model_can_learn_the_paper_s_tables(truths, name, size):
    paper = AnswerModel(name)
    every = np.array(list(product(range(3), repeat=size)))
    table = paper.answer_probabilities(every).T if isinstance(truths, EveryTuple) else paper.confusion(size)
    model = CrowdModel(truths, (Form(size),), worker_kinds(1, size == 3, False))
    for _ in range(20):
        model.learn({Form(size): 10_000 * table[:, None]})
    assert_allclose(model.tables()[Form(size)][:, 0], table, atol=0.005)


def test_a_fit_with_busy_biased_workers_settles():
    """These people judge digits by their pixels. With whole Newton steps the fit swung until two clusters were left."""
    rng, (pixels, truth) = np.random.default_rng(0), load_digits(return_X_y=True)
    pixels, truth, queries = pixels[:200], truth[:200], sample_queries(200, 2, 15_000)
    distance = np.linalg.norm(pixels[queries[:, 0]] - pixels[queries[:, 1]], axis=1)
    workers = rng.integers(100, size=len(queries))
    odds = rng.normal(-0.5, 0.8, 100)[workers] + rng.gamma(4, 1, 100)[workers] * (42 - distance) / 15
    groups = np.column_stack([0 * workers, rng.logistic(size=len(odds)) > odds])
    answers = Answers(tuple(map(str, range(200))), queries, groups, workers, tuple(map(str, range(100))))
    fit = Fit(Factors(answers), softened(truth, 10)).run(40)
    assert fit.settled and adjusted_rand_index(truth, fit.beliefs.argmax(axis=0)) > 0.6


@pytest.mark.parametrize(("form", "offered"), [(Form.ODD_ONE_OUT, [1, 2, 3]), (Form.NEARER, [1, 2])])
def test_a_forced_choice_is_a_softmax_over_the_pairs_on_offer(form, offered):
    model = CrowdModel(EveryTuple(3, False), (form,), np.array([[1.5, 2.0, 1.0]]))
    model.values[:] = np.random.default_rng(0).normal(size=len(model.values))
    for case, (a, b, c) in enumerate(product(range(3), repeat=3)):
        odds = np.zeros(5)
        odds[offered] = np.exp(1.5 * model.theta[[a, a, b], [b, c, c]])[: len(offered)]
        assert_allclose(model.tables()[form][:, 0, case], odds / odds.sum(), atol=0.002)


def test_forced_choices_are_centred_on_the_pairs_on_offer():
    nearer, odd = (
        Answers.from_groupings(["bac"], ["lml"], kind=kind)
        for kind in (QuestionKind.NEARER, QuestionKind.ODD_ONE_OUT)
    )
    assert_allclose(centred_votes(nearer.followed_by(odd))[1], [-1 / 2, 1 / 2, -1 / 3, 2 / 3, -1 / 3])


@pytest.mark.parametrize("nearer", [0, 0.5, 1])
def test_forced_choices_and_pairs_are_fitted_together(nearer):
    forced, truth = planted([40] * 4, 2500, nearer=nearer)
    answers = forced.followed_by(replace(asked(truth, 2, 500), items=forced.items))
    fit = Fit(Factors(answers), softened(SpectralStarts(answers, 0).labels(4), 4)).run(30)
    assert misplaced(truth, fit.beliefs.argmax(axis=0)).sum() <= 2


def test_control_questions_expose_a_worker_whom_nothing_else_would():
    truth = shuffled(30, 30)
    crowd = simulate_crowd(truth, sample_queries(60, 2, 600), CLEAR)
    controls = Answers.from_groupings([(f"a{i}", f"b{i}") for i in range(12)], ["ll", "lm"] * 6, ["new"] * 12)
    random = []
    for gold in (controls.groups, controls.groups[::-1]):
        answers = crowd.followed_by(replace(controls, gold=gold))
        fit = Fit(Factors(answers), softened(np.r_[truth, [-1] * 24], 2)).run(10)
        random.append(fit.worker_beliefs[fit.model.kinds[:, 0] == 0, -1].sum())
    assert random[0] < 0.01 and random[1] > 0.9
