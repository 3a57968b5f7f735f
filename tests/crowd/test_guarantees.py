from math import inf, sqrt

import numpy as np
import pytest

from explorer import InputError
from explorer.crowd.guarantees import design_interval, edge_interval, triangle_interval
from explorer.crowd.population import Population
from explorer.experiments import Scenario


@pytest.mark.parametrize("seed", range(20))
def test_the_intervals_are_the_printed_conditions(seed):
    random = np.random.default_rng(seed)
    population = Population(tuple(random.integers(50, 2000, 3)), int(random.integers(30)))
    n, n_min, n_max = population.n, min(population.sizes), max(population.sizes)
    r, (q, p) = random.random(), sorted(random.random(2))
    signal = n_min * r * (p - q)
    edge_noise = 2 * sqrt(n) * sqrt(r * q * (1 - r * q)) + 2 * sqrt(n_max) * sqrt(
        r * p * (1 - r * p) + r * q * (1 - r * q)
    )
    triangle_noise = 3 * (
        2 * sqrt(n) * sqrt(r * q / 3 * (1 - r * q / 3))
        + 2 * sqrt(n_max) * sqrt(r * p / 3 * (1 - r * p / 3) + r * q / 3 * (1 - r * q / 3))
    )
    for condition, noise in ((edge_interval, edge_noise), (triangle_interval, triangle_noise)):
        interval = condition(population, r, p, q)
        assert (interval.lowest, interval.highest) == pytest.approx((1 / signal, 1 / noise))
        assert interval.empty == (signal < noise)
        for lam in np.geomspace(1e-4, 1, 30):
            assert (lam in interval) == (signal >= 1 / lam >= noise)


def test_no_signal_no_noise_and_bad_input():
    population = Population.of(60, 3)
    for r, p, q in ((0, 0.9, 0.1), (0.5, 0.3, 0.3), (1, 0, 1)):
        assert edge_interval(population, r, p, q).empty
    perfect = edge_interval(population, 1, 1, 0)
    assert (perfect.lowest, perfect.highest) == (1 / 20, inf)
    with pytest.raises(InputError, match="r must be"):
        triangle_interval(population, 1.2, 0.7, 0.2)


def test_repeated_pairs_do_not_count_towards_the_guarantee():
    scenario = Scenario(r=1)
    design = scenario.designs["T_B"]
    assert design.r > 1 > design.seen
    lowest = design_interval(scenario.population, design).lowest
    assert lowest == pytest.approx(1 / (150 * design.seen * (design.p - design.q)))
