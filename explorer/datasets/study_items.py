"""Items for a live study: two built-in sets that work offline, and the host's own."""

import colorsys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from unicodedata import normalize

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from explorer.collect.records import MAX_STUDY_ITEMS, StudyItems
from explorer.core import InputError, check_probability, check_seed, check_whole, counted
from explorer.data import Items
from explorer.data.pictures import picture_bytes

_SIDE = 192
_DIGITS = (3, 8, 5, 9, 7, 1, 4, 2, 6, 0)  # those that are most alike come first
_SHAPES = {
    "triangle": (3, 1.0),
    "square": (4, 1.0),
    "star": (5, 0.5),
    "disc": (40, 1.0),
    "cross": (4, 0.35),
    "sun": (9, 0.6),
}


def make_digit_items(n: int = 36, k: int = 3, seed: int = 0) -> StudyItems:
    """Handwritten digits of k kinds (UCI; Alpaydin and Kaynak), as shipped in scikit-learn."""
    from sklearn.datasets import load_digits

    digits, (rng, kinds) = load_digits(), _kinds(n, k, len(_DIGITS), seed)
    if n > 170 * k:
        raise InputError(
            f"There are only 170 pictures of each digit, so at most {170 * k:,} items of {k} kinds."
        )
    pools = [list(rng.permutation(np.flatnonzero(digits.target == digit))) for digit in _DIGITS[:k]]
    pixels = (255 - digits.images[pools[kind].pop()] * 255 / 16 for kind in kinds)
    pictures = [
        Image.fromarray(p.astype(np.uint8)).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC) for p in pixels
    ]
    return _numbered(pictures, [f"digit {_DIGITS[kind]}" for kind in kinds])


def make_shape_items(n: int = 36, k: int = 3, difficulty: float = 0.4, seed: int = 0) -> StudyItems:
    """Generated shapes of k kinds. `difficulty`, from 0 to 1, bends their outlines and frees colour from kind."""
    rng, kinds = _kinds(n, k, len(_SHAPES), seed)
    check_probability("The difficulty", difficulty)
    angles, pictures = np.linspace(0, 2 * np.pi, 180, endpoint=False), []
    for kind in kinds:
        # Blending with another kind makes some items truly ambiguous, as real ones are.
        blend = 0.55 * difficulty * rng.random()
        own, other = (_outline(*list(_SHAPES.values())[each], angles) for each in (kind, rng.integers(k)))
        waves = sum(rng.normal() / m * np.cos(m * angles + rng.uniform(0, 7)) for m in range(2, 9))
        radius = ((1 - blend) * own + blend * other) * np.exp(0.2 * difficulty * waves)
        points = radius / radius.max() * rng.uniform(0.7, 0.94) * np.exp(1j * (angles + rng.uniform(0, 7)))
        colour = colorsys.hls_to_rgb((kind / k + 1.5 * difficulty * rng.uniform(-0.5, 0.5)) % 1, 0.45, 0.6)
        picture = Image.new("RGB", (2 * _SIDE, 2 * _SIDE), "white")
        corners = [(_SIDE * (1 + z.real), _SIDE * (1 + z.imag)) for z in points]
        ImageDraw.Draw(picture).polygon(corners, fill=tuple(int(255 * part) for part in colour))
        pictures.append(picture.reduce(2))
    return _numbered(pictures, [list(_SHAPES)[kind] for kind in kinds])


def items_from_uploads(
    images: Mapping[str, bytes] | None = None,
    table: Items | pd.DataFrame | None = None,
    truth: pd.Series | None = None,
) -> StudyItems:
    """Items from `read_images` and `read_items`, either or both, labelled from `read_truth`."""
    if truth is not None and truth.index.nlevels > 1:
        raise InputError("A live study needs the truth as item,label, and this one lists pairs.")
    if table is not None:
        items = (table if isinstance(table, Items) else Items.from_table(table)).with_pictures(images or {})
        if not (images or items.has_pictures or any(items.paths)):
            items = replace(items, texts=[items.text(item) or item for item in items.ids])
        elif blank := [item for item in items.ids if not (items.text(item) or items.picture(item))]:
            raise InputError(
                f"No image was uploaded for {counted(len(blank), 'item')}, such as {blank[0]!r}."
            )
    elif images:
        items = _named_as_in(truth, Items.from_pictures(images))
    else:
        raise InputError("Upload images, or an items file with texts.")
    if truth is None:
        return StudyItems.of(items)
    labelled = StudyItems.of(replace(items, notes=(*items.notes, *truth.attrs.get("notes", ()))), truth)
    if len(truth) and len(items) and not any(labelled.labels):
        raise InputError(
            f"The truth names none of the items: it has {truth.index[0]!r}, they have {items.ids[0]!r}."
        )
    return labelled


def _named_as_in(truth: pd.Series | None, items: Items) -> Items:
    """The truth may name pictures without their extensions, or encode accents otherwise. The ids follow it."""
    spelling = {} if truth is None else {normalize("NFC", str(item)): str(item) for item in truth.index}
    stems = [PurePosixPath(name).stem for name in items.ids]
    for names in (items.ids, stems):
        keys = [normalize("NFC", name) for name in names]
        if len(set(keys)) == len(keys) and any(key in spelling for key in keys):
            return replace(items, ids=[spelling.get(key, key) for key in keys])
    return items


def _kinds(n: int, k: int, most: int, seed: int) -> tuple[np.random.Generator, np.ndarray]:
    check_whole("The number of kinds", k, 1, most)
    check_whole("The number of items", n, max(3, k), MAX_STUDY_ITEMS)
    rng = np.random.default_rng(check_seed(seed))
    return rng, rng.permutation(np.arange(n) % k)


def _outline(corners: int, waist: float, angles: np.ndarray) -> np.ndarray:
    """The radius of a regular polygon whose sides are pinched in to `waist` at their middles."""
    half = np.pi / corners
    from_corner, inner = np.abs((angles + half) % (2 * half) - half), waist * np.cos(half)
    return inner * np.sin(half) / (np.sin(from_corner) + inner * np.sin(half - from_corner))


def _numbered(pictures: Sequence[Image.Image], labels: Sequence[str]) -> StudyItems:
    ids = [f"item{number:03}" for number in range(1, len(pictures) + 1)]
    return StudyItems(
        ids, pictures=[picture_bytes(each.quantize(32)) for each in pictures], labels=tuple(labels)
    )
