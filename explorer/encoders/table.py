"""The models that we offer by name, and the one that `auto` stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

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

_TEXTS_READ, _CHARACTERS_READ, _MOST_FOREIGN = 200, 200, 0.15
_LEAST_ENGLISH = 0.003
"""The chance of English. A word or two of it get 0.004 or more, though seldom the first place among 140 languages."""
_NEAR_THE_BEST = 0.2
"""Three English nouns give English 0.25 or more of the best chance; seven German or French ones, under 0.05."""


def full_name(name: str) -> str:
    """A known model may be named without its publisher, and in any letter case."""
    spellings = {
        spelling.casefold(): full for full in KNOWN_MODELS for spelling in (full, full.partition("/")[2])
    }
    return (spellings | {AUTO: AUTO, TFIDF: TFIDF, "tf-idf": TFIDF}).get(name.strip().casefold(), name)


def best_for_texts(texts: Sequence[str]) -> KnownModel:
    """Texts are read together, since a short one seldom shows its language, and alone, to notice a minority."""
    drawn = np.random.default_rng(0).permutation(len(texts))[:_TEXTS_READ]
    starts = [texts[row][:_CHARACTERS_READ].encode(errors="replace") for row in drawn]
    together = dict(_identifier().rank(b". ".join(starts)))
    foreign = sum(dict(_identifier().rank(start))["en"] < _LEAST_ENGLISH for start in starts)
    is_english = together["en"] >= _NEAR_THE_BEST * max(together.values())
    return ENGLISH if is_english and foreign <= _MOST_FOREIGN * len(starts) else MULTILINGUAL


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
