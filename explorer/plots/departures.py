"""A user's groups beside the data's own, with the items that moved."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from explorer.analysis.departures import Departure
from explorer.core import counted
from explorer.data.items import Items
from explorer.plots import palette
from explorer.plots.galleries import item_tile
from explorer.plots.tables import card, swatch, tag

_MOST_CARDS, _MOST_PLACES, _MOST_TEXTS, _MOST_PICTURES = 24, 3, 3, 8


def departure_cards(found: Sequence[Departure], items: Items) -> Markup:
    """The groups in which most moved come first."""
    order = sorted(range(len(found)), key=lambda at: -found[at].moved)
    cards = (_card(found[at], palette.cluster_colour(at), items) for at in order[:_MOST_CARDS])
    more = f"{_MOST_CARDS} of {len(found):,} groups; the download has all." if order[_MOST_CARDS:] else ""
    return tag("div", *cards, class_="galleries departures") + tag("p", more, class_="muted")


def _card(one: Departure, colour: str, items: Items) -> Markup:
    counts = {"only-data": len(one.left), "both": one.shared, "only-yours": len(one.joined)}
    bar = (tag("i", class_=kind, style=f"flex:{count}") for kind, count in counts.items())
    words = f"{len(one.left):,} only the data's", f"{one.shared:,} in both", f"{len(one.joined):,} only yours"
    return card(
        swatch(colour, one.group),
        tag("p", f"Closest in the data: “{one.topic}”", class_="muted"),
        tag("div", *bar, class_="shares"),
        tag("div", *(tag("span", each) for each in words), class_="spread muted"),
        _moves(one.joined, [f"joined from “{name}”" for name in one.origins], items),
        _moves(one.left, [f"left for “{name}”" if name else "left" for name in one.destinations], items),
    )


def _moves(rows: np.ndarray, moves: list[str], items: Items) -> Markup:
    kinds, of_row, sizes = np.unique(moves, return_inverse=True, return_counts=True)
    most, parts = _MOST_TEXTS if items.has_texts and not items.has_pictures else _MOST_PICTURES, []
    largest = np.argsort(-sizes, kind="stable")
    for at in largest[:_MOST_PLACES]:
        tiles = (item_tile(items, items.ids[row]) for row in rows[of_row == at][:most])
        parts += [
            tag("h4", f"{counted(sizes[at], 'item')} {kinds[at]}"),
            tag("div", *tiles, class_="gallery"),
        ]
    if rest := int(sizes[largest[_MOST_PLACES:]].sum()):
        parts.append(tag("p", f"And {rest:,} more; see Download → Moved items.", class_="muted"))
    return Markup().join(parts)
