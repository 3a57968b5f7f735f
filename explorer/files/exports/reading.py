"""From a platform's submissions to answers."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.data.answers import ITEM_COLUMNS, Answers
from explorer.data.cells import listed, quoted
from explorer.data.header import name_key
from explorer.data.ids import item_positions
from explorer.files import triplets
from explorer.files.answer_columns import ROWS_SHOWN, UnknownColumns, mapped_name
from explorer.files.answer_rows import table_answers, whole_queries
from explorer.files.columns import durations
from explorer.files.exports.fields import QuestionFields, find_questions, triplet_role, with_anchors
from explorer.files.exports.submissions import Submission
from explorer.files.merging import TracedAnswers, traced
from explorer.files.stated import Stated
from explorer.files.table import Table
from explorer.files.tasks.questions import CHOICES

_PREFIX = re.compile(r"(?i)(?:input|answer|output)[.:]")
_ANSWER_ROLES = ("answer", "nearer", "odd")
_OUR_WORDING = {name_key(words): value for choices in CHOICES.values() for value, words in choices.items()}


def export_answers(
    platform: str, read: Callable[[Table], Iterable[Submission]], table: Table, stated: Stated
) -> TracedAnswers:
    """The answers of all good work, perhaps none. Messages name the export's own rows."""
    submissions, columns = list(read(table)), stated.columns
    if not any(each.outputs or each.left_out for each in submissions):
        raise table.error(f"this {platform} export holds no answers yet.")
    questions = _questions(table, platform, submissions, columns)
    first = questions[0]
    more = f", and {len(questions) - 1} more such in a task" if len(questions) > 1 else ""
    table.notes.append(
        f"Read a {platform} export: items in {listed(list(first.items))}, the answer in {quoted(first.answer)}{more}."
    )
    own = {
        name: _mapped_values(table, submissions, columns[name]) for name in {"worker", "seconds"} & {*columns}
    }
    records, owners = [], []
    for at, each in enumerate(submissions):
        asked = [([each.inputs.get(name, "") for name in q.items], q.answer) for q in questions]
        asked = [(items, name) for items, name in asked if any(items)] or asked[:1]  # a short last task
        worker = own["worker"][at] if "worker" in own else each.worker
        seconds = own["seconds"][at] if "seconds" in own else each.seconds
        records += [
            [*items, _answer_in(each.outputs, name), worker, seconds, _answer_in(each.gold, name)]
            for items, name in asked
        ]
        owners += [at] * len(asked)

    size, owner = len(first.items), np.array(owners)
    header = (
        *_roles(first, columns),
        "worker",
        "seconds",
        "gold answer" if any(each.gold for each in submissions) else "",
    )
    rows = table.rows[[each.row for each in submissions]][owner]
    long = Table(
        table.name, header, pd.DataFrame(records, dtype=object), rows, notes=table.notes, unit="answer"
    )
    long.cells[size + 2] = durations(long, size + 2) / np.bincount(owner)[owner]
    ids = np.array([each.id and f"{platform} {each.id}" for each in submissions], dtype=object)[owner]
    reasons = np.array([each.left_out for each in submissions], dtype=object)[owner]
    for reason in ("rejected", "cancelled"):
        long.note_left_out(
            reasons == reason, f"from {counted(len(set(owner[reasons == reason])), f'{reason} task')}"
        )
    good = (reasons == "") & (long.text(size) != "")
    long.note_left_out((reasons == "") & ~good, "that nobody gave")
    queries, items = item_positions(np.column_stack([long.ids(slot) for slot in range(size)]))
    # A task that nobody has opened has no worker and no outputs.
    opened = np.array([bool(each.worker or any(each.outputs.values())) for each in submissions])[owner]
    passed = np.array([each.skipped for each in submissions])[owner] | ((reasons == "") & ~good & opened)
    none = np.empty((0, 2), int)
    if good.any():
        own_rows, unmapped = long.take(good), replace(stated, columns={})
        are_triplets = triplets.recognises(own_rows, unmapped)
        answers, kept = (
            triplets.table_answers(own_rows, unmapped) if are_triplets else table_answers(own_rows, unmapped)
        )
        work = ids[good][kept]
    else:
        answers, work = Answers((), none, none, notes=tuple(table.notes)), ids[good]
    answers = answers.with_items(items)
    if (skipped := whole_queries(queries[passed])) is not None:
        both = answers.followed_by(Answers(items, none, none, skipped=skipped))
        answers = replace(answers, skipped=both.skipped)
    return traced(answers, work, frozenset(ids[reasons != ""]) - {""})


def _roles(question: QuestionFields, columns: Mapping[str, str]) -> list[str]:
    """Our names for the question's items, and then for its answer."""
    size = len(question.items)
    if "anchor" in columns or (size == 3 and triplet_role(question.items[0]) == "anchor"):
        return ["anchor", "item_a", "item_b", "nearer"]
    is_odd = size == 3 and ("odd" in columns or triplet_role(question.answer) == "odd")
    return [*ITEM_COLUMNS[:size], "odd" if is_odd else "answer"]


def _answer_in(fields: Mapping[str, str], name: str) -> str:
    text = fields.get(name, "")
    return text and _OUR_WORDING.get(name_key(text), text)


def _questions(
    table: Table, platform: str, submissions: list[Submission], columns: Mapping[str, str]
) -> list[QuestionFields]:
    inputs = list(dict.fromkeys(name for each in submissions for name in each.inputs))
    outputs: dict[str, set[str]] = {}
    for each in submissions:
        for name, text in each.outputs.items():
            outputs.setdefault(name, set()).add(
                _OUR_WORDING.get(name_key(text), text) if " " in text else text
            )
    header = tuple(dict.fromkeys([*inputs, *outputs]))

    def field(ours: str, names: Collection[str]) -> str:
        name = columns.get(ours, ours)
        if name not in names and (prefix := _PREFIX.match(name)):
            name = name[prefix.end() :]
            name = name.partition(".")[0] if ours in _ANSWER_ROLES else name
        return mapped_name(table, name, names, header)

    last = max((at for at, name in enumerate(ITEM_COLUMNS) if name in columns), default=None)
    items = [] if last is None else [field(name, inputs) for name in ITEM_COLUMNS[: max(2, last + 1)]]
    answer = next((field(role, outputs) for role in _ANSWER_ROLES if role in columns), None)
    if "anchor" in columns:
        items = [field("anchor", inputs), *(items or (field(role, inputs) for role in ITEM_COLUMNS[:2]))]
    if questions := find_questions(inputs, outputs or {"answer1": ()}, items, answer):
        return with_anchors(questions, inputs)
    error = UnknownColumns(
        f"{table.name}: this is a {platform} export, but it is not clear which of {listed(list(header), 8)} "
        "hold the items and the answer. Map them to the fields of the first question.",
        header,
        *("groupings", "nearer", "odd"),
    )
    error.first_rows = pd.DataFrame([each.inputs | each.outputs for each in submissions[:ROWS_SHOWN]]).fillna(
        ""
    )
    raise error


def _mapped_values(table: Table, submissions: list[Submission], name: str) -> list[str]:
    fields = [each.inputs | each.outputs for each in submissions]
    known = tuple(dict.fromkeys([*table.header, *(name for each in fields for name in each)]))
    name = mapped_name(table, name, known, known)
    if name in table.header:
        return list(table.text(table.header.index(name))[[each.row for each in submissions]])
    return [each.get(name, "") for each in fields]
