"""Exact sizes, a full P_ij and an answer model of one's own."""

from itertools import permutations, product
from math import isnan, log2
from urllib.parse import parse_qsl

import numpy as np
import pytest
from scipy.stats import entropy

from explorer import InputError, Scenario, sweep
from explorer.crowd import confusion_matrix
from explorer.experiments.measures import signal_ratio
from explorer.models import CompareModel, RecoveryModel
from explorer.models.snippet import python_snippet
from explorer.pages.scenario_controls import cluster_grid
from explorer.pages.url import apply_query, to_query
from explorer.plots.guarantees import guarantee_words

P = [[0.9, 0.3, 0.1], [0.3, 0.6, 0.2], [0.1, 0.2, 0.8]]
SPELLED = {2: [(1,), (0,)], 3: [(1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)]}
OWN = [np.random.default_rng(size).dirichlet(np.ones(size), size).T for size in (2, 5)]


def by_brute_force(scenario, size, chances):
    """The entropy of an answer, and p and q, over every ordered query. `chances` gives one query's answers."""
    total, said, asked = np.zeros(len(SPELLED[size])), np.zeros(2), np.zeros(2)
    for labels in permutations(scenario.truth.tolist(), size):
        pairs = [(labels[i], labels[j]) for i in range(size) for j in range(i + 1, size)]
        true = tuple(int(a == b >= 0) for a, b in pairs)
        answers = chances(pairs, true)
        total += answers
        for place, same in enumerate(true):
            said[same] += answers @ np.array(SPELLED[size])[:, place]
            asked[same] += 1
    return -sum(x * log2(x) for x in total / total.sum()), *(said / asked)[::-1]


def assert_as_by_brute_force(scenario, chances):
    edge, triangle = (by_brute_force(scenario, size, chances) for size in (2, 3))
    assert scenario.triangle_cost == pytest.approx(triangle[0] / edge[0])
    for name, expected in (("E", edge), ("T_B", triangle)):
        assert (scenario.designs[name].p, scenario.designs[name].q) == pytest.approx(expected[1:])


