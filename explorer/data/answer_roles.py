"""The kinds of table that a user can say a file is, and the roles of their columns."""

from typing import NamedTuple

ROLES = {
    "item_a": "First item",
    "item_b": "Second item",
    "item_c": "Third item",
    "item_d": "Fourth item",
    "answer": "Answer",
    "worker": "Worker",
    "seconds": "Seconds",
    "item": "Item",
    "group": "Pile",
    "group_name": "Pile's name",
    "odd": "Odd one out",
    "anchor": "Anchor",
    "nearer": "Nearer item",
    "farther": "Farther item",
}


class TableKind(NamedTuple):
    """`usual` are the roles of its plainest form, and `needed` those of every form.

    `layout` is named if the roles alone do not say how to read it.
    """

    label: str
    header: str
    advice: str
    roles: tuple[str, ...]
    usual: tuple[str, ...]
    needed: tuple[str, ...]
    layout: str | None = None


_PAIR, _SORT = ("item_a", "item_b", "answer"), ("worker", "item", "group")
TABLE_KINDS = {
    "groupings": TableKind(
        "Pairs or small groups",
        "item_a,item_b,answer",
        "Two items and the answer are needed. For a pair, the answer may be a rating.",
        ("item_a", "item_b", "item_c", "item_d", "answer", "worker", "seconds"),
        _PAIR,
        _PAIR,
    ),
    "sort": TableKind(
        "Sorts with a row for each person and item",
        "worker,item,group",
        "The person (worker), the item and its pile are needed.",
        (*_SORT, "group_name"),
        _SORT,
        _SORT,
    ),
    "grid": TableKind(
        "Sorts with a row for each item and a column for each person",
        "item,p1,p2,…",
        "Choose the column that names the items. Each other cell holds a pile's number or name.",
        ("item",),
        ("item",),
        ("item",),
    ),
    "turned": TableKind(
        "Sorts with a row for each person and a column for each item",
        "worker,Owl,Cod,…",
        "Choose the column that names the people (workers). Each cell after it holds a pile's number or name.",
        ("worker",),
        ("worker",),
        ("worker",),
    ),
    "pile-columns": TableKind(
        "Sorts with a row for each person and a column for each pile",
        "worker,Birds,Fish,…",
        "Each cell lists the pile's items. If no column names the people (workers), they go by their rows.",
        ("worker",),
        (),
        (),
        "pile-columns",
    ),
    "one-sort": TableKind(
        "Sorts with a file for each person",
        "Birds,Fish,…",
        "Each column is a pile, with its items below its name. Or else choose the item and its pile.",
        ("item", "group"),
        (),
        (),
        "one-sort",
    ),
    "odd": TableKind(
        "Odd one out",
        "item_a,item_b,odd or item_a,item_b,item_c,odd",
        "Choose three items and the odd one's id or position, or the two that are alike and the odd one.",
        ("item_a", "item_b", "item_c", "odd", "worker", "seconds"),
        ("item_a", "item_b", "item_c", "odd"),
        ("item_a", "item_b", "odd"),
    ),
    "nearer": TableKind(
        "The nearer of two",
        "anchor,nearer,farther or anchor,item_a,item_b,nearer",
        "Choose the anchor and the nearer item, and then the farther one or else the two that were offered.",
        ("anchor", "nearer", "farther", "item_a", "item_b", "worker"),
        ("anchor", "nearer", "farther"),
        ("anchor", "nearer"),
    ),
}
