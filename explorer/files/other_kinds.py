"""Files that are no table, named for what they are."""

import re

from explorer.core import InputError
from explorer.data.pictures import is_picture_name
from explorer.files.documents import names_in
from explorer.files.sources import FORMATS_READ, Upload

_SAVE_AS = f"Give the table itself, as {FORMATS_READ}."
_STARTS = {
    rb"%PDF-": f"is a PDF. {_SAVE_AS}",
    rb"(?i)\s*<(!doctype html|html)\b": f"is a web page. {_SAVE_AS}",
    rb"\x93NUMPY": "is a NumPy array, which can only serve as features.",
}
_MEMBERS = {
    "word/document.xml": f"is a Word document. {_SAVE_AS}",
    "vectors.npy": "holds encoded items, which can only serve as features.",
    "project.json": "is a saved project. Open it on the Projects page, or with `cluster-explorer project`.",
}


def refuse_other_kinds(name: str, content: bytes) -> None:
    kinds = [kind for start, kind in _STARTS.items() if re.match(start, content)]
    if content.startswith(b"PK"):
        kinds += [_MEMBERS[member] for member in names_in(Upload(name, content)) if member in _MEMBERS]
    if is_picture_name(name):
        kinds.append(f"is a picture. {_SAVE_AS}")
    if kinds:
        raise InputError(f"{name} {kinds[0]}")
