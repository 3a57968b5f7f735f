"""Measuring a fit, and printing tables of fits."""

import time

import pandas as pd

from benchmarks.crowd.peers import peer_scores
from explorer.crowd import cluster
from explorer.metrics import score


def measured(answers, truth, k=None, **options):
    start = time.process_time()
    found = cluster(answers, k, **options)
    seconds = time.process_time() - start
    return figures(found, truth) | {"seconds": seconds}


def figures(found, truth):
    scores, (low, high) = score(truth, found.labels), found.misplaced_range
    return {
        "true K": len(set(truth)),
        "found": found.k,
        "VI": scores.vi,
        "ARI": scores.ari,
        "misplaced": scores.misplaced,
        "expected": found.expected_misplaced,
        "close": scores.misplaced / 2 - 10 <= found.expected_misplaced <= 2 * scores.misplaced + 10,
        "in range": low <= scores.misplaced <= high,
    }


def beside_peers(answers, truth):
    """Ours without K, and each peer's ARI."""
    return measured(answers, truth) | peer_scores(answers, truth)


def show(title, table):
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def show_fits(title, fits, by):
    """The means of `fits`, which are rows from `figures`, and how often the expected count was right."""
    fits = pd.DataFrame(fits)
    groups = fits.groupby(by, sort=False)
    show(title, groups.mean().assign(**{"worst ARI": groups["ARI"].min()}))
    print(
        f"Of {len(fits)} fits, {fits['close'].sum()} expect the misplaced items within a factor of two, give or take "
        f"ten (close), and {fits['in range'].sum()} have them in the likely range."
    )
