"""Pictures as PNG or JPEG bytes: making them, shrinking them, and finding one by name."""

import io
import posixpath
import re
import unicodedata
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Generic, TypeVar
from urllib.parse import unquote

import numpy as np
import pandas as pd
from PIL import Image

PICTURE_SIDE = 512
"""Pixels on the longer side: enough for a vision model, and to look at closely."""
THUMBNAIL_SIDE = 128
_DEEPEST_PATH = 8
_PICTURE_NAME = re.compile(r"\.(jpe?g|jfif|png|gif|webp|avif|heic|bmp|tiff?)(\?\S*)?$", re.IGNORECASE)
Found = TypeVar("Found", bytes, str)


def is_picture_name(name: str) -> bool:
    return _PICTURE_NAME.search(name) is not None


def without_picture_extension(name: str) -> str:
    return _PICTURE_NAME.sub(r"\2", name)  # an address's query may be all that tells it from another


def is_document_name(name: str) -> bool:
    return name.lower().endswith((".txt", ".md"))


def picture_bytes(image: Image.Image, file_format: str = "PNG") -> bytes:
    file = io.BytesIO()
    image.save(file, file_format, quality=80)
    return file.getvalue()


class Picture(bytes):
    """A PNG or JPEG file that keeps its thumbnails, so that they go wherever it goes, and no further."""

    def thumbnail(self, side: int = THUMBNAIL_SIDE) -> bytes:
        """At no more than `side` pixels. A picture that is small enough, or unreadable, is its own thumbnail."""
        if side not in self._thumbnails:
            self._thumbnails[side] = _shrunk(self, side)
        return self._thumbnails[side] or self

    @cached_property
    def _thumbnails(self) -> dict[int, bytes | None]:
        return {}


def _shrunk(picture: bytes, side: int) -> bytes | None:
    with suppress(OSError), Image.open(io.BytesIO(picture)) as image:
        if max(image.size) > side:
            image.thumbnail((side, side), reducing_gap=1)
            return picture_bytes(image, "JPEG" if image.format == "JPEG" else "PNG")
    return None


def rows_of(wanted: Sequence[str], ids: Sequence[str]) -> np.ndarray:
    """Each wanted id's position among `ids`, or -1. Files' paths may lack their extension or first folders."""
    index = pd.Index(list(ids), dtype=object)
    rows = index.get_indexer(pd.Index(list(wanted), dtype=object))
    if (rows < 0).any() and len(ids) and (is_picture_name(ids[0]) or is_document_name(ids[0])):
        find = PictureFinder({path: path for path in ids}).find
        for at in np.flatnonzero(rows < 0).tolist():
            found = find(wanted[at])
            # Two folders may each have a 1.jpg.
            if found and all(a == b for a, b in zip(_folders(found), _folders(wanted[at]), strict=False)):
                rows[at] = index.get_indexer(pd.Index([found]))[0]
    return rows


def spelled_like(asked: Sequence[str], ids: Sequence[str], files: Iterable[str]) -> list[str]:
    """`ids`, with the names of `files` cut short as the asked items' are, so that an item has one id all along."""
    files = list(files)
    found = [(item, files[row]) for item, row in zip(asked, rows_of(asked, files), strict=True) if row >= 0]
    if not found or any(is_picture_name(item) or is_document_name(item) for item, _ in found):
        return list(ids)
    depth = max(item.count("/") for item, _ in found) + 1
    short = {file: "/".join(file.rpartition(".")[0].split("/")[-depth:]) or file for file in files}
    uses, named = Counter(short.values()), {file: item for item, file in found}
    short = {
        file: name
        for file, name in short.items()
        if uses[name] == 1 and (is_picture_name(file) or is_document_name(file))
    }
    return [named.get(item) or short.get(item, item) for item in ids]


def data_uri(picture: bytes) -> str:
    """The picture as the `src` of an HTML image."""
    return f"data:image/{'png' if picture[1:4] == b'PNG' else 'jpeg'};base64,{b64encode(picture).decode()}"


class PictureFinder(Generic[Found]):
    """Finds a picture by its name, with or without the extension, or by a path or address that ends in it.

    Accents match whether composed or decomposed, and letter case counts only where it tells two pictures
    apart. A name that fits two pictures finds neither. No file is opened.
    """

    def __init__(self, pictures: Mapping[str, Found]) -> None:
        self._pictures: Mapping[str, Found] = pictures
        self._by_ending: dict[str, Found | None] = {}
        self._by_folded_ending: dict[str, Found | None] = {}
        for name, picture in pictures.items():
            keys = {key for ending in _endings(name) for key in (ending, posixpath.splitext(ending)[0])}
            for key in keys:
                self._by_ending[key] = None if key in self._by_ending else picture
            for key in {key.casefold() for key in keys}:
                self._by_folded_ending[key] = None if key in self._by_folded_ending else picture

    def find(self, reference: str) -> Found | None:
        if reference in self._pictures:
            return self._pictures[reference]
        if "://" in reference:
            reference = unquote(reference.partition("?")[0])
        for ending in _endings(reference):
            if picture := self._by_ending.get(ending) or self._by_folded_ending.get(ending.casefold()):
                return picture
        return None


def _endings(path: str) -> list[str]:
    """`a/b/c` gives `a/b/c`, `b/c` and `c`."""
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")[-_DEEPEST_PATH:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _folders(path: str) -> list[str]:
    """From the innermost outwards."""
    return _endings(path)[0].casefold().split("/")[-2::-1] if _endings(path)[1:] else []
