"""Zooniverse's classifications."""

from collections.abc import Iterator

from explorer.data.cells import cell_text
from explorer.data.header import name_key
from explorer.files.exports.submissions import (
    Submission,
    choice_text,
    json_in,
    records_in,
    seconds_between,
    texts_in,
)
from explorer.files.stated import Stated
from explorer.files.table import Table

COLUMNS = dict.fromkeys(("classification_id", "annotations", "subject_data"), ())


def recognises(table: Table, stated: Stated) -> bool:
    return {"annotations", "subjectdata"} <= set(map(name_key, table.header))


def submissions(table: Table) -> Iterator[Submission]:
    ids, workers = texts_in(table, "classification_id"), texts_in(table, "user_name", "user_id")
    annotations, subjects, metadata = (
        json_in(table, table.find(name), kind)
        for name, kind in (("annotations", list), ("subject_data", dict), ("metadata", dict))
    )
    for row in range(len(table)):
        manifest = {
            name: cell_text(value)
            for subject in records_in(list((subjects[row] or {}).values()))
            for name, value in subject.items()
            if name != "retired"
        }
        tasks = records_in(annotations[row])
        tasks += [part for task in tasks for part in records_in(task.get("value")) if "task" in part]
        answers = {cell_text(task.get("task")): choice_text(task.get("value")) for task in tasks}
        times = metadata[row] or {}
        seconds = seconds_between(times.get("started_at"), times.get("finished_at"))
        yield Submission(row, ids[row], workers[row], seconds, "", manifest, answers)
