"""The files inside a zip."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

from explorer.core import EncodingError, InputError
from explorer.data.cells import listed
from explorer.files.sources import FORMATS_READ, assumed, check_encoding, check_size, encoding_of

ZIP_START = b"PK\x03\x04"
_TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".json", ".jsonl"}
_NOT_DATA = ("readme", "license", "licence")
_HIDDEN = re.compile(r"__MACOSX/|(^|[/\\])(\.[^./\\]|Thumbs\.db$)")
_NAME_IS_UTF8, _UNIX_AND_MACOS = 0x800, (3, 19)
# A Windows that saves text in the first code page writes the names in a zip in the second, that of DOS.
_DOS_PAGES = {
    "cp1250": "cp852", "cp1251": "cp866", "cp1252": "cp850", "cp1253": "cp737", "cp1254": "cp857",
    "cp1255": "cp862", "cp1256": "cp720", "cp1257": "cp775",
}  # fmt: skip


def is_hidden(path: str) -> bool:
    return _HIDDEN.search(path) is not None


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [each for each in archive.infolist() if not each.is_dir() and not is_hidden(each.filename)]


def member_names(content: bytes | str) -> list[str]:
    """Enough to tell the kinds of file in a zip, though letters may be garbled. Any other file has none."""
    if isinstance(content, bytes) and content.startswith(ZIP_START):
        with suppress(zipfile.BadZipFile, OSError, ValueError, RuntimeError):
            return [member.filename for member in members(zipfile.ZipFile(io.BytesIO(content)))]
    return []


@contextmanager
def open_zip(name: str, content: bytes, encoding: str | None, notes: list[str]) -> Iterator[zipfile.ZipFile]:
    """Adds to `notes` if the names are not Unicode. Read a member with `unpacked`."""
    page = codecs.lookup(check_encoding(encoding or "cp1252")).name
    page = "cp850" if page.startswith("utf") and page != "utf-8" else _DOS_PAGES.get(page, page)
    try:
        listing = zipfile.ZipFile(io.BytesIO(content)).infolist()
        unmarked = [member for member in listing if not member.flag_bits & _NAME_IS_UTF8]
        names = "\n".join(member.orig_filename for member in unmarked).encode("cp437")
        # macOS writes UTF-8 without saying so. From Windows that is no proof: "рак" in cp866 is valid UTF-8.
        from_windows = any(member.create_system not in _UNIX_AND_MACOS for member in unmarked)
        page = page if encoding and from_windows else encoding_of(names, page)
        if from_windows or not page.startswith("utf"):
            notes += assumed(names.decode(page), page, f"the names in {name}")
        yield zipfile.ZipFile(io.BytesIO(content), metadata_encoding=page)
    except UnicodeError as error:
        raise EncodingError(f"The names in {name} are not {page} text. Choose their encoding.") from error
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise InputError(
            f"{name} is damaged, has a password or is compressed in an unusual way. Unzip it, or zip it again."
        ) from error


def unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only for these two does zipfile bound what one read unpacks.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(member) as file:
        return file.read(member.file_size)


def unzipped(name: str, content: bytes, encoding: str | None, notes: list[str]) -> tuple[str, bytes]:
    """The name and content of the one table in a zip. A workbook, or any other file, comes back as it is."""
    if not content.startswith(ZIP_START) or any(path.startswith("xl/") for path in member_names(content)):
        return name, content
    with open_zip(name, content, encoding, notes) as archive:
        tables = [
            member
            for member in members(archive)
            if (path := PurePosixPath(member.filename.lower())).suffix in _TABLE_ENDINGS
            and not path.name.startswith(_NOT_DATA)
        ]
        if not tables:
            held = listed([member.filename for member in members(archive)], 3) or "nothing"
            raise InputError(f"{name} holds no table, but {held}. Give a table, as {FORMATS_READ}.")
        if len(tables) > 1:
            held = listed([member.filename for member in tables])
            raise InputError(f"{name} holds several tables: {held}. Unzip it, and choose among them.")
        check_size(name, tables[0].file_size, " once unzipped")
        return f"{name}/{tables[0].filename}", unpacked(archive, tables[0])
