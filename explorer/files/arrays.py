"""NumPy's .npy and SciPy's sparse .npz. Sizes are checked from the headers, and nothing is unpickled."""

import io
import zipfile
from math import prod
from typing import IO

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from explorer.core import MAX_ITEMS, InputError
from explorer.data.cells import listed
from explorer.data.features import Matrix
from explorer.files.sources import check_size
from explorer.files.table import check_cells

MAX_FEATURES = 2_000_000
_MOST_CELLS_IN_DOUBLE_PRECISION = 5_000_000
_LONGEST_FORMAT_NAME = 16


def float_type(cells: int) -> type[np.floating]:
    return np.float32 if cells > _MOST_CELLS_IN_DOUBLE_PRECISION else np.float64


def check_shape(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise InputError(f"{name} has the shape {shape}. Reshape it to a row an item and a column a feature.")
    if not (2 <= shape[0] <= MAX_ITEMS and 1 <= shape[1] <= MAX_FEATURES):
        raise InputError(
            f"{name} has {shape[0]:,} × {shape[1]:,} features; it needs from 2 to {MAX_ITEMS:,} items "
            f"and from 1 to {MAX_FEATURES:,} features."
        )


def array_matrix(name: str, content: bytes) -> Matrix | None:
    """The matrix in an .npy or .npz file, or None if the content is neither."""
    if content[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise InputError(f"{name} is a pickle, which could run code. Save it with numpy.save, or as CSV.")
    try:
        if content.startswith(npy.MAGIC_PREFIX):
            return _finite(name, _dense(name, io.BytesIO(content), len(content)))
        if content.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if all(member.endswith(".npy") for member in archive.namelist()):
                    return _finite(name, _zipped(name, archive, content))
        elif content.startswith(b"PK\x03\x04") and name.lower().endswith(".npz"):
            raise zipfile.BadZipFile
    except (InputError, MemoryError):
        raise
    except Exception as error:  # NumPy and SciPy let through whatever zlib and the header's parser raise
        raise InputError(
            f"{name} is damaged or cut short. Save it again with numpy.save or scipy.sparse.save_npz."
        ) from error
    return None


def _header(name: str, stream: IO[bytes], size: int, text: bool = False) -> tuple[int, ...]:
    """The array's shape, once it is known to hold numbers and to be no larger than its file."""
    read = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(stream)
    if dtype.hasobject:
        raise InputError(f"{name} holds Python objects, which could run code. Save it with .astype(float).")
    if dtype.kind not in "biuf" and not (text and 0 < dtype.itemsize <= _LONGEST_FORMAT_NAME):
        raise InputError(f"{name} holds {dtype.name}, not real numbers. For texts, use a table of item,text.")
    check_size(name, prod(shape) * dtype.itemsize, " according to its header")
    if prod(shape) * dtype.itemsize > size - stream.tell():
        raise EOFError
    stream.seek(0)
    return shape


def _dense(name: str, stream: IO[bytes], size: int) -> np.ndarray:
    shape = _header(name, stream, size)
    shape = (*shape, 1) if len(shape) == 1 else shape
    check_shape(name, shape)
    check_cells(name, *shape)
    values = npy.read_array(stream, allow_pickle=False).reshape(shape)
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(values, dtype=float_type(values.size))


def _zipped(name: str, archive: zipfile.ZipFile, content: bytes) -> Matrix:
    members = archive.infolist()
    check_size(name, sum(member.file_size for member in members), " once unzipped")
    if len(members) == 1:
        with archive.open(members[0]) as stream:
            return _dense(name, stream, members[0].file_size)
    if not {"format.npy", "shape.npy", "data.npy"} <= set(archive.namelist()):
        arrays = listed([member.removesuffix(".npy") for member in archive.namelist()]) or "nothing"
        raise InputError(f"{name} holds {arrays}. Save one matrix, with numpy.save or scipy.sparse.save_npz.")
    for member in members:
        with archive.open(member) as stream:
            _header(name, stream, member.file_size, text=member.filename == "format.npy")
    with archive.open("shape.npy") as stream:
        check_shape(name, tuple(map(int, npy.read_array(stream, allow_pickle=False)[:4])))
    matrix = sparse.load_npz(io.BytesIO(content))
    if hasattr(matrix, "check_format"):  # compiled code trusts the indices
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("indptr falls")
    matrix = sparse.csr_array(matrix, dtype=float_type(matrix.nnz))
    matrix.sum_duplicates()
    return matrix


def _finite(name: str, matrix: Matrix) -> Matrix:
    wrong = ~np.isfinite(matrix if isinstance(matrix, np.ndarray) else matrix.data)
    if not wrong.any():
        return matrix
    first = int(wrong.argmax())
    if isinstance(matrix, np.ndarray):
        row, column = divmod(first, matrix.shape[1])
    else:
        row, column = int(np.searchsorted(matrix.indptr, first, side="right")) - 1, matrix.indices[first]
    raise InputError(
        f"{name}, row {row}, column {column} (counted from 0): the value is missing, infinite or too large. "
        "Fill it in, or remove the row."
    )
