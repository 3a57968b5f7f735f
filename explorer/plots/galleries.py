"""Items as small tiles, and the features behind a user's words."""

import io
from functools import lru_cache

import pandas as pd
from markupsafe import Markup
from PIL import Image, ImageOps

from explorer.analysis.perception_inputs import PerceptionInputs
from explorer.data.items import Items
from explorer.data.pictures import data_uri
from explorer.perception.grouping import Grouping
from explorer.plots import palette
from explorer.plots.tables import card, tag

_MOST_CARDS, _MOST_FEATURES = 30, 8


@lru_cache(maxsize=8192)
def square(picture: bytes | None, side: int) -> Image.Image:
    """The picture fitted into a clear square. Enlarged pixels stay sharp."""
    image = Image.open(io.BytesIO(picture)).convert("RGBA") if picture else Image.new("RGBA", (1, 1))
    resampling = Image.Resampling.NEAREST if max(image.size) <= side else Image.Resampling.BICUBIC
    return ImageOps.pad(image, (side, side), resampling)


def item_tile(items: Items, item: str, kind: str = "") -> Markup:
    """The item's picture, or else its text, or else its id."""
    tip = f"Item {item}, {kind}" if kind else f"Item {item}"
    if picture := items.thumbnail(item):
        return tag("img", src=data_uri(picture), alt=tip, title=tip, class_=kind)
    if text := items.text(item):
        return tag("span", text[:140], title=f"{tip}: {text[:500]}", class_=f"text {kind}")
    return tag("span", item[:60], title=tip, class_=kind)


def seed_words(grouping: Grouping, user: str, groups: list[str]) -> list[str]:
    """All that the user said of each of these groups."""
    table = grouping.seeds.table
    said = (
        table[table["user"] == user].groupby("group")["words"].unique() if "words" in table else pd.Series()
    )
    return ["; ".join(filter(None, said.get(group, ()))) for group in groups]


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
