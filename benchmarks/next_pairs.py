"""Record matching: the pairs from `next_queries` against simpler ways to spend the same number of answers.

Run `python -m benchmarks.next_pairs`. All answers are simulated.
"""

import numpy as np
import pandas as pd

from explorer.crowd import cluster, next_queries
from tests.crowd.second_round import SecondRound

SETTINGS = {
    "clusters of 1 to 3": {"sizes": (1, 2, 3)},
    "1 answer a pair": {"repeats": 1},
    "misleading pairs": {"difficulty": 2.0},
    "clusters of 1 or 2": {"sizes": (1, 1, 2), "difficulty": 1.0},
    "half the matches asked": {"recall": 0.5, "difficulty": 1.0},
}
RECORDS, SEEDS, MORE = 1_000, range(10, 14), 0.1


def misplaced(seed: int, **settings: object) -> dict[str, int]:
    study, rng = SecondRound(RECORDS, seed=seed, **settings), np.random.default_rng(seed)
    found, count = cluster(study.first), round(MORE * len(study.pairs))
    votes = study.first.pairs().same.reshape(len(study.pairs), -1).mean(axis=1)
    batches = {
        "at random": rng.permutation(study.pairs)[:count],
        "closest votes": study.pairs[np.lexsort((rng.random(len(votes)), np.abs(votes - 0.5)))[:count]],
        "next_queries": next_queries(study.first, count, clustering=found).queries,
    }
    after = {name: study.misplaced(cluster(study.after(pairs))) for name, pairs in batches.items()}
    return {"before": study.misplaced(found)} | after


if __name__ == "__main__":
    rows = {
        name: pd.DataFrame([misplaced(seed, **settings) for seed in SEEDS]).mean()
        for name, settings in SETTINGS.items()
    }
    print(f"Misplaced records of {RECORDS}, after one more answer for {MORE:.0%} as many pairs as were asked")
    print(pd.DataFrame(rows).T.round(1))
