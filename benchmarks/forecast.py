"""How well `plan` forecasts the share of items that `cluster` misplaces.

EXPLORER_TEST_DATA=… python -m benchmarks.forecast [guesses|pilots|real|held-out|presets]
"""

import sys
from dataclasses import asdict, replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.crowd.sets import RANDOM_SETS, real
from explorer.crowd import AnswerModel, cluster, sample_queries
from explorer.crowd.asked_pairs import pair_weight
from explorer.crowd.population import Population
from explorer.crowd.workers import simulate_crowd
from explorer.experiments import CROWD_PRESETS, Crowd
from explorer.experiments.planning.crowd import USUAL_MISLEADING
from explorer.experiments.planning.evolution import Behaviour
from explorer.experiments.planning.plans import Forecast
from explorer.metrics import score

RUNS, PILOT_SEED, GUESS_SEED = 100, 1_100, 1_200  # lower seeds served to build the forecast


def compared(crowd, answers, truth, scores):
    """One forecast beside the result. A larger group counts as the weighted pairs that the method makes of it."""
    size, count = int(answers.sizes.max()), len(answers)
    if size > 3:
        size, count = 2, count * size * (size - 1) / 2 * pair_weight(size)
    outcome = Forecast(crowd, len(truth), int(truth.max()) + 1, size).at(count)
    actual = scores.misplaced / len(truth)
    return {
        "informative": crowd.informative,
        **asdict(outcome),
        "actual": actual,
        "actual_vi": scores.vi,
        "miss": abs(outcome.misplaced - actual),
        "width": outcome.misplaced_high - outcome.misplaced_low,
        "covered": outcome.misplaced_low <= actual <= outcome.misplaced_high,
        "vi_covered": outcome.vi_low - 1e-9 <= scores.vi <= outcome.vi_high + 1e-9,
    }


def summary(rows):
    return pd.DataFrame(rows)[["miss", "width", "covered", "vi_covered"]].mean()


@cache
def simulated(seed, uneven=False):
    """A random study, with a budget from hopeless to ample. Uneven ones also have unequal clusters, and may be TBM."""
    rng = np.random.default_rng(seed)
    n, k, size = int(rng.choice([150, 300, 500])), int(rng.choice([2, 3, 4, 6])), int(rng.choice([2, 3]))
    p, q, clickers = rng.uniform(0.65, 0.9), rng.uniform(0.08, 0.3), rng.uniform(0, 0.25)
    signal = np.exp(rng.uniform(np.log(6 if uneven else 3), np.log(36 if uneven else 24)))
    count = int(signal / Behaviour.of(size, p, q, clickers).worth(k) * n / size)
    truth = rng.permutation(Population.of(n, k, imbalance=rng.uniform(0, 0.5) * uneven).labels())
    answers = simulate_crowd(
        truth,
        sample_queries(n, size, min(count, n * (n - 1) // 2), seed),
        AnswerModel("tbm" if uneven and rng.random() < 0.25 else "cbm", p, q),
        per_worker=60 // size,
        random_share=clickers,
        unevenness=rng.uniform(0, 1) * uneven,
        seed=seed,
    )
    return (p, q, clickers), answers, truth, score(truth, cluster(answers, k, seed=seed).labels)


def first_third(answers):
    order = pd.factorize(answers.workers)[0]
    return answers.take(order < (order.max() + 1) // 3)


def guesses():
    runs = [simulated(seed) for seed in range(GUESS_SEED, GUESS_SEED + RUNS)]
    return pd.DataFrame(
        {
            name: summary([compared(Crowd.guess(*crowd, ideal=ideal), *rest) for crowd, *rest in runs])
            for name, ideal in (("default", False), ("ideal items", True))
        }
    ).T


def pilots():
    rows = []
    for seed in range(PILOT_SEED, PILOT_SEED + RUNS):
        _, answers, truth, scores = simulated(seed, uneven=True)
        rows.append(
            compared(Crowd.from_pilot(first_third(answers), int(truth.max()) + 1), answers, truth, scores)
        )
    table = pd.DataFrame(rows)
    parts = {"all": table, "informative": table[table.informative], "too small": table[~table.informative]}
    return pd.DataFrame({f"{name} ({len(part)})": summary(part) for name, part in parts.items()}).T


@cache
def real_run(name):
    answers, truth = real(name)
    k = int(truth.max()) + 1
    return Crowd.from_pilot(first_third(answers), k), answers, truth, score(truth, cluster(answers, k).labels)


def with_constants(name, misleading, spread):
    crowd, *rest = real_run(name)
    crowd = replace(crowd, misleading=crowd.misleading * misleading / USUAL_MISLEADING, spread=spread)
    return compared(crowd, *rest)


def with_mean(rows):
    table = pd.DataFrame(rows).T.astype(float)
    table.loc["mean"] = table.mean()
    return table


def real_sets():
    return with_mean({name: compared(*real_run(name)) for name in RANDOM_SETS})


def held_out():
    """The two constants of real items are chosen on one image set and tried on the other."""
    grid = list(product((0.02, 0.04, 0.06, 0.08, 0.1, 0.12), (0.0, 0.4, 0.8, 1.2)))
    results = {(name, point): with_constants(name, *point) for name in RANDOM_SETS for point in grid}

    def best(names):
        return min(grid, key=lambda point: sum(results[name, point]["miss"] for name in names))

    print("Best on all five:", best(RANDOM_SETS))
    rows = {}
    for name in RANDOM_SETS:
        point = best([other for other in RANDOM_SETS if other[:4] != name[:4]])
        rows[name] = {"misleading": point[0], "spread": point[1], **results[name, point]}
    return with_mean(rows)


def presets():
    """Each crowd measured as a pilot on all its answers, and the shipped preset's forecast of those answers."""
    rows = {}
    for preset, prefix in (("dogs3", "dogs3-radio"), ("birds5", "birds5-drag")):
        for size, design in ((2, "pairs"), (3, "triangles")):
            _, answers, truth, scores = real_run(f"{prefix}-{design}")
            k = int(truth.max()) + 1
            crowd = Crowd.from_pilot(answers, k)
            own = crowd.p, crowd.q, crowd.random_share
            if size == 2:
                of_pairs = own
            gain = (
                crowd.gains[size - 2]
                * Behaviour.of(size, *own).worth(k)
                / Behaviour.of(size, *of_pairs).worth(k)
            )
            figures = dict(
                zip(("p", "q", "clickers", "seconds", "gain"), (*own, crowd.seconds(size), gain), strict=True)
            )
            rows[f"{preset} {design}"] = figures | compared(CROWD_PRESETS[preset], answers, truth, scores)
    return pd.DataFrame(rows).T.astype(float)


PARTS = {"guesses": guesses, "pilots": pilots, "real": real_sets, "held-out": held_out, "presets": presets}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            print(f"{part}\n{PARTS[part]().round(3).to_string()}\n", flush=True)
