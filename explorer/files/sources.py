"""From a path or an upload to bytes, and from bytes to text."""

import gzip
import io
import os
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import chardet
import pandas as pd

from explorer.core import MAX_FILE_BYTES, EncodingError, InputError, encoding_note
from explorer.data.cells import quoted

FORMATS_READ = "CSV, TSV, xlsx, JSON or JSON Lines"
ENCODINGS = {
    "Unicode (UTF-8)": "utf-8",
    "Unicode (UTF-16)": "utf-16",
    "Western (Windows-1252)": "cp1252",
    "Western (Mac Roman)": "mac-roman",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Greek (Windows-1253)": "cp1253",
    "Turkish (Windows-1254)": "cp1254",
    "Hebrew (Windows-1255)": "cp1255",
    "Arabic (Windows-1256)": "cp1256",
    "Baltic (Windows-1257)": "cp1257",
    "Thai (Windows-874)": "cp874",
    "Japanese (Shift JIS)": "cp932",
    "Simplified Chinese (GB 18030)": "gb18030",
    "Traditional Chinese (Big5)": "cp950",
    "Korean (EUC-KR)": "cp949",
    "Western (DOS 850)": "cp850",
    "US (DOS 437)": "cp437",
    "Cyrillic (DOS 866)": "cp866",
}
# Left to choose among all encodings, chardet misreads most short files in Windows-1252.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_NON_ASCII_WORD = re.compile(r'[a-zA-Z]{0,20}+[^\0-\x7f][^\s,;|"]*')


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Every reader takes one in place of a path.

    Parameters
    ----------
    name : str
        What messages call the file. The format is told from the content.
    content : bytes or str
    """

    name: str
    content: bytes | str = field(repr=False)


Source: TypeAlias = str | os.PathLike | Upload | pd.DataFrame


def check_size(name: str, size: int, when: str = "") -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_FILE_BYTES // 1024**2} MB{when}. "
            "Remove the columns or rows that you don't need."
        )


def read_bytes(source: str | os.PathLike | Upload) -> tuple[str, bytes]:
    """The file's name and its content, unpacked if it is gzipped."""
    if isinstance(source, Upload):
        name, content = source.name, source.content
        if isinstance(content, str):
            content = content.encode(errors="replace")
    elif isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
        content = _file_content(name)
    else:
        raise InputError(f"Expected a path, an Upload or a DataFrame, not {type(source).__name__}.")
    check_size(name, len(content))
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged gzip file. Compress it again.") from error
        check_size(name, len(content), " once unzipped")
    return name, content


def _file_content(name: str) -> bytes:
    try:
        with Path(name).expanduser().open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {name}. Check the path.") from error
    except IsADirectoryError as error:
        raise InputError(f"{name} is a folder. Name a file in it.") from error
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from error


def check_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try {', '.join(ENCODINGS.values())}.") from error
    return encoding


def encoding_of(content: bytes, named: str | None) -> str:
    """The kind of Unicode that the bytes are in, or else the one named. One name serves all of a command's files."""
    if content.isascii() and b"\0" not in content:
        return named or "utf-8"
    found = chardet.detect(content, max_bytes=MAX_FILE_BYTES, include_encodings=_DETECTED)["encoding"]
    return found if found and found.lower().startswith("utf") else named or found or "utf-8"


def assumed(text: str, encoding: str, what: str) -> list[str]:
    """A note with a word from the text, unless that is plain ASCII."""
    if text.isascii():
        return []
    word = quoted(next(_NON_ASCII_WORD.finditer(text))[0])
    note = f"Read {what} as {encoding}, which gives {word}. If that is wrong, choose the encoding."
    return [encoding_note(note)]


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, with "\\n" for every line end, and a note if its encoding is not Unicode."""
    encoding = encoding_of(content, encoding and check_encoding(encoding))
    no_table = f"{name} is not a table: it holds a zero byte. Save it as {FORMATS_READ}."
    try:
        text = content.decode(encoding).replace("\ufeff", "").rstrip("\x1a\0")
    except UnicodeError as error:
        if b"\0" in content:
            raise EncodingError(no_table) from error
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise EncodingError(
            f"{name}, line {line}: this is not {encoding} text. Choose its encoding, or save it as UTF-8."
        ) from error
    if "\0" in text:
        raise EncodingError(no_table)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text, [] if "utf" in encoding.lower() else assumed(text, encoding, "the text")
