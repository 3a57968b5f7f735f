"""Ids in an order that does not depend on the order of a file's rows."""

import re

import numpy as np
import pandas as pd

_DIGITS = re.compile(r"[0-9]+")


def _natural_key(text: str) -> tuple[str, str]:
    return _DIGITS.sub(lambda digits: digits[0].rjust(20, "0"), text.casefold()), text


def in_natural_order(ids: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """(positions shaped like `ids`, the distinct ids with img2 before img10). "" comes first."""
    codes, distinct = pd.factorize(ids.ravel())
    keys = [_natural_key(text) for text in distinct]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)
    return np.argsort(order)[codes].reshape(ids.shape), tuple(distinct[order])


def item_positions(ids: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """As `in_natural_order`, but "" is no item and has position -1."""
    positions, items = in_natural_order(ids)
    return (positions - 1, items[1:]) if items[:1] == ("",) else (positions, items)
