import copy
import io
import pickle
import unicodedata
from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from explorer import InputError
from explorer.data import Items
from explorer.data.pictures import picture_bytes
from explorer.files import Upload, read_items


def opened(picture):
    return Image.open(io.BytesIO(picture))


def test_a_table_gives_texts_paths_and_notes_and_comes_back():
    table = read_items(
        Upload("i.csv", "item,image,text\n007,x/b.png,Bond\n2,https://h.invalid/c,\n2,https://h.invalid/c,\n")
    )
    items = Items.from_table(table, {"b.png": b"b", "unused.png": b"u"})
    assert (items.ids, items.texts, items.pictures) == (("007", "2"), ("Bond", ""), (b"b", None))
    assert [items.address(item) for item in items.ids] == ["", "https://h.invalid/c"]
    assert len(items.notes) == 1 and items.to_frame().to_dict() == table.to_dict()
    assert items.select(["new", "007"]) == Items(
        ["new", "007"], ["", "Bond"], [None, b"b"], ["", "x/b.png"], items.notes
    )


def test_missing_cells_are_blank_and_ids_are_text():
    items = Items.from_table(pd.DataFrame({"text": ["a", None, np.nan]}, index=[1, 2, 3]))
    assert items == Items(["1", "2", "3"], ["a", "", ""]) and items.has_texts and not items.has_pictures


def test_a_picture_is_found_by_any_name_that_fits_it_alone():
    pictures = {"a.png": b"a", "x/1.png": b"x", "y/1.png": b"y", "Q.png": b"Q", "q.png": b"q"}
    expected = {"a": b"a", "C:\\pics\\A.PNG": b"a", "https://host/a.png?v=1": b"a", "y/1": b"y", "1": None}
    expected |= {"Q": b"Q", "q": b"q", "q.PNG": None, "b": None}
    assert Items(list(expected)).with_pictures(pictures).pictures == tuple(expected.values())


@pytest.mark.parametrize(("of_file", "of_id"), [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize("name", ["café", "Ångström", "한글", "ガ"])
def test_names_match_across_normal_forms(name, of_file, of_id):
    ids = [unicodedata.normalize(of_id, text) for text in (name, f"{name}.png", f"x/{name.upper()}.png")]
    pictures = {unicodedata.normalize(of_file, f"{name}.png"): b"1", "cafe.png": b"2"}
    assert Items(ids).with_pictures(pictures).pictures == (b"1",) * 3


@pytest.mark.parametrize(("mode", "file_format"), [("RGB", "JPEG"), ("RGBA", "PNG")])
def test_a_thumbnail_is_made_once_and_the_picture_stays_large(mode, file_format):
    items = Items.from_pictures({"a": picture_bytes(Image.new(mode, (512, 256)), file_format)})
    small = opened(items.thumbnail("a"))
    assert (small.size, small.mode, small.format) == ((128, 64), mode, file_format)
    assert items.thumbnail("a") is items.thumbnail("a") and items.thumbnail("b") is None
    assert items.select(["b", "a"]).thumbnail("a") is items.thumbnail("a")
    assert items.thumbnail("a", 600) is items.picture("a") and opened(items.picture("a")).size == (512, 256)
    assert pickle.loads(pickle.dumps(items)) == copy.deepcopy(items) == items
    with pytest.raises(FrozenInstanceError):
        items.ids = ("b",)


def test_pixels_come_back_exactly():
    colour = np.random.default_rng(0).integers(0, 256, (2, 5, 4, 3))
    for pixels in (colour, colour / 255):
        assert np.array_equal([opened(each) for each in Items.from_pixels("ab", pixels).pictures], colour)
    inked = opened(Items.from_pixels(["a"], [[[0.0, 1.0]]], ink=True).picture("a"))
    assert np.asarray(inked.convert("RGBA")).tolist() == [[[0, 0, 0, 0], [0, 0, 0, 255]]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Items(["a", "b", "a"]), "'a' is used more than once"),
        (lambda: Items(["a", "b"], ["text"]), "texts is 1, for 2 items"),
        (lambda: Items.from_pixels(["a"], np.zeros((1, 64))), "shape"),
        (lambda: Items.from_pixels(["a"], np.full((1, 8, 8), 16.0)), "from 0 to 1"),
        (lambda: Items.from_pixels(["a"], np.full((1, 8, 8), np.nan)), "from 0 to 1"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
