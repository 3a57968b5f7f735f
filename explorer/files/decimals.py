"""Numbers as people write them: decimal commas, thousands marks, a typographic minus."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import numpy as np

from explorer.data.cells import MISSING_WORDS

EITHER_MARK = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
"""A number such as 1,500, whose mark may be decimal or stand for thousands."""

_THOUSANDS = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)([1-9]\d{{0,2}}([{other}]\d{{3}})+|\d*)([{mark}]\d*)?([eE][+-]?\d+)?"
    )
    for mark, other in _THOUSANDS.items()
}
_PLAIN_SIGNS = str.maketrans("−－．，", "--.,")
_PROOFS_WEIGHED = 1000
_SPACING = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))")


class TypedNumber(str):
    """A workbook's number as its format spells it, so that its point is certainly a decimal one."""

    __slots__ = ()


def readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes it a number."""
    plain = _SPACING.sub("", text).translate(_PLAIN_SIGNS)
    return {
        mark: float(plain.replace(other, "").replace(mark, "."))
        for mark, other in _THOUSANDS.items()
        if _NUMBER[mark].fullmatch(plain)
    }


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text proves: `1,5` and `1.000.000` the comma, `1,500` neither."""
    proofs = (mark for values in map(readings, texts) if len(values) == 1 for mark in values)
    return set(islice(proofs, _PROOFS_WEIGHED))


def parse_numbers(texts: np.ndarray, mark: str) -> np.ndarray:
    """NaN for no value and infinity for no number. `mark` decides only where both would fit."""
    with suppress(ValueError):
        if mark == "." and "_" not in "".join(texts):
            return np.where(texts == "", "nan", texts).astype(float)
    values = np.array([each.get(mark, min(each.values(), default=np.inf)) for each in map(readings, texts)])
    return np.where([text.casefold() in MISSING_WORDS for text in texts], np.nan, values)
