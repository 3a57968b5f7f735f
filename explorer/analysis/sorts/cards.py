"""A sort's items as people saw them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from explorer.core import InputError
from explorer.data import Items
from explorer.data.cells import listed

_LONGEST_TEXT, _PICTURE_SIDE = 120, 96


@dataclass(frozen=True, eq=False)
class Cards:
    """Each tuple has an entry for each of the `items`."""

    items: Items

    @classmethod
    def of(
        cls, ids: Sequence[str], items: Items | None = None, images: Mapping[str, bytes] | None = None
    ) -> "Cards":
        known = items or Items([])
        own = {item: picture for item, picture in zip(known.ids, known.pictures, strict=True) if picture}
        return cls(known.select(ids).with_pictures(own).with_pictures(images or {}))

    @cached_property
    def bare(self) -> list[str]:
        """The ids of those with neither a text nor a picture."""
        cards = zip(self.items.ids, self.items.texts, self.items.pictures, strict=True)
        return [item for item, text, picture in cards if not text and not picture]

    @cached_property
    def captions(self) -> tuple[str, ...]:
        """The text, or else the id. Cards of one text are told apart by their ids."""
        texts = [" ".join(text.split()) for text in self.items.texts]
        texts = [text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…" for text in texts]
        times = Counter(texts)
        return tuple(
            item if not text else text if times[text] == 1 else f"{text} ({item})"
            for item, text in zip(self.items.ids, texts, strict=True)
        )

    @cached_property
    def pictures(self) -> tuple[bytes | None, ...]:
        return tuple(self.items.thumbnail(item, _PICTURE_SIDE) for item in self.items.ids)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """What is written on each card. A picture needs no id beside it."""
        cards = zip(self.captions, self.items.texts, self.items.pictures, strict=True)
        return tuple("" if picture and not text else caption for caption, text, picture in cards)


def check_cards(items: Items, ids: Sequence[str]) -> Items:
    """Refuse items that are another study's. A picture may find its card without having the same id."""
    if set(items.ids).isdisjoint(ids) and not Cards.of(ids, items).items.has_pictures:
        raise InputError(
            f"These items are none of the cards. They are {listed([*items.ids], 3)}, and the sorts have "
            f"{listed([*ids], 3)}."
        )
    return items
