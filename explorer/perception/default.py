"""The default method: three sources of evidence, weighed by how well they recover held-out seeds."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from explorer.core import Progress
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.data.words import terms
from explorer.perception.kernel import ItemKernel
from explorer.perception.problem import Assignment, GroupingProblem

_SOURCES = ("each user's own seeds", "seeds that share words", "the words in the texts")
_PRIOR_WEIGHTS = np.array([0.7, 0.35, 1.0])
_LEAST_WEIGHTS = (0.1, 0.0, 0.0)
_PRIOR_STRENGTH = 2.0
_OUTLIER_SIMILARITY = 0.01  # the kernel is 0 for an average item and 1 for the seed itself


@dataclass(frozen=True)
class Tuning:
    """Fixed for all data; benchmarks/perception_default.py varies them, leaving one set out."""

    graph_share: float = 0.8
    word_graph_share: float = 0.5
    ridge: float = 2.0
    word_ridge: float = 1.5
    self_training: float = 0.3
    overlap: float = 0.35


def group_by_default(problem: GroupingProblem, tuning: Tuning = Tuning()) -> Assignment:
    """The groups of all the problem's users, whose seeds help each other through the words that they share."""
    problem.progress(0.0, "Finding each item's neighbours")
    kernels = ItemKernel.of(problem.features, problem.seed)
    return _Evidence(problem.features, problem.seeds, kernels, tuning).assignment(problem.progress)


class _Evidence:
    """Scores are (items, groups), centred over each user's groups and of unit size for each user."""

    def __init__(self, features: Features, seeds: Seeds, kernels: ItemKernel, tuning: Tuning) -> None:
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

    def assignment(self, progress: Progress) -> Assignment:
        progress(0.5, "Weighing the evidence on held-out seeds")
        weights, everything = self._weights(), np.ones(len(self._item), bool)
        progress(0.8, "Grouping")
        sources = self._sources(everything)
        scores = self._contrast(np.tensordot(weights, sources, 1))
        counts = self._counts(everything)
        similarity = self._to_seeds @ (counts / counts.sum(axis=0))
        members, outliers = np.zeros((2, *scores.shape), bool)
        for columns in self._columns:
            own = scores[:, columns]
            outliers[:, columns] = (similarity[:, columns].max(axis=1) <= _OUTLIER_SIMILARITY)[:, None]
            # A lone group has no rival, so it takes what resembles it.
            close = own >= own.max(axis=1, keepdims=True) - self._tuning.overlap
            members[:, columns] = close if len(columns) > 1 else ~outliers[:, columns]
            seeded = np.ix_(self._item[np.isin(self._group, columns)], columns)
            members[seeded] = outliers[seeded] = False
        members[self._item, self._group] = True
        shares = weights / weights.sum()
        weighed = ", ".join(f"{name} {share:.0%}" for name, share in zip(_SOURCES, shares, strict=False))
        return Assignment(
            members, scores, outliers, (f"Weights of the evidence, set on held-out seeds: {weighed}.",)
        )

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

    def _weights(self) -> np.ndarray:
        """A logistic fit to held-out seeds, which stays near the prior weights while they are few."""
        rank = self._seeds.table.groupby(self._group)["item"].rank(method="dense").to_numpy()
        spare = np.bincount(self._group, rank > 1)[self._group] > 0
        prior = _PRIOR_WEIGHTS[: 2 + len(self._in_texts)]
        if not spare.any():
            return prior
        folds = [spare & (rank % 2 == fold) for fold in (0, 1)]
        evidence = np.concatenate([self._sources(~held)[:, self._item[held]] for held in folds], axis=1)
        right = np.concatenate([self._group[held] for held in folds])
        foreign = np.where(self._owner[right][:, None] == self._owner, 0, -np.inf)
        each = np.arange(len(right))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            chances = softmax(np.tensordot(weights, evidence, 1) + foreign, axis=1)
            value = -np.log(chances[each, right] + 1e-300).sum() + _PRIOR_STRENGTH * np.sum(
                (weights - prior) ** 2
            )
            chances[each, right] -= 1
            return value, np.tensordot(evidence, chances, 2) + 2 * _PRIOR_STRENGTH * (weights - prior)

        return np.asarray(
            minimize(loss, prior, jac=True, bounds=[(w, None) for w in _LEAST_WEIGHTS[: len(prior)]]).x
        )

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
