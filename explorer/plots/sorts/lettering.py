"""Fit labels in any script into an SVG, which neither measures nor wraps text."""

import unicodedata

import regex
from markupsafe import Markup

from explorer.plots.tables import tag

FONT = "Roboto, system-ui, sans-serif"
_NOT_XML = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")


def ems(text: str) -> float:
    """About how wide the text is, in font sizes, erring on the wide side."""
    return sum(map(_letter_ems, text))


def _letter_ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    if letter in " ilj.,:;'|!()":
        return 0.32
    return 0.9 if letter in "MWmw" else 0.7 if letter.isupper() else 0.57 if letter.isascii() else 0.61


def wrapped(text: str, width: float, most_lines: int = 1) -> list[str]:
    """Lines of at most `width` font sizes, broken at spaces where there are any. What does not fit becomes "…"."""
    letters, lines = regex.findall(r"\X", " ".join(_NOT_XML.sub(" ", text[:500]).split())), list[str]()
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


def tip(text: str) -> Markup:
    return tag("title", _NOT_XML.sub(" ", text))


def figure(width: float, height: float, description: str, *marks: object, **attributes: object) -> Markup:
    """Whole in itself, so that it can be saved as a file."""
    return tag(
        "svg",
        tag("rect", width="100%", height="100%", fill="#fff"),
        *marks,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=f"{width:.0f}",
        aria_label=description,
        font_family=FONT,
        font_size=12,
        **attributes,
    )
