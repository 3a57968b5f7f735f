"""Read the files that have one row for each item: true labels, and pictures or texts."""

import numpy as np
import pandas as pd

from explorer.core import MAX_ITEMS
from explorer.data.cells import listed, quoted
from explorer.data.items import Items
from explorer.data.pictures import is_picture_name
from explorer.files.columns import columns_called, holds_text, note_lookalikes
from explorer.files.documents import names_in
from explorer.files.images import holds_pictures, is_folder, read_pictures
from explorer.files.reading import read_table
from explorer.files.sources import Source, Upload, read_bytes
from explorer.files.table import Table
from explorer.files.true_pairs import PAIR_COLUMNS, has_pairs, holds_marks, true_pairs

ITEM_SYNONYMS = ("items", "item id", "item name", "id", "image id", "object id", "task", "task id")
_NAMES_OF_LAST_RESORT = ("name", "object", "node", "stimulus", "file", "file name")
ITEM_NAMES = ITEM_SYNONYMS + _NAMES_OF_LAST_RESORT
_ITEM = {"item": ITEM_NAMES}
LABEL_SYNONYMS = (
    "labels", "true label", "truth", "ground truth", "gold", "gold label", "class", "true class",
    "category", "cluster", "group", "species",
)  # fmt: skip
IMAGE_SYNONYMS = ("image url", "image path", "img", "picture", "photo", "url", "path")
_CONTENT = {
    "image": IMAGE_SYNONYMS,
    "text": ("description", "caption", "content", "sentence"),
}
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")
_TRUTH_LAYOUTS = "item,label, or for pairs item_a,item_b[,match]"
# "none" and "?" could be the names of classes; these are what programs write for a missing value.
NO_LABEL = ("", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null")


def read_truth(source: Source, *, encoding: str | None = None) -> pd.Series:
    """Read the true class of each item, `item,label`, or which pairs match, `item_a,item_b[,match]`.

    Parameters
    ----------
    source : path, Upload or DataFrame
        The table. Its format is told from the content.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    Series
        The labels as text, indexed by item; or True and False, indexed by `item_a` and `item_b`. Pairs that are
        all True stand for the list of all matches. `.attrs["notes"]` says what was left out.
    """
    table = read_table(source, PAIR_COLUMNS | _ITEM | {"label": LABEL_SYNONYMS}, encoding=encoding)
    if _lists_pairs(table):
        return true_pairs(table)
    label = table.require("label", LABEL_SYNONYMS, layout=_TRUTH_LAYOUTS)
    item = find_item_column(table)
    if item is None and (item := table.find("image", _CONTENT["image"])) is None:
        raise table.missing("item", _TRUTH_LAYOUTS)
    labels = pd.Index(table.ids(label))
    unlabelled = labels.isin(NO_LABEL)
    words = [word for word in labels[unlabelled].unique() if word]
    table.note_left_out(unlabelled, "without a label" + (f", such as {listed(words)}" if words else ""))
    note_lookalikes(table, labels[~unlabelled].unique(), "labels")
    frame = _by_item(table.take(~unlabelled), item, {"label": label})
    truth = frame["label"]
    truth.attrs = frame.attrs
    return truth


def read_items(source: Source | Items, *, encoding: str | None = None) -> pd.DataFrame:
    """Read a list of items: `item[,image][,text]`, or bare ids, one a line.

    Parameters
    ----------
    source : path, Upload, DataFrame or Items
        The table, whose format is told from the content; or a folder or zip of pictures, whose paths are the ids.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    DataFrame
        Indexed by item, in the file's order. It has the columns `image` and `text` if the file does, with ""
        for an empty cell. `.attrs["notes"]` says what was left out.
    """
    given = source if isinstance(source, Items) else pictures_or_table(source)
    table = read_table(
        given.to_frame() if isinstance(given, Items) else given, _ITEM | _CONTENT, encoding=encoding
    )
    table.notes.extend(given.notes if isinstance(given, Items) and given is not source else ())
    found = {name: table.find(name, synonyms) for name, synonyms in _CONTENT.items()}
    content = {name: column for name, column in found.items() if column is not None}
    item = find_item_column(table)
    if item is None and content:
        item = next(iter(content.values()))
        table.notes.append(f"There is no column 'item', so {quoted(table.header[item])} gives the ids.")
    elif item is None and len(table.header) == 1:
        item = 0
        if table.header_row:
            table.notes.append(f"There is no header 'item', so {quoted(table.header[0])} is the first item.")
            table = table.without_header()
    elif item is None:
        refuse_answers(table, "a list of items")
        raise table.missing("item", "item,image,text (image and text are optional)")
    return _by_item(table, item, content)


def pictures_or_table(source: Source) -> Items | Source:
    """The pictures of a folder or zip as items. Anything else is left to be read as a table."""
    if isinstance(source, pd.DataFrame):
        return source
    if is_folder(source):
        return read_pictures(source)
    name, content = read_bytes(source)
    file = source if isinstance(source, Upload) else Upload(name, content)  # a pipe can be read only once
    has_table = any(path.lower().endswith(_TABLE_ENDINGS) for path in names_in(Upload(name, content)))
    if has_table or is_picture_name(name) or not holds_pictures(name, content):
        return file
    return read_pictures(file)


def refuse_answers(table: Table, wanted: str) -> None:
    """Columns called a and b, or left and right, may be measurements, but not if they hold ids."""
    ends = [
        columns_called(table, table.other_columns([]), (name, *PAIR_COLUMNS[name]))
        for name in ("item_a", "item_b")
    ]
    if not all(ends) or table.find("item") is not None:
        return
    if table.find("item_a") is not None or all(holds_text(table, end[0]) for end in ends):
        raise table.error(
            f"with {listed(list(table.header))}, this holds answers or constraints, not {wanted}. "
            "Give a table with a row for each item."
        )


def find_item_column(table: Table) -> int | None:
    """The ids' column, which may be a pandas index if no other is named for them."""
    for synonyms in (ITEM_SYNONYMS, _NAMES_OF_LAST_RESORT):
        if (column := table.find("item", synonyms)) is not None:
            return column
    if len(table.header) != 2 or table.other_columns([]) != [1]:
        return None
    table.notes.append("There is no column 'item', so the unnamed first column gives the ids.")
    return 0


def _lists_pairs(table: Table) -> bool:
    """A table of items may have columns such as left and right too, and a table of pairs may have an id."""
    if table.find("item") is not None or not has_pairs(table):
        return False
    label = table.find("label", LABEL_SYNONYMS)
    others = table.find("item", (*ITEM_NAMES, "image", *_CONTENT["image"]))
    return label is None or others is None or holds_marks(table, label)


def _by_item(table: Table, item: int, columns: dict[str, int]) -> pd.DataFrame:
    ids = table.ids(item)
    table.refuse(ids == "", item, "needs an item. Fill it in, or remove the row.")
    codes, distinct = pd.factorize(ids)
    if not 0 < len(distinct) <= MAX_ITEMS:
        problem = f"there are {len(distinct):,} items to read; it needs from 1 to {MAX_ITEMS:,}."
        raise table.error(" ".join([problem, *table.notes]))
    first = np.unique(codes, return_index=True)[1]
    values = {name: table.text(column) for name, column in columns.items()}
    for name, texts in values.items():
        if (conflicts := np.flatnonzero(texts != texts[first[codes]])).size:
            row, earlier = conflicts[0], first[codes[conflicts[0]]]
            problem = (
                f"item {quoted(ids[row])} has the {name} {quoted(texts[row])} here but "
                f"{quoted(texts[earlier])} in row {table.rows[earlier]}. Keep one of the rows."
            )
            raise table.error(problem, row, columns[name])
    table.note_left_out(first[codes] != np.arange(len(ids)), "repeating an earlier one")
    frame = pd.DataFrame(
        {name: texts[first] for name, texts in values.items()}, index=pd.Index(distinct, name="item")
    )
    frame.attrs["notes"] = tuple(table.notes)
    return frame
