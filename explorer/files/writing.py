"""Write tables that are safe to open in a spreadsheet, and never half a file."""

import io
import json
import os
import shutil
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.core import InputError, check_choice
from explorer.data.answers import EMPTY, ITEM_COLUMNS, Answers
from explorer.data.cells import cell_text, guarded, quoted

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


def table_bytes(frame: pd.DataFrame, format: str = "csv", *, for_people: bool = True) -> bytes:
    """The table as csv, tsv, xlsx, json or jsonl. The index is written only if it has a name.

    Parameters
    ----------
    frame : DataFrame
    format : {"csv", "tsv", "xlsx", "json", "jsonl"}
    for_people : bool
        Start CSV and TSV that is not plain ASCII with a byte-order mark, without which Excel garbles it.

    Returns
    -------
    bytes

    Examples
    --------
    >>> table_bytes(pd.DataFrame({"item": ["=1+1", "-1"]}))
    b"item\\n'=1+1\\n-1\\n"
    """
    check_choice("The format", format, FORMATS)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    if format == "xlsx":
        return _workbook(frame)
    if format in ("csv", "tsv"):
        text = _delimited(frame, "," if format == "csv" else "\t")
        text = "\ufeff" + text if for_people and not text.isascii() else text
    else:
        names = list(map(str, frame.columns))
        records = [json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False) for row in _rows(frame)]
        text = "".join(f"{r}\n" for r in records) if format == "jsonl" else "[" + ",\n".join(records) + "]\n"
    return text.encode(errors="replace")


def write_table(frame: pd.DataFrame, path: str | os.PathLike) -> None:
    """Write a table whole or not at all, so that a spreadsheet will not run its text.

    Parameters
    ----------
    frame : DataFrame
        Its index is written only if it has a name.
    path : path
        The ending .tsv, .xlsx, .json or .jsonl chooses that format. Any other gives UTF-8 CSV.
        Under the endings .csv and .tsv it is marked as UTF-8 for Excel, unless it is plain ASCII.

    Returns
    -------
    None
    """
    suffix = Path(path).suffix.lower().removeprefix(".")
    write_bytes(
        table_bytes(frame, suffix if suffix in FORMATS else "csv", for_people=suffix in FORMATS), path
    )


def write_answers(answers: Answers, path: str | os.PathLike) -> None:
    """Write answers in the layout that `read_answers` reads, a row for each, and one for each skipped query.

    Parameters
    ----------
    answers : Answers
    path : path
        Its ending chooses the format, as in `write_table`.

    Returns
    -------
    None
    """
    write_table(answers_frame(answers), path)


def answers_frame(answers: Answers) -> pd.DataFrame:
    """`Answers.to_frame`, with a column `gold` and the skipped queries, where it has a row for each answer."""
    frame = answers.to_frame()
    if "answer" not in frame:
        return frame
    if answers.gold is not None:
        known = answers.gold[:, 0] != EMPTY
        right = replace(answers, groups=np.where(known[:, None], answers.gold, answers.groups))
        frame["gold"] = right.to_frame()["answer"].where(known, "")
    if answers.skipped is None or not len(answers.skipped):
        return frame
    ids = np.array([*answers.items, ""], dtype=object)[answers.skipped]
    skipped = pd.DataFrame(ids, columns=list(ITEM_COLUMNS[: ids.shape[1]])).assign(answer="skipped")
    both = pd.concat([frame, skipped], ignore_index=True)
    items = [name for name in ITEM_COLUMNS if name in both]
    return both[[*items, *frame.columns.difference(items, sort=False)]]


def write_bytes(content: bytes, path: str | os.PathLike) -> None:
    """Write a file whole or not at all. Pipes and devices are written to directly.

    Parameters
    ----------
    content : bytes
    path : path

    Returns
    -------
    None
    """
    try:
        target = Path(path).expanduser()
        if str(target) in _STREAMS:  # opening it anew would empty a file that the shell appends to
            with os.fdopen(_STREAMS[str(target)], "wb", closefd=False) as stream:
                stream.write(content)
        elif target.exists() and not target.is_file():
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)
    except BrokenPipeError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"Cannot write {path}: its folder does not exist. Create it first.") from error
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot write {path}: {reason}. Choose another place.") from error


def _replace(target: Path, content: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(0, "the file is read-only")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _delimited(frame: pd.DataFrame, separator: str) -> str:
    def safe(value: object) -> object:
        # The csv module leaves a lone "\r" unquoted, and a spreadsheet would start a row there.
        return guarded(value).replace("\r\n", "\n").replace("\r", "\n") if isinstance(value, str) else value

    cells = frame.set_axis(range(frame.shape[1]), axis=1)
    for at in cells.columns[[dtype.kind == "O" for dtype in cells.dtypes]]:
        cells[at] = _mapped(cells[at], safe)
    header = [str(safe(str(name))) for name in frame.columns]
    return cells.to_csv(sep=separator, index=False, header=header, lineterminator="\n")


def _mapped(column: pd.Series, function: Callable[[object], object]) -> pd.Series:
    return pd.Series([function(value) for value in column.tolist()], index=column.index, dtype=object)


def _rows(frame: pd.DataFrame) -> list[list[object]]:
    return [[_plain(value) for value in row] for row in frame.itertuples(index=False, name=None)]


def _plain(value: object) -> object:
    """Text, a finite number, a truth value or None."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int) or (isinstance(value, float) and np.isfinite(value)):
        return value
    return cell_text(value) or None


def _workbook(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook  # slow to import, and most files are CSV
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(frame) >= _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise InputError(f"A table of {len(frame):,} × {frame.shape[1]:,} does not fit in xlsx. Use CSV.")
    rows: list[list[object]] = [[str(name) for name in frame.columns], *_rows(frame)]
    for text in (value for row in rows for value in row if isinstance(value, str)):
        if len(text) > _CELL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
            raise InputError(f"xlsx cannot hold {quoted(text)}: too long, or a control character. Use CSV.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def typed(value: object) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.number_format = "s", "@"
        return cell

    for row in rows:
        sheet.append([typed(value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
