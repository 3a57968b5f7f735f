import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from explorer import InputError
from explorer.files import Upload, read_answers, read_features, sources
from explorer.files.reading import read_table

CLEAN = "item_a,item_b,answer,worker,seconds\n007,7,1,Zoë,1.5\nNA,1e3,0,bo,12.25\n7,café,1,bo,3\n"
ROWS = [
    ["007", "7", "same", "Zoë", 1.5],
    ["NA", "1e3", "different", "bo", 12.25],
    ["7", "café", "same", "bo", 3.0],
]
FRAME = pd.read_csv(io.StringIO(CLEAN), dtype={"item_a": str, "item_b": str}, keep_default_na=False)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN,
    "semicolons": EUROPEAN,
    "tabs": EUROPEAN.replace(";", "\t"),
    "sep line": "sep=;\r\n" + EUROPEAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ("\r", "\r\n", "\r\r\n", "\n\n", "\n,,,,\n")},
    "titles": "Answers\nExported, 3 May\n\n" + CLEAN,
    "index": FRAME.to_csv(),
    "spaces": CLEAN.replace(",", " , "),
    "trailing commas": CLEAN.replace("3\n", "3,,\n"),
    "short rows": CLEAN.replace("seconds", "seconds,Approve,Reject"),
    "synonyms": CLEAN.replace("item_a,item_b,answer,worker", "LEFT,Right,label,WorkerId"),
    "totals": CLEAN + "Total,,2,,16.75\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "json": FRAME.to_json(orient="records"),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json columns": FRAME.to_json(),
    "json under a key": f'{{"count": 3, "rows": {FRAME.to_json(orient="records")}}}',
    "json split": FRAME.to_json(orient="split"),
    "xlsx": workbook(readme=[["About"]], data=[["Study"], [], list(FRAME), *FRAME.to_numpy().tolist()]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form):
    assert read_answers(Upload("file", SAVED[form])).to_frame().to_numpy().tolist() == ROWS


def test_frames_and_paths_are_sources_too(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    for source in (FRAME, FRAME.convert_dtypes(), FRAME.set_index("item_a"), tmp_path / "a.csv"):
        assert read_answers(source).to_frame().to_numpy().tolist() == ROWS


@pytest.mark.parametrize("orient", ["columns", "split"])
def test_ids_in_the_index_of_a_json_table_are_kept(orient):
    text = pd.DataFrame({"x": [1, 2], "y": [3, 5]}, index=["a", "b"]).to_json(orient=orient)
    assert read_features(Upload("f", text)).items == ("a", "b")


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    text = 'Title\n\nitem,json,extra\n\nx,"{""a"":\n1}"\nitem,json,extra\ny\n'
    table = read_table(Upload("t", text), {"item": []})
    assert table.rows.tolist() == [5, 7]
    assert table.text(1).tolist() == ['{"a":\n1}', ""]
    assert len(table.notes) == 2


def test_a_long_row_far_down_is_found():
    with pytest.raises(InputError, match=r"row 502, column 3: '5' lies beyond"):
        read_table(Upload("t", "a,b\n" + "x,1\n" * 500 + "x,1,5\n"))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1,234", "NA", ""], [1.5, 1.234, np.nan, np.nan]),
        (["1.5", "1,234", "1,234.5"], [1.5, 1234, 1234.5]),
        (["1.234,5", "−2", "1 000", "1,5e3"], [1234.5, -2, 1000, 1500]),
    ],
)
@pytest.mark.parametrize("quick", [False, True])
def test_numbers(cells, numbers, quick):
    text = "item\tx\n" + "".join(f"007\t{cell}\n" for cell in cells)
    table = read_table(Upload("t", text), {"item": []}, others_are_numbers=quick)
    np.testing.assert_array_equal(table.numbers(1), numbers)
    assert set(table.text(0)) == {"007"}


@pytest.mark.parametrize("cell", ["1,234", "inf", "3 s", "1_0", "1,2,3", "True"])
@pytest.mark.parametrize("quick", [False, True])
def test_unclear_numbers_are_refused(cell, quick):
    table = read_table(Upload("t", f"item\tx\na\t1\nb\t{cell}\n"), others_are_numbers=quick)
    with pytest.raises(InputError, match="t, row 3, column 'x'"):
        table.numbers(1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (b"PK\x03\x04broken", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old or password"),
        ('[{"a": 1}, 2]', "no records of one kind"),
        ("[]", "no records"),
        ('[{"a": 1},]', "line 1, character"),
        (CLEAN + '"x,y,1\n', "row 5: a . is opened"),
        (CLEAN + '"x,y,1\nz",y,1\n', "row 5, column 'item_a'.*stray"),
    ],
)
def test_broken_files_get_a_message(content, message):
    with pytest.raises(InputError, match=message):
        read_answers(Upload("file", content))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match=r"folder|Cannot read"):
        read_table(tmp_path)


def test_the_size_limit_holds_once_unzipped(monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 1000)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 2000)
    for content in (buffer.getvalue(), gzip.compress(b"a" * 2000)):
        with pytest.raises(InputError, match="once unzipped"):
            read_table(Upload("big", content))
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(Upload("big", "a" * 2000))


@pytest.mark.slow
def test_damaged_files_never_raise_anything_but_an_input_error():
    rng, read = np.random.default_rng(0), 0
    forms = [each.encode() if isinstance(each, str) else each for each in SAVED.values()]
    for content in [*forms, b",a,b,c\na,,1,0\nb,1,,\nc,0,,\n", b"1,0,1\n0,1,\n1,,1\n"] * 12:
        start = rng.integers(len(content))
        damaged = content[:start] + bytes(rng.choice(list(b'",;\n[{\xff\0 1'), 2).tolist())
        try:
            read += len(read_answers(Upload("f", damaged + content[start + rng.integers(30) :]))) > 0
        except InputError as error:
            assert str(error).startswith("f")
    assert read > 10
