import io
import os
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from explorer import InputError
from explorer.core import Undecided
from explorer.files import Upload, read_features
from explorer.files.features import read_content
from explorer.files.writing import FORMATS, table_bytes

X = np.array([[1.5, 0], [0, -2], [3, 0.25]])


def read(content, name="f.csv"):
    return read_features(Upload(name, content))


def saved(save, *args, **arrays):
    save(buffer := io.BytesIO(), *args, **arrays)
    return buffer.getvalue()


def claiming(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header) + bytes(16)


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.npy", content)
    return buffer.getvalue()


def csr(**changes):
    parts = {"format": b"csr", "shape": (2, 2), "data": [1.0], "indices": [0], "indptr": [0, 1, 1]}
    return saved(np.savez, **parts | changes)


@pytest.mark.parametrize("format", FORMATS)
def test_every_table_format(format):
    frame = pd.DataFrame({"item": ["007", "7", "NA"], "a": X[:, 0], "b": X[:, 1]})
    features = read(table_bytes(frame, format), f"f.{format}")
    assert (features.items, features.names, features.notes) == (("007", "7", "NA"), ("a", "b"), ())
    assert np.array_equal(features.matrix, X)


@pytest.mark.parametrize(
    ("content", "items", "note"),
    [
        ("Study\n\nID;a;b\nx;1,5;0\n\ny;0;-2\nz;3;0,25", "xyz", "above the header"),
        (",a,b,item\n0,1.5,0,x\n1,0,-2,y\n2,3,.25,z\n3,3,.25,z", "xyz", "1 row repeating"),
        (",0,1\nx,1.5,0\ny,0,-2\nz,3,.25", "xyz", "unnamed first column"),
        ("song,a,b\nx,1.5,0\ny,0,-2\nz,3,.25", "xyz", "'song' gives the ids"),
        ("song_id,a,b\n4,1.5,0\n5,0,-2\n6,3,.25", "456", "'song_id' gives the ids"),
        ("item,a,b,Remarks\nx,1.5,0,ok\ny,0,-2,\nz,3,.25,", "xyz", "numbers: 'Remarks'"),
        ("a,b\n1.5,0\n0,-2\n3,.25", "012", "numbered from 0"),
        ("1.5,0\n0,-2\n3,.25", "012", "no header"),
    ],
)
def test_tables_as_people_save_them(content, items, note):
    features = read(content)
    assert features.items == tuple(items) and np.array_equal(features.matrix, X)
    assert note in " ".join(features.notes)


def test_true_and_false_are_numbers():
    assert read("item,a,b\nx,True,no\ny,False,yes").matrix.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("header", ["item,text", "ID,Caption", "item,tweet"])
