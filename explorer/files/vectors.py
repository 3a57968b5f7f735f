"""Features saved with their ids, texts and model, so that nothing has to be encoded again.

The file is an .npz: `vectors` is the matrix, and `about` holds JSON as bytes.
"""

import io
import json
import os
import zipfile

import numpy as np
from scipy import sparse

from explorer.core import InputError
from explorer.data.features import Features
from explorer.files.arrays import array_matrix
from explorer.files.sources import check_size
from explorer.files.writing import write_bytes

_VERSION = 1
_MEMBERS = {"vectors.npy", "about.npy"}


def features_bytes(features: Features) -> bytes:
    if sparse.issparse(features.matrix):
        raise InputError(
            "Word counts and other sparse features are not saved: they cost no time to read again."
        )
    about = {name: getattr(features, name) for name in ("items", "names", "texts", "encoder", "revision")}
    text, file = json.dumps({"version": _VERSION} | about), io.BytesIO()
    np.savez(file, vectors=features.matrix, about=np.frombuffer(text.encode(), np.uint8))
    check_size("The file of features", file.tell())
    return file.getvalue()


def write_features(features: Features, path: str | os.PathLike) -> None:
    """Save encoded features, for `read_features`. The ids, texts, model and revision are kept, but no pictures.

    Parameters
    ----------
    features : Features
    path : path
        The file, whose name should end in .npz.
    """
    write_bytes(features_bytes(features), path)


def saved_features(name: str, content: bytes) -> Features | None:
    """None if the content is another kind of file."""
    if not content.startswith(b"PK") or not zipfile.is_zipfile(io.BytesIO(content)):
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if set(archive.namelist()) != _MEMBERS:
                return None
            check_size(name, sum(member.file_size for member in archive.infolist()), " once unzipped")
            with archive.open("about.npy") as stream:
                np.lib.format.read_magic(stream)
                np.lib.format.read_array_header_1_0(stream)
                about = json.load(stream)
            if about["version"] > _VERSION:
                raise InputError(f"{name} was saved by a newer Cluster Explorer. Upgrade to read it.")
            matrix = array_matrix(name, archive.read("vectors.npy"))
        items, names, texts = (tuple(map(str, about[key])) for key in ("items", "names", "texts"))
        encoder, revision = str(about["encoder"]), str(about.get("revision", ""))
        return Features(matrix, items, names, texts=texts, encoder=encoder, revision=revision)
    except InputError:
        raise
    except Exception as error:  # from zlib, NumPy's header parser, or JSON of another shape
        raise InputError(f"{name} is damaged or cut short. Save the features again.") from error
