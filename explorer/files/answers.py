"""Read files of crowd answers, in any layout of `layouts.LAYOUTS`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from explorer.core import InputError
from explorer.data.answers import Answers
from explorer.files.answer_columns import UnknownColumns as UnknownColumns
from explorer.files.answer_columns import checked_mapping
from explorer.files.layouts import LAYOUTS, known_columns, layout_of
from explorer.files.merging import merge_answers as merge_answers
from explorer.files.reading import read_table
from explorer.files.sources import Source


def read_answers(
    source: Source | Sequence[Source],
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Answers:
    """Read `item_a,item_b[,item_c…],answer[,worker][,seconds][,gold]`, a square matrix, or a platform's export.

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
    known = {**known_columns(), **dict.fromkeys(mapping.values(), ())}
    sources: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    tables = [read_table(each, known, encoding=encoding) for each in sources]
    batches, misfits = [], []
    for table in tables:
        try:
            batch = layout_of(table, mapping).read(replace(table, notes=[*table.notes]), mapping)
        except UnknownColumns as error:
            misfits.append(error)
            if not mapping or len(misfits) == len(tables):
                raise misfits[0] from None
            batch = layout_of(table, {}).read(table, {})  # the mapping may be meant for the other files
        if len(tables) > 1:
            batch = replace(batch, notes=tuple(f"{table.name}: {note}" for note in batch.notes))
        batches.append(batch)
    answers = merge_answers(batches)
    if not len(answers):
        names = ", ".join(table.name for table in tables)
        raise InputError(" ".join([f"{names}: there are no answers to read.", *answers.notes]))
    return answers