def test_texts(header):
    features = read(f'{header}\nx,"Drums, drumming"\ny,a flute\nz,')
    assert features.terms == ("drum", "flute") and features.notes == ("Kept 1 item without a text.",)
    assert features.matrix.toarray().tolist() == [[1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
def test_sparse_arrays(layout):
    features = read(saved(sparse.save_npz, sparse.csr_array(X).asformat(layout)))
    assert features.items == ("0", "1", "2") and np.array_equal(features.matrix.toarray(), X)


@pytest.mark.parametrize("array", [X, np.asfortranarray(X), X.astype(">f4"), X > 0, X.astype(int)])
@pytest.mark.parametrize("save", [np.save, np.savez_compressed])
def test_dense_arrays(array, save):
    assert np.array_equal(read(saved(save, array)).matrix, array)


@pytest.mark.skipif(os.name != "posix", reason="no named descriptors")
def test_a_pipe():
    out, into = os.pipe()
    os.write(into, b"item,a\nx,1\ny,2")
    os.close(into)
    assert read_features(f"/dev/fd/{out}").items == ("x", "y")
    os.close(out)


BAD = {
    "row 3, column 'b': the empty cell needs a number": "item,a,b\nx,1,2\ny,3,",
    "row 2, column 'a': 'NA' needs a number": "item,a,b\nx,NA,2\ny,3,4",
    "row 4, column 'a': 'oops' is not": "item,a\nx,1\ny,2\nz,oops",
    "row 2, column 'a': 'inf' is not": "item,a\nx,inf\ny,2",
    "row 2, column 'b': '3 kg' is not": "item,a,b\nx,1,3 kg\ny,2,4 kg",
    "no words": "item,text\nx,\ny,",
    "row 3, column 'a': item 'x' has '2' here but '1' in row 2": "item,a\nx,1\nx,2",
    "row 3, column 'item'": "item,a\nx,1\n,2",
    "column 3: the column has no name": "item,a,\nx,1,5\ny,2,7",
    "holds answers or constraints, not features": "left,right,answer\nx,y,1\nx,z,0",
    "holds seeds, sorts or a truth": "group,item,words\na,x,loud\nb,y,soft",
    "no records": "[{}]",
    "no features": "item\nx\ny",
    "no column 'item'": "x,1.5,2\ny,3,4\nz,5,6",
    "from 2 to": "item,a\nx,1",
    "stop words": "item,text\nx,the\ny,and",
    "is a pickle": pickle.dumps(X),
    "Python objects": saved(np.save, X.astype(object)),
    "could run code": csr(data=np.array([{}])),
    "not real numbers": saved(np.save, X + 1j),
    "Reshape": saved(np.save, np.zeros((2, 2, 2))),
    "row 1, column 1 .counted from 0": saved(np.save, np.where(X < 0, np.nan, X)),
    "row 0, column 0 .counted from 0": csr(data=[np.inf]),
    "limit of 200 MB": claiming((10**6, 10**6)),
    "according to its header": zipped(only=claiming((10**6, 10**3))),
    "cut short": claiming((100, 100)),
    "damaged": csr(indices=[7]),
    "to 2,000,000 features": csr(shape=(2, 10**12)),
    "holds 'a', 'b'": saved(np.savez, a=X, b=X),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_files_are_named(message):
    with pytest.raises(InputError, match=f"^f.csv.*{message}"):
        read(BAD[message])


def test_the_size_once_unzipped(monkeypatch):
    monkeypatch.setattr("explorer.files.sources.MAX_FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="once unzipped"):
        read(saved(np.savez_compressed, np.zeros((100, 100))))


def test_real_features_match_pandas(real_data):
    path = real_data / "perception" / "dundun" / "features.csv"
    assert np.allclose(read_features(path).matrix, pd.read_csv(path, index_col=0), rtol=1e-14)


LATE, LOCKED = "My card has not arrived, sadly", "I cannot log in any more"


@pytest.mark.parametrize(
    ("header", "row", "items"),
    [
        ("Ticket ID;Priority;Votes;Age;Description", "T{n};1;2;{n};{text}", ("T1", "T2")),
        ("Nr;Datum;Kanal;Anliegen", "{n};01.02.2024;Mail;{text}", ("1", "2")),
        ("Summary;Issue key;Issue id;Status", "{text};T{n};50{n};Open", ("T1", "T2")),
        ("id;rating;date;comment", "{n};5;1 Feb 2024;{text}", ("1", "2")),
        ("id;rating;text", "{n};5;{text}", ("1", "2")),
        ("name;price;rating;review", "T{n};9.5;5;{text}", ("T1", "T2")),
        ("Name;Feedback;Channel", "Ann;{text};mail", ("0", "1")),
    ],
)
def test_an_export_is_grouped_by_its_running_text(header, row, items):
    features = read("\n".join([header, row.format(n=1, text=LATE), row.format(n=2, text=LOCKED)]))
    assert (features.items, features.texts) == (items, (LATE, LOCKED))
    assert "Did not use" in features.notes[-1]


def test_sentences_beside_measurements_are_remarks():
    assert read(f"item;a;b;why\nx;1.5;2;{LATE}\ny;3;4;{LOCKED}").matrix.tolist() == [[1.5, 2], [3, 4]]


RECORDS = (
    "name;address;city;phone\nSpago;1114 Horn Ave. Suite B;LA;310-652\nLutece;249 East Main St. N;NY;212/752"
)
DOUBTS = {
    f"id;rating;comment\n1;5;{LATE}\n2;3;{LOCKED}": [LATE, ("rating",)],
    f"tweet;likes;shares\n{LATE};5;1\n{LOCKED};3;2": [LATE, ("likes", "shares")],
    f"comment;channel\n{LATE};mail\n{LOCKED};chat": [LATE, "mail", f"{LATE}, mail"],
    f"id;asked;replied\n1;{LATE};{LOCKED}\n2;{LOCKED};{LATE}": [LATE, LOCKED, f"{LATE}, {LOCKED}"],
    "item;body;review\nx;drums;loud\ny;flute;soft": ["drums", "loud", "drums, loud"],
    "item;text;year\nx;drums;1990\ny;flute;1991": ["drums", ("year",)],
    "id;shop;town;zip\n1;Spago;Reno;89501\n2;Lutece;Troy;12180": ["Spago", "Reno", "Spago, Reno", ("zip",)],
    RECORDS: [
        "Spago",
        "1114 Horn Ave. Suite B",
        "LA",
        "310-652",
        "Spago, 1114 Horn Ave. Suite B, LA, 310-652",
    ],
}


@pytest.mark.parametrize("content", DOUBTS)
def test_without_evidence_it_asks_and_each_choice_reads_what_it_says(content):
    with pytest.raises(Undecided, match=r"Which column of f\.csv") as doubt:
        read(content)
    found = [read_content(Upload("f.csv", content), **choice) for choice in doubt.value.choices.values()]
    assert [each.texts[0] if each.texts else each.names for each in found] == DOUBTS[content]


def test_columns_by_name_or_number():
    file = Upload("f.csv", "shop;code;town;zip;size\nSpago;007;Reno;89501;3\nLutece;7;Troy;12180;4")
    features = read_features(file, columns={"item": "2", "text": "Shop + 3"})
    assert (features.items, features.texts) == (("007", "7"), ("Spago, Reno", "Lutece, Troy"))
    assert read_features(file, columns={"numbers": "size"}).matrix.tolist() == [[3], [4]]
    for columns, message in (({"text": "9"}, "no column '9'"), ({"body": "1"}, "item, text")):
        with pytest.raises(InputError, match=message):
            read_features(file, columns=columns)


def test_the_first_line_of_a_txt_file_is_not_lost():
    assert read("red apple\npear, green\nplum", "f.txt").texts == ("red apple", "pear, green", "plum")
    assert read("1.5\n2\n3", "f.txt").matrix.tolist() == [[1.5], [2], [3]]
    file = Upload("f.txt", f"Help\n{LATE}\n{LOCKED}")
    with pytest.raises(Undecided, match="a heading") as doubt:
        read_features(file)
    assert [len(read_features(file, **choice)) for choice in doubt.value.choices.values()] == [2, 3]


def test_a_table_in_a_txt_file_is_not_read_as_lines():
    rows = f"{LATE};1;2\n{LOCKED};3;4"
    assert read(f"Name of the song;beats a minute;loudness\n{rows}", "f.txt").matrix.shape == (2, 2)
    assert read(f"Tickets of the last week\nitem;text\nx;{LATE}\ny;{LOCKED}", "f.txt").items == ("x", "y")


def test_a_text_on_each_line_or_in_each_file(tmp_path):
    assert read(f"{LATE}\n\n{LOCKED}\n", "f.txt").texts == (LATE, LOCKED)
    assert read(f"item;text\nx;{LATE}\ny;{LOCKED}", "f.txt").items == ("x", "y")
    (tmp_path / "2024").mkdir()
    for name, text in {"2024/a.txt": LATE, "b.md": LOCKED, "c.txt": "", "d.pdf": "%PDF"}.items():
        (tmp_path / name).write_text(text)
    features = read_features(tmp_path)
    assert dict(zip(features.items, features.texts, strict=True)) == {
        "2024/a.txt": LATE,
        "b.md": LOCKED,
        "c.txt": "",
    }
    assert features.positions(["a"], "The seeds").tolist() == [0] and "'d.pdf'" in features.notes[0]
