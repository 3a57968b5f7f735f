"""A vision model from transformers, which sees the whole picture."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

RECIPE = "the whole picture, stretched to the model's size"
BATCH = 4


def cost(picture: bytes) -> int:
    return 1


def load(folder: Path) -> Callable[[Sequence[bytes]], np.ndarray]:
    import torch
    from transformers import AutoImageProcessor, AutoModel

    options = {"trust_remote_code": False, "local_files_only": True}
    prepare = AutoImageProcessor.from_pretrained(folder, **options)
    model, loading = AutoModel.from_pretrained(
        folder, use_safetensors=True, output_loading_info=True, **options
    )
    vision = getattr(model, "vision_model", model).eval()
    # Processors state their size in several ways, and most reach it by cropping.
    height, width = prepare(Image.new("RGB", (64, 64)), return_tensors="pt")["pixel_values"].shape[-2:]

    def vectors(pictures: Sequence[bytes]) -> np.ndarray:
        whole = [_on_white(picture).resize((width, height)) for picture in pictures]
        pixels = prepare(whole, do_resize=False, do_center_crop=False, return_tensors="pt")["pixel_values"]
        with torch.inference_mode():
            output = vision(pixel_values=pixels.to(vision.dtype))
        # A classifier's checkpoint lacks the pooling layer, which would then be random.
        summary = output.last_hidden_state[:, 0] if loading["missing_keys"] else output.pooler_output
        return np.asarray(summary.flatten(1).float())

    return vectors


def _on_white(picture: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(picture)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
