import io
import json
import os
import threading
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from explorer import InputError
from explorer.cli.shared import write_result
from explorer.crowd import Answers
from explorer.files import Upload, read_answers, read_items, write_answers, write_table
from explorer.files.writing import table_bytes

FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl"]
IDS = ["=1+1", "+a", "-b", "@c", "-1", "'-1", "'=x", "'tis", "007", "NA", 'a,"b";c', "#1", "é"]
ONE = pd.DataFrame({"a": [1]})


@pytest.mark.parametrize("format", FORMATS)
def test_any_id_comes_back(format):
    content = table_bytes(pd.DataFrame({"item": IDS}), format)
    assert list(read_items(Upload("f", content)).index) == IDS


@pytest.mark.parametrize("format", FORMATS)
def test_answers_come_back(format, tmp_path):
    answers = Answers.from_groupings(
        [IDS[:2], IDS[2:5], IDS[5:9]], ["ll", "lml", "AABC"], "x=x", [1, np.nan, 0.1]
    )
    write_answers(answers, tmp_path / f"a.{format}")
    pd.testing.assert_frame_equal(read_answers(tmp_path / f"a.{format}").to_frame(), answers.to_frame())


def test_excel_is_told_of_utf_8_and_programs_are_not(tmp_path, capfd):
    frame = pd.DataFrame({"item": ["Käse", "#N/A", "'#N/A"]})
    for name in ("a.csv", "a.TSV"):
        write_table(frame, tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(b"\xef\xbb\xbfitem\nK\xc3\xa4se")
        assert pd.read_csv(tmp_path / name)["item"][0] == "Käse"
        for encoding in (None, "cp1251"):
            assert read_items(tmp_path / name, encoding=encoding).index.tolist() == frame["item"].tolist()
    write_result(frame, None)
    assert capfd.readouterr().out.startswith("item\nKäse")
    assert table_bytes(frame, "json").startswith(b"[")


def test_no_cell_is_a_formula():
    frame = pd.DataFrame({"=h": pd.Categorical(["=1+1", "-1", "-1+2"]), "n": [-1, 2, 3]})
    assert table_bytes(frame) == b"'=h,n\n'=1+1,-1\n-1,2\n'-1+2,3\n"
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(frame, "xlsx"))).active
    assert [cell.data_type for cell in sheet["A"]] == ["s"] * 4
    assert sheet["B2"].value == -1


def test_missing_values_and_a_named_index():
    frame = pd.DataFrame({"cluster": pd.array([1, None])}, index=pd.Index(["a", "b"], name="item"))
    assert table_bytes(frame) == b"item,cluster\na,1\nb,\n"
    assert json.loads(table_bytes(frame, "json"))[1] == {"item": "b", "cluster": None}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(InputError, match="No space"):
        write_table(ONE, tmp_path / "out")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_unwritable_paths(tmp_path):
    for path in (tmp_path, tmp_path / "absent" / "a.csv"):
        with pytest.raises(InputError, match="Cannot write"):
            write_table(ONE, path)


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_pipes_and_standard_output(tmp_path, capfd):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=write_table, args=(ONE, pipe))
    writer.start()
    assert pipe.read_text() == "a\n1\n"
    writer.join()
    write_table(ONE, "/dev/stdout")
    assert capfd.readouterr().out == "a\n1\n"
