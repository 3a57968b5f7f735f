"""Time and memory on large simulated studies. Each runs in a fresh process, whose whole peak is reported."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from benchmarks.crowd.feature_sets import CROWD
from benchmarks.crowd.peers import majority_components
from benchmarks.crowd.report import measured, show
from benchmarks.crowd.sets import simulated
from explorer.crowd import cluster, sample_queries, simulate_answers
from explorer.metrics import score
from tests.crowd.candidate_pairs import candidate_pairs


def peak_gigabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def timed(ours, peer, truth):
    with threadpool_limits(1):
        row = ours() | {"peak GB": peak_gigabytes()}
        start = time.process_time()
        labels = peer()
        return row | {"peer's seconds": time.process_time() - start, "peer's ARI": score(truth, labels).ari}


def large_clusters(n, k):
    answers, truth = simulated(n, 5, 10 * n, 0)
    return timed(lambda: measured(answers, truth, k), lambda: cluster(answers, 5, "spectral").labels, truth)


def small_clusters(n):
    answers, truth = candidate_pairs(n)
    return timed(lambda: measured(answers, truth), lambda: majority_components(answers), truth)


def featured(n, k):
    rng, truth = np.random.default_rng(0), np.arange(n) % k
    latent = (rng.normal(size=(3 * k, 24))[np.arange(n) % (3 * k)] + rng.normal(size=(n, 24))).astype(
        np.float32
    )
    vectors = latent @ rng.standard_normal((24, 384), np.float32) + 3 * rng.standard_normal(
        (n, 384), np.float32
    )
    answers = simulate_answers(truth, sample_queries(n, 3, 20_000, 0), CROWD)
    peer = KMeans(k, n_init=10, random_state=0)
    return timed(
        lambda: measured(answers, truth, k, features=vectors), lambda: peer.fit_predict(vectors), truth
    )


def show_fresh(title, jobs):
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        rows = {name: fresh.submit(*job).result() for name, job in jobs.items()}
    show(title, pd.DataFrame.from_dict(rows, orient="index"))


def answers_alone():
    jobs = {f"{n:,} items, K = {k}": (large_clusters, n, k) for n in (10_000, 100_000) for k in (5, None)}
    show_fresh("Five clusters, ten triangles an item; the peer is spectral, with K", jobs)
    jobs = {f"{n:,} records": (small_clusters, n) for n in (10_000, 100_000)}
    show_fresh("Clusters of 2 to 8; the peer is connected components", jobs)


def with_features():
    show_fresh(
        "384 features and 20,000 triangles; the peer is k-means", {"50,000 items": (featured, 50_000, 10)}
    )
