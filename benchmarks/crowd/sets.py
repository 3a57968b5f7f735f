"""The real answers, and simulated triangles. Each set is its answers and its items' true classes."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.crowd import AnswerModel, sample_queries, simulate_answers
from explorer.crowd.population import Population
from explorer.crowd.truth import true_classes
from explorer.files import read_answers, read_truth

RANDOM_SETS = (
    "dogs3-radio-pairs",
    "dogs3-radio-triangles",
    "birds5-drag-pairs",
    "birds5-drag-triangles",
    "birds5-drag-quads",
)
SETS = (*RANDOM_SETS, "birds20-all-pairs", "dogs3-active", "allsports")
TBM = AnswerModel("tbm", 0.7, 0.25)


def data(path):
    return Path(os.environ["EXPLORER_TEST_DATA"], path)


@cache
def real(name, seed=0):
    folder = data("crowd") / name
    answers = read_answers(folder / "answers.csv")
    answers = answers.with_items(np.random.default_rng(seed).permutation(answers.items))
    return answers, pd.factorize(true_classes(answers.items, read_truth(folder / "truth.csv")))[0]


def simulated(n, k, triangles, seed):
    truth = np.random.default_rng(seed).permutation(Population.of(n, k).labels())
    return simulate_answers(truth, sample_queries(n, 3, triangles, seed), TBM, seed), truth


def half_of(answers, truth, seed):
    half = answers.take(np.random.default_rng(seed).random(len(answers)) < 0.5)
    return half.only_asked(), truth[half.times_shown > 0]
