"""Fit text in any script into a picture, which does not wrap it."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np
import regex
from PIL import ImageFont

FONT = "DejaVu Sans"
"""It comes with Matplotlib, and is wider than the fonts that a browser would put in its place."""
_NOT_XML = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")


def printable(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def ems(text: str) -> float:
    """The text's width, in font sizes."""
    return sum(map(_letter_ems, text))


@cache
def _letter_ems(letter: str) -> float:
    return (
        1.05 if unicodedata.east_asian_width(letter) in "WF" else _font().getlength(printable(letter)) / 100
    )


@cache
def _font() -> ImageFont.FreeTypeFont:
    from matplotlib.font_manager import findfont

    return ImageFont.truetype(str(findfont(FONT)), 100, layout_engine=ImageFont.Layout.BASIC)


def wrapped(text: str, width: float, most_lines: int = 1) -> list[str]:
    """Lines of at most `width` font sizes, broken at spaces where there are any. What does not fit becomes "…"."""
    letters, lines = regex.findall(r"\X", " ".join(printable(text[:1000]).split())), list[str]()
    while ems("".join(letters)) > width:
        fit, used = 1, ems(letters[0])
        while fit < len(letters) and (used := used + ems(letters[fit])) <= width:
            fit += 1
        if len(lines) == most_lines - 1:
            return [*lines, "".join(letters[: max(fit - 1, 1)]).rstrip() + "…"]
        end = (
            max((at for at in range(fit // 2, min(fit + 1, len(letters))) if letters[at] == " "), default=fit)
            or fit
        )
        lines.append("".join(letters[:end]))
        letters = letters[end + (letters[end : end + 1] == [" "]) :]
    return [*lines, "".join(letters)]


def placed(
    anchors: np.ndarray, labels: Sequence[str], dots: np.ndarray, frame: Sequence[float], size: float
) -> Iterator[tuple[int, float, float]]:
    """The number of each label that has room beside its anchor, and how far across and up its near end lies.

    `frame` is the least x and y, then the greatest. `size` is the font's.
    """
    taken = np.hstack([dots - size / 3, dots + size / 3])
    for at, ((x, y), label) in enumerate(zip(anchors, labels, strict=True)):
        for rise, side in product((0, 1.1, -1.1, 2.2, -2.2) if label else (), (size, -size)):
            near, far, middle = x + 0.7 * side, x + (0.7 + ems(label)) * side, y + rise * size
            box = np.array([min(near, far), middle - size / 2, max(near, far), middle + size / 2])
            inside = (box[:2] >= frame[:2]).all() and (box[2:] <= frame[2:]).all()
            if inside and not ((box[:2] < taken[:, 2:]) & (box[2:] > taken[:, :2])).all(axis=1).any():
                taken = np.vstack([taken, box])
                yield at, near - x, middle - y
                break
