from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits

from explorer.core import no_progress
from explorer.crowd import AnswerModel, Answers, sample_queries, simulate_answers
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.likelihood.crowd_model import CrowdModel, worker_kinds
from explorer.crowd.likelihood.factors import Factors, Form, centred_votes
from explorer.crowd.likelihood.large_clusters import fit_large_clusters
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.likelihood.starts import SpectralStarts, softened
from explorer.crowd.likelihood.truths import EveryTuple, SameOrNot
from explorer.crowd.population import Population
from explorer.crowd.workers import simulate_crowd
from explorer.data.answers import QuestionKind
from explorer.datasets.samples import sample_path
from explorer.files import read_answers, read_truth
from explorer.metrics import adjusted_rand_index, misplaced
from tests.crowd.candidate_pairs import candidate_pairs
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


def large(answers, k=None, outliers=False):
    return fit_large_clusters(answers, AskedPairs.of(answers), k, outliers, 0, no_progress)


def varied(truth, count, spread, seed=0):
    """Pairs, judged by the distance between points that scatter around their clusters' corners."""
    rng, queries = np.random.default_rng(seed), sample_queries(len(truth), 2, count, seed)
    points = rng.normal(1.6 * np.eye(truth.max() + 1)[truth], spread)
    odds = np.sum(points[queries[:, 0]] * points[queries[:, 1]], axis=1) - 1.5
    groups = np.column_stack([np.zeros(count, int), rng.logistic(size=count) > odds])
    return Answers(tuple(map(str, range(len(truth)))), queries, groups)


@pytest.mark.parametrize(("k", "outliers"), list(product((None, 3, 5), (False, True))))
@pytest.mark.parametrize("spread", [0, 0.5])
def test_one_array_gives_labels_and_matches(k, outliers, spread):
    answers = varied(shuffled(60, 50, 40), 2500, spread)
    found, pairs = large(answers, k, outliers), AskedPairs.of(answers)
    chances, count = found.probabilities, found.labels.max() + 1
    assert chances.shape == (150, count + outliers) and (chances.sum(axis=1) < 1 + 1e-6).all()
    assert_array_equal(chances.argmax(axis=1), found.labels % chances.shape[1])
    assert_allclose(found.match, (chances[pairs.first] * chances[pairs.second])[:, :count].sum(axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_items_that_vary_make_no_extra_clusters_and_are_doubted(seed):
    truth = shuffled(100, 100, 100)
    found = large(varied(truth, 12_000, 0.5, seed))
    wrong = misplaced(truth, found.labels).sum()
    assert (
        found.labels.max() == 2 and wrong / 2 <= np.sum(1 - found.probabilities.max(axis=1)) <= 2 * wrong + 10
    )


def test_a_pair_that_misleads_many_times_is_no_sign_that_items_vary():
    truth = shuffled(100, 100, 100)
    once = asked(truth, 2, 6000)
    for answers in (once, once.take(np.tile(np.arange(6000), 4))):
        assert dispersion(answers, Fit(Factors(answers), softened(truth, 3)).run(10)) == pytest.approx(
            1, abs=0.15
        )


@pytest.mark.parametrize("loners", [1, 2, 20])
@pytest.mark.parametrize("size", [2, 3])
def test_items_that_belong_nowhere_get_a_class_of_their_own(loners, size):
    truth = shuffled(50, 50, 50, outliers=loners)
    found = large(asked(truth, size, 15_000 // size**2 * 2, CLEAR))
    assert not misplaced(truth, found.labels).any()


@pytest.mark.parametrize("design", ["near", "random", "blocks", "hubs"])
@pytest.mark.parametrize("sizes", [(2,), (2, 3, 4, 5, 6, 7, 8), (1, 1, 1, 2)])
def test_record_matching_shows_no_large_clusters(design, sizes):
    assert not large(candidate_pairs(1000, sizes, design=design)[0]).labels.any()


def test_items_are_not_joined_because_they_differ_from_the_same_others():
    truth = shuffled(60, 60)
    assert not large(asked(truth, 2, 3000, AnswerModel(density=((0.1, 0.6), (0.6, 0.1))))).labels.any()


@pytest.mark.parametrize(("name", "k"), list(product(("pairs.csv", "triangles.csv"), (None, 4))))
def test_the_example_expects_about_as_many_misplaced_as_it_has(name, k):
    answers = read_answers(sample_path(name))
    truth, found = read_truth(sample_path("truth.csv"))[list(answers.items)], large(answers, k)
    wrong = misplaced(truth.to_numpy(), found.labels).sum()
    assert wrong <= 4 and abs(np.sum(1 - found.probabilities.max(axis=1)) - wrong) <= 5


@pytest.mark.parametrize("seed", range(4))
def test_half_of_the_adaptively_chosen_dogs_still_show_three_breeds(real_data, seed):
    folder, rng = real_data / "crowd" / "dogs3-active", np.random.default_rng(seed)
    answers = read_answers(folder / "answers.csv")
    answers = (
        answers.with_items(rng.permutation(answers.items)).take(rng.random(len(answers)) < 0.5).only_asked()
    )
    truth = read_truth(folder / "truth.csv")[list(answers.items)].to_numpy()
    assert adjusted_rand_index(truth, large(answers).labels) >= 0.75
