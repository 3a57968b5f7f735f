"""The arguments that name answers, shared by `crowd` and `next`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from explorer.cli import shared
from explorer.core import InputError, Progress, counted

if TYPE_CHECKING:
    import pandas as pd

    from explorer.crowd import Answers
    from explorer.data import Features

_EXAMPLE_ROLES = {
    "groupings": ("item_a", "answer"),
    "sort": ("worker", "item", "group"),
    "grid": ("item",),
    "odd": ("item_a", "item_b", "item_c", "odd"),
    "nearer": ("anchor", "nearer", "farther"),
}


def _column_map(context: object, option: object, pairs: tuple[str, ...]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"--column takes OURS=YOURS, such as item_a=left_image, not {malformed[0]!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


repeated_option = click.option(
    "--repeated",
    type=click.Choice(["copy", "correction", "new"]),
    help="What a file is that answers an earlier file's questions again: a copy (the earlier answers count), "
    "a correction (the later ones count) or the work of new people (both count).",
)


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
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="OURS=YOURS",
            callback=_column_map,
            help="Say which column is which, by its name or its number from 1. OURS is item_a, item_b, item_c, answer, "
            "worker or seconds; for sorts item, group or group_name; for triplets odd, anchor, nearer or farther. "
            "Repeatable.",
        ),
        repeated_option,
        shared.features_option,
        shared.encoder_option,
        shared.encoding_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def read_batches(
    files: tuple[Path, ...], columns: dict[str, str] | None, encoding: str | None, repeated: str | None
) -> "Answers":
    """`read_answers`, whose questions name the flags. Without `columns`, the command has no flag for them."""
    from explorer.files import UnknownColumns, read_answers
    from explorer.files.merging import RepeatedQueries

    try:
        return read_answers(list(files), columns=columns, encoding=encoding, repeated=repeated)
    except RepeatedQueries as error:
        flags = "--repeated copy, --repeated correction or --repeated new"
        raise InputError(f"{error.question} Say which with {flags}.") from None
    except UnknownColumns as error:
        if columns is None:
            raise
        roles, by_number = _EXAMPLE_ROLES[error.kind], bool(error.samples) and not error.header
        flags = " ".join(f"--column {role}={'NUMBER' if by_number else 'NAME'}" for role in roles)
        raise InputError(f"{error} Or name your columns, as in {flags}.") from None


def read_inputs(
    files: tuple[Path, ...],
    columns: dict[str, str],
    items_file: Path | None,
    encoding: str | None,
    repeated: str | None,
) -> "tuple[Answers, Answers, pd.DataFrame | None, list[str]]":
    """The merged answers as read and over all items, the items, and the lines that say what was left out."""
    from explorer.files import read_items

    answers = read_batches(files, columns, encoding, repeated)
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
    file: Path | None, encoder: str | None, encoding: str | None, progress: Progress
) -> "tuple[Features | None, list[str]]":
    """With the lines that say how they were read."""
    from explorer.files import read_features

    if file is None:
        if encoder:
            raise InputError("--encoder needs --features, with the texts or pictures to encode.")
        return None, []
    features = read_features(file, encoding=encoding, encoder=encoder, progress=progress)
    return features, shared.notes_on(file, features.notes)
