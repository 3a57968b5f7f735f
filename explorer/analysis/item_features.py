"""The features that a page's uploads give, for use beside answers."""

from collections.abc import Mapping, Sequence

from explorer.core import InputError, Progress
from explorer.data import Features, Items
from explorer.data.pictures import rows_of, spelled_like
from explorer.encoders.encoding import encode

UNSEEN = "none"
"""The encoder that does not look at the items."""


def gathered(ids: Sequence[str], listed: Items | None, images: Mapping[str, bytes]) -> Items:
    """The items in `ids` or `listed`, with their texts and pictures. Without a list, each other picture is one too."""
    if listed is not None:
        return listed.select(list(dict.fromkeys([*ids, *listed.ids]))).with_pictures(images)
    names = list(images)
    used = set(rows_of(ids, names).tolist())
    unasked = spelled_like(ids, [name for row, name in enumerate(names) if row not in used], names)
    return Items(list(dict.fromkeys([*ids, *unasked]))).with_pictures(images)


def described(items: Items, encoder: str, progress: Progress) -> Features:
    """Of the items that have something to look at."""
    contents = items.texts if items.has_texts else items.pictures
    kept = [item for item, content in zip(items.ids, contents, strict=True) if content]
    if len(kept) < 2:
        raise InputError(
            "There is nothing to look at. Upload the items' images, or an items file with texts."
        )
    return encode(items.select(kept), encoder, progress)
