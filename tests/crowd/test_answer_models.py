from itertools import combinations, permutations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from explorer import InputError
from explorer.crowd import AnswerModel, confusion_matrix, sample_queries, simulate_answers
from explorer.crowd.designs import triangle_cost
from explorer.crowd.population import Population

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
ANSWERS = {2: [(1,), (0,)], 3: [(1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)]}
DENSITY = ((0.8, 0.1, 0.3), (0.1, 0.6, 0.2), (0.3, 0.2, 0.9))
WITH_OUTLIER_ROW = (
    (0.8, 0.1, 0.3, 0.05),
    (0.1, 0.6, 0.2, 0.4),
    (0.3, 0.2, 0.9, 0.15),
    (0.05, 0.4, 0.15, 0.5),
)


def with_mirrored_columns(lll, llm, lmj):
    a, right, wrong, _, z = llm
    return np.array([lll, llm, [a, wrong, right, wrong, z], [a, wrong, wrong, right, z], lmj]).T


def table_1(p, q):
    return with_mirrored_columns(
        [p**3 + 3 * p**2 * (1 - p), *[p * (1 - p) ** 2] * 3, (1 - p) ** 3],
        [
            p * q**2,
            p * (1 - q) ** 2 + (1 - p) * q**2 + 2 * p * q * (1 - q),
            *[(1 - p) * q * (1 - q)] * 2,
            (1 - p) * (1 - q) ** 2,
        ],
        [q**3, *[q * (1 - q) ** 2] * 3, (1 - q) ** 3 + 3 * q**2 * (1 - q)],
    )


def table_2(p, q):
    """As printed, but with the missing division of (llm | lmj) by z_lmj."""
    return with_mirrored_columns(
        np.array([p**3, *[p * (1 - p) ** 2] * 3, (1 - p) ** 3]) / (3 * p**3 - 3 * p**2 + 1),
        np.array([p * q**2, p * (1 - q) ** 2, *[(1 - p) * q * (1 - q)] * 2, (1 - p) * (1 - q) ** 2])
        / (3 * p * q**2 - 2 * p * q - q**2 + 1),
        np.array([q**3, *[q * (1 - q) ** 2] * 3, (1 - q) ** 3]) / (3 * q**3 - 3 * q**2 + 1),
    )


def brute_joint(model, population, size):
    """Pr(answer, truth), over every ordered query and every way to draw its edges."""
    joint = np.zeros((len(ANSWERS[size]),) * 2)
    for shown in permutations(population.labels().tolist(), size):
        pairs = list(combinations(shown, 2))
        truth = ANSWERS[size].index(tuple(int(a == b != -1) for a, b in pairs))
        column = np.zeros(len(joint))
        if model.name == "one-coin":
            column[:] = model.zeta / (len(joint) - 1)
            column[truth] = 1 - model.zeta
        else:
            chances = [edge_chance(model, population, a, b) for a, b in pairs]
            for edges in product((0, 1), repeat=len(pairs)):
                chance = prod(c if edge else 1 - c for c, edge in zip(chances, edges, strict=True))
                if edges in ANSWERS[size]:
                    column[ANSWERS[size].index(edges)] += chance
                elif model.name == "tbm":
                    column[truth] += chance
        joint[:, truth] += column / column.sum()
    return joint / joint.sum()


def edge_chance(model, population, a, b):
    if model.density is None:
        return model.p if a == b != -1 else model.q
    if -1 in (a, b) and len(model.density) == population.k:
        return model.q
    return model.density[a][b]


@seeded
@given(st.floats(0, 1), st.floats(0, 1))
def test_tbm_is_table_1(p, q):
    assert_allclose(confusion_matrix("tbm", p=p, q=q), table_1(p, q), atol=1e-12)
    assert_allclose(confusion_matrix("sbm", p=p, q=q), [[p, q], [1 - p, 1 - q]], atol=1e-12)


