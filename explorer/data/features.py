"""The items to group, as numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import MAX_ITEMS, InputError, counted
from explorer.data.items import Items
from explorer.data.pictures import rows_of
from explorer.data.twins import twin_labels
from explorer.data.words import count_terms

Matrix: TypeAlias = np.ndarray | sparse.csr_array
_OWN_EXAMPLES = " If these are examples in your own words, call their column 'text'."


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """A row of numbers for each item.

    Parameters
    ----------
    matrix : array or sparse array of shape (items, features)
    items, names : sequence of str, optional
        The ids of the rows and the names of the columns; by default their numbers, from 0.
    terms : tuple of str, optional
        For texts, the stem behind each column, so that a user's words can be found in them.
    texts : tuple of str, optional
        The text behind each row.
    notes : tuple of str
        What the user should know about how the features were read.
    pictures : tuple of bytes or None, optional
        The picture behind each row, to show.
    encoder : str, optional
        The pretrained model that made the vectors.
    encode_texts : callable, optional
        Turns other texts into rows like those of `matrix`, so that a user's words can be compared with the items.
    revision : str, optional
        The encoder's commit on the hub, or a digest of its folder. Features saved by version 0.1.0 have none.
    """

    matrix: Matrix
    items: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    pictures: tuple[bytes | None, ...] = ()
    encoder: str = ""
    encode_texts: Callable[[Sequence[str]], np.ndarray] | None = None
    revision: str = ""

    def __post_init__(self) -> None:
        matrix = _numeric(self.matrix)
        n, width = matrix.shape
        items, names = (
            tuple(map(str, given if len(given) else range(size)))
            for given, size in ((self.items, n), (self.names, width))
        )
        if (len(items), len(names)) != (n, width):
            raise InputError(
                f"{n:,} × {width:,} features do not fit {len(items):,} items and {len(names):,} names."
            )
        if {len(self.texts), len(self.pictures)} - {0, n}:
            raise InputError(f"The features have {n:,} rows, and another number of texts or pictures.")
        if len(set(items)) < n:
            raise InputError(
                f"Item {pd.Index(items)[pd.Index(items).duplicated()][0]!r} has two rows of features."
            )
        if not np.isfinite(matrix if isinstance(matrix, np.ndarray) else matrix.data).all():
            row = int(np.argmin(np.isfinite(matrix.sum(axis=1))))
            raise InputError(
                f"Item {items[row]!r} has a missing or infinite feature. Fill it in, or remove the item."
            )
        for name, value in (("matrix", matrix), ("items", items), ("names", names)):
            object.__setattr__(self, name, value)

    @classmethod
    def from_texts(cls, texts: Sequence[str], items: Sequence[str] = ()) -> "Features":
        """Describe texts by the words in them.

        Parameters
        ----------
        texts : sequence of str
        items : sequence of str, optional
            The texts' ids; by default their numbers, from 0.

        Returns
        -------
        Features
            TF-IDF of the words' stems, in sparse rows of unit length.
        """
        from sklearn.feature_extraction.text import TfidfTransformer

        counts, terms, names = count_terms(list(texts))
        if not terms:
            raise InputError("The texts hold no words apart from stop words.")
        matrix = sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
        return cls(matrix, tuple(items), names, terms, tuple(texts))

    @property
    def reads_words(self) -> bool:
        """Whether `vectors_of` can be used."""
        return bool(self.terms) or self.encode_texts is not None

    def vectors_of(self, texts: Sequence[str]) -> Matrix:
        """Other texts, described as the items are. With TF-IDF, one that shares no word with them is all zeros."""
        from sklearn.preprocessing import normalize

        if self.encode_texts is not None:
            return self.encode_texts(texts)
        if not self.terms:
            raise InputError("These features are not of texts, so words cannot be compared with them.")
        counts, terms, _ = count_terms(list(texts))
        columns = pd.Index(self.terms).get_indexer(pd.Index(terms))
        known = np.flatnonzero(columns >= 0)
        rarity = 1 + np.log((1 + len(self)) / (1 + (self.matrix[:, columns[known]] != 0).sum(axis=0)))
        weights = sparse.csr_array((rarity, (known, columns[known])), shape=(len(terms), len(self.terms)))
        return sparse.csr_array(normalize((counts > 0) @ weights))

    @cached_property
    def content(self) -> Items:
        """The items' ids, texts and pictures."""
        return Items(self.items, self.texts, self.pictures)

    @cached_property
    def twins(self) -> np.ndarray:
        """A label for each item, equal where the rows are identical."""
        return twin_labels(self.matrix)

    def __len__(self) -> int:
        return len(self.items)

    def positions(self, items: Sequence[str] | pd.Series | np.ndarray, what: str) -> np.ndarray:
        """The rows of these ids; a picture's may lack its extension. An error calls unknown ones `what`."""
        ids = pd.Index([str(item) for item in items], dtype=object)
        rows = rows_of(ids.tolist(), self.items)
        if (unknown := ids[rows < 0].unique()).size:
            raise InputError(
                f"{what} name {counted(len(unknown), 'item')} without features, such as {unknown[0]!r}. "
                f"The features have {', '.join(map(repr, self.items[:3]))}, …; ids are compared as text."
                + (_OWN_EXAMPLES if self.texts and unknown[0].count(" ") > 1 else "")
            )
        return rows

    def scaled(self) -> Matrix:
        """The matrix that the methods work on. Columns are standardised only if their spreads differ widely.

        Such columns have different units. Pixels, counts and embeddings do not, and standardising would only
        magnify their noise. Nothing is centred, so non-negative features stay so.
        """
        units = self.units()
        return self.matrix if units is None else self.matrix / units

    def units(self) -> np.ndarray | None:
        """What `scaled` divides the columns by, or None if they stay as they are."""
        matrix = self.matrix
        if not isinstance(matrix, np.ndarray) or self.encoder:
            return None
        spread = matrix.std(axis=0, dtype=np.float64)
        varying = spread > 1e-12 * np.abs(matrix).max(axis=0)
        if not varying.any() or spread.max() <= 4 * np.quantile(spread[varying], 0.5, method="lower"):
            return None
        return np.where(varying, spread, np.inf).astype(matrix.dtype)

    def __repr__(self) -> str:
        return f"<Features: {counted(len(self), 'item')} × {counted(len(self.names), 'feature')}>"


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _numeric(matrix: Any) -> Matrix:
    try:
        if np.iscomplexobj(matrix):
            raise TypeError
        converted = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
        converted = converted if converted.dtype == np.float32 else converted.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError("Features must be real numbers, as many in each row.") from error
    if converted.ndim != 2 or not 2 <= converted.shape[0] <= MAX_ITEMS or not converted.shape[1]:
        raise InputError(
            f"Features need a row for each of 2 to {MAX_ITEMS:,} items, not the shape {converted.shape}."
        )
    return converted
