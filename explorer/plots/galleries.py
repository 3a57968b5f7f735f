"""A user's groups as pictures, texts or ids, and the features behind her words."""

import io
from functools import lru_cache

import numpy as np
import pandas as pd
from markupsafe import Markup
from PIL import Image, ImageOps

from explorer.analysis.perception_inputs import PerceptionInputs
from explorer.core import counted
from explorer.data.items import Items
from explorer.data.pictures import data_uri, picture_bytes
from explorer.perception.grouping import Grouping
from explorer.plots import palette
from explorer.plots.tables import card, swatch, tag

_MOST_PICTURES, _MOST_IDS, _MOST_TEXTS, _MOST_CARDS, _MOST_FEATURES = 200, 150, 40, 30, 8
_TILE_SIDE = 48
_KINDS = {"seed": "seed", "wrong": "wrong", "unscored": "in no true group"}


@lru_cache(maxsize=8192)
def square(picture: bytes | None, side: int) -> Image.Image:
    """The picture fitted into a clear square. Enlarged pixels stay sharp."""
    image = Image.open(io.BytesIO(picture)).convert("RGBA") if picture else Image.new("RGBA", (1, 1))
    resampling = Image.Resampling.NEAREST if max(image.size) <= side else Image.Resampling.BICUBIC
    return ImageOps.pad(image, (side, side), resampling)


def _tip(item: str, kind: str) -> str:
    return f"Item {item}, {_KINDS[kind]}" if kind else f"Item {item}"


def _tiles(items: Items, rows: np.ndarray, kinds: np.ndarray) -> tuple[list[Markup], str]:
    """Tiles, and the style of their parent. Pictures share one strip, since a browser loads each image on its own."""
    pictures, shown = (
        [items.pictures[row] for row in rows],
        [(items.ids[row], str(kinds[row])) for row in rows],
    )
    if not any(pictures):
        return [item_tile(items, item, kind) for item, kind in shown], ""
    tiles = [
        tag("i", role="img", title=_tip(item, kind), class_=kind, style=f"--at:{at}")
        for at, (item, kind) in enumerate(shown)
    ]
    side = min(_TILE_SIDE, max(Image.open(io.BytesIO(next(filter(None, pictures)))).size))
    strip = Image.fromarray(np.vstack([np.asarray(square(picture, side)) for picture in pictures]))
    return tiles, f"--last:{max(len(rows) - 1, 1)};background-image:url({data_uri(picture_bytes(strip))})"


def item_tile(items: Items, item: str, kind: str = "") -> Markup:
    """The item's picture, or else its text, or else its id."""
    tip = _tip(item, kind)
    if picture := items.thumbnail(item):
        return tag("img", src=data_uri(picture), alt=tip, title=tip, class_=kind)
    if text := items.text(item):
        return tag("span", text[:140], title=f"{tip}: {text[:500]}", class_=f"text {kind}")
    return tag("span", item[:60], title=tip, class_=kind)


def seed_words(grouping: Grouping, user: str, group: str) -> str:
    table = grouping.seeds.table
    if "words" not in table:
        return ""
    words = table.loc[(table["user"] == user) & (table["group"] == group), "words"]
    return "; ".join(filter(None, words.unique()))[:200]


def group_cards(data: PerceptionInputs, grouping: Grouping, user: str) -> Markup:
    """A card for each group: seeds first, then by score. With truth, wrong and unscored members are marked."""
    truth, seeds = data.truth_of(user), grouping.seeds.table
    most = _MOST_PICTURES if data.items.has_pictures else _MOST_TEXTS if data.items.has_texts else _MOST_IDS
    items, columns = pd.Index(grouping.items), np.flatnonzero(grouping.groups["user"] == user)
    scored = np.ones(len(items), bool) if truth is None else items.isin(truth["item"])

    def gallery(name: str, colour: str, inside: np.ndarray, scores: np.ndarray, about: str) -> Markup:
        seeded = items.isin(seeds.loc[(seeds["user"] == user) & (seeds["group"] == name), "item"])
        wrong = np.zeros(len(items), bool)
        if truth is not None and (truth["group"] == name).any():
            wrong = inside & scored & ~items.isin(truth.loc[truth["group"] == name, "item"])
        kinds = np.select([seeded, wrong, ~scored], ["seed", "wrong", "unscored"], "")
        rows = np.lexsort((-scores, ~seeded))
        rows = rows[inside[rows]]
        tiles, sheet = _tiles(data.items, rows[:most], kinds)
        size = counted(len(rows), "item") + (f", {wrong.sum():,} wrong" if wrong.any() else "")
        size += f", {unscored:,} unscored" if (unscored := (inside & ~scored).sum()) else ""
        rest = tag("span", f"{len(rows) - most:,} more") if len(rows) > most else ""
        return card(
            swatch(colour, name),
            tag("div", tag("b", f"“{about}” · ") if about else "", size, class_="muted"),
            tag("div", *tiles, rest, class_="gallery", tabindex=0, style=sheet),
        )

    cards, even = [], np.zeros(len(items))
    for index, column in enumerate(columns[:_MOST_CARDS]):
        name = grouping.groups["group"].iloc[column]
        scores = even if grouping.scores is None else grouping.scores[:, column]
        words = seed_words(grouping, user, name)
        cards.append(gallery(name, palette.cluster_colour(index), grouping.members[:, column], scores, words))
    if (outside := grouping.members[:, columns].sum(axis=1) == 0).any():
        cards.append(gallery("In no group", palette.OUTLIER, outside, even, ""))
    return tag("div", *cards, class_="galleries") + _more(len(columns), "groups")


def gallery_legend(with_truth: bool) -> Markup:
    kinds = list(_KINDS) if with_truth else ["seed"]
    return tag("div", *(tag("span", _KINDS[kind], class_=kind) for kind in kinds), class_="gallery key")


def word_cards(data: PerceptionInputs, weights: pd.DataFrame) -> Markup:
    """For each word its heaviest features and, where they are pixels, all its weights as a picture."""
    cards = []
    for word, rows in list(weights.groupby("word", sort=False))[:_MOST_CARDS]:
        weight = rows.set_index("feature")["weight"]
        weight, largest = weight[~weight.index.duplicated()], max(weight.max(), 1e-300)
        bars = (
            tag(
                "div",
                tag("span", name, class_="clipped"),
                tag("i", style=f"width:{100 * value / largest:.0f}%;background:{palette.SAME}"),
                tag("span", f"{value:.2g}"),
                title=f"{name}: weight {value:.4g}",
            )
            for name, value in weight[weight.nlargest(_MOST_FEATURES).index].items()
        )
        picture: object = ""
        if data.pixels_across:
            pixels = (
                tag(
                    "i",
                    style=f"background:{palette.shade(value / largest)}",
                    title=f"{name}: weight {value:.4g}",
                )
                for name, value in weight.reindex(data.features.names, fill_value=0).items()
            )
            picture = tag("div", *pixels, class_="pixels", style=f"--across:{data.pixels_across}")
        cards.append(card(f"“{word}”", tag("div", picture, tag("div", *bars, class_="bars"), class_="word")))
    return tag("div", *cards, class_="galleries words") + _more(weights["word"].nunique(), "words")


def _more(count: int, what: str) -> Markup:
    if count <= _MOST_CARDS:
        return Markup()
    return tag("p", f"The first {_MOST_CARDS} of {count:,} {what}; the download has all.", class_="muted")
