"""Read what is known of the items: numbers, texts or pictures."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError, Progress, counted, no_progress
from explorer.data.cells import listed, quoted
from explorer.data.features import Features
from explorer.data.header import known_names
from explorer.data.items import Items
from explorer.data.pictures import is_picture_name
from explorer.encoders.encoding import features_of
from explorer.files.arrays import array_matrix, check_shape, float_type
from explorer.files.columns import (
    data_columns,
    filled_ids,
    holds_text,
    is_number,
    note_unused,
    numbers_or_flags,
    without_remarks,
)
from explorer.files.documents import holds_documents, read_documents, read_lines
from explorer.files.images import File, holds_pictures, is_folder, picture_at, read_pictures
from explorer.files.items import IMAGE_SYNONYMS, ITEM_NAMES, ITEM_SYNONYMS
from explorer.files.reading import read_table
from explorer.files.sources import Source, Upload, read_bytes
from explorer.files.table import Table
from explorer.files.text_columns import (
    ID_NAME,
    TEXT_NAMES,
    id_column,
    sentence_column,
    sentences_advice,
    short_text_column,
)
from explorer.files.vectors import saved_features

_COLUMNS = {"item": ITEM_NAMES, "text": TEXT_NAMES, "image": IMAGE_SYNONYMS}
_ROWS_JUDGED = 200


def read_features(
    source: Source | Sequence[File],
    *,
    encoding: str | None = None,
    encoder: str | None = None,
    progress: Progress = no_progress,
) -> Features:
    """Read what is known of each item: numbers, texts or pictures.

    Parameters
    ----------
    source : path, Upload or DataFrame; or a list of files, with one table at most
        A table of `item` and numbers, of `item,text` or of `item,image`; a folder or zip of pictures or of text
        files; a text file with an item on each line; a file from `write_features`; or an .npy or sparse .npz
        file, whose rows are then numbered from 0.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.
    encoder : str, optional
        How texts or pictures become numbers; see `explorer.encoders.encode`. Without it, texts become TF-IDF.
    progress : callable
        Called with the share done and a message.

    Returns
    -------
    Features
        Items keep the file's order. `notes` says what was left out or assumed.

    Examples
    --------
    >>> read_features(Upload("f.csv", "ID;size\\n007;1,5\\n7;2")).matrix.tolist()
    [[1.5], [2.0]]
    """
    content = read_content(source, encoding=encoding)
    try:
        return features_of(content, encoder, progress)
    except InputError as error:
        if encoder or not isinstance(source, str | os.PathLike | Upload):
            raise
        raise InputError(f"{source.name if isinstance(source, Upload) else source}: {error}") from error


def read_content(source: Source | Sequence[File], *, encoding: str | None = None) -> Features | Items:
    """Numbers as Features, and texts or pictures as Items, which have yet to be encoded."""
    if isinstance(source, pd.DataFrame):
        return _from_table(source, encoding, None)
    given: Any = source if isinstance(source, list | tuple) else [source]
    files: list[Any] = [file if is_folder(file) else Upload(*read_bytes(file)) for file in given]
    if holds_documents(files):
        return read_documents(files, encoding)
    pictures, tables = list[Any](), list[Any]()
    for file in files:
        (pictures if is_folder(file) or holds_pictures(file.name, file.content) else tables).append(file)
    if len(tables) > 1:
        raise InputError(f"Give one table of items, not {listed([file.name for file in tables])}.")
    shown = read_pictures(pictures) if pictures else None
    if not tables:
        if shown is None or len(shown) < 2:
            raise InputError("It takes at least two pictures. Give a folder or a zip of them.")
        return shown
    (file,) = tables
    content: Features | Items | None = saved_features(file.name, file.content)
    if content is None and (matrix := array_matrix(file.name, file.content)) is not None:
        content = Features(matrix)
    if content is None:
        content = read_lines(file.name, file.content, encoding, known_names(_COLUMNS))
    if content is None:
        on_disk = isinstance(source, str | os.PathLike)  # an upload may not name files on this computer
        given = source if isinstance(source, Upload) else file
        content = _from_table(given, encoding, Path(file.name).expanduser().parent if on_disk else None)
    content = content if shown is None else with_pictures(content, shown)
    if isinstance(content, Items) and not content.has_texts and any(content.paths):
        _check_pictures(file.name, content)
    return content


def with_pictures(content: Features | Items, pictures: Items) -> Features | Items:
    """Each item gets the picture that its path or its id names."""
    by_path = {
        path: picture for path, picture in zip(pictures.ids, pictures.pictures, strict=True) if picture
    }
    if isinstance(content, Items):
        return replace(content.with_pictures(by_path), notes=(*content.notes, *pictures.notes))
    return replace(content, pictures=tuple(content.content.with_pictures(by_path).pictures))


def _check_pictures(name: str, items: Items) -> None:
    if lacking := [
        path or item for item, path in zip(items.ids, items.paths, strict=True) if not items.picture(item)
    ]:
        raise InputError(
            f"{name} names {counted(len(lacking), 'picture')} that could not be found or read: {listed(lacking)}. "
            "Paths start at the table's folder, and web addresses are not fetched. On a page, upload the pictures "
            "together with the table."
        )


def _from_table(source: Source, encoding: str | None, folder: Path | None) -> Features | Items:
    table = _with_names(read_table(source, _COLUMNS, others_are_numbers=True, encoding=encoding))
    if (texts := _from_sentences(table)) is not None:
        return texts
    item = _item_column(table)
    image = _image_column(table, item)
    columns = [column for column in data_columns(table, [item]) if column != image]
    if not columns and image is None:
        raise table.error("there are no features. Beside 'item', add columns of numbers or a column 'text'.")
    check_shape(table.name, (len(table), len(columns) or 1))
    ids = _ids(table, item)
    if image is not None and all(holds_text(table, column) for column in columns):
        # Beside pictures, only a column that is called so holds texts. Another may be the true labels.
        text = None if (named := table.find("text", TEXT_NAMES)) == image else named
        note_unused(table, [column for column in columns if column != text])
    elif (text := short_text_column(table, columns)) is None:
        note_unused(
            table, [] if image in (None, item) else [image], ", for holding text among columns of numbers"
        )
        return _from_measures(table, ids, without_remarks(table, columns))
    elif text != table.find("text", TEXT_NAMES):
        table.notes.extend(sentences_advice(table, [text]))
    items = _items(table, ids, text, image)
    return replace(items, pictures=[picture_at(folder, path) for path in items.paths]) if folder else items


def _from_sentences(table: Table) -> Items | None:
    """Tickets, reviews and the like, as a tool exports them. None for a table of another kind."""
    item = table.find("item", ITEM_SYNONYMS)
    columns = [at for at in table.other_columns([item]) if at or not ID_NAME.fullmatch(table.header[0])]
    if _image_column(table, item) is not None:
        return None
    if (text := sentence_column(table, columns, _item_column(replace(table, notes=[])))) is None:
        return None
    if item is None:
        item = id_column(table, text, table.find("item", ITEM_NAMES))
        name = (
            "the unnamed first column"
            if item is None or not table.header[item]
            else quoted(table.header[item])
        )
        given = "the rows are numbered from 0" if item is None else f"{name} gives the ids"
        table.notes.append(f"There is no column 'item', so {given}.")
    unused = [at for at in data_columns(table, [item]) if at != text]
    if table.header[text] != "text" and (unused or item is None):
        table.notes.append(f"Read the texts from the column {quoted(table.header[text])}.")
    note_unused(table, unused)
    check_shape(table.name, (len(table), 1))
    return _items(table, _ids(table, item), text, None)


def _ids(table: Table, column: int | None) -> np.ndarray:
    return np.arange(len(table)).astype(str) if column is None else filled_ids(table, column, "an item")


def _image_column(table: Table, item: int | None) -> int | None:
    """The column of pictures' paths, whatever it is called. It may be that of the ids."""

    def holds_paths(column: int) -> bool:
        if table.cells[column].dtype.kind in "fiub":
            return False
        filled = [text for text in table.coded(column, slice(_ROWS_JUDGED))[1] if text]
        named = column == table.find("image", IMAGE_SYNONYMS)
        return sum(is_picture_name(text) or (named and "/" in text) for text in filled) > len(filled) / 2

    return next(filter(holds_paths, [*table.other_columns([item]), *([] if item is None else [item])]), None)