@pytest.mark.parametrize("model", ["tbm", "cbm"])
def test_the_cost_of_a_matrix_is_that_of_every_query_counted_out(model):
    def chances(pairs, true):
        rates = [0.05 if min(pair) < 0 else P[pair[0]][pair[1]] for pair in pairs]
        drawn = {
            edges: np.prod([rate if edge else 1 - rate for rate, edge in zip(rates, edges, strict=True)])
            for edges in product((0, 1), repeat=len(pairs))
        }
        possible = np.array([drawn[edges] for edges in SPELLED[len(true) // 2 + 2]])
        if model == "tbm":
            possible[SPELLED[len(true) // 2 + 2].index(true)] += 1 - possible.sum()
        return possible / possible.sum()

    scenario = Scenario(sizes=np.array([4, 2, 3]), outliers=1, q=0.05, densities=np.array(P), model=model)
    assert (scenario.n, scenario.k, scenario.truth.tolist()) == (10, 3, [0, 0, 0, 0, 1, 1, 2, 2, 2, -1])
    assert_as_by_brute_force(scenario, chances)


def test_the_cost_of_ones_own_model_is_that_of_every_query_counted_out():
    def chances(pairs, true):
        return OWN[len(true) // 2][:, SPELLED[len(true) // 2 + 2].index(true)]

    assert_as_by_brute_force(Scenario(sizes=[4, 2, 3], outliers=1, model=OWN), chances)


def test_the_papers_tables_as_ones_own_model_give_the_papers_model():
    zeta = 0.2  # one-coin: a wrong answer is any of the others
    table = {"triangle": np.where(np.eye(5), 1 - zeta, zeta / 4), "edge": np.where(np.eye(2), 1 - zeta, zeta)}
    cbm = [confusion_matrix("sbm"), confusion_matrix("cbm")]
    for own, name in ((table, "one-coin"), (cbm, "cbm")):
        mine, papers = Scenario(n=60, model=own), Scenario(n=60, model=name, zeta=zeta)
        assert mine.triangle_cost == pytest.approx(papers.triangle_cost)
        assert np.array_equal(mine.simulate("T_B").groups, papers.simulate("T_B").groups)


def test_a_matrix_of_p_and_q_costs_what_the_papers_printed_tables_give():
    p, q, n, m = 0.7, 0.25, 30, 10
    # The columns lll, llm and lmj of Table 2, each with its rows lll, llm, lml, mll and lmj.
    lll = np.array([p**3, *[p * (1 - p) ** 2] * 3, (1 - p) ** 3]) / (3 * p**3 - 3 * p**2 + 1)
    llm = np.array([p * q**2, p * (1 - q) ** 2, *[(1 - p) * q * (1 - q)] * 2, (1 - p) * (1 - q) ** 2])
    llm /= 3 * p * q**2 - 2 * p * q - q**2 + 1
    lmj = np.array([q**3, *[q * (1 - q) ** 2] * 3, (1 - q) ** 3]) / (3 * q**3 - 3 * q**2 + 1)
    two_alike = llm + llm[[0, 2, 1, 3, 4]] + llm[[0, 3, 2, 1, 4]]
    triangle = (m - 1) * (m - 2) * lll + (m - 1) * (n - m) * two_alike + (n - m) * (n - 2 * m) * lmj
    same = (p * (m - 1) + q * (n - m)) / (n - 1)
    scenario = Scenario(sizes=[m] * 3, densities=np.where(np.eye(3), p, q), model="cbm")
    assert scenario.triangle_cost == pytest.approx(entropy(triangle) / entropy([same, 1 - same]))


def test_simulated_answers_show_the_matrix():
    scenario = Scenario(sizes=[200, 100, 150], densities=P, r=1)
    pairs = scenario.simulate("E").pairs()
    cell = scenario.truth[pairs.first], scenario.truth[pairs.second]
    for i, j in zip(*np.triu_indices(3), strict=True):
        assert pairs.same[(cell[0] == i) & (cell[1] == j)].mean() == pytest.approx(P[i][j], abs=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sizes": 5}, "a number for each cluster"),
        ({"sizes": [5, 0]}, "size must be"),
        ({"sizes": [5] * 4, "densities": P}, "3 rows, but there are sizes for 4"),
        ({"densities": [[0.9, 0.1], [0.2, 0.9]]}, "symmetric"),
        ({"model": OWN[1]}, "two confusion matrices"),
        ({"model": [OWN[0], OWN[1].T]}, "transpose"),
        ({"model": OWN, "densities": P}, "take no densities"),
        ({"sizes": [5, 5, 5], "densities": "dogs3"}, "sizes of its own"),
    ],
)
def test_what_does_not_fit_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Scenario(**settings)


@pytest.mark.parametrize("own", [{"densities": P}, {"model": OWN}])
def test_what_assumes_p_and_q_does_not_pretend_to_apply(own):
    with pytest.raises(InputError, match="p has no effect"):
        sweep(Scenario(**own), {"p": [0.6, 0.9]})
    assert isnan(signal_ratio(Scenario(**own), "E"))
    result = RecoveryModel(n=30, **own).result
    assert result.to_frame()["lowest_valid_lambda"].isna().all()
    assert "does not apply" in guarantee_words(result)


@pytest.mark.parametrize("own", [{"densities": np.array(P)}, {"model": OWN}])
def test_they_travel_in_the_link_and_the_snippet(own):
    model, opened, names = CompareModel(sizes=[20, 10, 5], r=0.5, **own), CompareModel(), {}
    assert apply_query(opened, dict(parse_qsl(to_query("compare", model)))) == []
    exec(python_snippet(model), names)
    assert opened.scenario == names["model"].scenario == Scenario(sizes=[20, 10, 5], r=0.5, **own)
    assert opened.budget == 298
    model.reset()
    assert model.scenario == CompareModel().scenario


@pytest.mark.parametrize("query", ["sizes=5,x", "sizes=1.5,9", "sizes=900,900", "densities=2", "model=1,0/0"])
def test_a_bad_link_is_ignored_aloud(query):
    model = CompareModel()
    (problem,) = apply_query(model, dict(parse_qsl(query)))
    assert "ignored" in problem and model.scenario == CompareModel().scenario


def test_the_grid_follows_the_sliders_until_it_is_edited():
    model = CompareModel(n=30, k=2)
    grid, back = cluster_grid(model).children
    grid.edit(grid.value | {"sizes": [20, 5]})
    model.p = 0.9
    assert grid.value == {"sizes": [20, 5], "densities": [[0.9, 0.25], [0.25, 0.9]]}
    grid.edit(grid.value | {"sizes": [20, None]})
    assert model.sizes == (20, 5) and grid.value["sizes"] == [20, 5]
    back.edit(None)
    assert grid.value["sizes"] == [15, 15] and not back.visible
    model.densities = "dogs3"
    grid.edit(grid.value | {"sizes": [50, 150, 151]})
    assert (model.scenario.n, model.scenario.densities[0][0]) == (351, 0.7577)
