"""Items as small tiles, and the features behind a user's words."""

import io
from functools import lru_cache

import numpy as np
import pandas as pd
from markupsafe import Markup
from PIL import Image, ImageOps

from explorer.analysis.perception_inputs import PerceptionInputs
from explorer.core import counted
from explorer.data.items import Items
from explorer.data.pictures import data_uri
from explorer.perception.grouping import Grouping
from explorer.plots import palette
from explorer.plots.chart import Chart, bar_chart
from explorer.plots.tables import card, swatch, tag

_MOST_CARDS, _MOST_FEATURES, _MOST_TILES, _MOST_TEXTS = 30, 8, 24, 6
MOST_WORDS_IN_A_CHART = 6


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


def matching(items: Items, search: str) -> list[int]:
    """The rows of the items whose id or text has every word."""
    wanted = search.casefold().split()
    contents = (f"{item} {text}".casefold() for item, text in zip(items.ids, items.texts, strict=True))
    return [row for row, content in enumerate(contents) if all(word in content for word in wanted)]


def seed_words(grouping: Grouping, user: str, groups: list[str]) -> list[str]:
    """All that the user said of each of these groups."""
    table = grouping.seeds.table
    said = (
        table[table["user"] == user].groupby("group")["words"].unique() if "words" in table else pd.Series()
    )
    return ["; ".join(filter(None, said.get(group, ()))) for group in groups]


def group_galleries(items: Items, grouping: Grouping, user: str) -> Markup:
    """A card for each of the user's groups, with her seeds and then its surest members."""
    columns, cards = grouping.columns_of(user), []
    most = _MOST_TILES if items.has_pictures or not items.has_texts else _MOST_TEXTS
    for at, column in enumerate(columns[:_MOST_CARDS]):
        rows, seeded = np.flatnonzero(grouping.members[:, column]), grouping.seeded[:, column]
        scores = np.zeros(len(rows)) if grouping.scores is None else grouping.scores[rows, column]
        shown = rows[np.lexsort((-scores, ~seeded[rows]))][:most]
        tiles = (item_tile(items, grouping.items[row], "seed" if seeded[row] else "") for row in shown)
        name = swatch(palette.cluster_colour(at), grouping.groups["group"].iloc[column])
        count = tag("p", f"{len(shown):,} of {counted(len(rows), 'item')}; seeds are framed", class_="muted")
        cards.append(card(name, count, tag("div", *tiles, class_="gallery")))
    return tag("div", *cards, class_="galleries") + _more(len(columns), "groups")


def words_chart(weights: pd.DataFrame) -> Chart:
    facets = {
        f"“{word}”": [(str(name), w, f"{w:.2g}") for name, w in weight.nlargest(_MOST_FEATURES).items()]
        for word, weight in _by_word(weights, MOST_WORDS_IN_A_CHART).items()
    }
    return bar_chart(facets, "Weight", "Feature", max(weights["weight"].max(), 1e-300))


def _by_word(weights: pd.DataFrame, most: int) -> dict[object, pd.Series]:
    words = list(weights.drop_duplicates(["word", "feature"]).groupby("word", sort=False))[:most]
    return {word: rows.set_index("feature")["weight"] for word, rows in words}


def word_cards(data: PerceptionInputs, weights: pd.DataFrame) -> Markup:
    """For each word its heaviest features and, where they are pixels, all its weights as a picture."""
    cards = []
    for word, weight in _by_word(weights, _MOST_CARDS).items():
        largest = max(weight.max(), 1e-300)
        bars = (
            tag(
                "div",
                tag("span", name, class_="clipped"),
                tag("i", style=f"width:{100 * value / largest:.0f}%;background:{palette.SAME}"),
                tag("span", f"{value:.2g}"),
                title=f"{name}: weight {value:.4g}",
            )
            for name, value in weight.nlargest(_MOST_FEATURES).items()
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
