"""A table inside a zip file."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath

from explorer.core import MAX_FILE_BYTES, InputError
from explorer.data.cells import listed
from explorer.files.sources import FORMATS_READ, check_size

ZIP_START = b"PK\x03\x04"
_TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".json", ".jsonl"}
_NOT_DATA = (".", "readme", "license", "licence")


def unzipped(name: str, content: bytes) -> tuple[str, bytes]:
    """The name and content of the one table in a zip. A workbook, or any other file, comes back as it is."""
    if not content.startswith(ZIP_START) or not zipfile.is_zipfile(io.BytesIO(content)):
        return name, content
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if any(member.startswith("xl/") for member in archive.namelist()):
                return name, content
            member = archive.getinfo(_only_table(name, archive.namelist()))
            check_size(name, member.file_size, " once unzipped")
            # Only for these two does zipfile bound what one read unpacks.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            with archive.open(member) as file:
                return f"{name}/{member.filename}", file.read(MAX_FILE_BYTES)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
        raise InputError(
            f"{name} is damaged, has a password or is compressed in an unusual way. Unzip it yourself."
        ) from error


def _only_table(name: str, members: list[str]) -> str:
    tables = [
        member
        for member in members
        if (path := PurePosixPath(member.lower())).suffix in _TABLE_ENDINGS
        and not path.name.startswith(_NOT_DATA)
    ]
    if not tables:
        raise InputError(
            f"{name} is not an xlsx workbook, and holds no table. Save the table as {FORMATS_READ}."
        )
    if len(tables) > 1:
        raise InputError(f"{name} holds several tables: {listed(tables)}. Unzip it, and choose among them.")
    return tables[0]
