"""Record matching without K: most records match little or nothing, and only candidate pairs are asked."""

import numpy as np
import pandas as pd

from benchmarks.crowd.report import beside_peers, show, show_fits
from benchmarks.crowd.sets import half_of, real
from explorer.crowd import cluster, next_queries
from tests.crowd.candidate_pairs import candidate_pairs
from tests.crowd.second_round import SecondRound

CROWDS = {
    "twins": {"sizes": (2,)},
    "fours": {"sizes": (4,)},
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
ROUNDS = {
    "clusters of 1 to 3": {"sizes": (1, 2, 3)},
    "1 answer a pair": {"repeats": 1},
    "misleading pairs": {"difficulty": 2.0},
    "clusters of 1 or 2": {"sizes": (1, 1, 2), "difficulty": 1.0},
    "half the matches asked": {"recall": 0.5, "difficulty": 1.0},
}


def real_records():
    sets = {name: real(name) for name in ("restaurants", "software-checked", "songs-checked")}
    sets["half of restaurants"] = half_of(*sets["restaurants"], 0)
    show_fits("Real records", [{"set": name, **beside_peers(*each)} for name, each in sets.items()], "set")
    batch = next_queries(sets["restaurants"][0], 100)
    print(f"Of 100 pairs on offer, `next` asks {len(batch.queries)} about the restaurants.")


def twins():
    crowd = {"design": "random", "recall": 1, "repeats": 3, "miss": 0.1, "false_alarm": 0.1}
    fits = [
        {"records": n, **beside_peers(*candidate_pairs(n, (2,), seed=seed, **crowd))}
        for n in (3000, 8000, 20_000)
        for seed in range(5)
    ]
    show_fits("Twins among random candidates; five seeds", fits, "records")


def simulated_records():
    fits = [
        {"crowd": name, **beside_peers(*candidate_pairs(n, seed=n, **crowd))}
        for name, crowd in CROWDS.items()
        for n in (400, 1000, 4000)
    ]
    show_fits("Simulated crowds on 400, 1,000 and 4,000 records", fits, "crowd")


def misplaced_after_more(seed, **settings):
    study, rng = SecondRound(1000, seed=seed, **settings), np.random.default_rng(seed)
    found, count = cluster(study.first), len(study.pairs) // 10
    votes = study.first.pairs().same.reshape(len(study.pairs), -1).mean(axis=1)
    batches = {
        "at random": rng.permutation(study.pairs)[:count],
        "closest votes": study.pairs[np.lexsort((rng.random(len(votes)), np.abs(votes - 0.5)))[:count]],
        "next": next_queries(study.first, count, clustering=found).queries,
    }
    after = {name: study.misplaced(cluster(study.after(pairs))) for name, pairs in batches.items()}
    return {"before": study.misplaced(found), **after, "on offer": count, "next asks": len(batches["next"])}


def second_round():
    rows = {
        name: pd.DataFrame(misplaced_after_more(seed, **settings) for seed in range(10, 14)).mean()
        for name, settings in ROUNDS.items()
    }
    show(
        "Misplaced records of 1,000, after one more answer for up to a tenth as many pairs",
        pd.DataFrame(rows).T,
    )
