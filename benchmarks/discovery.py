"""`discover`, `ask` and `predict` beside BERTopic and logistic regression, on the same vectors.

    python -m benchmarks.discovery [accuracy] [asking] [next_question] [new_items] [speed]

It needs the extra `benchmarks`, and the real data in EXPLORER_TEST_DATA.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise, product
from multiprocessing import get_context

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize, scale

import explorer as ex
from benchmarks.crowd.feature_sets import banking, pictured
from benchmarks.crowd.report import show
from explorer.crowd.settling_pairs import settling_pairs
from explorer.topics.topics import Topics


def intents(**options):
    return banking(count=1, nearest=None, **options)[1:]


FIVE_SETS = {
    "Banking77": intents,
    "ten intents": lambda: intents(intents=10),
    "unequal": lambda: intents(unequal=True),
    "Dogs3": lambda: pictured("dogs3-radio-pairs")[1:],
    "Birds5": lambda: pictured("birds5-drag-pairs")[1:],
}
OTHER_SETS = {
    "4 intents": lambda: intents(intents=4, seed=11),
    "20 intents": lambda: intents(intents=20, seed=12),
    "40 unequal": lambda: intents(intents=40, unequal=True, seed=13),
    "digits": lambda: load_digits(return_X_y=True),
    "wine": lambda: (scale(load_wine().data), load_wine().target),
}


def bertopic(vectors):
    """With its defaults, and its own way to give outliers to the nearest topic. Words only name its topics."""
    from bertopic import BERTopic
    from umap import UMAP

    texts = [f"item {row}" for row in range(len(vectors))]
    model = BERTopic(umap_model=UMAP(15, 5, "cosine", min_dist=0.0, random_state=0))
    topics = model.fit_transform(texts, vectors)[0]
    if -1 in topics and max(topics) >= 0:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return np.array(topics)


def accuracy():
    for title, sets in (("The five sets", FIVE_SETS), ("Other sets", OTHER_SETS)):
        rows = {}
        for name, load in sets.items():
            vectors, truth = load()
            found, peer = ex.discover(vectors), bertopic(vectors)
            scores = found.score(truth)
            rows[name] = {
                "true K": len(set(truth)),
                "K": found.k,
                "ARI": scores.ari,
                "BERTopic's K": len(set(peer)),
                "BERTopic's ARI": adjusted_rand_score(truth, peer),
                "marked": np.mean(found.labels < 0),
                "misplaced": scores.misplaced,
                "expected": found.expected_misplaced,
            }
        table = pd.DataFrame(rows).T
        show(f"{title}, without K", pd.concat([table, table.mean().to_frame("mean").T]))


def judge_of(truth, wrong, seed):
    """Wrong on a fixed share of the pairs, as a program is: asking again would bring the same answer."""

    def judge(one, other):
        pair = sorted([int(one), int(other)])
        return (truth[pair[0]] == truth[pair[1]]) ^ (np.random.default_rng([seed, *pair]).random() < wrong)

    return judge


def asking(sets=FIVE_SETS | OTHER_SETS, seeds=(0,)):
    """Each budget goes on from the answers of the last."""
    rows = {}
    for name, load in sets.items():
        vectors, truth = load()
        features = ex.Features(vectors)
        for wrong, seed in product((0, 0.05), seeds):
            found, row = None, {}
            for spent, budget in pairwise((0, 0, 20, 100, 300, 1000)):
                found = ex.ask(
                    features,
                    judge_of(truth, wrong, seed),
                    budget - spent,
                    answers=found,
                    resume=False,
                    seed=seed,
                )
                row[budget] = found.score(truth).ari
            row |= {"asked": len(found.answers), "K": found.k, "misplaced": found.score(truth).misplaced}
            rows[name, wrong, seed] = row | {"expected": found.expected_misplaced}
    table = pd.DataFrame(rows).T.groupby(level=[0, 1], sort=False).mean()
    show("ARI after so many questions, by the share of wrong answers; 0 questions is discover", table)


def next_question():
    vectors, truth = many(5_000)
    features, judge, found = ex.Features(vectors), judge_of(truth, 0.05, 0), None
    for more in (100, 900):
        found = ex.ask(features, judge, more, answers=found, resume=False)
        start = time.process_time()
        settling_pairs(Topics.of(features), found.answers, 1)
        print(
            f"5,000 items, {len(found.answers):,} answers: the next question takes {time.process_time() - start:.2f} s."
        )


def new_items():
    (vectors, truth), rows = intents(), []
    for seed in range(10, 20):
        old, new = np.split(np.random.default_rng(seed).permutation(len(truth)), [2 * len(truth) // 3])
        seeds = {group: np.flatnonzero(truth[old] == group)[:2] for group in range(truth.max() + 1)}
        given = old[np.concatenate(list(seeds.values()))]
        labels = ex.perceive(vectors[old], seeds).predict(vectors[new])
        peer = LogisticRegression(C=10).fit(vectors[given], truth[given]).score(vectors[new], truth[new])
        rows.append({"right": np.mean(labels == truth[new]), "marked": np.mean(labels < 0), "logistic": peer})
    show(
        "A third of Banking77 as new items, from two seeds a group",
        pd.DataFrame(rows).agg(["mean", "min", "max"]),
    )


def many(count):
    """Banking77's vectors, each many times with noise."""
    (vectors, truth), rng = intents(), np.random.default_rng(0)
    rows = rng.integers(len(truth), size=count)
    return normalize(
        vectors[rows] + 0.03 * rng.standard_normal((count, vectors.shape[1]), np.float32)
    ), truth[rows]


def ours(vectors):
    return ex.discover(vectors).labels


def timed(method, count):
    vectors, truth = many(count)
    start = time.process_time()
    labels = method(vectors)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"seconds": seconds, "GB": peak / 2**20, "ARI": adjusted_rand_score(truth, labels)}


def speed():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = {method.__name__: pool.submit(timed, method, 50_000).result() for method in (ours, bertopic)}
    table = pd.DataFrame(rows).T
    show("50,000 items", table.assign(ratio=table["seconds"] / table.loc["bertopic", "seconds"]))
    first = time.process_time()
    found = ex.discover(ex.Features(many(5_000)[0]))
    start = time.process_time()
    found.more()
    print(
        f"5,000 items: the first level takes {start - first:.1f} s and the next {time.process_time() - start:.2f} s."
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, asking, next_question, new_items, speed)}
    for part in sys.argv[1:] or parts:
        parts[part]()
