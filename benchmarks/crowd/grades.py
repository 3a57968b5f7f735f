"""Whether grades beat the yes and no that they round to, and whether one match a record helps. All without K."""

from dataclasses import replace

import pandas as pd

from benchmarks.crowd.report import measured, show
from benchmarks.crowd.sets import data, half_of
from explorer.files import read_answers
from tests.crowd.graded_studies import SHAPES, graded_study, two_tables

_HALVES, _SEEDS = 3, range(100, 105)


def both_ways(answers, truth):
    rounded = replace(answers, shares=None, kinds=None)
    return [
        {"from": name, **measured(each, truth)} for name, each in (("grades", answers), ("yes, no", rounded))
    ]


def senses():
    ratings, truths = (
        pd.read_csv(data(f"crowd/senses/{name}.csv"), dtype=str) for name in ("studies", "truths")
    )
    fits = []
    for seed, (study, rows) in enumerate(ratings.groupby("study")):
        answers = read_answers(rows, columns={"answer": "rating"}, higher="alike")
        labels = truths[truths["study"] == study].set_index("item")["label"]
        truth = pd.factorize(labels[list(answers.items)])[0]
        for half in range(_HALVES):
            fits += [fit | {"half": half} for fit in both_ways(*half_of(answers, truth, seed + 100 * half))]
    totals = pd.DataFrame(fits).groupby(["from", "half"])[["misplaced", "expected"]].sum()
    show("Senses of 40 words, from random halves of the ratings", totals)


def simulated():
    fits = [
        fit | {"study": shape}
        for shape in SHAPES
        for seed in _SEEDS
        for fit in both_ways(*graded_study(shape, seed))
    ]
    means = pd.DataFrame(fits).groupby(["study", "from"], sort=False)[["ARI", "misplaced", "expected"]].mean()
    show("Simulated grades", means)


def one_to_one():
    fits = [
        {"votes": votes, "one to one": limited, **measured(*two_tables(500, votes, seed), one_to_one=limited)}
        for votes in (1, 3)
        for limited in (False, True)
        for seed in _SEEDS
    ]
    means = (
        pd.DataFrame(fits)
        .groupby(["votes", "one to one"])[["ARI", "misplaced", "expected", "seconds"]]
        .mean()
    )
    show("Two simulated tables of 500 records", means)
