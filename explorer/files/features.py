"""Read what is known of the items: numbers, texts or pictures."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError, Progress, check_choice, counted, no_progress
from explorer.data.cells import listed, quoted
from explorer.data.features import Features
from explorer.data.header import known_names, name_key
from explorer.data.items import Items
from explorer.data.pictures import is_picture_name
from explorer.encoders.encoding import features_of
from explorer.files.arrays import array_matrix, check_shape, float_type
from explorer.files.columns import (
    columns_called,
    data_columns,
    filled_ids,
    first_cells,
    first_of_each,
    holds_text,
    is_number,
    note_unused,
    numbers_or_flags,
    without_remarks,
)
from explorer.files.documents import holds_documents, read_documents, read_lines
from explorer.files.images import File, holds_pictures, is_folder, picture_at, read_pictures
from explorer.files.items import IMAGE_SYNONYMS, ITEM_NAMES, ITEM_SYNONYMS, LABEL_SYNONYMS, refuse_answers
from explorer.files.reading import read_table
from explorer.files.sources import Source, Upload, read_bytes
from explorer.files.table import Table
from explorer.files.text_columns import (
    ID_NAME,
    TEXT_NAMES,
    chosen_columns,
    is_id_name,
    is_measure,
    text_columns,
)
from explorer.files.vectors import saved_features

_COLUMNS = {"item": ITEM_NAMES, "text": TEXT_NAMES, "image": IMAGE_SYNONYMS}


def read_features(
    source: Source | Sequence[File],
    *,
    columns: Mapping[str, str] | None = None,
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
    columns : mapping of str to str, optional
        The file's own name, or the position from 1, for `item`, and for either `text` or `numbers`. These two
        also take several, as in "name+city", or "all".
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

    Raises
    ------
    InputError
        If it is not clear which columns should decide. The message gives the values of `columns` that fit.

    Examples
    --------
    >>> read_features(Upload("f.csv", "ID;size\\n007;1,5\\n7;2")).matrix.tolist()
    [[1.5], [2.0]]
    """
    content = read_content(source, columns=columns, encoding=encoding)
    try:
        return features_of(content, encoder, progress)
    except InputError as error:
        if encoder or not isinstance(source, str | os.PathLike | Upload):
            raise
        raise InputError(f"{source.name if isinstance(source, Upload) else source}: {error}") from error