def _with_names(table: Table) -> Table:
    """A first row of numbers is data, unless it only counts the columns as pandas does."""
    names = table.header[1:] or table.header
    if not table.header_row or not all(map(is_number, names)) or not table.header[0]:
        return table
    counts = [str(at) for at in range(len(table.header))]
    if table.find("item", ITEM_NAMES) is not None or list(table.header) == counts:
        return table
    if not is_number(table.header[0]):
        if list(names) in (counts[:-1], counts[1:]):
            return table
        raise table.missing("item", "item,x1,x2,… or item,text")
    table.notes.append("There is no header, so every column is a feature.")
    return replace(table.without_header(), header=tuple(counts))


def _item_column(table: Table) -> int | None:
    for synonyms in (ITEM_SYNONYMS, ITEM_NAMES):
        if (column := table.find("item", synonyms)) is not None:
            return column
    first, others = table.header[0], table.other_columns([])
    if others == [table.find("image", IMAGE_SYNONYMS)]:
        return others[0]
    if 0 not in others:
        table.notes.append("There is no column 'item', so the unnamed first column gives the ids.")
        return 0
    if (
        len(others) > 1
        and table.find("text", TEXT_NAMES) != 0
        and (ID_NAME.fullmatch(first) or holds_text(table, 0))
    ):
        table.notes.append(f"There is no column 'item', so {quoted(first)} gives the ids.")
        return 0
    table.notes.append("There is no column 'item', so the rows are numbered from 0.")
    return None


