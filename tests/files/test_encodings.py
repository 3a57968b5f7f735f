import codecs
from pathlib import Path

import pytest

from explorer import InputError, files
from explorer.core import EncodingError, EncodingNote
from explorer.files import Upload, read_items
from explorer.files.sources import ENCODINGS

INPUTS = Path(__file__).parent / "inputs"
WORDS = ["café", "Zoë", "Straße", "niño", "“œuvre”", "5 €", "Ærø", "É", "Größe über"]


def items(text, encoding):
    return Upload("items.csv", f"item,text\nd1,{text}\nd2,tea\n".encode(encoding))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_unicode_and_western_files_need_no_name(encoding):
    for word in WORDS:
        found = read_items(items(word, encoding))
        assert found.text.tolist() == [word, "tea"]
        notes = found.attrs["notes"]
        assert len(notes) == (encoding == "cp1252")
        assert all("Windows-1252" in note and isinstance(note, EncodingNote) for note in notes)


def test_one_accent_far_down_decides():
    rows = "".join(f"item{at},plain\n" for at in range(30_000))
    for encoding in ("utf-8", "cp1252"):
        assert read_items(Upload("i", f"item,text\n{rows}z,café\n".encode(encoding))).text["z"] == "café"


@pytest.mark.parametrize(
    "content", [b"item\na\nb\n\x1a", b"item\r\na\r\nb" + bytes(512), b"item,x\na,\x1b[1m\nb,\x0b"]
)
def test_control_characters_do_not_make_a_file_binary(content):
    assert read_items(Upload("i", content)).index.tolist() == ["a", "b"]


def test_another_encoding_is_never_misread_in_silence():
    assert "Windows-1252, which gives 'Áîðù'" in read_items(INPUTS / "items-cp1251.csv").attrs["notes"][0]
    with pytest.raises(EncodingError, match="line 2: this is not Windows-1252 text"):
        read_items(INPUTS / "items-shift_jis.csv")


@pytest.mark.parametrize(("encoding", "text"), [("cp1251", "Борщ со свёклой"), ("shift_jis", "味噌汁です")])
def test_a_named_encoding(encoding, text):
    found = read_items(INPUTS / f"items-{encoding}.csv", encoding=encoding)
    assert found.text["d1"] == text and text[:4] in found.attrs["notes"][0]


@pytest.mark.parametrize("reader", ["answers", "items", "truth", "features", "seeds", "hints", "groups"])
def test_every_reader_takes_an_encoding(reader):
    text = {"answers": "a,b,answer\nЯ,Ю,1\n", "features": "item,x\nЯ,1\nЮ,2\n"}.get(
        reader, "item,group\nЯ,Ю\n"
    )
    found = getattr(files, f"read_{reader}")(Upload("t", text.encode("cp1251")), encoding="cp1251")
    assert "'Я'" in (found.attrs["notes"] if hasattr(found, "attrs") else found.notes)[0]


def test_text_needs_no_decoding():
    assert read_items(Upload("i", "item\nБорщ"), encoding="cp1251").index.tolist() == ["Борщ"]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", "Unknown encoding 'klingon'"),
        ("base64", "Unknown"),
        ("utf-8", "line 2: this is not utf-8"),
    ],
)
def test_a_wrong_name(encoding, message):
    with pytest.raises(InputError, match=message):
        read_items(INPUTS / "items-cp1251.csv", encoding=encoding)


def test_the_menu_names_distinct_codecs():
    assert len({codecs.lookup(name).name for name in ENCODINGS.values()}) == len(ENCODINGS)
