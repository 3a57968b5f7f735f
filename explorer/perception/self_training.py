"""One user's groups among directions: each group has a centre, and also spreads from its seeds to their neighbours.

Centres suit groups with one theme, and spreading those with several. The items' own guesses then move the centres.
"""

import numpy as np
from scipy.special import softmax

from explorer.core import InputError, Progress, counted
from explorer.data.cells import listed
from explorer.data.features import Matrix
from explorer.data.projection import unit
from explorer.perception.calibration import chances, fitted_scale, held_out_folds
from explorer.perception.descriptions import descriptions
from explorer.perception.directions import Directions
from explorer.perception.problem import Beliefs, GroupingProblem

_ROUNDS, _SHARPNESS, _SPREAD_WEIGHT, _SHRINKAGE = 6, 15.0, 2.0, 0.3
_USUAL_SCALE = 0.55
_FAR = 0.25  # of the usual likeness between an anchor and its neighbours
_UNREACHED = 1e-3  # of what reaches the anchors' own neighbourhoods along the graph


class SelfTraining:
    """*Anchors* are the seeds, and the descriptions that the features can place."""

    def __init__(self, problem: GroupingProblem) -> None:
        self._space = space = Directions.of(problem.features)
        self._item, self._group = np.nonzero(problem.given)
        self._k = k = problem.given.shape[1]
        self._said, self._said_of = (
            np.zeros((0, space.points.shape[1]), np.float32),
            np.zeros((0, k), np.float32),
        )
        self._likeness = np.zeros((len(space.points), 0), np.float32)
        if problem.features.reads_words and len(said := descriptions(problem.hints)):
            rows = problem.features.vectors_of(said["text"].tolist())
            known = np.flatnonzero(abs(rows).sum(axis=1))
            said, self._said, self._likeness = (
                said.iloc[known],
                space.place(rows[known]),
                space.likeness(rows[known]),
            )
            group = said["group"].to_numpy()
            weights = np.where(said["is_example"], 1, self._agreement(group, problem.given))
            self._said_of = (np.eye(k)[group] * weights[:, None]).astype(np.float32)
        # Words enter the graph at the items most like them.
        self._word_sources = softmax(2 * _SHARPNESS * self._likeness, axis=0) @ self._said_of
        self._word_counts = problem.features.matrix if problem.features.terms else None
        self._anchored = problem.given.any(axis=0) | self._said_of.any(axis=0)
        self._empty = problem.hints.groups["group"][~self._anchored].tolist()
        self._own = problem.own
        if not self._anchored[self._own].any():
            raise InputError(
                f"Nothing is known of {listed(self._empty)}: no text has their words. Give an example item or other "
                "words, or use a pretrained encoder."
            )

    def beliefs(self, progress: Progress) -> Beliefs:
        scale, folds = _USUAL_SCALE, held_out_folds(self._item, self._group)
        progress(0.5, "Testing on held-out seeds")
        if folds:
            held_out = np.concatenate([self._scores(~held)[self._item[held]] for held in folds])
            scale = fitted_scale(held_out, np.concatenate([self._group[held] for held in folds]), scale)
        progress(0.8, "Grouping")
        scores = self._scores(np.ones(len(self._item), bool))
        notes = [] if folds else ["No group has two seeds to test the confidences on, so they are rough."]
        if self._empty:
            notes.append(f"Left empty, since no text has their words: {listed(self._empty)}.")
        nearest, confidence = self._likeness_to_anchors(), chances(scores, scale)
        far = np.tile(self._far(nearest), self._k)
        by_words_alone = np.delete(self._anchored, self._group).any()
        if self._word_counts is not None and (by_words_alone or not folds):
            shared = self._shared_words(self._word_counts)
            strangers = ~shared[:, self._own].any(axis=1)
            if not folds:
                # Neighbours agree with each other even where they are wrong, and no seed is there to show it. On
                # 2 to 77 intents of Banking77, the mean confidence is then 0.73, not 0.80, where 0.72 are right.
                by_words = shared[~strangers] ** 2
                confidence[~strangers] += by_words / by_words.sum(axis=1, keepdims=True)
                confidence[~strangers] /= 2
                scores = np.where(self._anchored, np.log(confidence + 1e-9) / scale, -np.inf)
            if by_words_alone and strangers.any():
                confidence[strangers] = self._anchored / self._anchored.sum()
                far[strangers] = True
                notes.append(
                    f"Left out for sharing no word with any group: {counted(int(strangers.sum()), 'text')}. "
                    "Give each group an example item, or use a pretrained encoder."
                )
        # An item can beat the rival groups and still resemble none. This ranks it lower, in every group alike.
        ranked = scores + _SHARPNESS * (nearest[:, None] - 1)
        return Beliefs(ranked, confidence, far, tuple(notes))

    def _shared_words(self, counts: Matrix) -> np.ndarray:
        """(items, groups): each text's cosines with a group's descriptions and seeds, summed."""
        of_seeds = np.eye(self._k)[self._group].T @ counts[self._item]
        return np.asarray(self._likeness @ self._said_of + counts @ of_seeds.T)

    def _agreement(self, group: np.ndarray, seeded: np.ndarray) -> np.ndarray:
        """From 0 to 1, how well each description picks out its group's seeds. So "alpha" as a name does no harm."""
        weights = np.ones(len(group))
        for column, own in enumerate(seeded.T[group]):
            if own.any():
                likeness, middle = self._likeness[:, column], self._likeness[own, column].mean()
                below, above = (likeness < middle).mean(), (likeness > middle).mean()
                # A word that neither the seeds nor most other texts have is not refuted by them.
                weights[column] = 1 - 2 * above / max(below + above, 0.5) if below else 1 - 2 * above
        return weights.clip(0)

    def _scores(self, used: np.ndarray) -> np.ndarray:
        """(items, groups) log-chances, from these seeds and all the words."""
        space, points, item = self._space, self._space.smoothed, self._item[used]
        seeded = np.zeros((len(points), self._k), np.float32)
        seeded[item, self._group[used]] = 1
        known = seeded[item] / seeded[item].sum(axis=1, keepdims=True)
        anchors = unit(seeded[np.unique(item)].T @ points[np.unique(item)] + self._said_of.T @ self._said)
        sources = seeded + self._word_sources
        reached = space.spread(sources / np.sqrt(sources.sum(axis=0) + 1e-9)) + 1e-12
        prior = _SPREAD_WEIGHT * np.log(reached / reached.sum(axis=1, keepdims=True) + 1e-3)
        prior[:, ~self._anchored] = -np.inf
        total, likeness = points.T @ points, points @ anchors.T
        for remaining in reversed(range(_ROUNDS)):
            beliefs = _evened(softmax(_SHARPNESS * likeness + prior, axis=1))
            beliefs[item] = known
            beliefs = (beliefs + space.average @ beliefs) / 2
            beliefs[item] = known
            if remaining:
                whiten = _whitening(points, total, beliefs)
                white = unit(points @ whiten)
                likeness = white @ unit(unit(beliefs.T @ white) + unit(anchors @ whiten)).T
        return np.asarray(np.where(self._anchored, np.log(beliefs + 1e-9), -np.inf))

    def _likeness_to_anchors(self) -> np.ndarray:
        """Each item's cosine with its nearest anchor."""
        points = self._space.smoothed
        anchors = np.vstack([points[np.unique(self._item)], self._said[self._said_of.any(axis=1)]])
        parts = np.array_split(points, len(anchors) // 50 + 1)
        return np.concatenate([(part @ anchors.T).max(axis=1) for part in parts])

    def _far(self, nearest: np.ndarray) -> np.ndarray:
        """An (items, 1) mask of those whose neighbourhood is unlike every anchor, and cut off from them."""
        space, rows = self._space, np.unique(self._item)
        anchors = len(rows) + int(self._said_of.any(axis=1).sum())
        close = min(anchors * (space.neighbours + 1), len(nearest) // 2 + 1)
        sources = self._word_sources.sum(axis=1)
        sources[rows] += 1
        likeness, total, reached = space.spread(
            np.column_stack([nearest.clip(0), np.ones_like(nearest), sources])
        ).T
        likeness /= total * max(np.median(np.sort(nearest)[-close:]), 1e-9)
        far = (likeness < _FAR) & (reached < _UNREACHED * np.average(reached, weights=sources + 1e-12))
        return np.asarray(far[:, None])


def _evened(beliefs: np.ndarray) -> np.ndarray:
    """Leans halfway to groups of equal size, so that none swallows its neighbour and none is forced to grow."""
    weights = np.ones(beliefs.shape[1], np.float32)
    for _ in range(3):
        weights = ((1 / (beliefs @ weights)) @ beliefs / len(beliefs) + 1e-9) ** -0.5
    return np.asarray(beliefs * weights / (beliefs @ weights)[:, None])


def _whitening(points: np.ndarray, total: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """Shrinks the directions in which items vary within their groups, as linear discriminant analysis does."""
    sums = beliefs.T @ points
    spreads, axes = np.linalg.eigh(total - sums.T / (beliefs.sum(axis=0) + 1e-6) @ sums)
    spreads = spreads.clip(0) + 1e-9
    return np.asarray(axes / np.sqrt((1 - _SHRINKAGE) * spreads / spreads.mean() + _SHRINKAGE))
