import io
import zipfile
from pathlib import Path

import pandas as pd
import panel as pn
import pytest
from PIL import Image

from explorer.data import Items
from explorer.pages import AnswersPage, CollectPage, PerceptionPage, PlanPage, SortsPage
from explorer.pages.form import Form

WORDS = {"cp1251": ("кошка", "собака", "ёж"), "cp932": ("猫", "子犬", "ハリネズミ")}
LABELS = {"cp1251": "Cyrillic (Windows-1251)", "cp932": "Japanese (Shift JIS)"}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA_DIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def fields(page):
    forms = [page.sidebar, *page.main.select(Form)]
    return {field.label: field for form in forms for field in form._root.shown()}


def upload(page, label, name, content):
    """Send a file as the browser does, and save it where copied Python looks for it."""
    Path(name).write_bytes(content)
    for message in ({"size": len(content)}, {"name": name, "piece": content, "first": True}, {"done": True}):
        fields(page)[label].receive(message)


def run_copied_python(page):
    exec(page.python(), names := {})
    return names["result"]


def pairs(a, b, c, header="item_a,item_b,answer"):
    return f"{header}\n{a},{b},1\n{b},{c},0\n"


@pytest.mark.parametrize("codec", WORDS)
def test_items_are_read_again_in_the_chosen_encoding(codec):
    page = CollectPage(source="upload")
    text = "item,text\n" + "".join(f"{number},{word}\n" for number, word in enumerate(WORDS[codec]))
    upload(page, "Items", "i.csv", text.encode(codec))
    assert page.result.items.texts != WORDS[codec]
    fields(page)["Encoding of i.csv"].edit(LABELS[codec])
    assert page.result.items.texts == run_copied_python(page).items.texts == WORDS[codec]

    fields(page)["Encoding of i.csv"].edit("Unicode (UTF-8)")
    assert "not utf-8 text" in page.bar.problem and "--encoding" not in page.bar.problem
    assert page.result.items.texts == WORDS[codec] and fields(page)["Encoding of i.csv"].value == codec

    upload(page, "Items", "i.csv", text.encode())
    assert page.result.items.texts == WORDS[codec] and "Encoding of i.csv" not in fields(page)
    assert "encoding" not in page.python()


def test_each_batch_has_its_own_encoding_and_is_replaced_when_read_again():
    page = AnswersPage(k=2)
    upload(page, "Upload answers", "a.csv", pairs(*WORDS["cp1251"]).encode("cp1251"))
    upload(page, "Add a batch", "b.csv", pairs(*WORDS["cp932"]).encode("cp932"))
    page.bar.receive({"action": "answer", "label": "Add it to this one"})
    upload(page, "Add a batch", "c.csv", pairs("é", "x", "y").encode())
    page.bar.receive({"action": "answer", "label": "Add it to this one"})
    fields(page)["Encoding of b.csv"].edit(LABELS["cp932"])
    fields(page)["Encoding of a.csv"].edit(LABELS["cp1251"])
    for result in (page.result, run_copied_python(page)):
        assert set(result.clustering.items) == {*WORDS["cp1251"], *WORDS["cp932"], *"éxy"}
        assert len(result.analyses[0].data.answers) == 6
    upload(page, "Upload answers", "d.csv", pairs(*"xyz").encode())
    page.bar.receive({"action": "answer", "label": "Replace them"})
    assert page.result.clustering.items == tuple("xyz")
    assert not [label for label in fields(page) if label.startswith("Encoding")]


def test_a_garbled_header_can_be_put_right_and_then_mapped():
    page, header = AnswersPage(k=2), ("левый", "правый", "ответ")
    upload(page, "Upload answers", "a.csv", pairs(*WORDS["cp1251"], ",".join(header)).encode("cp1251"))
    fields(page)["Encoding of a.csv"].edit(LABELS["cp1251"])
    for role, column in zip(("First item", "Second item", "Answer"), header, strict=True):
        fields(page)[role].edit(column)
    fields(page)["Read with these columns"].edit(None)
    assert page.bar.problem == "" and "First item" not in fields(page)
    assert (
        set(page.result.clustering.items)
        == set(run_copied_python(page).clustering.items)
        == {*WORDS["cp1251"]}
    )


def test_chosen_columns_stay_when_the_kind_of_file_is_changed():
    page = SortsPage()
    upload(page, "Upload sorts", "a.csv", b"one,two,three\ncat,dog,oak\ndog,fox,elm\noak,elm,fox\n")
    fields(page)["The file holds"].edit("Pairs or small groups")
    for role, column in (("First item", "one"), ("Second item", "two"), ("Answer", "one")):
        fields(page)[role].edit(column)
    fields(page)["The file holds"].edit("Odd one out")
    assert fields(page)["First item"].value == "one" and "Answer" not in fields(page)
    fields(page)["Odd one out"].edit("three")
    fields(page)["Read with these columns"].edit(None)
    assert page.bar.problem == "" and "First item" not in fields(page)


