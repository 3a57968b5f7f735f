"""Label Studio's exports: nested JSON, or a flat table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from explorer.data.cells import cell_text
from explorer.data.header import name_key
from explorer.files.exports.submissions import (
    Submission,
    choice_text,
    json_in,
    records_in,
    seconds_in,
    texts_in,
)
from explorer.files.stated import Stated
from explorer.files.table import Table

COLUMNS = dict.fromkeys(("annotation_id", "annotations"), ())
_LABEL_STUDIO_OWN = {"id", "annotationid", "annotator", "createdat", "updatedat", "leadtime", "wascancelled"}


def recognises(table: Table, stated: Stated) -> bool:
    keys = set(map(name_key, table.header))
    from_our_tasks = "leadtime" in keys and any(re.fullmatch(r"\D+[ab]1", key) for key in keys)
    return _is_nested(table) or ("annotator" in keys and ("annotationid" in keys or from_our_tasks))


def submissions(table: Table) -> Iterator[Submission]:
    found = list(_nested(table) if _is_nested(table) else _flat(table))
    tasks = [_queries(each.inputs) for each in found]
    openings = {task[:length] for task in set(tasks) for length in range(1, len(task))}
    for submission, task in zip(found, tasks, strict=True):
        # We fill a short last task with the opening of the first, and those answers would count twice.
        own = next((start for start in range(1, len(task)) if task[start:] in openings), len(task))
        yield submission if own == len(task) else _cut(submission, own)


def _queries(inputs: Mapping[str, str]) -> tuple[tuple[str, ...], ...]:
    """Those of a task that we wrote, and otherwise none."""
    numbers = takewhile(lambda number: inputs.get(f"item_a{number}"), count(1))
    return tuple(tuple(inputs.get(f"item_{letter}{number}", "") for letter in "abc") for number in numbers)


def _cut(submission: Submission, kept: int) -> Submission:
    def cut(fields: dict[str, str]) -> dict[str, str]:
        numbers = {name: re.fullmatch(r"(?:answer|(?:item|image|text)_[abc])(\d+)", name) for name in fields}
        return {
            name: "" if (own := numbers[name]) and int(own[1]) > kept else text
            for name, text in fields.items()
        }

    return replace(submission, inputs=cut(submission.inputs), outputs=cut(submission.outputs))


def _is_nested(table: Table) -> bool:
    keys = set(map(name_key, table.header))
    return "data" in keys and not keys.isdisjoint({"annotations", "completions"})


def _nested(table: Table) -> Iterator[Submission]:
    data = json_in(table, table.find("data"), dict)
    annotations = json_in(table, table.find("annotations", ["completions"]), list)
    for row in range(len(table)):
        shown = {name: cell_text(value) for name, value in (data[row] or {}).items()}
        for each in records_in(annotations[row]) or [{}]:
            worker, seconds = each.get("completed_by"), each.get("lead_time")
            if isinstance(worker, dict):
                worker = worker.get("id", worker.get("email"))
            left_out = "cancelled" if each.get("was_cancelled") or each.get("skipped") else ""
            yield Submission(
                row,
                _annotation_id(each.get("id"), each.get("created_at")),
                cell_text(worker),
                seconds if isinstance(seconds, int | float) else np.nan,
                "rejected" if each.get("last_action") == "rejected" else left_out,
                shown,
                {
                    cell_text(r.get("from_name")): choice_text(r.get("value"))
                    for r in records_in(each.get("result"))
                },
                skipped=bool(left_out),
            )


def _flat(table: Table) -> Iterator[Submission]:
    """CSV, TSV and JSON-MIN, which do not say whether a column is data or a control."""
    ids, created, workers, cancelled = (
        texts_in(table, name) for name in ("annotation_id", "created_at", "annotator", "was_cancelled")
    )
    seconds = seconds_in(table, "lead_time")
    columns = {name: at for at in table.other_columns([]) if name_key(name := table.header[at])}
    fields = {name: table.text(at) for name, at in columns.items() if name_key(name) not in _LABEL_STUDIO_OWN}
    for row in range(len(table)):
        cells = {name: texts[row] for name, texts in fields.items()}
        left_out = "cancelled" if cancelled[row].casefold() in ("true", "1") else ""
        answers = {name: choice_text(text) for name, text in cells.items()}
        own = _annotation_id(ids[row], created[row])
        yield Submission(
            row, own, workers[row], seconds[row], left_out, cells, answers, skipped=bool(left_out)
        )


def _annotation_id(number: object, created: object) -> str:
    """Every server numbers its annotations from 1, so the time belongs to the id."""
    digits = re.sub(r"\D", "", cell_text(created))[:14]
    return cell_text(number) and f"{cell_text(number)} {digits}"
