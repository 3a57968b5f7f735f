"""For numbers, and for pooled users: three sources of evidence, weighed by how well they recover hidden seeds."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from scipy.special import softmax

from explorer.core import Progress
from explorer.data.features import Features, dense
from explorer.data.seeds import Seeds
from explorer.data.words import terms
from explorer.perception.calibration import chances, fitted_scale, held_out_folds
from explorer.perception.kernel import ItemKernel
from explorer.perception.problem import Beliefs

_SOURCES = ("each user's own seeds", "seeds that share words", "the words in the texts")
_PRIOR_WEIGHTS = np.array([0.7, 0.35, 1.0])
_LEAST_WEIGHTS = (0.1, 0.0, 0.0)
_PRIOR_STRENGTH = 2.0
_GAP = 3.0
_USUAL_SCALE = 1.5


@dataclass(frozen=True)
class Tuning:
    """Fixed for all data; benchmarks/perception_default.py varies them, leaving one set out."""

    graph_share: float = 0.8
    word_graph_share: float = 0.5
    ridge: float = 2.0
    word_ridge: float = 1.5
    self_training: float = 0.3
    overlap: float = 0.35


class Evidence:
    """Scores are (items, groups), centred over each user's groups and of unit size for each user."""

    def __init__(self, features: Features, seeds: Seeds, seed: int, tuning: Tuning) -> None:
        kernels = ItemKernel.of(features, seed)
        self._features, self._seeds, self._tuning = features, seeds, tuning
        self._group = seeds.group_of_row
        self._owner = np.unique(seeds.groups["user"], return_inverse=True)[1]
        self._columns = [np.flatnonzero(self._owner == user) for user in range(self._owner.max() + 1)]
        self._item = features.positions(seeds.table["item"], "The seeds")
        self._rows, self._row_of_seed = np.unique(self._item, return_inverse=True)
        self._kernel = kernels.mixed(tuning.graph_share)
        shares = (tuning.graph_share, tuning.word_graph_share)
        self._to_seeds, self._to_word_seeds = kernels.mixed_columns(self._rows, shares)
        self._vectors = _group_vectors(seeds)
        self._in_texts = self._from_texts()

    def beliefs(self, progress: Progress) -> Beliefs:
        progress(0.5, "Weighing the evidence on held-out seeds")
        (weights, scale), everything = self._weights(), np.ones(len(self._item), bool)
        progress(0.8, "Grouping")
        scores = self._contrast(np.tensordot(weights, self._sources(everything), 1))
        counts = self._counts(everything)
        confidence, far = np.zeros(scores.shape), np.zeros(scores.shape, bool)
        for columns in self._columns:
            confidence[:, columns] = chances(scores[:, columns], scale)
            far[:, columns] = self._far(self._rows[counts[:, columns].any(axis=1)])[:, None]
        shares = weights / weights.sum()
        weighed = ", ".join(f"{name} {share:.0%}" for name, share in zip(_SOURCES, shares, strict=False))
        note = f"Weights of the evidence, set on held-out seeds: {weighed}."
        return Beliefs(scores, confidence, far, (note,))

    def _far(self, seeds: np.ndarray) -> np.ndarray:
        """Items several times as far from the seeds as the seeds are apart, and as any nearer item is."""
        from sklearn.metrics import pairwise_distances_argmin_min

        points = self._features.scaled()
        distances = pairwise_distances_argmin_min(points, points[seeds])[1]
        span = pdist(dense(points[seeds[:: len(seeds) // 200 + 1]])).max(initial=0)
        ranked = np.sort(distances)[len(distances) // 2 :]
        beyond_a_gap = ranked[1:][ranked[1:] > _GAP * np.maximum(ranked[:-1], span)]
        return np.asarray(distances >= beyond_a_gap.min(initial=np.inf))

    def _sources(self, used: np.ndarray) -> np.ndarray:
        counts = self._counts(used)
        return np.stack([self._from_own_seeds(counts), self._from_words(counts), *self._in_texts])

    def _counts(self, used: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(self._rows), len(self._owner)), self._to_seeds.dtype)
        counts[self._row_of_seed[used], self._group[used]] = 1
        return counts

    def _from_own_seeds(self, counts: np.ndarray) -> np.ndarray:
        """Kernel ridge regression on each user's seeds, then one round in which all items vote."""
        coefficients = np.zeros_like(counts)
        for columns in self._columns:
            rows = np.flatnonzero(counts[:, columns].any(axis=1))
            # Listing more examples of a group does not mean that it is larger.
            sizes = counts[:, columns].sum(axis=0)
            targets = counts[np.ix_(rows, columns)] * np.sqrt(sizes.mean() / sizes)
            gram = self._to_seeds[np.ix_(self._rows[rows], rows)] + self._tuning.ridge * np.eye(len(rows))
            coefficients[np.ix_(rows, columns)] = np.linalg.solve(gram, targets)
        scores = self._contrast(self._to_seeds @ coefficients)
        votes = np.empty_like(scores)
        for columns in self._columns:
            votes[:, columns] = softmax(2 * scores[:, columns], axis=1)
        share = self._tuning.self_training
        return self._contrast((1 - share) * scores + share * self._contrast(self._kernel.times(votes)))

    def _from_words(self, counts: np.ndarray) -> np.ndarray:
        """Predict each word from everybody's seeds; a group scores by its words."""
        times = counts.sum(axis=1)
        rows, said = np.flatnonzero(times), counts @ self._vectors
        targets = said[rows] / times[rows, None] - said.sum(axis=0) / times.sum()
        gram = self._to_word_seeds[np.ix_(self._rows[rows], rows)] + np.diag(
            self._tuning.word_ridge / times[rows]
        )
        words = self._to_word_seeds[:, rows] @ np.linalg.solve(gram, targets)
        return self._contrast((words / (words.std(axis=0) + 1e-6)) @ self._vectors.T)

    def _from_texts(self) -> list[np.ndarray]:
        """Texts that hold a group's words count for it, and so do the texts near them."""
        features, table = self._features, self._seeds.table
        column = {term: index for index, term in enumerate(features.terms or features.names)}
        said = {
            (column.get(t), g)
            for g, words in zip(self._group, table.get("words", ()), strict=False)
            for t in terms(words)
        }
        found = np.array([pair for pair in said if pair[0] is not None])
        if not features.terms or not len(found):
            return []
        wanted = sparse.csr_array(
            (np.ones(len(found)), tuple(found.T)), shape=(len(column), len(self._owner))
        )
        hits = np.sqrt(sparse.csr_array(features.matrix @ wanted).toarray())
        around = self._kernel.times(hits.astype(self._kernel.diagonal.dtype))
        hits, around = ((part - part.mean(axis=0)) / (part.std(axis=0) + 1e-9) for part in (hits, around))
        return [self._contrast(hits + around)]

    def _weights(self) -> tuple[np.ndarray, float]:
        """A logistic fit to held-out seeds, which stays near the prior weights while they are few; and the scale."""
        prior, folds = _PRIOR_WEIGHTS[: 2 + len(self._in_texts)], held_out_folds(self._item, self._group)
        if not folds:
            return prior, _USUAL_SCALE
        by_fold = [self._sources(~held) for held in folds]
        evidence = np.concatenate(
            [each[:, self._item[held]] for each, held in zip(by_fold, folds, strict=True)], axis=1
        )
        right = np.concatenate([self._group[held] for held in folds])
        foreign = np.where(self._owner[right][:, None] == self._owner, 0, -np.inf)
        each = np.arange(len(right))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            shares = softmax(np.tensordot(weights, evidence, 1) + foreign, axis=1)
            value = -np.log(shares[each, right] + 1e-300).sum() + _PRIOR_STRENGTH * np.sum(
                (weights - prior) ** 2
            )
            shares[each, right] -= 1
            return value, np.tensordot(evidence, shares, 2) + 2 * _PRIOR_STRENGTH * (weights - prior)

        weights = minimize(loss, prior, jac=True, bounds=[(w, None) for w in _LEAST_WEIGHTS[: len(prior)]]).x
        held_out = np.concatenate(
            [
                self._contrast(np.tensordot(weights, sources, 1))[self._item[held]]
                for sources, held in zip(by_fold, folds, strict=True)
            ]
        )
        return weights, fitted_scale(held_out + foreign, right, _USUAL_SCALE)

    def _contrast(self, scores: np.ndarray) -> np.ndarray:
        contrast = np.zeros(scores.shape, self._kernel.diagonal.dtype)
        for columns in self._columns:
            centred = scores[:, columns] - scores[:, columns].mean(axis=1, keepdims=True)
            contrast[:, columns] = centred / (np.sqrt(np.mean(centred**2)) + 1e-6)
        return contrast


def _group_vectors(seeds: Seeds) -> np.ndarray:
    """Each group's mean perception vector at unit length. A group without one gets a word of its own."""
    sums = np.zeros((len(seeds.groups), seeds.vectors.shape[1]))
    np.add.at(sums, seeds.group_of_row, np.nan_to_num(seeds.vectors))
    vectors = np.hstack([sums, np.eye(len(sums))[:, ~sums.any(axis=1)]])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
