"""The things being grouped, as people see them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from explorer.core import InputError, counted
from explorer.data.pictures import THUMBNAIL_SIDE, Picture, PictureFinder, picture_bytes


@dataclass(frozen=True, repr=False)
class Items:
    """Items with an id, and perhaps a text and a picture. It cannot be changed.

    Parameters
    ----------
    ids : sequence of str
        A different id for each item.
    texts : sequence of str, optional
        A text for each item, or "".
    pictures : sequence of bytes or None, optional
        A PNG or JPEG file for each item, or None.
    paths : sequence of str, optional
        Each picture's path or web address as the items file gave it, or "". It is never opened.
    notes : sequence of str, optional
        What was assumed or left out in reading the items.

    Attributes
    ----------
    ids, texts, pictures, paths : tuple
        One entry for each item, also where the argument was left out.

    Examples
    --------
    >>> items = Items(["a", "b"], texts=["A cat", ""])
    >>> items
    Items(2 items, 1 text, 0 pictures)
    >>> items.select(["c", "a"]).texts
    ('', 'A cat')
    """

    ids: Sequence[str]
    texts: Sequence[str] = ()
    pictures: Sequence[bytes | None] = ()
    paths: Sequence[str] = ()
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        ids = tuple(map(str, self.ids))
        if len(set(ids)) < len(ids):
            repeated = Counter(ids).most_common(1)[0][0]
            raise InputError(f"Every item needs an id of its own, and {repeated!r} is used more than once.")
        object.__setattr__(self, "ids", ids)
        object.__setattr__(self, "notes", tuple(self.notes))
        pictures = [each if isinstance(each, Picture | None) else Picture(each) for each in self.pictures]
        object.__setattr__(self, "pictures", pictures)
        for name, blank in (("texts", ""), ("pictures", None), ("paths", "")):
            values = tuple(getattr(self, name)) or (blank,) * len(ids)
            if len(values) != len(ids):
                raise InputError(f"The number of {name} is {len(values):,}, for {counted(len(ids), 'item')}.")
            object.__setattr__(self, name, values)

    @staticmethod
    def from_table(table: pd.DataFrame, pictures: Mapping[str, bytes] | None = None) -> "Items":
        """Make items from the rows of a table.

        Parameters
        ----------
        table : DataFrame
            Indexed by id, with the optional columns `text` and `image`, as `read_items` gives it.
        pictures : mapping of str to bytes, optional
            Pictures by file name, which are matched as in `with_pictures`.

        Returns
        -------
        Items
            In the table's order, with the table's notes.
        """
        cells = table.reindex(columns=["text", "image"]).astype(object).fillna("").astype(str)
        texts, paths, notes = cells["text"].tolist(), cells["image"].tolist(), table.attrs.get("notes", ())
        return Items(table.index.tolist(), texts, paths=paths, notes=notes).with_pictures(pictures or {})

    @staticmethod
    def from_pictures(pictures: Mapping[str, bytes]) -> "Items":
        """An item for each PNG or JPEG file, with its name as the id."""
        return Items(list(pictures), pictures=list(pictures.values()), notes=getattr(pictures, "notes", ()))

    @staticmethod
    def from_pixels(ids: Sequence[str], pixels: Iterable[np.ndarray], ink: bool = False) -> "Items":
        """Items whose pictures are grey, RGB or RGBA arrays, of whole numbers to 255 or floats to 1.

        With `ink`, a grey level is the amount of black ink on a clear ground, not brightness.
        """
        return Items(ids, pictures=[_png(np.asarray(levels), ink) for levels in pixels])

    def with_pictures(self, pictures: Mapping[str, bytes]) -> "Items":
        """Give each item the picture that its path names, or else its id.

        The extension, the folders before the name, letter case and Unicode normal form need not agree.
        A name that fits two pictures finds neither.
        """
        notes = (*self.notes, *getattr(pictures, "notes", ()))
        if not pictures:
            return replace(self, notes=notes)
        find = PictureFinder(pictures).find
        rows = zip(self.paths, self.ids, self.pictures, strict=True)
        return replace(
            self,
            pictures=[(path and find(path)) or find(item) or old for path, item, old in rows],
            notes=notes,
        )

    def select(self, ids: Sequence[str]) -> "Items":
        """These items, in this order. An unknown id becomes an item with no text or picture."""
        paths = [self._of(item, self.paths, "") for item in ids]
        return Items(ids, list(map(self.text, ids)), list(map(self.picture, ids)), paths, self.notes)

    def text(self, item: str) -> str:
        """Look up an item's text.

        Parameters
        ----------
        item : str
            The id.

        Returns
        -------
        str
            Empty if there is no text, or no such item.
        """
        return self._of(item, self.texts, "")

    def picture(self, item: str) -> bytes | None:
        """Look up an item's picture, as large as it is kept.

        Parameters
        ----------
        item : str
            The id.

        Returns
        -------
        bytes or None
            A PNG or JPEG file, or None if there is no picture, or no such item.
        """
        return self._of(item, self.pictures, None)

    def thumbnail(self, item: str, side: int = THUMBNAIL_SIDE) -> bytes | None:
        """The item's picture at no more than `side` pixels a side, made once; None if it has none."""
        picture = self._of(item, self.pictures, None)
        return picture.thumbnail(side) if picture else None

    def address(self, item: str) -> str:
        """Look up where an item's picture is on the web.

        Parameters
        ----------
        item : str
            The id.

        Returns
        -------
        str
            The item's path, or without one its id, if that is an http(s) address. Otherwise empty.
        """
        path = self._of(item, self.paths, "") or item
        return path if path.lower().startswith(("http://", "https://")) else ""

    def to_frame(self) -> pd.DataFrame:
        """Lay the items out as `read_items` does.

        Returns
        -------
        DataFrame
            Indexed by `item`, with the columns `image` (the paths) and `text` where any item has one.
        """
        columns = {
            name: values for name, values in (("image", self.paths), ("text", self.texts)) if any(values)
        }
        return pd.DataFrame(columns, index=pd.Index(self.ids, name="item"))

    @cached_property
    def has_texts(self) -> bool:
        """Whether any item has a text."""
        return any(self.texts)

    @cached_property
    def has_pictures(self) -> bool:
        """Whether any item has a picture."""
        return any(self.pictures)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        counts = {
            "item": len(self),
            "text": sum(map(bool, self.texts)),
            "picture": sum(map(bool, self.pictures)),
        }
        return f"{type(self).__name__}({', '.join(counted(count, noun) for noun, count in counts.items())})"

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.ids)}

    def _of(self, item: str, values: Sequence[Any], blank: Any) -> Any:
        return values[self._rows[item]] if item in self._rows else blank


def as_items(items: Items | pd.DataFrame) -> Items:
    """Items as they are, or made from the table of `read_items`. Of rows with one id, the first counts."""
    return items if isinstance(items, Items) else Items.from_table(items[~items.index.duplicated()])


def _png(levels: np.ndarray, ink: bool) -> bytes:
    if levels.ndim < 2 or levels.shape[2:] not in ((), (3,), (4,)) or not levels.size:
        raise InputError(
            f"A picture's shape is (height, width) or (height, width, 3 or 4), not {levels.shape}."
        )
    white = 255 if np.issubdtype(levels.dtype, np.integer) else 1
    if not (levels.min() >= 0 and levels.max() <= white):
        raise InputError("Pixels must be whole numbers from 0 to 255, or floats from 0 to 1.")
    levels = np.round(levels * (255 / white)).astype(np.uint8)
    if ink and levels.ndim == 2:
        levels = np.dstack([np.zeros_like(levels), levels])
    return picture_bytes(Image.fromarray(levels))
