"""Similarity matrices in any unit, and zipped tables."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.files import Upload, read_answers

SORTS = np.array([[0, 0, 1, 1, 2]] * 6 + [[0, 0, 0, 1, 1]] * 3 + [[0, 1, 1, 2, 0]])
COUNTS = (SORTS[:, :, None] == SORTS[:, None]).sum(axis=0)
SHARES = (COUNTS / 10)[np.triu_indices(5, 1)]


def read(values, **saving):
    return read_answers(Upload("m.csv", pd.DataFrame(values, list("vwxyz"), list("vwxyz")).to_csv(**saving)))


def with_diagonal(values, value):
    return np.where(np.eye(5, dtype=bool), value, values)


@pytest.mark.parametrize(
    "values",
    [
        COUNTS,
        COUNTS / 10,
        COUNTS * 10,
        np.tril(COUNTS),
        np.where(np.tri(5, k=-1), COUNTS * 10, np.nan),
        np.char.add((COUNTS * 10).astype(str), "%"),
        with_diagonal((COUNTS / 10).astype(object), "-"),
        with_diagonal(COUNTS * 10, 0),
        1 - COUNTS / 10,
    ],
)
def test_every_unit_gives_the_same_shares(values):
    for saving in ({}, {"sep": ";", "decimal": ","}):
        assert read(values, **saving).shares == pytest.approx(SHARES)


def test_ids_in_the_header_only():
    assert read(COUNTS, index=False).shares == pytest.approx(SHARES)


def test_what_is_assumed_is_said():
    assert "counts out of 10" in read(COUNTS).notes[0]
    assert "counts out of 9 (if that is wrong" in read(with_diagonal(COUNTS, np.nan)).notes[0]
    assert "distances" in read(1 - COUNTS / 10).notes[0]


def test_refusals_name_the_cause():
    with pytest.raises(InputError, match="distances or of similarities"):
        read(with_diagonal(np.full((5, 5), 0.5), 0))
    with pytest.raises(InputError, match=r"row 2, column 'y': '-0.5' is not a similarity"):
        read(np.where(COUNTS, COUNTS / 10, -0.5))
    with pytest.raises(InputError, match="more than the diagonal"):
        read(with_diagonal(COUNTS, 1))


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return Upload("a.zip", content.getvalue())


def test_a_zipped_table():
    table = "item_a,item_b,answer\nx,y,same"
    assert len(read_answers(zipped(**{"d/t.csv": table, "__MACOSX/d/._t.csv": "", "README.txt": "Hi"}))) == 1
    with pytest.raises(InputError, match=r"several tables: 'one.csv'.*'two.csv'"):
        read_answers(zipped(**{"one.csv": table, "two.csv": table}))
    with pytest.raises(InputError, match=r"a.zip/t.csv, row 2"):
        read_answers(zipped(**{"t.csv": table + "ish?"}))
    with pytest.raises(InputError, match="holds no table"):
        read_answers(zipped(**{"cat.jpg": ""}))
