"""Mechanical Turk's batch results."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from explorer.data.header import name_key
from explorer.files.exports.submissions import (
    LEFT_OUT,
    Submission,
    choice_text,
    chosen_values,
    columns_under,
    json_in,
    records_in,
    seconds_in,
    texts_in,
)
from explorer.files.stated import Stated
from explorer.files.table import Table

COLUMNS = dict.fromkeys(("HITId", "AssignmentId", "AssignmentStatus"), ())
_FOUR_BYTE_REFERENCE = re.compile(r"&#(\d{6});")


def recognises(table: Table, stated: Stated) -> bool:
    return bool(columns_under(table, r"input\.") and columns_under(table, r"answer\."))


def submissions(table: Table) -> Iterator[Submission]:
    ids, workers, statuses = (
        texts_in(table, name) for name in ("AssignmentId", "WorkerId", "AssignmentStatus")
    )
    if (headers := np.flatnonzero(ids == "AssignmentId")).size:
        raise table.error("a batch with other columns starts here. Load it as its own file.", headers[0])
    seconds, marked = seconds_in(table, "WorkTimeInSeconds"), texts_in(table, "Reject")
    inputs, outputs = columns_under(table, r"input\."), columns_under(table, r"answer\.")
    packed = table.find("Answer.taskAnswers")
    forms = None if packed is None else json_in(table, packed, list | dict)
    for row in range(len(table)):
        answers = {name: texts[row] for name, texts in outputs.items() if name_key(name) != "taskanswers"}
        for form in records_in(forms[row] if forms else None):
            answers |= _flattened(form)
        shown = {name: _with_emoji(texts[row]) for name, texts in inputs.items()}
        status = statuses[row].casefold()
        # The column Reject is where a requester marks work before she uploads the file again.
        left_out = "rejected" if marked[row] and status != "approved" else LEFT_OUT.get(status, "")
        yield Submission(row, ids[row], workers[row], seconds[row], left_out, shown, chosen_values(answers))


def _flattened(form: dict[str, Any]) -> dict[str, str]:
    """A form's JSON, named as its dotted columns would be."""
    flat: dict[str, str] = {}
    for name, value in form.items():
        parts = (
            {f"{name}.{key}": part for key, part in value.items()}
            if isinstance(value, dict)
            else {name: value}
        )
        flat |= {key: choice_text(part) for key, part in parts.items()}
    return flat


def _with_emoji(text: str) -> str:
    """Mechanical Turk refused characters of four bytes, so ids hold them as HTML references."""
    return _FOUR_BYTE_REFERENCE.sub(lambda number: chr(max(int(number[1]), 0x10000)), text)
