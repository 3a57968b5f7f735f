import io
import unicodedata
import zipfile

import numpy as np
import pytest
from PIL import Image

from explorer import InputError
from explorer.core import EncodingNote
from explorer.data import Items
from explorer.data.pictures import PictureFinder
from explorer.files import Upload, images, read_items
from explorer.files.features import read_content
from explorer.files.images import read_images


def picture(mode="RGB", size=(600, 300), colour=0, format="PNG", **options):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, format, **options)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Upload("all.zip", file.getvalue())


def test_thumbnails_are_small_and_fresh_and_bad_files_are_named():
    files = {"x/a.png": picture() + b"secret", "x/1.png": picture(), "y/1.png": picture(colour="red")}
    found = read_images(
        [
            zipped(files | {"cut.png": picture()[:60], "__MACOSX/._a.png": b""}),
            Upload("b.png", picture("RGBA")),
        ]
    )
    assert list(found) == ["a.png", "x/1.png", "y/1.png", "b.png"]
    opened = [Image.open(io.BytesIO(found[name])) for name in ("a.png", "b.png")]
    assert [(image.format, image.size) for image in opened] == [("JPEG", (128, 64)), ("PNG", (128, 64))]
    assert b"secret" not in found["a.png"] and len(found.notes) == 1 and "cut.png" in found.notes[0]
    find = PictureFinder(found).find
    assert find("a") == find("C:\\pics\\A.PNG") == find("https://host/a.png?v=1") == found["a.png"]
    assert find("y/1") == found["y/1.png"] and find("1") is None and find("") is None


def test_limits_and_damage_are_explained(monkeypatch):
    monkeypatch.setattr(images, "MAX_FILE_BYTES", 10_000)
    monkeypatch.setattr(images, "MAX_PIXELS", 1_000)
    for upload, cause in (
        (zipped({"a.png": bytes(20_000)}), "once unzipped"),
        (Upload("a.png", picture()), "megapixels"),
        (Upload("a.svg", "<svg/>"), "not readable"),
        (Upload("a.zip", b"PK\3\4 cut"), "damaged"),
    ):
        with pytest.raises(InputError, match=cause):
            read_images(upload)


def read_one(content, side=128):
    return Image.open(io.BytesIO(read_images(Upload("a", content), side)["a"]))


@pytest.mark.parametrize(("form", "encoding"), [("NFD", "utf-8"), ("NFC", "utf-8"), ("NFC", "cp437")])
def test_zip_names_from_macos_and_windows(form, encoding):
    name = unicodedata.normalize(form, "café.png").encode(encoding)
    # zipfile would mark a name with accents as UTF-8, which these programs do not.
    content = zipped({"#" * len(name): picture()}).content.replace(b"#" * len(name), name)
    found = read_images(Upload("all.zip", content))
    assert list(found) == ["café.png"]
    assert Items([unicodedata.normalize("NFD", "café")]).with_pictures(found).has_pictures


def zipped_on_windows(files, page):
    stand_ins = {chr(ord("A") + at) * len(name.encode(page)): name for at, name in enumerate(files)}
    content = zipped({stand_in: files[name] for stand_in, name in stand_ins.items()}).content
    content = content.replace(b"PK\1\2\x14\3", b"PK\1\2\x14\0")  # the system that made it
    for stand_in, name in stand_ins.items():
        content = content.replace(stand_in.encode(), name.encode(page))
    return Upload("all.zip", content)


@pytest.mark.parametrize(
    ("word", "page", "named"),
    [
        ("ёжик", "cp866", "cp866"),
        ("ёжик", "cp866", "Windows-1251"),
        ("表ソ猫", "cp932", "shift_jis"),
        ("pão", "cp850", None),
    ],
)
def test_names_from_any_windows(word, page, named):
    names = [f"{word}{at}" for at in range(3)]
    pictures = zipped_on_windows({f"{name}.png": picture(size=(4, 4)) for name in names}, page)
    found = read_images(pictures, encoding=named)
    assert list(found) == [f"{name}.png" for name in names]
    assert isinstance(found.notes[0], EncodingNote) and word in found.notes[0]
    assert isinstance(read_images(pictures).notes[0], EncodingNote)
    # The table and the texts are UTF-8, whatever the names are in.
    table = "item,image\n" + "".join(f"{name},{name}.png\n" for name in names)
    assert all(read_content([pictures, Upload("t.csv", table.encode())], encoding=named).pictures)
    texts = zipped_on_windows({f"{name}.txt": name.encode() for name in names}, page)
    items = read_content(texts, encoding=named)
    assert list(items.ids) == [f"{name}.txt" for name in names] and list(items.texts) == names
    with pytest.raises(InputError, match=f"all.zip/{word}.csv"):
        read_items(zipped_on_windows({f"{word}.csv": "x,y\n1,2"}, page), encoding=named)


@pytest.mark.parametrize(
    ("mode", "format", "white"),
    [("I;16", "PNG", 65535), ("I;16B", "TIFF", 65535), ("I", "TIFF", 65535), ("F", "TIFF", 1.0)],
)
def test_deep_pictures_share_one_scale(mode, format, white):
    for share in (0.1, 0.5, 1):
        level = np.mean(read_one(picture(mode, colour=type(white)(share * white), format=format)))
        assert level == pytest.approx(255 * share, abs=1.5)


def test_a_phone_photo_is_read_upright():
    exif = Image.Exif()
    exif[0x0112] = 6  # turned by a quarter
    photo = picture("L", (8160, 6144), 200, "JPEG", exif=exif)
    assert read_one(photo).size == (96, 128) and read_one(photo, 512).size == (386, 512)
    assert not read_one(photo).getexif()


def test_avif():
    image = read_one(picture(colour=(200, 30, 30), format="AVIF"), 512)
    assert image.size == (512, 256) and np.allclose(image.getpixel((9, 9)), (200, 30, 30), atol=6)


def test_only_a_large_picture_that_is_clear_somewhere_stays_png():
    assert read_one(picture("RGBA", colour=(9, 9, 9, 255)), 512).format == "JPEG"
    assert read_one(picture("RGBA", colour=(9, 9, 9, 99)), 512).format == "PNG"
