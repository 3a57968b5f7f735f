"""A project's values as JSON and plain files, and back. Only the types listed here can be made from a file."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.analysis.cluster_names import Members
from explorer.data import Answers, Constraints, Features, Items, Seeds
from explorer.data.pictures import Picture
from explorer.datasets.own_answers import AnswersBatch
from explorer.encoders.encoding import features_of
from explorer.files.arrays import array_matrix
from explorer.files.images import Images
from explorer.files.merging import TracedAnswers
from explorer.models.project_state import Operation

_OF_ANSWERS = (
    "items queries groups workers worker_ids seconds notes kinds pile_names gold skipped shares "
    "people categories"
)
_RECORDS: dict[str, tuple[Any, str]] = {
    "answers": (Answers, _OF_ANSWERS),
    "exported answers": (TracedAnswers, f"{_OF_ANSWERS} work rejected"),
    "batch": (AnswersBatch, "answers name read_options repeated"),
    "items": (Items, "ids texts pictures paths notes"),
    "features": (Features, "matrix items names terms texts notes pictures encoder revision"),
    "seeds": (Seeds, "table notes"),
    "constraints": (Constraints, "table notes"),
    "operation": (Operation, "label before"),
}
"""The format's records, with their classes and their fields. If a class changes, these must still be read."""
_NAME_OF = {record: name for name, (record, _) in _RECORDS.items()}
_LONGEST_INLINE = 2_000


@dataclass(frozen=True)
class Packed:
    """A value as JSON text, and the files that it names. A file's name comes from its content."""

    text: str
    files: dict[str, bytes]


def pack(value: Any) -> Packed:
    packer = _Packer()
    text = json.dumps(packer.tree(value))
    if len(text) > _LONGEST_INLINE:
        text = json.dumps({"type": "json", "file": packer.file("values", ".json", text.encode())})
    return Packed(text, packer.files)


def unpack(tree: Any, read: Callable[[str], bytes], older: Mapping[str, Callable[..., Any]]) -> Any:
    """`read` gives a file by its name, and `older` makes an older format's types. A damaged tree may raise anything."""
    if isinstance(tree, list):
        return [unpack(each, read, older) for each in tree]
    if not isinstance(tree, dict):
        return tree
    kind = tree["type"]
    if kind == "json":
        return unpack(json.loads(read(tree["file"])), read, older)
    parts = {name: unpack(part, read, older) for name, part in tree.items() if name != "type"}
    if "file" in parts:
        parts["file"] = read(parts["file"])
    value = (older.get(kind) or _MAKERS[kind])(**parts)
    return features_of(value, None) if isinstance(value, Features) and value.encoder else value


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


class _Packer:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def file(self, folder: str, suffix: str, content: bytes) -> str:
        name = f"{folder}/{digest(content)}{suffix}"
        self.files[name] = content
        return name

    def tree(self, value: Any) -> Any:
        if value is None or isinstance(value, str | bool | int | float):
            return value
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, list):
            return [self.tree(each) for each in value]
        kind, parts = self._parts(value)
        return {"type": kind} | {name: self.tree(part) for name, part in parts.items()}

    def _parts(self, value: Any) -> tuple[str, dict[str, Any]]:
        match value:
            case tuple():
                return "tuple", {"entries": list(value)}
            case frozenset():
                among = getattr(value, "among", None)
                return "members", {"items": sorted(value), "among": None if among is None else sorted(among)}
            case Images():
                parts = {"pictures": dict(value), "notes": value.notes, "files": value.files}
                return "images", parts | ({"encoding": value.encoding} if value.encoding else {})
            case dict():
                return "mapping", {"keys": list(value), "values": list(value.values())}
            case bytes():
                return "picture", {
                    "file": self.file("pictures", ".png" if value[1:4] == b"PNG" else ".jpg", value)
                }
            case np.ndarray():
                return self._array(value)
            case sparse.csr_array():
                return "sparse", {
                    name: getattr(value, name) for name in ("data", "indices", "indptr", "shape")
                }
            case pd.Series():
                return "column", {"table": value.to_frame("value"), "name": value.name, "attrs": value.attrs}
            case pd.DataFrame():
                levels = [
                    value.index.get_level_values(level).tolist() for level in range(value.index.nlevels)
                ]
                cells = [
                    value[name].astype(object).where(value[name].notna(), None).tolist() for name in value
                ]
                layout = {
                    "names": list(value),
                    "dtypes": [str(dtype) for dtype in value.dtypes],
                    "attrs": value.attrs,
                }
                return "table", layout | {
                    "columns": cells,
                    "index": levels,
                    "index_names": list(value.index.names),
                }
        kind = _NAME_OF[type(value)]
        return kind, {name: getattr(value, name) for name in _RECORDS[kind][1].split()}

    def _array(self, array: np.ndarray) -> tuple[str, dict[str, Any]]:
        if array.dtype == object:
            return "texts", {"cells": array.tolist()}
        if array.ndim == 2 and array.dtype.kind == "f" and array.size:
            np.save(content := io.BytesIO(), array, allow_pickle=False)
            return "matrix", {"file": self.file("tables", ".npy", content.getvalue())}
        text = pd.DataFrame(array).to_csv(index=False, header=False, na_rep="nan", lineterminator="\n")
        return "numbers", {
            "file": self.file("tables", ".csv", text.encode()),
            "dtype": array.dtype.name,
            "shape": array.shape,
        }


def _numbers(file: bytes, dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    cells = np.loadtxt(io.BytesIO(file), delimiter=",") if file.strip() else np.empty(0)
    return cells.reshape(shape).astype(dtype, casting="unsafe")


def _table(
    names: list, dtypes: list[str], attrs: dict, columns: list, index: list, index_names: list
) -> pd.DataFrame:
    # pandas 2 has no "str" type with missing values.
    typed = (
        pd.Series(cells, dtype=object if dtype == "str" else dtype)
        for cells, dtype in zip(columns, dtypes, strict=True)
    )
    rows = (
        pd.MultiIndex.from_arrays(index, names=index_names)
        if index[1:]
        else pd.Index(index[0], name=index_names[0])
    )
    table = pd.DataFrame(dict(zip(names, typed, strict=True)), pd.RangeIndex(len(rows))).set_axis(rows)
    table.attrs = attrs
    return table


def _column(table: pd.DataFrame, name: str | None, attrs: dict) -> pd.Series:
    column = table["value"].rename(name)
    column.attrs = attrs
    return column


def _images(
    pictures: dict[str, bytes], notes: Iterable[str], files: Iterable[str], encoding: str | None = None
) -> Images:
    images = Images(pictures)
    images.notes, images.files, images.encoding = tuple(notes), tuple(files), encoding
    return images


def _sparse(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    matrix = sparse.csr_array((data, indices, indptr), shape)
    matrix.check_format()
    return matrix


_MAKERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda entries: tuple(entries),
    "members": Members,
    "images": _images,
    "mapping": lambda keys, values: dict(zip(keys, values, strict=True)),
    "picture": lambda file: Picture(file),
    "texts": lambda cells: np.array(cells, object),
    "matrix": lambda file: array_matrix("A matrix of the project", file),
    "numbers": _numbers,
    "sparse": _sparse,
    "column": _column,
    "table": _table,
    **{name: record for name, (record, _) in _RECORDS.items()},
}
