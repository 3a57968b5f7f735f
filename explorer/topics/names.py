"""A name for each group of items, from what sets it apart."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
from scipy import sparse

from explorer.data.features import Features, dense
from explorer.data.words import count_terms
from explorer.topics.means import averaging

_WORDS, _COLUMNS = 3, 2
_LEAST_DEVIATIONS = 0.5
_SAYS_NOTHING = re.compile(
    r"\d+|[a-z]|ll|ve|(?:do|does|did|is|was|are|has|have|wo|would|could)n"
)  # "don" of don't


class Namer:
    """Texts go by their words, and tables by their columns. Anything else has no name but its number."""

    def __init__(self, features: Features) -> None:
        # Not the features themselves, which a cache that is keyed by them would then keep alive.
        self._texts, self._matrix = features.texts, features.matrix
        are_named = not (features.encoder or all(map(str.isdecimal, features.names)))
        self._columns = features.names if are_named and isinstance(features.matrix, np.ndarray) else ()

    def __call__(self, labels: np.ndarray) -> dict[int, str]:
        """By label. No two names are the same."""
        average = averaging(labels, labels.max() + 1)
        names = self._by_words(average) if self._texts else self._by_columns(average)
        seen: Counter[str] = Counter()
        distinct = {}
        for label, name in enumerate(names):
            seen[name] += 1
            if name and not name.isdecimal():
                distinct[label] = name if seen[name] == 1 else f"{name} ({seen[name]})"
        return distinct

    @cached_property
    def _terms(self) -> tuple[sparse.csr_array, tuple[str, ...]]:
        counts, _, spellings = count_terms(self._texts)
        kept = [at for at, word in enumerate(spellings) if not _SAYS_NOTHING.fullmatch(word)]
        return sparse.csr_array(counts[:, kept] > 0, dtype=np.float32), tuple(spellings[at] for at in kept)

    def _by_words(self, average: sparse.csr_array) -> list[str]:
        """The words that most of a group's texts have and few others do: by each word's part of the divergence."""
        has_word, spellings = self._terms
        overall, names = has_word.mean(axis=0), []
        shares = sparse.csr_array(average @ has_word)
        for start, stop in zip(shares.indptr[:-1], shares.indptr[1:], strict=True):
            words, share = shares.indices[start:stop], shares.data[start:stop]
            weight = share * np.log(share / overall[words])
            best = np.lexsort((words, -weight))[:_WORDS]
            names.append(", ".join(spellings[word] for word in words[best[weight[best] > 1e-6]]))
        return names

    def _by_columns(self, average: sparse.csr_array) -> list[str]:
        if not self._columns:
            return []
        matrix = dense(self._matrix)
        means = average @ matrix
        deviations = (means - matrix.mean(axis=0)) / (matrix.std(axis=0) + 1e-12)
        return [
            ", ".join(
                f"{'high' if own[at] > 0 else 'low'} {self._columns[at]}"
                for at in np.argsort(-np.abs(own), kind="stable")[:_COLUMNS]
                if abs(own[at]) > _LEAST_DEVIATIONS
            )
            for own in deviations
        ]
