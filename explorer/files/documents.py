"""Texts that are not in a table: a file for each, or a line for each."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from explorer.core import InputError, Undecided, counted, note_on
from explorer.data.cells import cell_text, listed, quoted
from explorer.data.header import name_key
from explorer.data.items import Items
from explorer.data.pictures import is_document_name, is_picture_name
from explorer.files.archive import is_hidden, member_names
from explorer.files.columns import is_number
from explorer.files.images import File, files_in, is_folder
from explorer.files.sources import Upload, decode
from explorer.files.text_columns import are_sentences

_TITLE_LINES, _LAST_LINES = 5, 20
_LINES = "lines"
_SEPARATORS = (re.compile(r",(?! \D)"), re.compile(";"), re.compile(r"\|"))  # prose has a space after a comma


def holds_documents(files: Sequence[File]) -> bool:
    """Whether these folders, zips and uploads are mostly text files, and more than one table with its README."""
    names = [name for file in files for name in names_in(file) if not is_hidden(name)]
    # Pictures often come with a caption each, and a README.
    return sum(map(is_document_name, names)) > max(len(names) / 2, 2 * sum(map(is_picture_name, names)), 2)


def names_in(file: File) -> list[str]:
    if not isinstance(file, Upload):
        folder = Path(file).expanduser()
        inside = folder.rglob("*") if is_folder(file) else []
        return [path.relative_to(folder).as_posix() for path in inside if path.is_file()]
    return member_names(file.content) or [file.name]


def read_documents(files: Sequence[File], encoding: str | None) -> Items:
    """An item for each text file. Its id is its path inside the folder or zip."""
    texts, others, guesses, on_names = dict[str, str](), [], list[str](), list[str]()
    for path, content in files_in(files, encoding, on_names):
        if not is_document_name(path):
            others.append(path)
            continue
        text, notes = decode(path, content, encoding) if content else ("", [])
        if texts.setdefault(cell_text(path), cell_text(text)) != cell_text(text):
            raise InputError(f"Two different texts are called {path}. Rename one of them.")
        guesses += [note_on(path, note) for note in notes]
    left_out = [f"Left out {counted(len(others), 'file')} other than .txt and .md: {listed(others)}."]
    return Items(
        list(texts), list(texts.values()), notes=on_names + guesses[:1] + (left_out if others else [])
    )


def read_lines(
    name: str, content: bytes, encoding: str | None, known: Collection[str], chosen: Mapping[str, str]
) -> Items | None:
    """An item for each line of a text file, unless it is a table, which the `known` column names help to tell."""
    if not is_document_name(name):
        return None
    text, notes = decode(name, content, encoding)
    lines = [cell_text(line) for line in text.split("\n") if line.strip()]
    if chosen.get("text") != _LINES:
        if len(lines) < 2 or "\t" in text or _are_rows(lines, known):
            return None
        if chosen == {"text": lines[0]}:
            return Items([str(at) for at in range(len(lines) - 1)], lines[1:], notes=notes)
        if chosen:
            return None
        if are_sentences(lines[1:]) and not are_sentences(lines[:1]):
            raise Undecided(
                f"Is {quoted(lines[0])}, the first line of {name}, a heading or one of the texts?",
                {"A heading": {"columns": {"text": lines[0]}}, "A text": {"columns": {"text": _LINES}}},
            )
    notes.append("Read each line as one text, the first too; they are numbered from 0.")
    return Items([str(at) for at in range(len(lines))], lines, notes=notes)


def _are_rows(lines: list[str], known: Collection[str]) -> bool:
    """Whether one of the first lines is a header that we know, or the last hold numbers or equally many cells."""
    first = {name_key(cell) for line in lines[:_TITLE_LINES] for cell in re.split("[,;|]", line)}
    if first & set(map(name_key, known)) or all(map(is_number, lines[-1].split())):
        return True
    rows = [re.sub('"[^"]*"', "", line) for line in lines[-_LAST_LINES:]]
    counts = ({len(mark.findall(row)) for row in rows} for mark in _SEPARATORS)
    return any(len(count) == 1 and count != {0} for count in counts)
