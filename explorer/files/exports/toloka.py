"""Toloka's assignments."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from explorer.files.exports.submissions import (
    LEFT_OUT,
    Submission,
    chosen_values,
    columns_under,
    seconds_between,
    texts_in,
)
from explorer.files.stated import Stated
from explorer.files.table import Table

COLUMNS = dict.fromkeys(("ASSIGNMENT:assignment_id", "ASSIGNMENT:worker_id", "ASSIGNMENT:status"), ())


def recognises(table: Table, stated: Stated) -> bool:
    return bool(columns_under(table, "input:") and columns_under(table, "output:"))


def submissions(table: Table) -> Iterator[Submission]:
    ids, workers, statuses, starts, ends = (
        texts_in(table, f"ASSIGNMENT:{name}", *others)
        for name, *others in (
            ["assignment_id"], ["worker_id", "ASSIGNMENT:user_id"], ["status"], ["started"], ["submitted"]
        )
    )  # fmt: skip
    inputs, outputs, golden = (columns_under(table, prefix) for prefix in ("input:", "output:", "golden:"))
    pages = [
        own or (f"{worker} {start}" if worker and start else "")
        for own, worker, start in zip(ids, workers, starts, strict=True)
    ]
    shown = [{name: texts[row] for name, texts in inputs.items()} for row in range(len(table))]
    # A page that is in the file twice has no more questions for that.
    distinct = {(page, *each.values()) for page, each in zip(pages, shown, strict=True)}
    questions = Counter(page for page, *_ in distinct)
    for row, page in enumerate(pages):
        seconds = seconds_between(starts[row], ends[row]) / questions[page] if page else np.nan
        answers = chosen_values({name: texts[row] for name, texts in outputs.items()})
        gold = chosen_values({name: texts[row] for name, texts in golden.items()})
        status = statuses[row].casefold()
        left_out = LEFT_OUT.get(status, "")
        yield Submission(
            row, page, workers[row], seconds, left_out, shown[row], answers, gold, status == "skipped"
        )
