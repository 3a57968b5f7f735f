"""Record matching without K, beside signed Leiden and the transitive closures of a vote and of Dawid–Skene.

pip install -e ".[benchmarks]"
EXPLORER_TEST_DATA=… python -m benchmarks.matching [real] [simulated] [scale]

Records are shuffled, and times are CPU seconds on one thread.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.likelihood import peak_gigabytes, real, show, signed_leiden
from explorer.crowd import cluster
from explorer.crowd.asked_pairs import components
from explorer.metrics import misplaced, score
from tests.crowd.candidate_pairs import candidate_pairs

CROWDS = {
    "twins": {"sizes": (2,)},
    "fours": {"sizes": (4,)},
    "eights": {"sizes": (8,)},
    "2 to 8": {},
    "2 to 8, whole blocks asked": {"design": "blocks"},
    "2 to 8, random decoys": {"design": "random"},
    "2 to 8, one answer a pair": {"repeats": 1, "miss": 0.04, "false_alarm": 0.04},
    "2 to 8, a fifth click at random": {"clickers": 0.2},
    "mostly alone": {"sizes": (1, 1, 1, 1, 2)},
    "products": {
        "sizes": (2,), "design": "hubs", "decoys": 3.5, "recall": 0.95, "workers": 176, "miss": 0.35, "difficulty": 1.0,
    },
}  # fmt: skip


def votes(answers):
    pairs = answers.pairs()
    task = pairs.first.astype(np.int64) * answers.n_items + pairs.second
    return pd.DataFrame({"task": task, "worker": answers.workers[pairs.answer], "label": pairs.same * 1})


def closure(answers, is_match):
    first, second = np.divmod(is_match.index[is_match.to_numpy(bool)].to_numpy(), answers.n_items)
    return components(answers.n_items, first, second)


def majority_vote(answers):
    return closure(answers, votes(answers).groupby("task")["label"].mean() > 0.5)


def dawid_skene(answers):
    from crowdkit.aggregation import DawidSkene

    return closure(answers, DawidSkene(n_iter=50).fit_predict(votes(answers)) == 1)


PEERS = {"vote": majority_vote, "Dawid–Skene": dawid_skene, "Leiden": signed_leiden}


def compared(answers, truth, peers=PEERS):
    start = time.process_time()
    found = cluster(answers)
    row = {"seconds": time.process_time() - start, "ours": score(truth, found.labels).ari}
    row |= {"expected": found.expected_misplaced, "misplaced": misplaced(truth, found.labels).sum()}
    for name, peer in peers.items():
        start = time.process_time()
        labels = peer(answers)
        row |= {f"{name} seconds": time.process_time() - start, name: score(truth, labels).ari}
    return row


def restaurants():
    runs = pd.DataFrame(compared(*real("restaurants", seed)) for seed in range(3))
    show("Restaurants: ARI, and our misplaced records; three shuffles", runs)


def simulated():
    runs = pd.DataFrame(
        {"crowd": name, **compared(*candidate_pairs(n, seed=n, **crowd))}
        for name, crowd in CROWDS.items()
        for n in (400, 1000, 4000)
    ).groupby("crowd", sort=False)
    table = runs[["ours", *PEERS]].min().join(runs[["expected", "misplaced"]].sum())
    show("Worst ARI of 400, 1,000 and 4,000 records, and our misplaced records in all three", table)


def at_scale(n):
    with threadpool_limits(1):
        row = compared(*candidate_pairs(n), {"vote": majority_vote})
    return {"records": n, **row, "peak GB": peak_gigabytes()}


def scale():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        rows = list(fresh.map(at_scale, (10_000, 30_000, 100_000)))
    show("Clusters of 2 to 8; the peak is the whole process's", pd.DataFrame(rows))


PARTS = {"real": restaurants, "simulated": simulated, "scale": scale}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
