"""Where a file's new items were placed."""

import pandas as pd
from markupsafe import Markup

from explorer.core import counted
from explorer.data.items import Items
from explorer.plots.galleries import item_tile
from explorer.plots.tables import tag

_MOST_GROUPS, _MOST_TEXTS, _MOST_PICTURES = 100, 3, 8


def placed_summary(table: pd.DataFrame, name: str) -> Markup:
    """`table` is what a result's `place` gives. An item that fits no group has no confidence."""
    unfit = int(table["confidence"].isna().sum())
    marked = f"{unfit:,} {'fits' if unfit == 1 else 'fit'} no group" if unfit else "all fit a group"
    title = tag("b", f"{counted(len(table), 'new item')} in {name}: {marked}.")
    return tag("p", title, " The old items stay where they are.")


def placed_groups(table: pd.DataFrame, items: Items) -> Markup:
    """Those that fit no group, then each group's surest new items, by the number that it got."""
    fits = table["confidence"].notna()
    groups = table[fits].sort_values("confidence", ascending=False).groupby(table.columns[1], sort=False)
    ranked = sorted(groups, key=lambda group: -len(group[1]))
    most = _MOST_TEXTS if items.has_texts and not items.has_pictures else _MOST_PICTURES

    def line(name: object, rows: pd.DataFrame, most: int, look: str = "") -> Markup:
        tiles = tag("div", *(item_tile(items, item) for item in rows["item"][:most]), class_="gallery")
        return tag(
            "tr", tag("th", name, scope="row", class_=look), tag("td", f"+{len(rows):,}"), tag("td", tiles)
        )

    lines = [] if fits.all() else [line("Fit no group", table[~fits], 3 * most, "warning")]
    lines += [line(name, rows, most) for name, rows in ranked[:_MOST_GROUPS]]
    return tag("div", tag("table", *lines), class_="placed")
