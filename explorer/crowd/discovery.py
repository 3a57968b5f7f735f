"""`discover`: groups from the items alone."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explorer.core import MAX_ITEMS, Progress, check_seed, check_whole, counted, no_progress
from explorer.crowd.clustering import LARGE_CLUSTERS, Clustering, largest_first
from explorer.crowd.joint.guide import Guide, subject_of
from explorer.crowd.population import OUTLIER
from explorer.data.features import Features
from explorer.inputs import FeaturesLike, as_features
from explorer.topics.placing import misfits
from explorer.topics.topics import Topics
from explorer.topics.trust import Trust


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(Clustering):
    """The `Clustering` that `discover` returns. It is one level of a tree, and can move to another.

    Parameters
    ----------
    items, labels, method, k_estimated, confidence, notes, probabilities, workers, structure, matches : as there.
    contradicted, placed_by, guide, answers, chosen_names, function : as there.
    seed : that of the tree.
    """

    seed: int = field(default=0, kw_only=True)

    @property
    def features(self) -> Features:
        assert self.guide is not None
        return self.guide.features

    def fewer(self) -> "Discovery":
        """Join some of the groups.

        Returns
        -------
        The next coarser level of the same tree.
        """
        levels = Topics.of(self.features, self.seed).levels
        return discover(self.features, max((k for k in levels if k < self.k), default=1), seed=self.seed)

    def more(self) -> "Discovery":
        """Split some of the groups.

        Returns
        -------
        The next finer level of the same tree.
        """
        levels = Topics.of(self.features, self.seed).levels
        return discover(
            self.features, min((k for k in levels if k > self.k), default=self.k + 1), seed=self.seed
        )

    def groups(self, typical: int = 3) -> pd.DataFrame:
        """Describe each group.

        Parameters
        ----------
        typical : how many of its most typical items to give.

        Returns
        -------
        `cluster,size,typical`, where `typical` is a list of ids; and for texts the most typical `text`.
        """
        topics, features = Topics.of(self.features, self.seed), self.features
        rows = [topics.typical_first(np.flatnonzero(self.labels == label)) for label in range(self.k)]
        table = pd.DataFrame({"cluster": list(self.names.values()), "size": self.sizes})
        table["typical"] = [[self.items[row] for row in own[:typical]] for own in rows]
        return table.assign(text=[features.texts[own[0]] for own in rows]) if features.texts else table

    def _repr_html_(self) -> str:
        return f"<p><b>{self}</b></p>{self.groups().to_html(index=False, max_rows=20)}"


def discover(
    features: FeaturesLike, k: int | None = None, *, seed: int = 0, progress: Progress = no_progress
) -> Discovery:
    """Find the groups that the items show by themselves, with no answers or examples.

    Parameters
    ----------
    features : texts, pictures or numbers, as for `perceive`.
    k : the number of groups. Without it, the level at which they stand out most. For the same `Features` and seed,
        a larger number only splits the groups of a smaller one, and is quick.
    seed : the same seed gives the same result.
    progress : called with the share done and a message.

    Returns
    -------
    A `Clustering`. Groups of texts are named by their distinctive words, and those of a table by its columns. An item
    that resembles no group is labelled -1.

    Examples
    --------
    >>> discover(["red apple", "green apple", "apple pie", "fast car", "old car", "car door"], 2).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    check_seed(seed)
    if k is not None:
        check_whole("The number of groups", k, 1, MAX_ITEMS)
    given, features = features, as_features(features)
    progress(0.1, "Finding each item's neighbours")
    topics = Topics.of(features, seed)
    progress(0.6, "Choosing the groups")
    cut = topics.cut(k or topics.best)
    unfit = misfits(topics.space, cut)
    labels = largest_first(np.where(unfit & ~unfit.all(), OUTLIER, cut))
    found = int(labels.max()) + 1
    order = cut[labels >= 0][np.unique(labels[labels >= 0], return_index=True)[1]]
    chances = np.column_stack([topics.chances(cut)[:, order] * (labels >= 0)[:, None], labels < 0])
    notes = [] if given is features else list(features.notes)
    if k is None:
        notes.append(f"The number of groups was chosen: {found:,}. Fewer or more may suit you as well.")
    elif found < k:
        notes.append(f"The {subject_of(features)} show only {counted(found, 'group')}, not {k:,}.")
    beliefs = (labels == np.arange(found)[:, None]).astype(np.float32)
    verdict = f"The groups follow the {subject_of(features)} alone."
    progress(0.9, "Naming the groups")
    return Discovery(
        features.items,
        labels,
        "discovery",
        k_estimated=k is None,
        confidence=chances[np.arange(len(labels)), labels],
        notes=tuple(notes),
        probabilities=chances,
        structure=LARGE_CLUSTERS,
        guide=Guide(features, features.items, verdict, True, Trust(), beliefs),
        chosen_names=topics.namer(labels),
        seed=seed,
    )
