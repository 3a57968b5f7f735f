"""Read files of crowd answers: our own layout, a matrix, or a platform's export."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.core import InputError
from explorer.data.answers import Answers
from explorer.files.answer_columns import ANSWER_COLUMNS as ANSWER_COLUMNS
from explorer.files.answer_columns import UnknownColumns as UnknownColumns
from explorer.files.answer_columns import checked_mapping, with_mapped_header
from explorer.files.answer_rows import table_answers
from explorer.files.exports.platforms import EXPORT_COLUMNS, read_submissions
from explorer.files.exports.reading import export_answers
from explorer.files.matrix import matrix_answers
from explorer.files.merging import merge_answers as merge_answers
from explorer.files.merging import without_pasted_copies
from explorer.files.reading import read_table
from explorer.files.sources import Source
from explorer.files.table import Table


def read_answers(
    source: Source | Sequence[Source],
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Answers:
    """Read `item_a,item_b[,item_c…],answer[,worker][,seconds]`, a square matrix, or a platform's export.

    Parameters
    ----------
    source : path, Upload, DataFrame, or a list of them
        Several are merged, and work that was loaded twice counts once.
    columns : mapping of str to str, optional
        The file's own name for any of `item_a`, `item_b`, `item_c`…, `answer`, `worker` and `seconds`.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    Answers
        Items and workers come in natural order. `notes` counts whatever was left out.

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
    mapping = checked_mapping(columns)
    known = {**ANSWER_COLUMNS, **EXPORT_COLUMNS, **dict.fromkeys(mapping.values(), ())}
    tables = [
        read_table(each, known, encoding=encoding)
        for each in (source if isinstance(source, list | tuple) else [source])
    ]  # type: ignore[arg-type]
    batches, misfits = [], []
    for table in tables:
        try:
            batch = _batch(replace(table, notes=[*table.notes]), mapping)
        except UnknownColumns as error:
            misfits.append(error)
            if not mapping or len(misfits) == len(tables):
                raise misfits[0] from None
            batch = _batch(table, {})  # the mapping may be meant for the other files
        if len(tables) > 1:
            batch = replace(batch, notes=tuple(f"{table.name}: {note}" for note in batch.notes))
        batches.append(batch)
    answers = merge_answers(batches)
    if not len(answers):
        names = ", ".join(table.name for table in tables)
        raise InputError(" ".join([f"{names}: there are no answers to read.", *answers.notes]))
    return answers


def _batch(table: Table, columns: Mapping[str, str]) -> Answers:
    if (export := read_submissions(table)) is not None:
        return export_answers(table, *export, columns)
    if not columns and not _names_an_answer(table) and (matrix := matrix_answers(table)) is not None:
        return matrix
    try:
        answers, kept = table_answers(with_mapped_header(table, columns) if columns else table)
    except UnknownColumns as error:
        raise UnknownColumns(str(error), table.header) from None
    return without_pasted_copies(answers, np.searchsorted(table.later_headers, table.rows[kept]))


def _names_an_answer(table: Table) -> bool:
    try:
        return table.find("answer", ANSWER_COLUMNS["answer"]) is not None
    except InputError:  # more than one
        return True
