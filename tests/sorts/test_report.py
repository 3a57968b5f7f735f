"""What leaves the program: the report, the pictures and the matrices."""

import re
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from explorer import InputError, Items, analyse_sorts
from explorer.analysis.sorts import tables
from explorer.analysis.sorts.cards import Cards
from explorer.files import Upload, read_answers
from explorer.files.writing import table_bytes
from explorer.plots import sort_pictures, sort_report

IDS = [f"c{number}" for number in range(1, 7)]
ROWS = [
    f"id'{person}x,{card},{'Wet' if at < 3 else 'Dry'}" for person in range(6) for at, card in enumerate(IDS)
]


@pytest.fixture(scope="module")
def analysis():
    content = "\n".join(["worker,item,group", *ROWS, "id'9x,c1,Wet", "id'8x,c1,Wet", "id'8x,c2,wet"])
    texts = Items(IDS, ["Cod", "Eel", "Seal", "Cow", "<Hen>", "Goat"])
    return analyse_sorts(Upload("s.csv", content), items=texts, leave_out=["id'0x"]).with_names(
        {"Dry": "Farm"}
    )


def words(markup):
    """What is written, apart from hover texts."""
    return re.sub(r"(?s)<(style|title)>.*?</\1>|<[^>]*>", " ", markup)


def test_the_report_has_no_id_unless_asked(analysis):
    assert "Left out 1 participant who sorted fewer" in sort_report(analysis)
    assert not re.search(r"id\S{1,8}\dx", sort_report(analysis))
    assert all(f"id&#39;{person}x" in sort_report(analysis, ids=True) for person in (0, 5, 9))


def test_files_named_after_people_are_not_listed():
    files = [Upload(f"{who}.csv", "item,group\na,x\nb,x\nc,y\nc,y\nd,y") for who in ("anna", "boris")]
    report = sort_report(analyse_sorts(read_answers(files)), "anna.csv + boris.csv")
    assert "anna" not in report and "boris" not in report


def test_the_report_opens_on_the_findings_and_has_the_chosen_sections(analysis):
    report = sort_report(analysis, "Animals", sections=["Matrix", "Groups"])
    assert re.findall(r"<h[12]>([^<]*)", report) == [
        "Animals",
        analysis.headline,
        "Matrix",
        "Groups",
        "Notes",
    ]
    assert report.index("Left out 1 of 7 people: 1 by hand") < report.index("<section>")
    with pytest.raises(InputError, match="Enough people"):
        sort_report(analysis, sections="Summary")


def test_pictures_have_the_cards_texts_the_groups_names_and_who_counts(analysis):
    for title, picture in sort_pictures(analysis).items():
        written = "".join(fromstring(picture).itertext())
        assert "1 person left out" in written and not re.search(r"\bc\d", written)
        assert title == "More people" or all(word in words(picture) for word in ("Farm", "Wet"))
    assert not re.search(r"\bc\d", words(sort_report(analysis))) and "<Hen>" not in sort_report(analysis)


def test_cards_with_pictures_show_no_ids(analysis):
    pictured = Items.from_pixels(
        [f"{card}.png" for card in IDS], np.linspace(0, 1, 6)[:, None, None] * np.ones((4, 4))
    )
    shown = replace(analysis, cards=Cards.of(analysis.items, pictured))
    assert not re.search(r"\bc\d", words(sort_report(shown)))
    assert [sort_pictures(shown)[title].count("<image") for title in ("Tree", "Map", "Matrix")] == [6, 6, 13]


@pytest.mark.parametrize("title", ["Similarity matrix", "Similarity counts"])
def test_a_downloaded_matrix_has_the_groups_and_is_read_again(analysis, title):
    matrix = tables.makers(analysis, to_read=True)[title]()
    assert dict(zip(matrix["text"], matrix["group"], strict=True))["Goat"] == "Farm"
    again = analyse_sorts(Upload("m.csv", table_bytes(matrix)))
    assert np.allclose(again.similarity.share, analysis.similarity.share, atol=1e-4)
    assert analysis.tables()["Tree"]["group"].fillna("").value_counts().to_dict() == {
        "Farm": 2,
        "Wet": 2,
        "": 1,
    }
