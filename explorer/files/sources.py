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

from explorer.core import MAX_FILE_BYTES, InputError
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
}
NAME_THE_ENCODING = "name the file's encoding, as in --encoding cp1251,"
# Left to choose among all encodings, chardet misreads most short files in Windows-1252.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# One colour code or Ctrl-Z, like padding with zeros, would make chardet call a short file binary.
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(1, 32)), b" " * 31)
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


class EncodingError(InputError):
    """The file may be readable in another encoding."""


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, with "\\n" for every line end, and a note if its encoding is not Unicode."""
    advice = f"{NAME_THE_ENCODING} or save it as UTF-8."
    if not encoding:
        unpadded = content.rstrip(b"\0") if content.endswith(bytes(4)) else content
        plain = unpadded.translate(_CONTROLS_AS_SPACES)
        encoding = chardet.detect(plain, max_bytes=MAX_FILE_BYTES, include_encodings=_DETECTED)["encoding"]
    if not encoding:
        raise InputError(f"{name} is not a table that can be read. Save it as {FORMATS_READ}.")
    try:
        text = content.decode(encoding).replace("\ufeff", "").rstrip("\x1a\0")
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise EncodingError(f"{name}, line {line}: this is not {encoding} text. Please {advice}") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try {', '.join(ENCODINGS.values())}.") from error
    if "\0" in text:
        raise EncodingError(f"{name} is not a table in {encoding}: it holds a zero byte. Please {advice}")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii() or "utf" in encoding.lower():
        return text, []
    word = next(_NON_ASCII_WORD.finditer(text))[0]
    return text, [f"Read the text as {encoding}, which gives {quoted(word)}. If that is wrong, {advice}"]
