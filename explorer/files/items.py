"""Read the files that have one row for each item: true labels, and pictures or texts."""

import pandas as pd

from explorer.core import MAX_ITEMS
from explorer.data.cells import listed, quoted
from explorer.data.items import Items
from explorer.data.pictures import is_picture_name
from explorer.files.columns import columns_called, filled_ids, first_of_each, holds_text, note_lookalikes
from explorer.files.documents import names_in
from explorer.files.images import holds_pictures, is_folder, read_pictures
from explorer.files.reading import read_table
from explorer.files.sources import Source, Upload, read_bytes
from explorer.files.table import Table
from explorer.files.text_columns import TEXT_NAMES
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
    table = labelled_rows(table, label, "label")
    note_lookalikes(table, pd.unique(table.ids(label)), "labels")
    frame = _by_item(table, item, {"label": label})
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
    given = source if isinstance(source, Items) else pictures_or_table(source, encoding)
    table = read_table(
        given.to_frame() if isinstance(given, Items) else given, _ITEM | _CONTENT, encoding=encoding
    )
    table.notes.extend(given.notes if isinstance(given, Items) and given is not source else ())
    refuse_answers(table, "a list of items")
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
        raise table.missing("item", "item,image,text (image and text are optional)")
    return _by_item(table, item, content)


def pictures_or_table(source: Source, encoding: str | None = None) -> Items | Source:
    """The pictures of a folder or zip as items. Anything else is left to be read as a table."""
    if isinstance(source, pd.DataFrame):
        return source
    if is_folder(source):
        return read_pictures(source, encoding)
    name, content = read_bytes(source)
    file = source if isinstance(source, Upload) else Upload(name, content)  # a pipe can be read only once
    has_table = any(path.lower().endswith(_TABLE_ENDINGS) for path in names_in(Upload(name, content)))
    if has_table or is_picture_name(name) or not holds_pictures(name, content):
        return file
    return read_pictures(file, encoding)


def refuse_answers(table: Table, wanted: str) -> None:
    """Columns called a and b, or left and right, may be measurements, but not if they hold ids."""
    named = table.other_columns([])
    ends = [columns_called(table, named, (name, *PAIR_COLUMNS[name])) for name in ("item_a", "item_b")]
    if not all(ends) or columns_called(table, named, ("item", "image", "text", *TEXT_NAMES)):
        return
    if table.find("item_a") is not None or all(holds_text(table, end[0]) for end in ends):
        raise table.error(
            f"with {listed(list(table.header))}, this holds answers or constraints, not {wanted}. "
            "Give a table with a row for each item."
        )


def labelled_rows(table: Table, column: int, noun: str) -> Table:
    labels = pd.Index(table.ids(column))
    unlabelled = labels.isin(NO_LABEL)
    words = [word for word in labels[unlabelled].unique() if word]
    table.note_left_out(unlabelled, f"without a {noun}" + (f", such as {listed(words)}" if words else ""))
    return table.take(~unlabelled)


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
    ids = filled_ids(table, item, "an item")
    frame = pd.DataFrame({name: table.text(at) for name, at in columns.items()}, pd.Index(ids, name="item"))
    frame = frame[first_of_each(table, ids, frame.to_numpy(), list(columns.values()))]
    if not 0 < len(frame) <= MAX_ITEMS:
        problem = f"there are {len(frame):,} items to read; it needs from 1 to {MAX_ITEMS:,}."
        raise table.error(" ".join([problem, *table.notes]))
    frame.attrs["notes"] = tuple(table.notes)
    return frame
