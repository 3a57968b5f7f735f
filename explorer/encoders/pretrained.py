"""A pretrained model as a function from texts or pictures to vectors."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from explorer.core import InputError, Progress, no_progress
from explorer.encoders import cache, pictures, texts
from explorer.encoders.table import PICTURES, TEXTS

_KINDS = {TEXTS: texts, PICTURES: pictures}
"""A kind's `RECIPE` is part of the cache's key, so reword it whenever its vectors change."""
_ONE_BATCH_AT_A_TIME = threading.Lock()  # a tokenizer cannot serve two threads


@dataclass(frozen=True)
class Pretrained:
    """The model is loaded only if some vector is not in the cache.

    `revision` is the hub's commit, or a digest of the files in a folder of the user's.
    """

    name: str
    folder: Path
    revision: str

    @property
    def reads(self) -> str:
        is_for_sentences = (self.folder / "modules.json").is_file()
        return (
            PICTURES
            if (self.folder / "preprocessor_config.json").is_file() and not is_for_sentences
            else TEXTS
        )

    def __call__(self, contents: Sequence[Any], progress: Progress = no_progress) -> np.ndarray:
        """A row of unit length for each text or picture. What is done before a cancel stays in the cache."""
        kind = _KINDS[self.reads]
        keys = [cache.key_of(f"{self.revision}, {kind.RECIPE}", content) for content in contents]
        known, content_of = cache.stored(keys), dict(zip(keys, contents, strict=True))
        # Texts of one length waste no work on padding.
        new = sorted((key for key in content_of if key not in known), key=lambda key: len(content_of[key]))
        spent = np.cumsum([0, *(kind.cost(content_of[key]) for key in new)])
        starts = np.unique(spent[:-1] // kind.BATCH, return_index=True)[1].tolist()
        for start, end in pairwise([*starts, len(new)]):
            step = f"Encoding {self.reads}: {start:,} of {len(new):,}" if start else f"Loading {self.name}"
            progress(float(spent[start] / spent[-1]), step)
            batch = new[start:end]
            made = dict(zip(batch, self._vectors([content_of[key] for key in batch]), strict=True))
            cache.store(made)
            known |= made
        return np.array([known[key] for key in keys], np.float32)

    def _vectors(self, contents: list[Any]) -> np.ndarray:
        try:
            with _ONE_BATCH_AT_A_TIME:
                vectors = _loaded(self)(contents)
        except Exception as error:  # a model can be wrong in many ways, each with an error of its own
            cause = (
                "it needs code of its own, which is never run" if "trust_remote_code" in str(error) else error
            )
            raise InputError(
                f"Cannot use the model {self.name}: {str(cause).splitlines()[0][:300]}"
            ) from error
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))


@lru_cache(maxsize=2)
def _loaded(model: Pretrained) -> Callable[[list[Any]], np.ndarray]:
    from transformers.utils import logging

    logging.disable_progress_bar()
    return _KINDS[model.reads].load(model.folder)