@seeded
@given(st.floats(0, 1), st.floats(0, 0.999))
def test_cbm_is_table_2(p, q):
    assert_allclose(confusion_matrix("cbm", p=p, q=q), table_2(p, q), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "diagonal", "cost"),
    [
        ("one-coin", (0.7, 0.7, 0.7), 2.3369),
        ("tbm", (0.784, 0.675, 0.5625), 2.3556),
        ("cbm", (0.613596, 0.547826, 0.490909), 2.3405),
    ],
)
def test_check_values(name, diagonal, cost):
    assert_allclose(
        confusion_matrix(name, p=0.7, q=0.25, zeta=0.3).diagonal()[[0, 1, 4]], diagonal, atol=1e-6
    )
    assert triangle_cost(AnswerModel(name), Population((150,) * 3)) == pytest.approx(cost, abs=5e-5)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("name", ["tbm", "cbm", "one-coin"])
@pytest.mark.parametrize(
    ("density", "outliers"), [(None, 0), (None, 3), (DENSITY, 0), (DENSITY, 2), (WITH_OUTLIER_ROW, 3)]
)
def test_distributions_equal_brute_force(name, size, density, outliers):
    model, population = AnswerModel(name, 0.65, 0.2, 0.15, density), Population((4, 2, 1), outliers)
    joint = brute_joint(model, population, size)
    assert_allclose(model.joint(size, population), joint, atol=1e-12)
    assert_allclose(model.confusion(size, population), joint / joint.sum(axis=0), atol=1e-12)
    assert model.entropy(size, population) == pytest.approx(stats.entropy(joint.sum(axis=1), base=2))
    edges = np.array(ANSWERS[size])
    densities = [
        (joint * (edges @ true.T)).sum() / (joint * true.sum(axis=1)).sum() for true in (edges, 1 - edges)
    ]
    assert_allclose(model.effective_densities(size, population), densities)


def test_one_coin_densities_are_the_papers():
    densities = AnswerModel("one-coin", zeta=0.2).effective_densities(3, Population((20, 20)))
    assert_allclose(densities, (1 - 3 * 0.2 / 4, 0.2 / 2))


@pytest.mark.parametrize(
    ("name", "table"),
    [("tbm", table_1(0.7, 0.25)), ("cbm", table_2(0.7, 0.25)), ("one-coin", 0.075 + 0.625 * np.eye(5))],
)
def test_sampled_triangles_follow_the_tables(name, table):
    labels = Population((60, 40, 20), 15).labels()
    answers = simulate_answers(labels, sample_queries(len(labels), 3, 60_000), AnswerModel(name))
    counts = np.zeros((5, 5))
    shown = np.where(labels < 0, -1 - np.arange(len(labels)), labels)[answers.queries]
    said, true = (
        [ANSWERS[3].index((a == b, a == c, b == c)) for a, b, c in rows.tolist()]
        for rows in (answers.groups, shown)
    )
    np.add.at(counts, (said, true), 1)
    assert stats.chisquare(counts, table * counts.sum(axis=0)).pvalue.min() > 1e-3


def test_outliers_keep_their_density_when_the_last_cluster_is_not_shown():
    model = AnswerModel(q=0, density=((1, 1), (1, 1)))
    answers = simulate_answers(np.array([0, 0, 1, -1]), np.array([[0, 3], [1, 3]]), model)
    assert not answers.pairs().same.any()


def test_observed_triangle_density_is_matched_with_outliers_and_a_lone_item():
    population = Population((60, 60, 1), 60)
    model = AnswerModel(density=DENSITY).with_observed_triangle_density(DENSITY, population)
    plain = Population((60, 60), 60)
    small = AnswerModel().with_observed_triangle_density(((0.8, 0.1), (0.1, 0.6)), plain)
    queries = sample_queries(plain.n, 3, 60_000)
    pairs = simulate_answers(plain.labels(), queries, small).pairs()
    in_second = (pairs.first >= 60) & (pairs.second < 120)
    assert pairs.same[in_second].mean() == pytest.approx(0.6, abs=0.015)
    assert np.isfinite(model.triangle_density).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: confusion_matrix("other"), "must be one of"),
        (lambda: confusion_matrix("tbm", p=1.2), "from 0 to 1"),
        (lambda: confusion_matrix("tbm", q=float("nan")), "from 0 to 1"),
        (lambda: confusion_matrix("cbm", p=0, q=1), "undefined"),
        (lambda: AnswerModel(density=((0.5, 0.1), (0.2, 0.5))), "symmetric"),
        (lambda: AnswerModel(density=DENSITY).entropy(3, Population((5, 5, 5, 5))), "4 clusters"),
    ],
)
def test_bad_models_get_a_message(call, message):
    with pytest.raises(InputError, match=message):
        call()
