"""The models that we offer by name, and the one that `auto` stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

import chardet
import numpy as np

AUTO, TFIDF = "auto", "tfidf"
TEXTS, PICTURES = "texts", "pictures"


@dataclass(frozen=True)
class KnownModel:
    """`name` is the model's on the Hugging Face hub, and `megabytes` the size of its download."""

    name: str
    label: str
    reads: str
    megabytes: int


ENGLISH = KnownModel("sentence-transformers/all-mpnet-base-v2", "English, most accurate", TEXTS, 440)
QUICK_ENGLISH = KnownModel("sentence-transformers/all-MiniLM-L6-v2", "English, 5 times as fast", TEXTS, 92)
MULTILINGUAL = KnownModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "50 languages", TEXTS, 485
)
PHOTOS = KnownModel("facebook/dinov2-small", "Pictures", PICTURES, 88)
KNOWN_MODELS = {model.name: model for model in (ENGLISH, QUICK_ENGLISH, MULTILINGUAL, PHOTOS)}

_PASSAGES, _TEXTS_A_PASSAGE, _LEAST_ENGLISH = 20, 10, 0.85


def full_name(name: str) -> str:
    """A known model may be named without its publisher, and in any letter case."""
    spellings = {
        spelling.casefold(): full for full in KNOWN_MODELS for spelling in (full, full.partition("/")[2])
    }
    return (spellings | {AUTO: AUTO, TFIDF: TFIDF, "tf-idf": TFIDF}).get(name.strip().casefold(), name)


def best_for_texts(texts: Sequence[str]) -> KnownModel:
    """One short text does not show its language, so several are read together."""
    drawn = np.random.default_rng(0).permutation(len(texts))[: _PASSAGES * _TEXTS_A_PASSAGE]
    passages = (
        " ".join(texts[row][:200] for row in rows).encode(errors="replace")
        for rows in np.array_split(drawn, max(len(drawn) // _TEXTS_A_PASSAGE, 1))
    )
    languages = [
        chardet.detect(passage, include_encodings=["utf-8"], no_match_encoding="utf-8")["language"]
        for passage in passages
    ]
    return ENGLISH if languages.count("en") >= _LEAST_ENGLISH * len(languages) else MULTILINGUAL
