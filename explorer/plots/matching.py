"""Record matching as HTML: the doubtful pairs side by side, and how large the groups are."""

import json
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.findings import alone
from explorer.analysis.own_judgement import SAID, pair_key
from explorer.crowd import Clustering
from explorer.data.pictures import data_uri
from explorer.plots import palette
from explorer.plots.tables import card, swatch, table, tag
from explorer.plots.trust import ItemTiles

_MOST_LETTERS, _LARGEST_SIZE = 600, 8
_WORD = re.compile(r"(\w+(?:[.,]\d+)?)")


def pair_list(pairs: pd.DataFrame, item_tiles: ItemTiles, verdicts: Mapping[str, str]) -> Markup:
    """A line for each row of `match_probabilities`. `verdicts` are the user's, by `pair_key`."""
    if pairs.empty:
        return Markup()
    rows = (
        [
            _record(pair["item_a"], pair["item_b"], item_tiles),
            _record(pair["item_b"], pair["item_a"], item_tiles),
            _votes(pair),
            tag("b", _percent(pair["probability"])),
            "joined" if pair["together"] else "kept apart",
            _buttons(pair["item_a"], pair["item_b"], verdicts.get(pair_key(pair["item_a"], pair["item_b"]))),
        ]
        for pair in pairs.to_dict("records")
    )
    header = ["One", "The other", "Votes", "Chance of a match", "Now", "Your verdict"]
    return tag("div", table(header, rows), class_="pairs")


def question_card(one: str, other: str, item_tiles: ItemTiles) -> Markup:
    """Two items at full size, and the buttons with their keys."""
    sides = tag("div", _large(one, item_tiles), _large(other, item_tiles), class_="sides")
    return tag("div", sides, _buttons(one, other, None, keys=True), class_="question")


def _large(item: str, item_tiles: ItemTiles) -> Markup:
    picture, text = item_tiles.items.picture(item), item_tiles.items.text(item)
    source = data_uri(picture) if picture else item_tiles.source(item)
    image = tag("img", src=source, alt=item[-60:], referrerpolicy="no-referrer") if source else ""
    name = tag("p", item[-60:], class_="muted" if text or source else "words")
    return tag("div", image, tag("p", text, class_="words") if text else "", name, tabindex=0)


def _buttons(one: str, other: str, chosen: str | None, keys: bool = False) -> Markup:
    buttons = (
        tag(
            "button",
            said.title(),
            tag("kbd", said[0].upper(), aria_hidden="true") if keys else "",
            value=said,
            aria_pressed=str(said == chosen).lower(),
            **({"aria_keyshortcuts": said[0].upper()} if keys else {}),
        )
        for said in SAID
    )
    return tag("div", *buttons, class_="verdicts", data_pair=json.dumps([one, other]))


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
