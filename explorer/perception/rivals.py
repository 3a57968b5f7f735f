"""The data's own topics as rivals to a user's groups, so that her groups take only what is theirs."""

import numpy as np
import pandas as pd

from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.perception.descriptions import descriptions
from explorer.perception.directions import Directions
from explorer.topics.topics import Topics

_FEWEST_SEEDS, _MOST_SEEDS_IN_ALL = 3, 1_500  # the method's memory grows with items × seeds
_NEARLY_AS_GOOD, _CHANCE = 0.75, 0.05


def with_rivals(features: Features, hints: Seeds, seed: int) -> Seeds:
    """One user's hints, and after them a group of typical items for each topic that she has not claimed."""
    topics, given = Topics.of(features, seed), hints.mask(features)
    is_example = np.isin(features.twins, features.twins[given.any(axis=1)])
    cut = topics.cut(topics.best)
    claimed = (_held_by_examples(given, cut) | _matched_by_words(features, hints, cut))[cut]
    rivals = [np.flatnonzero((cut == topic) & ~is_example) for topic in np.unique(cut[~claimed])]
    rivals += _passed_over(topics, claimed, is_example)
    # With fewer seeds than her groups have, rivals would lose their rims to them.
    each = max(min(given.sum(axis=0).max(), _MOST_SEEDS_IN_ALL // max(len(rivals), 1)), _FEWEST_SEEDS)
    taken = set(hints.groups["group"])
    rows = [
        (hints.users[0], f"#{at}" + "#" * max(map(len, taken)), features.items[row])
        for at, rival in enumerate(filter(len, rivals))
        for row in topics.typical_first(rival)[:each]
    ]
    added = pd.DataFrame(rows, columns=["user", "group", "item"])
    return Seeds(pd.concat([hints.table, added])) if rows else hints


def _held_by_examples(given: np.ndarray, cut: np.ndarray) -> np.ndarray:
    """A stray example claims no topic. If it did, F for three intents among 77 would be 0.37, not 0.42."""
    held = pd.DataFrame(given).groupby(cut).sum().to_numpy()
    return np.asarray(((2 * held > held.max(axis=0)) | (held >= _FEWEST_SEEDS)).any(axis=1))


def _matched_by_words(features: Features, hints: Seeds, cut: np.ndarray) -> np.ndarray:
    """For each topic, whether it suits something that she said nearly as well as any topic does."""
    said = descriptions(hints)
    # Beside examples, a name is no claim: a kept group's name has words that its neighbours have too.
    said = said[~(said["is_name"] & hints.mask(features).any(axis=0)[said["group"]])]
    if not features.reads_words or said.empty:
        return np.zeros(cut.max() + 1, bool)
    rows = features.vectors_of(said["text"].tolist())
    likeness = Directions.of(features).likeness(rows)
    means = pd.DataFrame(likeness).groupby(cut).mean().to_numpy()
    return np.asarray((means > _NEARLY_AS_GOOD * means.max(axis=0).clip(0)).any(axis=1))


def _passed_over(topics: Topics, claimed: np.ndarray, is_example: np.ndarray) -> list[np.ndarray]:
    """The branches of claimed topics that so many examples would hardly all have missed by chance."""
    cut, found, claimed = topics.cut(topics.best), [], claimed.copy()
    sizes, examples = np.bincount(cut), np.bincount(cut, is_example)
    for finer in (topics.cut(count) for count in topics.levels if count > topics.best):
        missed = (1 - np.bincount(finer)[finer] / sizes[cut]) ** examples[cut]
        rival = claimed & (np.bincount(finer, is_example)[finer] == 0) & (missed < _CHANCE)
        found += [np.flatnonzero(finer == branch) for branch in np.unique(finer[rival])]
        claimed &= ~rival
    return found
