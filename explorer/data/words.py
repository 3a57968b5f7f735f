"""Words to vectors: stop words go, English words are stemmed, other scripts stay as they are."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import numpy as np
import regex
from scipy import sparse

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*|\p{So}")
_UNSPACED = regex.compile(r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]+)")
_NEGATIONS = frozenset({"no", "not", "non", "without"})
# scikit-learn's list holds words that people do name groups by.
_MEANINGFUL = frozenset(
    _WORD.findall(
        "one two three four five six eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred first "
        "third last top bottom front back side up down above below under over full empty thick thin few many more "
        "less fire bill computer system interest serious move call name cry mill alone together detail"
    )
)


def terms(text: str) -> list[str]:
    """The text's terms, in order. A negated word is a term of its own, and scripts without spaces give bigrams.

    >>> terms("The drums, drumming with no bass")
    ['drum', 'drum', 'not bass']
    """
    return [term for term, _ in _terms_and_words(text)]


def count_terms(
    texts: Sequence[str], short: bool = False
) -> tuple[sparse.csr_array, tuple[str, ...], tuple[str, ...]]:
    """A (texts, terms) matrix of counts, the terms, and the commonest spelling of each.

    A `short` text, such as a group's name, keeps its stop words if it has nothing else.
    """
    spellings: Counter[tuple[str, str]] = Counter()
    position: dict[str, int] = {}
    columns, starts = [], [0]
    for text in texts:
        found = list(_terms_and_words(text)) or [(word, word) for word in _words(text) if short]
        spellings.update(found)
        columns += [position.setdefault(term, len(position)) for term, _ in found]
        starts.append(len(columns))
    counts = sparse.csr_array(
        (np.ones(len(columns)), np.array(columns, np.int32), np.array(starts, np.int32)),
        shape=(len(texts), len(position)),
    )
    counts.sum_duplicates()
    spelled = dict(pair for pair, _ in reversed(spellings.most_common()))
    return counts, tuple(position), tuple(spelled[term] for term in position)


def _words(text: str) -> Iterator[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    for word in _WORD.findall(plain):
        for index, part in enumerate([word] if word.isascii() else _UNSPACED.split(word)):
            if index % 2:
                yield from (part[start : start + 2] for start in range(max(len(part) - 1, 1)))
            elif part:
                yield part


def _terms_and_words(text: str) -> Iterator[tuple[str, str]]:
    prefix, stop_words = "", _stop_words()
    for word in _words(text):
        if word in _NEGATIONS:
            prefix = "not "
        elif word not in stop_words:
            yield prefix + _stem(word), prefix + word
            prefix = ""


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS - _MEANINGFUL) | {"s", "t"}


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer keeps state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word)) if word.isascii() else word
