"""Texts that are not in a table: a file for each, or a line for each."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from explorer.core import InputError, counted
from explorer.data.cells import cell_text, listed
from explorer.data.header import name_key
from explorer.data.items import Items
from explorer.data.pictures import is_document_name, is_picture_name
from explorer.files.images import File, files_in, is_folder, is_hidden
from explorer.files.sources import Upload, decode
from explorer.files.text_columns import are_sentences

_LINES_JUDGED, _TITLE_LINES = 200, 5


def holds_documents(files: Sequence[File]) -> bool:
    """Whether these folders, zips and uploads are mostly text files, and more than one table with its README."""
    names = [name for file in files for name in _names(file) if not is_hidden(name)]
    # Pictures often come with a caption each, and a README.
    return sum(map(is_document_name, names)) > max(len(names) / 2, 2 * sum(map(is_picture_name, names)), 2)


def _names(file: File) -> list[str]:
    if not isinstance(file, Upload):
        folder = Path(file).expanduser()
        inside = folder.rglob("*") if is_folder(file) else []
        return [path.relative_to(folder).as_posix() for path in inside if path.is_file()]
    if isinstance(file.content, bytes):
        with (
            suppress(zipfile.BadZipFile, OSError, ValueError),
            zipfile.ZipFile(io.BytesIO(file.content)) as archive,
        ):
            return [member.filename for member in archive.infolist() if not member.is_dir()]
    return [file.name]


def read_documents(files: Sequence[File], encoding: str | None) -> Items:
    """An item for each text file. Its id is its path inside the folder or zip."""
    texts, others, guesses = dict[str, str](), [], list[str]()
    for path, content in files_in(files):
        if not is_document_name(path):
            others.append(path)
            continue
        text, notes = decode(path, content, encoding) if content else ("", [])
        if texts.setdefault(cell_text(path), cell_text(text)) != cell_text(text):
            raise InputError(f"Two different texts are called {path}. Rename one of them.")
        guesses += [f"{path}: {note}" for note in notes]
    left_out = [f"Left out {counted(len(others), 'file')} other than .txt and .md: {listed(others)}."]
    return Items(list(texts), list(texts.values()), notes=guesses[:1] + (left_out if others else []))


def read_lines(name: str, content: bytes, encoding: str | None, columns: Collection[str]) -> Items | None:
    """An item for each line of a text file, unless it is a table, which `columns` help to tell."""
    if not is_document_name(name):
        return None
    text, notes = decode(name, content, encoding)
    lines = [cell_text(line) for line in text.split("\n") if line.strip()]
    if "\t" in text or not are_sentences(lines[1:]) or not are_sentences(lines[:1]):
        return None
    if _are_rows(lines[:_LINES_JUDGED], columns):
        return None
    notes.append("Read each line as one text, the first too; they are numbered from 0.")
    return Items([str(at) for at in range(len(lines))], lines, notes=notes)


def _are_rows(lines: list[str], columns: Collection[str]) -> bool:
    """Whether one of the first lines is a header that we know, or nearly all have the same number of cells."""
    first = {name_key(cell) for line in lines[:_TITLE_LINES] for cell in re.split("[,;|]", line)}
    if first & set(map(name_key, columns)):
        return True
    bare = [re.sub('"[^"]*"', "", line) for line in lines]
    usual = (Counter(line.count(mark) for line in bare).most_common(1)[0] for mark in ",;|")
    return any(marks and times >= 0.8 * len(lines) for marks, times in usual)
