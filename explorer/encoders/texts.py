"""A sentence-transformers model."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

BATCH = 32


def load(folder: Path) -> Callable[[Sequence[str]], np.ndarray]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), trust_remote_code=False, local_files_only=True)
    return lambda texts: np.asarray(model.encode(list(texts), batch_size=BATCH, show_progress_bar=False))
