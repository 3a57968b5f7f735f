"""Read files of crowd answers, in any layout of `layouts.LAYOUTS`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from explorer.core import InputError, check_choice, note_on
from explorer.data.answers import Answers
from explorer.files import sort_files
from explorer.files.answer_columns import UnknownColumns, checked_mapping, first_rows, names_a_query
from explorer.files.layouts import LAYOUTS, known_columns, layout_of
from explorer.files.merging import merge_answers, without_repeated_opening
from explorer.files.positions import by_position, only_positions, starts_with_data
from explorer.files.reading import read_table
from explorer.files.sources import Source
from explorer.files.stated import Stated
from explorer.files.table import Table
from explorer.files.unrecognised import unrecognised

STATED_LAYOUTS = ("pile-columns", sort_files.LAYOUT)
"""Those that the names of columns cannot tell."""


def read_answers(
    source: Source | Sequence[Source],
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    repeated: str | None = None,
    higher: str | None = None,
    tables: int | None = None,
    first: str | int | None = None,
    layout: str | None = None,
) -> Answers:
    """Read groupings, sorts, forced choices, a square matrix, or a platform's export.

    Groupings are `item_a,item_b[,item_c…],answer[,worker][,seconds][,gold]`, and sorts are `worker,item,group`
    or items × people. docs/formats.md has all layouts.

    Parameters
    ----------
    source : path, Upload, DataFrame, or a list of them
        Several are merged, and work that was loaded twice counts once.
    columns : mapping of str to str, optional
        The file's own name, or the position from 1, for any of `item_a`, `item_b`, `item_c`…, `answer`, `worker`
        and `seconds`; in a sort for `item`, `group` and `group_name`; in a forced choice for `odd`, or for
        `anchor`, `nearer` and `farther`.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.
    repeated : {"copy", "correction", "new"}, optional
        What a file is that answers an earlier file's queries again: a copy, so that the earlier answers count;
        a correction, so that the later ones do; or the work of new people. If that is unclear, it must be given.
    higher : {"alike", "apart"}, optional
        What a higher number means in graded pairs or a matrix. If that is unclear, it must be given.
    tables : {1, 2}, optional
        Whether the two items of a pair are from one table, or from two whose ids may overlap.
    first : str or int, optional
        In a choice of the nearer of two, the answer that stands for the first, if the answers are such as 0 and 1.
    layout : {"pile-columns", "one-sort"}, optional
        For sorts that are not recognised: a row for each person and a column for each pile, or a file for each person.

    Returns
    -------
    Answers
        Items and workers come in natural order. `notes` counts whatever was left out. `skipped` holds the
        queries that were skipped or marked unsure, and `gold` the known answers to control questions.

    Raises
    ------
    UnknownColumns
        If it is not clear which columns hold the items and the answer. Name them in `columns`.

    Examples
    --------
    >>> from explorer.files import Upload
    >>> read_answers(Upload("a.csv", "left;right;label\\nx;y;yes\\nx;z;skip")).notes
    ("Left out 1 row with a blank or skipped answer, such as 'skip' (row 3).",)
    """
    mapping = checked_mapping(columns, [name for layout in LAYOUTS.values() for name in layout.mappable])
    stated = Stated(
        mapping,
        layout and check_choice("layout", layout, STATED_LAYOUTS),
        higher,
        tables,
        None if first is None else str(first),
    )
    sources: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if layout == sort_files.LAYOUT:
        return sort_files.read([read_table(each, encoding=encoding) for each in sources], stated)
    names, batches, misfits = [], [], []
    for each in sources:
        try:
            name, batch = _read_file(each, stated, encoding)
        except UnknownColumns as error:
            if len(sources) > 1 and not mapping:
                plain = [read_table(file, encoding=encoding) for file in sources]
                if sort_files.recognises(plain):
                    return sort_files.read(plain, stated)
            misfits.append(error)
            if not mapping or len(misfits) == len(sources):
                raise misfits[0] from None
            name, batch = _read_file(each, replace(stated, columns={}), encoding)  # meant for other files
        if len(sources) > 1:
            batch = replace(batch, notes=tuple(note_on(name, note) for note in batch.notes))
        names.append(name)
        batches.append(without_repeated_opening(batch, name, repeated))
    answers = merge_answers(batches, [repeated] * len(batches), names)
    if not len(answers):
        raise InputError(" ".join([f"{', '.join(names)}: there are no answers to read.", *answers.notes]))
    return answers


def _read_file(source: Source, stated: Stated, encoding: str | None) -> tuple[str, Answers]:
    mapping = stated.columns
    known = {} if only_positions(mapping) else {**dict.fromkeys(mapping.values(), ()), **known_columns()}
    table = read_table(source, known, encoding=encoding)
    try:
        return table.name, _read_table(table, stated)
    except UnknownColumns as first:
        error = first
    # Cells such as "A" or "card" can make a row of data pass for the header, so try the first row too.
    plain = read_table(source, encoding=encoding) if known else table
    if plain.header != table.header:
        try:
            return plain.name, _read_table(plain, stated)
        except UnknownColumns as second:
            if not mapping and not names_a_query(table):
                error, table = second, plain
    if error.first_rows.empty:
        error.first_rows = first_rows(plain.without_header() if starts_with_data(plain) else table)
    raise error


def _read_table(table: Table, stated: Stated) -> Answers:
    table, mapping = by_position(replace(table, notes=[*table.notes]), stated.columns)
    stated = replace(stated, columns=mapping)
    if (layout := layout_of(table, stated)) is None:
        raise unrecognised(table)
    return layout.read(table, stated)