def read_content(
    source: Source | Sequence[File], *, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> Features | Items:
    """Numbers as Features, and texts or pictures as Items, which have yet to be encoded."""
    chosen = {
        check_choice("The role of a column", ours, ("item", "text", "numbers")): str(theirs)
        for ours, theirs in (columns or {}).items()
        if theirs not in (None, "")
    }
    if {"text", "numbers"} <= chosen.keys():
        raise InputError("Choose columns for text or for numbers, not for both.")
    if isinstance(source, pd.DataFrame):
        return _from_table(source, chosen, encoding, None)
    given: Any = source if isinstance(source, list | tuple) else [source]
    files: list[Any] = [file if is_folder(file) else Upload(*read_bytes(file)) for file in given]
    if holds_documents(files):
        return read_documents(files, encoding)
    pictures, tables = list[Any](), list[Any]()
    for file in files:
        (pictures if is_folder(file) or holds_pictures(file.name, file.content) else tables).append(file)
    if len(tables) > 1:
        raise InputError(f"Give one table of items, not {listed([file.name for file in tables])}.")
    shown = read_pictures(pictures, encoding) if pictures else None
    if not tables:
        if shown is None or len(shown) < 2:
            raise InputError("It takes at least two pictures. Give a folder or a zip of them.")
        return shown
    (file,) = tables
    content: Features | Items | None = saved_features(file.name, file.content)
    if content is None and (matrix := array_matrix(file.name, file.content)) is not None:
        content = Features(matrix)
    if content is None:
        content = read_lines(file.name, file.content, encoding, known_names(_COLUMNS), chosen)
    if content is None:
        on_disk = isinstance(source, str | os.PathLike)  # an upload may not name files on this computer
        given = source if isinstance(source, Upload) else file
        content = _from_table(
            given, chosen, encoding, Path(file.name).expanduser().parent if on_disk else None
        )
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


def _from_table(
    source: Source, chosen: Mapping[str, str], encoding: str | None, folder: Path | None
) -> Features | Items:
    known = {name: () for name in chosen.values() if not name.isdecimal()} | _COLUMNS
    # A column that is chosen by its number may hold ids such as 007, which must not be parsed.
    table = read_table(source, known, others_are_numbers=chosen.keys() <= {"numbers"}, encoding=encoding)
    if "item" in chosen:
        named: int | None = chosen_columns(table, chosen["item"], [])[0]
    else:
        table = _with_names(table)
        named = table.find("item", ITEM_SYNONYMS)
    item = _likely_ids(table) if named is None else named
    image = _image_column(table, item)
    columns = [column for column in data_columns(table, [item]) if column != image]
    if not chosen:
        refuse_answers(table, "features")
    if not columns and image is None and "text" not in chosen:
        raise table.error("there are no features. Beside 'item', add columns of numbers or a column 'text'.")
    check_shape(table.name, (max(len(table), 2), len(columns) or 1))  # one text may be a new item to place

    texts = _texts(table, columns, item if named is None else None, image, chosen)
    if texts is None:
        if "numbers" in chosen:
            numeric = [at for at in columns if is_measure(table, at)]
            columns = chosen_columns(table, chosen["numbers"], numeric or columns)
        ids = _ids(table, item, named)
        note_unused(table, table.other_columns([item, *columns]))
        return _from_numbers(table, ids, columns if "numbers" in chosen else without_remarks(table, columns))
    if named is None and image is None:
        item = _distinct_ids(table, texts, item)
    ids, unused = _ids(table, item, named), table.other_columns([item, image, *texts])
    if (read := [table.header[at] for at in texts]) not in ([], ["text"]) and (unused or named is None):
        table.notes.append(f"Read the texts from the column{'s' if read[1:] else ''} {listed(read)}.")
    note_unused(table, unused)
    items = _items(table, ids, texts, image)
    return replace(items, pictures=[picture_at(folder, path) for path in items.paths]) if folder else items


def _texts(
    table: Table, columns: list[int], likely_ids: int | None, image: int | None, chosen: Mapping[str, str]
) -> list[int] | None:
    """The columns of texts, of which pictures need none. None if the numbers decide."""
    if "numbers" in chosen:
        return None
    names = [at for at in table.other_columns([image]) if at == likely_ids and holds_text(table, at)]
    names = [at for at in names if not is_id_name(table.header[at])]
    if "text" in chosen:
        wordy = [at for at in columns if holds_text(table, at)]
        return chosen_columns(table, chosen["text"], sorted(names + wordy))
    if image is not None and not any(is_measure(table, at) for at in columns):
        # Beside pictures, only a column that is called so holds texts. Another may be the true labels.
        return [at for at in columns if at == table.find("text", TEXT_NAMES)]
    rest = set(map(name_key, table.header)) - {"", "user", "worker", "words"}
    if any(rest == {"item", name_key(group)} for group in ("label", *LABEL_SYNONYMS)):
        raise table.error(
            f"with {listed(list(table.header))}, this holds seeds, sorts or a truth. "
            "Features say what each item is like, in columns of numbers or a column 'text'."
        )
    return text_columns(table, columns, names) or None


def _ids(table: Table, column: int | None, named: int | None) -> np.ndarray:
    if column is None:
        table.notes.append("There is no column 'item', so the rows are numbered from 0.")
        return np.arange(len(table)).astype(str)
    if named is None and not columns_called(table, [column], ITEM_NAMES):
        name = (
            quoted(table.header[column]) if column in table.other_columns([]) else "the unnamed first column"
        )
        table.notes.append(f"There is no column 'item', so {name} gives the ids.")
    return filled_ids(table, column, "an item")


def _image_column(table: Table, item: int | None) -> int | None:
    """The column of pictures' paths, whatever it is called. It may be that of the ids."""

    def holds_paths(column: int) -> bool:
        if table.cells[column].dtype.kind in "fiub":
            return False
        filled = set(first_cells(table, column)) - {""}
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


def _likely_ids(table: Table) -> int | None:
    """For a table without a column `item`."""
    if (column := table.find("item", ITEM_NAMES)) is not None:
        return column
    others = table.other_columns([])
    if others == [table.find("image", IMAGE_SYNONYMS)]:
        return others[0]
    if 0 not in others:
        return 0
    if len(others) == 1 or columns_called(table, [0], ("text", *TEXT_NAMES)):
        return None
    return 0 if ID_NAME.fullmatch(table.header[0]) or holds_text(table, 0) else None


def _distinct_ids(table: Table, texts: list[int], likely: int | None) -> int | None:
    """A column that gives each text an id of its own. In an export, names and dates recur."""
    numbering = [at for at, name in enumerate(table.header) if is_id_name(name)]
    for at in dict.fromkeys([likely, 0, *numbering]):
        if at is not None and [at] != texts:
            ids = pd.DataFrame({each: table.text(each) for each in (at, *texts)}).drop_duplicates()[at]
            if ids.is_unique and all(ids):
                return at
    return None


def _items(table: Table, ids: np.ndarray, texts: list[int], image: int | None) -> Items:
    columns = texts if image is None else [*texts, image]
    cells = np.column_stack([table.text(column) for column in columns])
    kept = first_of_each(table, ids, cells, columns)
    joined = [", ".join(filter(None, row)) for row in cells[kept, : len(texts)].tolist()] if texts else []
    if blank := joined.count(""):
        table.notes.append(f"Kept {counted(blank, 'item')} without a text.")
    paths = [] if image is None else cells[kept, -1].tolist()
    return Items(ids[kept].tolist(), texts=joined, paths=paths, notes=table.notes)


def _from_numbers(table: Table, ids: np.ndarray, columns: list[int]) -> Features:
    table.refuse_errors(columns)
    matrix = np.empty((len(table), len(columns)), float_type(len(table) * len(columns)))
    largest = np.finfo(matrix.dtype).max
    for at, column in enumerate(columns):
        values = numbers_or_flags(table, column)
        table.refuse(np.isnan(values), column, "needs a number. Fill it in, or remove the row or the column.")
        table.refuse(np.abs(values) > largest, column, "is too large. Rescale the column.")
        matrix[:, at] = values
    kept = first_of_each(table, ids, matrix, columns)
    check_shape(table.name, (int(kept.sum()), len(columns)))
    names = tuple(table.header[column] for column in columns)
    return Features(matrix if kept.all() else matrix[kept], tuple(ids[kept]), names, notes=tuple(table.notes))
