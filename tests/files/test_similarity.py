"""Similarity matrices in any unit, and zipped tables."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.core import Undecided
from explorer.crowd import cluster
from explorer.files import Upload, read_answers

SORTS = np.array([[0, 0, 1, 1, 2]] * 6 + [[0, 0, 0, 1, 1]] * 3 + [[0, 1, 1, 2, 0]])
COUNTS = (SORTS[:, :, None] == SORTS[:, None]).sum(axis=0)
SHARES_BY_CELL = COUNTS / 10
SHARES = SHARES_BY_CELL[np.triu_indices(5, 1)]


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
    with pytest.raises(Undecided, match="similarities or distances"):
        read(with_diagonal(np.full((5, 5), 0.5), 0))
    with pytest.raises(InputError, match=r"row 2, column 'y': '-0.5' is not a similarity"):
        read(np.where(COUNTS, COUNTS / 10, -0.5))
    with pytest.raises(InputError, match="more than the diagonal"):
        read(with_diagonal(COUNTS, 1))


@pytest.mark.parametrize("saving", [{}, {"delimiter": ","}, {"delimiter": "\t", "fmt": "%.3f"}])
@pytest.mark.parametrize(
    "values", [SHARES_BY_CELL, 1 - SHARES_BY_CELL, np.triu(SHARES_BY_CELL), np.tril(COUNTS)]
)
def test_a_matrix_as_numpy_saves_it(values, saving):
    np.savetxt(text := io.StringIO(), values, **saving)
    answers = read_answers(Upload("m.txt", text.getvalue()))
    assert answers.items == tuple("01234")
    assert answers.shares == pytest.approx(SHARES)


def test_a_square_of_numbers_is_no_matrix_unless_it_mirrors():
    np.savetxt(text := io.StringIO(), np.random.default_rng(0).random((6, 6)))
    with pytest.raises(InputError):
        read_answers(Upload("m.txt", text.getvalue()))


@pytest.mark.parametrize("power", [1, 2])
def test_distances_in_any_unit_give_their_groups(power):
    points = np.random.default_rng(0).normal(np.repeat(np.eye(3), 4, axis=0) * 3, 0.3)
    np.savetxt(text := io.StringIO(), np.linalg.norm(points[:, None] - points, axis=2) ** power)
    assert (
        cluster(read_answers(Upload("m.txt", text.getvalue()))).labels.tolist() == [0] * 4 + [1] * 4 + [2] * 4
    )


def test_the_user_says_which_way_a_matrix_runs():
    upload = Upload("m.csv", ",a,b,c\na,,0.2,1\nb,0.2,,0.9\nc,1,0.9,")
    assert read_answers(upload, higher="apart").shares == pytest.approx([0.8, 0, 0.1])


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
