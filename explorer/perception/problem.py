"""What a perception method is given, and what it returns."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from numbers import Real
from weakref import WeakKeyDictionary

import numpy as np

from explorer.core import InputError, Progress, check_choice, no_progress
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.perception.baselines.space import Space
from explorer.perception.descriptions import with_example_items
from explorer.perception.lpe import LPE
from explorer.perception.npe import KERNELS, NPE

LPE_GAMMA = 0.3
NPE_GAMMA = 0.1


@dataclass(frozen=True)
class Settings:
    """The settings of LPE and NPE, for `perceive`.

    Parameters
    ----------
    beta : float
        How closely the seeds keep their perception vectors.
    gamma : float, optional
        The ridge weight; by default 0.1 for NPE and 0.3 for LPE. LPE's is relative to the features' total
        variance, so that their unit does not matter.
    kernel : {"rbf", "linear", "cosine"}
        NPE's similarity.
    kernel_width : float, optional
        The RBF is exp(−distance² / kernel_width); by default the median squared distance.
    """

    beta: float = 10
    gamma: float | None = None
    kernel: str = "rbf"
    kernel_width: float | None = None

    def __post_init__(self) -> None:
        for name in ("beta", "gamma", "kernel_width"):
            value = getattr(self, name)
            if (value is not None or name == "beta") and not (
                isinstance(value, Real) and 0 < float(value) < np.inf
            ):
                raise InputError(f"{name} must be a number above 0, not {value}.")
        check_choice("The kernel", self.kernel, [name for name in KERNELS if name != "precomputed"])


DEFAULT_SETTINGS = Settings()


@dataclass(frozen=True, eq=False)
class Assignment:
    """A method's answer, in arrays of (items, groups). Higher `scores` mark surer members.

    `outliers` marks the items that were left out of that user's groups, and `far` those of them that are far from
    every group, with or without "leave_out". `confidence` holds chances.
    """

    members: np.ndarray
    scores: np.ndarray | None = None
    outliers: np.ndarray | np.bool_ = np.False_
    notes: tuple[str, ...] = ()
    confidence: np.ndarray | None = None
    far: np.ndarray | np.bool_ = np.False_


@dataclass(frozen=True, eq=False)
class Beliefs:
    """What the default method's evidence says, before any item is assigned; see `Assignment`.

    `outdone` marks the items that a rival topic has won.
    """

    scores: np.ndarray
    chances: np.ndarray
    far: np.ndarray
    notes: tuple[str, ...] = ()
    outdone: np.ndarray | np.bool_ = np.False_

    def of_groups(self, columns: np.ndarray) -> "Beliefs":
        scores, chances, far = (each[:, columns] for each in (self.scores, self.chances, self.far))
        return Beliefs(scores, chances, far, self.notes)


_PLAIN: WeakKeyDictionary[Features, Space] = WeakKeyDictionary()
"""Shared by all users of one set of features."""


class GroupingProblem:
    """Features and seeds, which are one user's unless the method pools them.

    `hints` are the seeds as the user gave them, and `given` is their (items, groups) mask. In `seeds` and `seeded`,
    items stand in for the groups that were given in words alone. The spaces `plain`, `augmented`, `lpe` and `npe`
    are built when first asked for and then kept, so that the methods of a comparison share them.
    """

    def __init__(
        self,
        features: Features,
        seeds: Seeds,
        settings: Settings = DEFAULT_SETTINGS,
        seed: int = 0,
        progress: Progress = no_progress,
        overlap: bool | None = None,
        leave_out: bool = False,
        rivals: int = 0,
    ) -> None:
        self.features, self.hints, self.settings = features, seeds, settings
        self.seed, self.progress, self.overlap, self.leave_out = seed, progress, overlap, leave_out
        self.own = slice(len(seeds.groups) - rivals)
        """The groups that are the user's. The others are rival topics."""
        self.seeds = seeds = with_example_items(features, seeds)
        self.rows = features.positions(seeds.table["item"], "The seeds")
        self.seeded, self.given = seeds.mask(features), self.hints.mask(features)

    def of_user(self, user: str) -> "GroupingProblem":
        return (
            self if self.hints.users == [user] else GroupingProblem(self.features, self.hints.of_user(user))
        )

    @property
    def has_vectors(self) -> bool:
        return bool(np.nan_to_num(self.seeds.vectors).any())

    @property
    def plain(self) -> Space:
        """The features alone."""
        return _PLAIN.get(self.features) or _PLAIN.setdefault(self.features, Space(self.features.scaled()))

    @cached_property
    def augmented(self) -> Space:
        """The features with the perception features appended, which are 0 for all but the seeds."""
        return self.plain.augmented(np.nan_to_num(self.perception[0])) if self.has_vectors else self.plain

    @cached_property
    def lpe(self) -> Space:
        return Space(self._linear_model.embedding_)

    @cached_property
    def npe(self) -> Space:
        settings = self.settings
        model = NPE(
            settings.beta,
            settings.gamma or NPE_GAMMA,
            kernel=settings.kernel,
            kernel_width=settings.kernel_width,
            alpha=self._alpha,
        )
        return Space(model.fit(self.plain.compact, self.perception[0], self._must_links).embedding_)

    @property
    def standardised_weights(self) -> np.ndarray:
        """(features, perception features): LPE's change in each for one standard deviation of a feature."""
        return self._linear_model.coef_ * self.plain.spreads[:, None]

    @cached_property
    def perception(self) -> tuple[np.ndarray, np.ndarray]:
        """The paper's P and its columns' names. An item in several groups has the union of their vectors."""
        seeds = self.seeds if self.has_vectors else self.seeds.numbered()
        used = np.nan_to_num(seeds.vectors).any(axis=0)
        matrix = np.full((len(self.seeded), used.sum()), np.nan)
        np.fmax.at(matrix, self.rows, seeds.vectors[:, used])
        return matrix, np.array(seeds.vector_names)[used]

    @cached_property
    def _must_links(self) -> np.ndarray | None:
        """Eq. 2's pairs: seeds of one group, of which at least one has no vector."""
        wordless = np.isnan(self.perception[0][:, 0])
        groups = (np.flatnonzero(group) for group in self.seeded.T if wordless[group].any())
        pairs = {(a, b) for rows in groups for a, b in combinations(rows, 2) if wordless[a] or wordless[b]}
        return np.array(sorted(pairs)) if pairs else None

    @property
    def _alpha(self) -> float:
        return 0 if self._must_links is None else self.settings.beta

    @cached_property
    def _linear_model(self) -> LPE:
        gamma = (self.settings.gamma or LPE_GAMMA) * (float((self.plain.spreads**2).sum()) or 1)
        model = LPE(beta=self.settings.beta, gamma=gamma, alpha=self._alpha)
        return model.fit(self.plain.points, self.perception[0], must_link=self._must_links)
