"""Writes a folder of HTML pages, and replaces only pages that it wrote itself and that nobody has changed.

Each page ends in a comment with the hash of its name and content, so the folder needs no list of what is ours.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.core import InputError

_SEAL = b"\n<!-- Written by Cluster Explorer: "
_STAGE = ".unfinished-"


def check_site(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that these pages cannot or must not be written to."""
    with _explained(folder):
        target = folder.expanduser()
        if target.exists() and not target.is_dir():
            raise InputError(f"{folder} is a file. Name a folder.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {folder}: the folder above it does not exist. Create it first.")
        for path in (target / name for name in names):
            if (path.exists() or path.is_symlink()) and not _is_ours(path):
                raise InputError(
                    f"{folder / path.name} was not written by this command, or was changed since. "
                    "Move it away, or choose another folder."
                )
        _stage(target).cleanup()


def write_site(pages: Mapping[str, bytes], folder: Path) -> list[str]:
    """No page is put in place until all are on the disk. Returns the names of our earlier pages that went."""
    check_site(folder, pages)
    with _explained(folder), _stage(target := folder.expanduser()) as stage:
        (whole := Path(stage) / "site").mkdir()
        for name, content in pages.items():
            (whole / name).write_bytes(_sealed(name, content))
        if not target.exists():
            whole.rename(target)
            return []
        stale = [path for path in sorted(target.glob("*.html")) if path.name not in pages and _is_ours(path)]
        for name in pages:
            (whole / name).replace(target / name)
        for path in stale:
            path.unlink()
        return [path.name for path in stale]


def _stage(target: Path) -> "TemporaryDirectory[str]":
    """On the target's disk, where a rename needs no room."""
    return TemporaryDirectory(prefix=_STAGE, dir=target if target.exists() else target.parent)


def _sealed(name: str, content: bytes) -> bytes:
    return content + _SEAL + hashlib.sha256(name.encode() + content).hexdigest().encode() + b" -->\n"


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    stored = path.read_bytes()
    return stored == _sealed(path.name, stored.rpartition(_SEAL)[0])


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error
