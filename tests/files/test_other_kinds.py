import io
import zipfile

import pytest
from PIL import Image

from explorer import InputError
from explorer.core import Undecided
from explorer.files import Upload, read_answers, read_features, read_hints, read_items, read_truth
from explorer.projects.intake import take_in
from explorer.projects.project import Project

Image.new("RGB", (8, 8)).save(_picture := io.BytesIO(), "PNG")
PICTURE = _picture.getvalue()


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize("reader", [read_answers, read_features, read_hints, read_items, read_truth])
def test_a_file_that_is_no_table_is_called_what_it_is(reader):
    files = {
        "a PDF": b"%PDF-1.4\n1 0 obj\nendobj",
        "a web page": b"<!DOCTYPE html>\n<html>\n<body>hello</body>",
        "a Word document": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
        "a saved project": Project("Birds").to_bytes(),
    }
    for kind, content in files.items():
        with pytest.raises(InputError, match=f"^download is {kind}"):
            reader(Upload("download", content))


def test_tables_of_another_kind():
    triangles = Upload("t.csv", "item_a,item_b,item_c,answer\nx,y,z,ABA")
    for reader in (read_items, read_features, read_hints):
        with pytest.raises(InputError, match="this holds answers"):
            reader(triangles)
    with pytest.raises(InputError, match="may serve as features"):
        read_hints(Upload("f.csv", "item,size\nx,1\ny,2"))
    with pytest.raises(InputError, match="this holds answers"):
        read_items(Upload("a.csv", "id,left,right,answer\n1,x,y,same"))
    with pytest.raises(InputError, match="is a picture"):
        read_items(Upload("a.png", PICTURE))


def test_a_zip_of_pictures_is_a_list_of_items_unless_it_brings_one():
    pictures = dict.fromkeys(["a.png", "b/c.png", "d.png"], PICTURE)
    items = read_items(Upload("p.zip", zipped(pictures | {"broken.png": b"?"})))
    assert list(items.index) == list(pictures) and "'broken.png'" in items.attrs["notes"][0]
    assert list(read_items(Upload("p.zip", zipped(pictures | {"i.csv": "item\na\nd"}))).index) == ["a", "d"]


def test_any_file_may_be_a_table_of_records():
    files = [Upload("r.csv", "name,address,city\nSpago,1114 Horn Ave.,Reno\nLutece,249 Main St.,Troy")]
    with pytest.raises(Undecided, match="If it holds answers") as doubt:
        take_in(files)
    assert take_in(files, **doubt.value.choices["All 3 columns of text together"]).page == "perception"