def test_a_picture_is_kept_large_for_answers_and_small_for_participants():
    Image.new("RGB", (1200, 600), "teal").save(file := io.BytesIO(), "PNG")
    answers, collect = AnswersPage(k=4), CollectPage(source="upload")
    item = answers.result.clustering.items[0]
    upload(answers, "Images", f"{item}.png", file.getvalue())
    assert Image.open(io.BytesIO(answers.model.shown_items().picture(item))).size == (512, 256)
    for name in "abc":
        upload(collect, "Images", f"{name}.png", file.getvalue())
    assert {Image.open(io.BytesIO(each)).size for each in collect.result.items.pictures} == {(320, 160)}
    assert run_copied_python(collect).items == collect.result.items


@pytest.mark.parametrize("make", [lambda: AnswersPage(k=4), lambda: CollectPage(source="upload")])
def test_a_zips_pictures_are_renamed_by_the_chosen_encoding(make):
    page, names = make(), [f"{word}.png" for word in WORDS["cp1251"]]
    Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "PNG")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr("#" * len(name), picture.getvalue())
    content = file.getvalue()
    for name in sorted(names, key=len, reverse=True):
        content = content.replace(b"#" * len(name), name.encode("cp866"))
    upload(page, "Images", "p.zip", content)
    fields(page)["Encoding of p.zip"].edit(LABELS["cp1251"])
    assert list(page.model.images) == names and page.model.images.files == ("p.zip",)


def test_pages_take_items_as_they_take_a_table():
    table = pd.DataFrame({"text": ["one", "two", "three"]}, index=list("xyz"))
    for items in (table, Items.from_table(table)):
        assert CollectPage(source="upload", items=items).result.items.texts == ("one", "two", "three")
        page = AnswersPage(k=4, view="clusters", items=items)
        assert page.bar.problem == "" and page.model.shown_items().text("y") == "two"


def test_the_plan_reads_items_in_the_chosen_encoding_and_names_no_flag():
    page = PlanPage(n=30, budget=10, k=2)
    upload(page, "Upload items", "i.csv", "\n".join(("item", *WORDS["cp1251"])).encode("cp1251"))
    said = " ".join(str(field.value) for field in page.sidebar._root.shown())
    assert "Windows-1252" in said and "--encoding" not in said
    fields(page)["Encoding of i.csv"].edit(LABELS["cp1251"])
    assert tuple(page.model.items.index) == WORDS["cp1251"]
    assert "files.read_items('i.csv', encoding='cp1251')" in page.python()
    fields(page)["Forget the items"].edit(None)
    assert page.model.items is None and "Encoding of i.csv" not in fields(page)


def test_notes_on_a_page_name_no_flag():
    page = AnswersPage(k=2)
    upload(page, "Upload answers", "a.csv", pairs(*WORDS["cp1251"]).encode("cp1251"))
    said = " ".join(str(pane.object) for pane in page.main.select(pn.pane.HTML))
    assert "Windows-1252" in said and "--encoding" not in said


def test_a_workbook_has_no_encoding_to_choose_but_a_zip_of_texts_has():
    page, book, texts = PerceptionPage(), io.BytesIO(), io.BytesIO()
    said = ["где моя новая карта", "моя карта не пришла", "не могу войти в приложение"]
    pd.DataFrame({"Nr": [1, 2, 3], "Message": said}).to_excel(book, index=False)
    upload(page, "Items to group", "t.xlsx", book.getvalue())
    assert page.model.own.items.texts == tuple(said) and "Encoding of t.xlsx" not in fields(page)
    assert any("gives the ids" in str(field.value) for field in page.sidebar._root.shown())

    with zipfile.ZipFile(texts, "w") as archive:
        for number, text in enumerate(said):
            archive.writestr(f"{number}.txt", text.encode("cp1251"))
    upload(page, "Items to group", "t.zip", texts.getvalue())
    fields(page)["Encoding of t.zip"].edit(LABELS["cp1251"])
    assert page.model.own.items.texts == tuple(said)


def test_an_encoding_can_be_chosen_for_a_file_that_the_model_refuses():
    page = PlanPage(n=30, budget=10)
    upload(page, "Upload items", "i.csv", "item\nкошка\nёж\n".encode("cp1251"))
    assert "at least 3 items" in page.bar.problem and "Encoding of i.csv" in fields(page)


def test_a_download_of_tasks_warns_of_pictures_that_workers_cannot_see(monkeypatch):
    page, sent = PlanPage(n=30, budget=10, k=2), []
    monkeypatch.setattr(type(page.bar), "send_file", lambda _, name, content: sent.append(content))
    upload(page, "Upload items", "i.csv", b"item,image\na,a.png\nb,b.png\nc,c.png\nd,d.png\n")
    fields(page)["Label Studio"].edit(None)
    assert "workers will not see" in page.bar.problem
    assert "label-studio-tasks.json" in zipfile.ZipFile(io.BytesIO(sent[0])).namelist()
