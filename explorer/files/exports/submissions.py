"""A submission, one worker's answers to one task, and the helpers that find its parts in an export."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from explorer.data.cells import cell_text
from explorer.data.groupings import Spelling, meaning
from explorer.files.columns import durations
from explorer.files.table import Table

LEFT_OUT = {"rejected": "rejected", "skipped": "cancelled", "expired": "cancelled"}


@dataclass(frozen=True)
class Submission:
    """`row` is a position in the table. `id` is "" if there is none, and `left_out` is "" for good work.

    `gold` holds the known answers under the names of `outputs`. `skipped` is whether the worker chose to skip it all.
    """

    row: int
    id: str
    worker: str
    seconds: float
    left_out: str
    inputs: dict[str, str]
    outputs: dict[str, str]
    gold: dict[str, str] = field(default_factory=dict)
    skipped: bool = False


def columns_under(table: Table, prefix: str) -> dict[str, np.ndarray]:
    """The columns that start with a pattern, by the rest of their names."""
    matches = (re.fullmatch(f"{prefix}(.+)", name, re.IGNORECASE) for name in table.header)
    return {match[1]: table.text(at) for at, match in enumerate(matches) if match}


def texts_in(table: Table, name: str, *synonyms: str) -> np.ndarray:
    column = table.find(name, synonyms)
    return np.full(len(table), "", dtype=object) if column is None else table.text(column)


def seconds_in(table: Table, name: str) -> np.ndarray:
    column = table.find(name)
    return np.full(len(table), np.nan) if column is None else durations(table, column)


def json_in(table: Table, column: int | None, kind: Any) -> list[Any]:
    """A column's cells as lists or dicts, with None for an empty one."""
    if column is None:
        return [None] * len(table)
    values = []
    for row, cell in enumerate(table.cells[column]):
        try:
            value = cell if isinstance(cell, list | dict) else json.loads(cell_text(cell) or "null")
        except (ValueError, RecursionError):
            value = cell
        if value is not None and not isinstance(value, kind):
            raise table.error("this is not the JSON that the platform writes. Export it again.", row, column)
        values.append(value)
    return values


def records_in(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def chosen_values(fields: dict[str, str]) -> dict[str, str]:
    """One value for each control: `x.label` holds it, and of the radio buttons `x.a`, `x.b` one is true."""
    controls: dict[str, list[str]] = {}
    for name, text in fields.items():
        control, _, option = name.partition(".")
        if option and option != "label" and text.casefold() in ("true", "false", "1", "0"):
            ticked = text.casefold() in ("true", "1")
            # A crowd-radio-button is a control of its own, named for its answer.
            if option in ("on", control) and _is_an_answer(control):
                control, option = "answer", control
            text = text if option == "on" else option if ticked else ""
        controls.setdefault(control, []).extend([text] if text else [])
    return {control: " + ".join(values) for control, values in controls.items()}


def _is_an_answer(name: str) -> bool:
    spelling, groups = meaning(name)
    return spelling in (Spelling.WORD, Spelling.LETTERS) and len(groups) <= 3


def choice_text(value: object) -> str:
    """The text in `{"choices": ["Yes"]}`, `["Yes"]` or "Yes". Several stay several, and are no answer."""
    if isinstance(value, str) and value.startswith(('{"choices"', '["')):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return cell_text(value)
    if isinstance(value, dict):
        value = value.get("choices", value.get("label", value))
    return " + ".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)


def seconds_between(start: object, end: object) -> float:
    try:
        return (
            datetime.fromisoformat(cell_text(end)) - datetime.fromisoformat(cell_text(start))
        ).total_seconds()
    except (ValueError, TypeError):
        return np.nan
