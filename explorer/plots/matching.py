"""Record matching as HTML: the doubtful pairs side by side, and how large the groups are."""

import re

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.findings import alone
from explorer.crowd import Clustering
from explorer.plots import palette
from explorer.plots.tables import card, swatch, table, tag
from explorer.plots.trust import ItemTiles

_MOST_LETTERS, _LARGEST_SIZE = 600, 8
_WORD = re.compile(r"(\w+(?:[.,]\d+)?)")


def pair_list(pairs: pd.DataFrame, item_tiles: ItemTiles) -> Markup:
    """A line for each row of `match_probabilities`."""
    if pairs.empty:
        return Markup()
    rows = (
        [
            _record(pair["item_a"], pair["item_b"], item_tiles),
            _record(pair["item_b"], pair["item_a"], item_tiles),
            _votes(pair),
            tag("b", _percent(pair["probability"])),
            "joined" if pair["together"] else "kept apart",
        ]
        for pair in pairs.to_dict("records")
    )
    return tag("div", table(["One", "The other", "Votes", "Chance of a match", "Now"], rows), class_="pairs")


def _votes(pair: dict) -> Markup:
    if pd.notna(pair.get("grade")):
        return tag("div", f"graded {pair['grade']:.2f}")
    same = tag("div", swatch(palette.SAME, f"{pair['said_same']:,} same"))
    return same + tag("div", swatch(palette.DIFFERENT, f"{pair['said_different']:,} different"))


def sizes_card(clustering: Clustering) -> Markup:
    """How many clusters there are of each size."""
    sizes, single = clustering.sizes, int(alone(clustering).sum())
    classes = np.minimum(sizes, _LARGEST_SIZE)
    rows = [["Alone", "–", f"{single:,}"]]
    for size in np.unique(classes[classes > 1]):
        chosen = sizes[classes == size]
        name = f"{size} or more" if chosen.max() > size else str(size)
        rows.append([name, f"{len(chosen):,}", f"{chosen.sum():,}"])
    return card("Sizes", table(["Size", "Clusters", "Items"], rows))


def _record(item: str, other: str, item_tiles: ItemTiles) -> Markup:
    text, other_text = item_tiles.items.text(item), item_tiles.items.text(other)
    picture = tag("div", item_tiles.draw(item), class_="gallery photos") if item_tiles.source(item) else ""
    words = tag("p", _marked(text, other_text)) if text else ""
    name = tag("p", item[-60:], class_="muted" if text or picture else "")
    return tag("div", picture, tag("div", words, name), class_="record")


def _marked(text: str, other: str) -> Markup:
    """The text, with the words that the other one lacks marked."""
    shared = set(_WORD.findall(other.casefold()))
    parts = _WORD.split(text[:_MOST_LETTERS])  # words are at the odd places
    marked = (
        tag("mark", part) if other and place % 2 and part.casefold() not in shared else part
        for place, part in enumerate(parts)
    )
    return Markup().join(marked) + ("…" if len(text) > _MOST_LETTERS else "")


def _percent(chance: float) -> str:
    if np.isnan(chance):
        return "–"
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
