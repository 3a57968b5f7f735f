"""Numbers as people write them: decimal commas, thousands marks, a typographic minus."""

import re
from collections.abc import Iterable

import numpy as np

from explorer.files.cells import MISSING_WORDS

EITHER_MARK = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
"""A number such as 1,500, whose mark may be decimal or stand for thousands."""

_THOUSANDS = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)([1-9]\d{{0,2}}([{other}]\d{{3}})+|\d*)([{mark}]\d*)?([eE][+-]?\d+)?"
    )
    for mark, other in _THOUSANDS.items()
}
_SPACING = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))")


def readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes it a number."""
    plain = _SPACING.sub("", text).replace("−", "-")
    return {
        mark: float(plain.replace(other, "").replace(mark, "."))
        for mark, other in _THOUSANDS.items()
        if _NUMBER[mark].fullmatch(plain)
    }


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text proves: `1,5` and `1.000.000` the comma, `1,500` neither."""
    return {mark for values in map(readings, texts) if len(values) == 1 for mark in values}


def parse_number(text: str, mark: str) -> float:
    """NaN for no value and infinity for no number. `mark` decides only where both would fit."""
    if text.casefold() in MISSING_WORDS:
        return np.nan
    values = readings(text)
    return values.get(mark, next(iter(values.values()), np.inf))
