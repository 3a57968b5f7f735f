"""Simulated forced choices. They come from rules other than the fitted model's."""

import numpy as np

from explorer.data.answers import Answers, QuestionKind


def choices(points, m, noise=0.1, nearer=0.0, clickers=0, workers=20, blur=1e-6, seed=0):
    """People keep the closest pair together, seeing each distance with an error of `blur`.

    A share `noise` of the answers are random, as are all of the first `clickers` workers'. A share `nearer` of the
    questions have an anchor.
    """
    rng, n = np.random.default_rng(seed), len(points)
    queries = rng.integers(n, size=(5 * m + 50, 3))
    queries = queries[(queries != np.roll(queries, 1, axis=1)).all(axis=1)][:m]
    who, anchored = rng.integers(workers, size=m), rng.random(m) < nearer
    without = np.linalg.norm(points[queries[:, [1, 0, 0]]] - points[queries[:, [2, 2, 1]]], axis=2)
    without += rng.normal(0, blur, (m, 3))
    random = (rng.random(m) < noise) | (who < clickers)
    without[random] = rng.random((random.sum(), 3))
    without[anchored, 0] = np.inf
    groups = (np.arange(3) == without.argmin(axis=1)[:, None]).astype(int)
    kinds = np.where(anchored, QuestionKind.NEARER, QuestionKind.ODD_ONE_OUT)
    return Answers(tuple(f"i{i}" for i in range(n)), queries, groups, who, kinds=kinds)


def planted(sizes, m, seed=0, **crowd):
    """Answers about clusters that are all equally unlike, and the true labels."""
    truth = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    return choices(np.eye(len(sizes))[truth], m, seed=seed, **crowd), truth


def blobs(centres, size, scatter, m, seed=0, **crowd):
    """Answers about points scattered around centres, and the true labels."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(centres)), size))
    return choices(rng.normal(np.array(centres, float)[truth], scatter), m, seed=seed, **crowd), truth
