"""JSON, JSON Lines and DataFrames to a Table."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.data.cells import cell_text
from explorer.files.table import Table, check_cells, table_below

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?\d+\s*,))')
_SPACE = re.compile(r"\s*")


def is_json(name: str, text: str) -> bool:
    if name.lower().endswith((".json", ".jsonl", ".ndjson")):
        return text.lstrip().startswith(("[", "{", "/", "#"))
    return _JSON_START.match(text) is not None


def frame_table(frame: pd.DataFrame) -> Table:
    """Any index but the default one becomes the first column, as it would in a saved file."""
    header = [cell_text(name) for name in frame.columns]
    if not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name is not None:
        header = [*map(cell_text, frame.index.names), *header]
        frame = pd.concat([frame.index.to_frame(index=False), frame.reset_index(drop=True)], axis=1)
    nullable = {at: object for at, dtype in enumerate(frame.dtypes) if not isinstance(dtype, np.dtype)}
    cells = frame.set_axis(range(len(header)), axis=1).astype(nullable)
    return Table("The table", tuple(header), cells, np.arange(len(cells)) + 1)


def json_table(name: str, text: str) -> Table:
    """Records, which may stand under a key; rows below a header; or a table as pandas writes it."""
    values = _json_values(name, text)
    if all(map(_are_records, values)):
        values = [[record for value in values for record in value]]  # files joined end to end
    match values:
        case [{"columns": list(names), "data": list(rows)} as split]:
            frame = _frame(name, rows, columns=names, index=split.get("index"))
        case [dict(parts)] if len(lists := list(filter(_are_records, parts.values()))) == 1:
            frame = _frame(name, lists[0])
        case [dict(parts)] if all(isinstance(part, list | dict) for part in parts.values()):
            frame = _frame(name, parts)
        case [list(rows)] | rows:
            frame = _frame(name, rows)
            if not _are_records(rows):
                return table_below(name, [list(map(cell_text, frame.iloc[0]))], frame.iloc[1:])
    return replace(frame_table(frame), name=name)


def _frame(name: str, parts: list[Any] | dict[str, Any], **labels: Any) -> pd.DataFrame:
    inner = list(parts.values()) if isinstance(parts, dict) else parts
    keys = {key for part in inner if isinstance(part, dict) for key in part}
    check_cells(name, len(inner), max([len(keys), *(len(part) for part in inner if isinstance(part, list))]))
    if len({type(part) if isinstance(part, list | dict) else None for part in inner}) == 1:
        with suppress(ValueError, TypeError):
            if not (frame := pd.DataFrame(parts, dtype=object, **labels)).empty:
                return frame
    raise InputError(f'{name} holds no records of one kind. Write each row as {{"column": value, …}}.')


def _json_values(name: str, text: str) -> list[Any]:
    """One value for JSON, one a line for JSON Lines."""
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, character {error.colno}: this is not valid JSON ({error.msg}). "
            "Correct it, or export the file again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name} is not a plain list of JSON records. Export it again.") from error
    return values


def _are_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)
