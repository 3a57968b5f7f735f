import io
from datetime import datetime, time
from pathlib import Path

import openpyxl
import pytest

from explorer.files import Upload, read_answers, read_features, read_items, read_seeds, read_truth

INPUTS = Path(__file__).parent / "inputs"
MORNING = datetime(2024, 3, 1, 9, 5, 7)


def workbook(sheets, formats=None, merged=()):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, code in (formats or {}).items():
        sheet[cell].number_format = code
    for area in merged:
        sheet.merge_cells(area)
    book.save(buffer := io.BytesIO())
    return Upload("book.xlsx", buffer.getvalue())


def test_ids_are_what_the_cells_show():
    assert read_truth(INPUTS / "ids-leading-zeros.xlsx").to_dict() == {"007": "a", "008": "b"}
    assert read_answers(INPUTS / "ids-dates.xlsx").items == (
        "2024-03-01",
        "2024-03-02 10:30:00",
        "2024-03-03",
    )


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (12345, "000", "12345"),
        (7, '"S-"000', "S-007"),
        (1234, r"000\-000", "001-234"),
        (1.1, "0.00", "1.10"),
        (MORNING, "d-mmm", "2024-03-01 09:05:07"),
        (datetime(2024, 3, 1), r"dd\.mm\.yyyy;@", "2024-03-01"),
        (datetime(2024, 3, 1), "mm-dd-yy", "2024-03-01"),
    ],
)
def test_formats(value, code, shown):
    assert read_items(workbook({"s": [["item"], [value]]}, {"A2": code})).index.tolist() == [shown]


@pytest.mark.parametrize("code", ["0", "000", "0.0", "0.000", "#,##0", "0%", '0 "kg"', '"$"0.00', "0.00E+00"])
def test_a_format_never_changes_a_number(code):
    book = workbook(
        {"s": [["item", "x"], ["a", 1.234], ["b", 1500], ["c", -7]]}, dict.fromkeys(["B2", "B3", "B4"], code)
    )
    assert read_features(book).matrix.ravel().tolist() == [1.234, 1500, -7]


def test_a_time_cell_is_seconds():
    book = workbook({"s": [["a", "b", "answer", "duration"], ["x", "y", 1, time(0, 1, 4)]]})
    assert read_answers(book).seconds.tolist() == [64]


def test_a_merged_cell_fills_its_rows():
    seeds = read_seeds(INPUTS / "merged-group.xlsx").table
    assert dict(zip(seeds["item"], seeds["group"], strict=True)) == {
        "a": "soup",
        "b": "soup",
        "c": "cake",
        "d": "cake",
    }
    rows = [["My study"], ["item", "label"], ["a", "x"], ["b"], ["c"], [], ["d", "y"]]
    truth = read_truth(workbook({"s": rows}, merged=["A1:B1", "B3:B4"]))
    assert truth.to_dict() == {"a": "x", "b": "x", "d": "y"}


def test_the_data_sheet_wins_over_notes():
    features = read_features(INPUTS / "features-after-notes.xlsx")
    assert features.items == ("y", "w") and features.matrix.tolist() == [[1, 2], [3, 4]]
    data = [["dish", "fat", "sugar"], ["y", 1, 2], ["w", 3, 4]]
    for first in (
        {"Read me": [["Name", "Description"], ["fat", "grams"]]},
        {"Sheet1": [["Author", "Lab"], ["Version", 2]]},
    ):
        assert read_features(workbook(first | {"Sheet2": data})).items == ("y", "w")


def test_of_two_data_sheets_the_first_is_read():
    sheets = {
        "May": [["item", "x"], ["a", 1], ["b", 2]],
        "June": [["item", "x", "y"], ["c", 1, 1], ["d", 2, 2]],
    }
    features = read_features(workbook(sheets))
    assert features.items == ("a", "b") and "left out 'June'" in features.notes[0]
