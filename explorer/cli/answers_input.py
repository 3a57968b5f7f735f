"""The arguments that name answers, shared by `crowd` and `next`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from explorer.cli import shared
from explorer.core import InputError, Progress, counted

if TYPE_CHECKING:
    import pandas as pd

    from explorer.crowd import Answers
    from explorer.data import Features
    from explorer.files import UnknownColumns

_FEATURE_ROLES = {"text": "text", "numbers": "numbers", "feature_item": "item"}


_READING_OPTIONS = {
    "columns": click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="OURS=YOURS",
        callback=shared.column_map,
        help="Say which column is which, by its name or its number from 1. OURS is item_a, item_b, item_c, answer, "
        "worker or seconds; for sorts item, group or group_name; for triplets odd, anchor, nearer or farther. "
        "For --features it is text, numbers or feature_item. Repeatable.",
    ),
    "higher": click.option(
        "--higher",
        type=click.Choice(["alike", "apart"]),
        help="What a higher number means in graded pairs or a matrix.",
    ),
    "tables": click.option(
        "--tables",
        type=shared.WholeNumber(1, 2),
        metavar="N",
        help="2 if each pair joins records of two tables, whose ids may overlap; 1 if they are one set.",
    ),
    "first": click.option(
        "--first",
        metavar="ANSWER",
        help="In triplets with answers such as 0 and 1: the one that means the first item.",
    ),
    "layout": click.option(
        "--layout",
        type=click.Choice(["pile-columns", "one-sort"]),
        help="For sorts that are not recognised: a row for each person and a column for each pile, "
        "or a file for each person.",
    ),
    "repeated": click.option(
        "--repeated",
        type=click.Choice(["copy", "correction", "new"]),
        help="What a file is that answers an earlier file's questions again: a copy (the earlier answers count), "
        "a correction (the later ones count) or the work of new people (both count).",
    ),
}


def reading_options(command: Callable[..., None]) -> Any:
    """The flags that say how to read answers. The command gets them as `reading`, keywords for `read_answers`."""

    @wraps(command)
    def gathered(**options: Any) -> None:
        reading = {name: options.pop(name) for name in _READING_OPTIONS}
        command(reading=reading, **options)

    for option in reversed(_READING_OPTIONS.values()):
        gathered = option(gathered)
    return gathered


def answers_options(command: Callable[..., None]) -> Any:
    options = (
        click.argument("answers_files", metavar="ANSWERS...", type=shared.FILE, nargs=-1, required=True),
        click.option(
            "--k", type=shared.WholeNumber(1), metavar="N", help="At most N clusters. Estimated if not given."
        ),
        click.option(
            "--items",
            "items_file",
            type=shared.FILE,
            metavar="FILE",
            help="All items, in the order for the output, including any that were never asked about.",
        ),
        reading_options,
        shared.features_option,
        shared.encoder_option,
        shared.encoding_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def read_batches(files: tuple[Path, ...], reading: dict[str, Any], encoding: str | None) -> "Answers":
    """`read_answers`, whose questions name the flags."""
    from explorer.files import UnknownColumns, read_answers

    columns = {ours: theirs for ours, theirs in reading["columns"].items() if ours not in _FEATURE_ROLES}
    reading = reading | {"columns": columns}
    try:
        return read_answers(list(files), encoding=encoding, **reading)
    except UnknownColumns as error:
        ways = [shared.as_flags(_keywords_for(kind, error)) for kind in error.kinds]
        order = ", in that order" if ways[1:] else ""
        raise InputError(f"{error} The flags for that are{order}: {'; '.join(ways)}.") from None


def _keywords_for(name: str, error: "UnknownColumns") -> dict[str, Any]:
    from explorer.data.answer_roles import TABLE_KINDS

    kind = TABLE_KINDS[name]
    if kind.layout:
        return {"layout": kind.layout}
    unknown = "NAME" if error.header and len(error.header) == error.first_rows.shape[1] else "NUMBER"
    return {"columns": {role: role if role in error.header else unknown for role in kind.usual}}


def read_inputs(
    files: tuple[Path, ...], reading: dict[str, Any], items_file: Path | None, encoding: str | None
) -> "tuple[Answers, Answers, pd.DataFrame | None, list[str]]":
    """The merged answers as read and over all items, the items, and the lines that say what was left out."""
    from explorer.files import read_items

    answers = read_batches(files, reading, encoding)
    lines = shared.notes_on(files[0], answers.notes) if len(files) == 1 else list(answers.notes)
    if not items_file:
        return answers, answers, None, lines
    items = read_items(items_file, encoding=encoding)
    listed = answers.with_items(items.index)
    notes = list(items.attrs.get("notes", ()))
    if unlisted := listed.n_items - len(items):
        notes.append(f"Not listed but in the answers, so added at the end: {counted(unlisted, 'item')}.")
    return answers, listed, items, lines + shared.notes_on(items_file, notes)


def read_item_features(
    file: Path | None, reading: dict[str, Any], encoder: str | None, encoding: str | None, progress: Progress
) -> "tuple[Features | None, list[str]]":
    """With the lines that say how they were read."""
    from explorer.files import read_features

    given = {ours: theirs for ours, theirs in reading["columns"].items() if ours in _FEATURE_ROLES}
    if file is None:
        if given:
            raise InputError(f"--column {next(iter(given))}=… needs --features, whose column it names.")
        if encoder:
            raise InputError("--encoder needs --features, with the texts or pictures to encode.")
        return None, []
    columns = {_FEATURE_ROLES[ours]: theirs for ours, theirs in given.items()}
    features = read_features(file, columns=columns, encoding=encoding, encoder=encoder, progress=progress)
    return features, shared.notes_on(file, features.notes)
