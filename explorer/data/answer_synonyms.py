"""The columns of a table of answers, and the other names that people give them."""

from string import ascii_lowercase

from explorer.core import MAX_QUERY_SIZE

STEMS = ("item", "item id", "id", "image", "img", "object", "node", "stimulus", "text", "record")
_PLACES = {"a": ("left", "first", "source"), "b": ("right", "second", "target"), "c": ("third",)}
MAGELLAN_IDS = ("ltable id", "rtable id")
SIDED_IDS = (MAGELLAN_IDS[0], "left id", "id left")
"""Names for the first id of a pair which suggest that each side has a table of its own."""
_RECORD_IDS = {"a": (MAGELLAN_IDS[0], "unique id l", "id l"), "b": (MAGELLAN_IDS[1], "unique id r", "id r")}


def _item_synonyms(number: int, letter: str) -> list[str]:
    marks = (letter, str(number), *_PLACES.get(letter, ()))
    names = [name for stem in STEMS for mark in marks for name in (f"{stem} {mark}", f"{mark} {stem}")]
    return [
        *names,
        *_PLACES.get(letter, ()),
        *_RECORD_IDS.get(letter, ()),
        *([letter] if number <= 4 else []),
    ]


ITEM_SYNONYMS = {
    f"item_{letter}": _item_synonyms(number, letter)
    for number, letter in enumerate(ascii_lowercase[: MAX_QUERY_SIZE + 1], 1)
}
ANSWER_COLUMNS = ITEM_SYNONYMS | {
    "answer": [
        "answers", "label", "response", "grouping", "same", "is same", "match", "judgment", "judgement",
        "vote", "choice", "result", "decision",
    ],
    "worker": [
        "worker id", "performer", "performer id", "annotator", "annotator id", "rater", "rater id",
        "participant", "participant id", "user", "user id", "user name", "labeler", "judge",
    ],
    "seconds": [
        "secs", "sec", "time s", "time seconds", "time taken", "duration", "duration s", "duration seconds",
        "lead time", "WorkTimeInSeconds",
    ],
}  # fmt: skip

_PEOPLE = ("participant", "respondent", "subject", "assessor", "panelist", "panellist", "consumer", "sorter",
           "person", "tester", "judge", "user",
           "teilnehmer", "proband", "juge", "sujet", "participante", "partecipante", "deelnemer")  # fmt: skip
_CARDS = ("item", "card", "product", "stimulus", "sample", "object", "image", "word",
          "karte", "begriff", "carte", "produit", "tarjeta", "cartão", "carta", "kaart")  # fmt: skip
PILES = ("group", "category", "pile", "cluster",
         "gruppe", "kategorie", "groupe", "catégorie", "grupo", "categoría", "categoria",
         "gruppo", "groep")  # fmt: skip


def _each(stems: tuple[str, ...], *endings: str) -> list[str]:
    return [f"{stem} {ending}" for ending in endings for stem in stems]


_ID, _NAME = ("id", "index", "number", "no", "nr"), ("label", "name", "title", "text")
PERSON_NAMES = ["worker", *_each(_PEOPLE, "", *_ID, "identifier", "name"), *ANSWER_COLUMNS["worker"]]
"""This and the following lists have the best name first, since an export may have several of them."""
ITEM_LABEL_NAMES = [*_each(_CARDS, *_NAME, ""), "items", "cards", "products", "stimuli"]
ITEM_ID_NAMES = _each(_CARDS, *_ID)
PILE_ID_NAMES = [*_each(PILES, *_ID), *PILES]
PILE_LABEL_NAMES = [*_each(PILES, *_NAME), *PILES]
