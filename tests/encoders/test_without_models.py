"""What must hold whether or not the extra is installed."""

import io
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from explorer.core import InputError
from explorer.data import Features, Items
from explorer.encoders import encode, hub
from explorer.encoders.table import ENGLISH, MULTILINGUAL, best_for_texts
from explorer.files import Upload, read_features
from explorer.files.features import read_content
from explorer.files.vectors import features_bytes
from tests.encoders.material import TICKETS, write_photos


def test_the_library_loads_no_model_library():
    code = (
        "import sys, explorer.files, explorer.pages; assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[encoders\].*whl/cpu"):
        encode(Items("ab", ["one text", "another"]))


@pytest.mark.parametrize(
    ("texts", "model"),
    [
        (list(TICKETS), ENGLISH),
        (["Où est ma carte ?", "Je ne peux pas me connecter", "Les frais sont trop élevés"], MULTILINGUAL),
        (["login error", "refund please", "card declined", "slow wifi", "PDF export fails"], ENGLISH),
        (["apple", "hammer", "robin", "pear", "drill", "sparrow"] * 10, ENGLISH),
        (["Apfel", "Birne", "Säge", "Zange", "Amsel", "Adler"], MULTILINGUAL),
        ([*TICKETS, "Wo bleibt meine Lieferung?", "No puedo iniciar sesión", "Где моя карта"], MULTILINGUAL),
        (["我的卡在哪里", "无法登录"], MULTILINGUAL),
    ],
)
def test_auto_follows_the_language(texts, model):
    assert best_for_texts(texts) is model


def test_ids_are_paths_inside_the_folder_and_other_files_are_counted(tmp_path):
    names = write_photos(tmp_path, 2)
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / ".thumbnails").mkdir()
    (tmp_path / ".thumbnails/x.jpg").write_bytes((tmp_path / names[0]).read_bytes())
    items = read_content(tmp_path)
    assert list(items.ids) == names and all(items.pictures) and "notes.txt" in items.notes[0]
    with pytest.raises(InputError, match="--encoder auto"):
        read_features(tmp_path)


@pytest.mark.parametrize("header", ["item,image", "item,text", "id;Photo", "name,file path"])
def test_paths_are_never_grouped_as_words(tmp_path, header):
    names, mark = write_photos(tmp_path / "photos", 2), ";" if ";" in header else ","
    table = "\n".join([header, *(f"{n}{mark}photos/{name}" for n, name in enumerate(names))])
    (tmp_path / "t.csv").write_text(table)
    items = read_content(tmp_path / "t.csv")
    assert items.ids == ("0", "1", "2", "3") and all(items.pictures) and not items.has_texts
    (tmp_path / "photos" / names[1]).unlink()
    with pytest.raises(InputError, match=r"1 picture that could not be found or read: 'photos/china/1\.jpg'"):
        read_features(tmp_path / "t.csv")


def test_an_uploaded_table_gets_only_the_pictures_that_came_with_it(tmp_path):
    paths = [tmp_path / name for name in write_photos(tmp_path, 2)[:2]]
    table = Upload(str(tmp_path / "t.csv"), f"item,image\na,{paths[0]}\nb,{paths[1]}")
    with pytest.raises(InputError, match="2 pictures that could not be found"):
        read_content(table)
    assert all(read_content([table, *(Upload(path.name, path.read_bytes()) for path in paths)]).pictures)


def test_saved_features_come_back_whole_and_a_bad_file_is_named():
    features = Features(
        np.eye(3, dtype="f4"), ("007", "é", "=1"), texts=("a", "", "鳥"), encoder="some/model", revision="1f"
    )
    content = features_bytes(features)
    again = read_features(Upload("f.npz", content))
    assert (again.items, again.texts) == (features.items, features.texts) and (
        again.matrix == np.eye(3)
    ).all()
    assert again.revision == "1f"
    assert not again.reads_words and "--encoder some/model" in again.notes[0]
    with pytest.raises(InputError, match="damaged"):
        read_features(Upload("f.npz", content[:-40]))
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(newer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(InputError, match="newer"):
        read_features(Upload("f.npz", newer.getvalue()))
    with pytest.raises(InputError, match="not saved"):
        features_bytes(replace(Features.from_texts(["red cat", "red dog"])))


def test_a_picture_is_named_without_its_extension_but_not_from_another_folder():
    features = Features(np.eye(3), ("set/cats/1.jpg", "set/dogs/2.JPG", "set/dogs/3.png"))
    assert features.positions(["1", "Dogs/2", "home/set/dogs/3.png"], "They").tolist() == [0, 1, 2]
    with pytest.raises(InputError, match=r"dogs/1\.jpg"):
        features.positions(["dogs/1.jpg"], "They")
