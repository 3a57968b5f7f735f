"""What the text of one answer means. Words come before letters."""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from explorer.core import MAX_QUERY_SIZE
from explorer.data.cells import MISSING_WORDS

_SAME = {"yes", "y", "true", "t", "same", "match", "ja", "oui", "sí", "si", "wahr", "vrai", "verdadero"}
_DIFFERENT = {
    "no", "n", "false", "f", "different", "diff", "not same", "not the same", "no match",
    "nein", "non", "falsch", "faux", "falso",
}  # fmt: skip
_SKIPPED = MISSING_WORDS | {
    "skip", "skipped", "pass", "blank", "empty", "missing", "nil", "void", "n.a", "no answer", "not asked",
    "unsure", "not sure", "unknown", "unk", "unclear", "maybe", "idk", "dk", "don't know", "dont know",
    "can't tell", "cant tell", "cannot tell", "timeout", "timed out", "--", "??", "???",
}  # fmt: skip
# Answers to some other question, which would otherwise pass for one letter per item.
_OTHER_WORDS = {
    "ok", "okay", "yep", "yeah", "nope", "nah", "not", "all", "any", "both", "neither", "one", "two", "odd",
    "left", "right", "mid", "middle", "top", "first", "second", "third", "last", "other", "good", "bad",
    "err", "error", "fail", "inf", "tbd", "todo", "test", "done", "on", "off", "equal", "similar", "dif",
}  # fmt: skip
_USUAL_LETTERS = re.compile(r"[a-m]+|[^aeiou]+")
_SPACED_LETTERS = re.compile(r"[a-z](?:[ ,;|-]+[a-z])+")


class Spelling(Enum):
    SKIPPED = auto()
    UNKNOWN = auto()
    WORD = auto()
    LETTERS = auto()
    ODD_LETTERS = auto()
    PLUS_ONE = auto()
    ZERO = auto()
    MINUS_ONE = auto()


class Meaning(NamedTuple):
    spelling: Spelling
    groups: tuple[int, ...] = ()


_NUMBERS = {
    1.0: Meaning(Spelling.PLUS_ONE, (0, 0)),
    0.0: Meaning(Spelling.ZERO, (0, 1)),
    -1.0: Meaning(Spelling.MINUS_ONE, (0, 1)),
}


def meaning(text: str) -> Meaning:
    word = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("_", " ")
    word = " ".join(word.split()).rstrip(".!")
    if word in _SKIPPED:
        return Meaning(Spelling.SKIPPED)
    if word in _SAME or word in _DIFFERENT:
        return Meaning(Spelling.WORD, (0, 0) if word in _SAME else (0, 1))
    # Not "01" or "00", which may be one digit per item.
    if re.fullmatch(r"[+\-−–]?[01](?:[.,]0+)?(?:e[+-]?0+)?", word):
        return _NUMBERS[float(re.sub("[−–]", "-", word).replace(",", "."))]
    if word in _OTHER_WORDS:
        return Meaning(Spelling.UNKNOWN)
    if _SPACED_LETTERS.fullmatch(word):
        word = re.sub("[^a-z]", "", word)
    if re.fullmatch(f"[a-z]{{2,{MAX_QUERY_SIZE}}}", word):
        spelling = Spelling.LETTERS if _USUAL_LETTERS.fullmatch(word) else Spelling.ODD_LETTERS
        return Meaning(spelling, tuple(map(word.index, word)))
    return Meaning(Spelling.UNKNOWN)


class AnswerTexts:
    """The meaning of a column of answers, given as codes into its distinct texts."""

    def __init__(self, codes: np.ndarray, texts: np.ndarray) -> None:
        self._codes, self._texts = codes, texts
        self._meanings = [meaning(text) for text in texts]
        spellings = {each.spelling for each in self._meanings}
        self.signed = Spelling.MINUS_ONE in spellings
        self.zero_is_unclear = self.signed and Spelling.PLUS_ONE not in spellings

    def are(self, spelling: Spelling) -> np.ndarray:
        return np.array([each.spelling is spelling for each in self._meanings], dtype=bool)[self._codes]

    def written_as(self, spelling: Spelling) -> list[str]:
        pairs = zip(self._texts, self._meanings, strict=True)
        return [text for text, each in pairs if text and each.spelling is spelling]

    def not_asked(self) -> np.ndarray:
        """Where +1 and -1 both occur, 0 means "not asked"."""
        return self.are(Spelling.ZERO) & self.signed

    def sizes(self) -> np.ndarray:
        """How many items each answer is about; 0 if it is not a grouping."""
        return np.array([len(each.groups) for each in self._meanings], dtype=np.int8)[self._codes]

    def groups(self, width: int) -> np.ndarray:
        padded = [(each.groups + (0,) * width)[:width] for each in self._meanings]
        return np.array(padded, dtype=np.int8)[self._codes]


UNCLEAR_ZERO = (
    'may mean "different" or "not asked", as the file has -1 but no +1. Write "different", or nothing.'
)
