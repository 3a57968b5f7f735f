"""The options and the output that the computing commands share."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NoReturn

import click

from explorer.core import MAX_SEED, EncodingNote, InputError, Progress, no_progress, note_on

if TYPE_CHECKING:
    import pandas as pd

FILE = click.Path(path_type=Path, readable=False)
"""Unchecked here: the readers and writers say better what is wrong with a file."""
ENCODING_HINT = "Name it as in --encoding cp1251."


class WholeNumber(click.IntRange):
    name = "whole number"


class TableOption(click.Option):
    """An option whose help lists a table's names where it says {names}.

    `table` is "module:NAME". It is imported only to show that help, as the tables load the whole library.
    """

    def __init__(self, *names: Any, table: str, **options: Any) -> None:
        super().__init__(*names, metavar="NAME", **options)
        self.table = table

    def get_help_record(self, context: click.Context) -> tuple[str, str] | None:
        if (record := super().get_help_record(context)) is None:
            return None
        names = [
            f"{name} (the default)" if name == self.default else name for name in resolve_name(self.table)
        ]
        return record[0], record[1].replace("{names}", ", ".join(names))


platform_option = click.option(
    "--platform",
    cls=TableOption,
    table="explorer.files.tasks.platforms:PLATFORMS",
    default="table",
    help="Where the tasks will run: {names}.",
)
seed_option = click.option(
    "--seed",
    type=WholeNumber(0, MAX_SEED),
    default=0,
    metavar="N",
    show_default=True,
    help="The same seed gives the same result.",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of tables, texts and names in zips that are not Unicode, such as cp1251.",
)
encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    help="How texts or pictures become numbers: auto (our choice of pretrained model, downloaded once), tfidf, "
    "a model's name on Hugging Face, or its folder. Without it, texts become TF-IDF.",
)
features_option = click.option(
    "--features",
    "features_file",
    type=FILE,
    metavar="F",
    help="What is known of the items, as for `perceive`: numbers, texts, or a folder or zip of pictures.",
)
out_option = click.option(
    "--out",
    type=FILE,
    metavar="FILE",
    callback=lambda context, option, path: None if path == Path("-") else path,
    help="Write here, not to standard output: CSV, unless the name ends in .tsv, .xlsx, .json or .jsonl.",
)


def column_map(context: object, option: object, pairs: tuple[str, ...]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"--column takes OURS=YOURS, such as item=card, not {malformed[0]!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def as_flags(keywords: Mapping[str, Any]) -> str:
    """A reader's keywords as they are typed after a command.

    >>> print(as_flags({"columns": {"item": "my card"}, "higher": "alike"}))
    --column 'item=my card' --higher alike
    """
    words = []
    for name, value in keywords.items():
        if name == "columns":
            words += [word for ours, theirs in value.items() for word in ("--column", f"{ours}={theirs}")]
        else:
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)


feature_columns_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="OURS=YOURS",
    callback=column_map,
    help="Say which column of FEATURES is which, by its name or its number from 1. OURS is item, text or numbers; "
    "the last two also take several, as in text=name+city, or all. Repeatable.",
)


def check_out(out: Path | None, inputs: Iterable[Path | None], flag: str = "--out") -> None:
    """Refuse, before any work is done, a place that cannot or must not be written."""
    if out is None:
        return
    try:
        target = out.expanduser()
        if target.is_dir():
            raise InputError(f"{flag} needs a file name, and {out} is a folder.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {out}: its folder does not exist. Create it first.")
        for source in (path.expanduser() for path in inputs if path):
            if target.is_file() and source.is_file() and target.samefile(source):
                raise InputError(f"{flag} would overwrite the input {source}. Choose another name.")
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot use these files: {error}") from error


def write_result(frame: "pd.DataFrame", out: Path | None) -> None:
    from explorer.files import write_table
    from explorer.files.writing import table_bytes

    if out is not None:
        write_table(frame, out)
        return
    try:
        sys.stdout.buffer.write(table_bytes(frame, for_people=False))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        # Python would try the unwritten rest again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def write_folder(files: dict[str, bytes], folder: Path) -> str:
    """Write new files, and say which. Tasks that were handed out must stay as they were, so none is replaced."""
    from explorer.files.tasks import task_warnings
    from explorer.files.writing import write_bytes

    try:
        target = folder.expanduser()
        for name, content in files.items():
            if (target / name).exists() and (target / name).read_bytes() != content:
                raise InputError(f"{folder / name} exists already. Choose another folder for --tasks.")
        target.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot use the folder {folder}: {error}") from error
    for name, content in files.items():
        write_bytes(content, target / name)
    report(task_warnings(files))
    return f"{folder}: {', '.join(files)}"


def report(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(f"{line} {ENCODING_HINT}" if isinstance(line, EncodingNote) else line, err=True)


def end_incomplete(problems: Iterable[str]) -> NoReturn:
    """After writing what is whole. The status lets a script notice that something is not."""
    report(problems)
    raise click.exceptions.Exit(1)


def notes_on(path: Path, notes: Iterable[str]) -> list[str]:
    return [note_on(path.name, note) for note in notes]


@contextmanager
def progress_bar(first_step: str) -> Iterator[Progress]:
    """A bar on standard error if that is a terminal; it disappears when the work ends."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import console, progress

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(first_step, total=1)
        yield lambda share, message: bar.update(task, completed=share, description=message)