def _items(table: Table, ids: np.ndarray, text: int | None, image: int | None) -> Items:
    columns = {name: column for name, column in (("texts", text), ("paths", image)) if column is not None}
    cells = np.column_stack([table.text(column) for column in columns.values()])
    kept = _first_rows(table, ids, cells, list(columns.values()))
    content = dict(zip(columns, cells[kept].T.tolist(), strict=True))
    if blank := content.get("texts", []).count(""):
        table.notes.append(f"Kept {counted(blank, 'item')} without a text.")
    return Items(ids[kept].tolist(), **content, notes=table.notes)


def _from_measures(table: Table, ids: np.ndarray, columns: list[int]) -> Features:
    advice = sentences_advice(table, [])
    table.notes.extend(advice)
    try:
        return _from_numbers(table, ids, columns)
    except InputError as error:
        raise InputError(" ".join([str(error), *advice])) from error


def _from_numbers(table: Table, ids: np.ndarray, columns: list[int]) -> Features:
    matrix = np.empty((len(table), len(columns)), float_type(len(table) * len(columns)))
    largest = np.finfo(matrix.dtype).max
    for at, column in enumerate(columns):
        values = numbers_or_flags(table, column)
        table.refuse(np.isnan(values), column, "needs a number. Fill it in, or remove the row or the column.")
        table.refuse(np.abs(values) > largest, column, "is too large. Rescale the column.")
        matrix[:, at] = values
    kept = _first_rows(table, ids, matrix, columns)
    check_shape(table.name, (int(kept.sum()), len(columns)))
    names = tuple(table.header[column] for column in columns)
    return Features(matrix if kept.all() else matrix[kept], tuple(ids[kept]), names, notes=tuple(table.notes))


def _first_rows(table: Table, ids: np.ndarray, values: np.ndarray, columns: list[int]) -> np.ndarray:
    """A mask of each item's first row. A later one must say the same."""
    codes = pd.factorize(ids)[0]
    first = np.unique(codes, return_index=True)[1][codes]
    repeated = first != np.arange(len(ids))
    for row in np.flatnonzero(repeated):
        if (differs := values[row] != values[first[row]]).any():
            problem = f"item {quoted(str(ids[row]))} has another value in row {table.rows[first[row]]}."
            raise table.error(f"{problem} Keep one of the rows.", int(row), columns[differs.argmax()])
    table.note_left_out(repeated, "repeating an earlier one")
    return ~repeated
