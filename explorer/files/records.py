"""JSON, JSON Lines and DataFrames to a Table."""

import json
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.data.cells import cell_text
from explorer.files.table import Table, check_cells, padded_cells, table_below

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
    values = _json_values(name, text)
    if all(map(_are_records, values)):
        values = [[record for value in values for record in value]]  # files joined end to end
    records = _records(values[0]) if len(values) == 1 else values
    if all(record == {} for record in records):
        raise InputError(f"{name} holds no records.")
    if all(isinstance(record, dict) for record in records):
        keys = list(dict.fromkeys(key for record in records for key in record))
        check_cells(name, len(records), len(keys))
        cells = padded_cells(name, [[record.get(key) for key in keys] for record in records])
        return Table(name, tuple(map(cell_text, keys)), cells, np.arange(len(records)) + 1)
    if any(isinstance(record, dict) for record in records):
        row = next(at for at, record in enumerate(records, 1) if not isinstance(record, dict))
        raise InputError(f'{name}, row {row}: this is not a record. Write it as {{"column": value, …}}.')
    lists = [record if isinstance(record, list) else [record] for record in records]
    cells = padded_cells(name, lists, 1)
    return table_below(name, [list(map(cell_text, cells.iloc[0]))], cells.iloc[1:])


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


def _records(value: Any) -> list[Any]:
    """A list, which may stand under a key; or columns, as pandas writes them."""
    match value:
        case {"columns": list(names), "data": list(rows)}:
            return [names, *rows]
        case dict() if len(lists := list(filter(_are_records, value.values()))) == 1:
            return lists[0]
        case dict() if (
            len({len(part) if isinstance(part, list | dict) else -1 for part in value.values()}) == 1
        ):
            with suppress(ValueError, TypeError):
                return pd.DataFrame(value, dtype=object).to_dict("records")
    return value if isinstance(value, list) else [value]
