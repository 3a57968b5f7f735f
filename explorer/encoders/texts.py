"""A sentence-transformers model, which reads a long text in pieces."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from explorer.core import InputError

MOST_CHARACTERS = 100_000
"""Of one text: about 17,000 words, or 60 pieces for all-mpnet-base-v2."""
RECIPE = f"the mean of the pieces of {MOST_CHARACTERS} characters, after the model's prompt"
BATCH = 32


def cost(text: str) -> int:
    """Roughly, the number of its pieces."""
    return min(len(text), MOST_CHARACTERS) // 1_000 + 1


def load(folder: Path) -> Callable[[Sequence[str]], np.ndarray]:
    from sentence_transformers import SentenceTransformer

    _refuse_pickles(folder)
    model = SentenceTransformer(
        str(folder), trust_remote_code=False, local_files_only=True, model_kwargs={"use_safetensors": True}
    )
    prompt = _prompt(model)

    def vectors(texts: Sequence[str]) -> np.ndarray:
        pieces = [_pieces(model, prompt, text[:MOST_CHARACTERS]) for text in texts]
        flat = [piece for own in pieces for piece in own]
        rows = model.encode(
            flat, prompt=prompt, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        weighed = rows * np.array([[len(piece) or 1] for piece in flat], np.float32)
        return np.add.reduceat(weighed, np.cumsum([0, *map(len, pieces[:-1])]))

    return vectors


def _prompt(model: Any) -> str:
    """Items and a user's words get the same one, so that they lie in one space."""
    prompts = {name.casefold(): prompt for name, prompt in model.prompts.items() if prompt}
    wanted = ("clustering", (model.default_prompt_name or "").casefold(), "document", "passage")
    return next((prompts[name] for name in wanted if name in prompts), "")


def _pieces(model: Any, prompt: str, text: str) -> list[str]:
    """Each is as long as the model can read, and ends with a sentence where it can."""
    from semantic_text_splitter import TextSplitter

    def tokens(piece: str) -> int:
        return len(model.tokenizer.encode(prompt + piece, verbose=False))

    if model.max_seq_length in (None, np.inf) or tokens(text) <= model.max_seq_length:
        return [text]
    return TextSplitter.from_callback(tokens, model.max_seq_length).chunks(text) or [""]


def _refuse_pickles(folder: Path) -> None:
    """`use_safetensors` binds only the transformer. Any other layer would fall back on its pickle."""
    listing = folder / "modules.json"
    for module in json.loads(listing.read_bytes()) if listing.is_file() else []:
        place = folder / module["path"]
        for pickle in place.rglob("pytorch_model.bin") if module["path"] else place.glob("pytorch_model.bin"):
            if not pickle.with_name("model.safetensors").is_file():
                raise InputError(
                    f"only weights in the safetensors format are read, and it has {pickle.name}."
                )
