import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.files import Upload, read_groups, read_hints, read_seeds
from explorer.files.writing import FORMATS, table_bytes
from explorer.perception import Seeds


def read(content, reader=read_hints):
    return reader(Upload("s.csv", content))


@pytest.mark.parametrize("format", FORMATS)
def test_seeds_survive_every_format(format):
    frame = pd.DataFrame({"user": "NA", "group": ["=a", "1"], "item": ["007", "7"], "words": ["鳥, é", ""]})
    seeds = read_seeds(Upload(f"s.{format}", table_bytes(frame, format)))
    assert seeds.table.to_dict("list") == frame.to_dict("list") and not seeds.notes


def test_synonyms_repeats_and_words_over_several_rows():
    seeds = read("WorkerId;Cluster;ID;Reason;age\nw;a;x;loud;3\nw;a;x;loud;3\nw;a;x;fast;3\nw;b;y;NA;3")
    assert seeds.table.to_numpy().tolist() == [["w", "a", "x", "loud; fast"], ["w", "b", "y", ""]]
    assert all(part in " ".join(seeds.notes) for part in ("'age'", "1 row repeating", "words of 1 row"))


def test_numeric_vectors_may_be_called_left_and_right():
    seeds = read(",group,item,left,right\n0,a,x,1,0.5\n1,a,y,,\n2,b,z,,2")
    assert isinstance(seeds, Seeds) and seeds.vector_names == ("left", "right")
    assert np.array_equal(seeds.vectors, [[1, 0.5], [np.nan, np.nan], [0, 2]], equal_nan=True)
    assert "1 empty cell" in seeds.notes[0]


@pytest.mark.parametrize("content", ["group,item\na,x", "group,item,words\na,x,"])
def test_seeds_without_vectors(content):
    assert read(content).vectors.shape == (1, 0)


@pytest.mark.parametrize(
    ("must", "cannot"),
    [
        ("must", "cannot"),
        ("Must-Link", "can’t link"),
        ("ML", "CL"),
        ("1.0", "0"),
        ("+1", "-1"),
        ("same", "no"),
    ],
)
def test_spellings_of_links(must, cannot):
    links = read(f"left,right,type,words\nx,y,{must},loud\nx,z,{cannot},\ny,z,,")
    assert links.table.to_numpy().tolist() == [["", "x", "y", "must", "loud"], ["", "x", "z", "cannot", ""]]
    assert links.notes == ("Left out 1 row without a link (row 4).",)


def test_remarks_and_near_spellings_are_noted():
    seeds = read("group,item,p,Remarks\nfast,x,1,checked\nFast,y,2,")
    assert seeds.vector_names == ("p",) and len(seeds.groups) == 2
    assert "'fast', 'Fast' as two groups" in seeds.notes[0] and "'Remarks'" in seeds.notes[1]


def test_constraints_with_numeric_vectors():
    assert read("item_a;item_b;link;p\nx;y;must;0,5").table["p"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,words\nx,a", "no column 'group'.*for constraints"),
        ("group,item", "no rows"),
        ("group,item\na,x\n,y", "row 3, column 'group'"),
        ("user,group,item\nu,a,x\n,a,y", "row 3, column 'user'"),
        ("group,item,p\na,x,1\na,y,2\na,z,oops", "row 4, column 'p'"),
        ("group,item,p\na,x,1\na,x,2", "row 3.*another perception vector"),
        ("group,item,p,q\na,x,big,red", "text in 'p', 'q'"),
        ("group,item,p,p\na,x,1,2", "same name"),
        ("item_a,item_b\nx,y", "no column 'link'"),
        ("item_a,item_b,link\nx,y,0.5", "row 2, column 'link'"),
        ("item_a,item_b,link\nx,y,-1\nx,z,0", "row 3.*unclear"),
        ("item_a,item_b,link\nx,y,must\ny,x,cannot", "contradict"),
    ],
)
def test_bad_hints_are_named(content, message):
    with pytest.raises(InputError, match=f"^s.csv.*{message}"):
        read(content)


def test_truth_as_labels_may_overlap():
    truth = read("item,label\n007,a\n007,b\n7,NA\n007,a", read_groups)
    assert truth.to_dict("list") == {"user": ["", ""], "group": ["a", "b"], "item": ["007", "007"]}
    assert [note[-8:] for note in truth.attrs["notes"]] == ["(row 4).", "(row 5)."]


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("Ticket ID,Topic\nT-1,late", {"item": "T-1"}),
        ("Nr;Thema\n17;late", {"item": "17"}),
        ("group,shot\nlate,C:\\My photos\\cat.JPG", {"item": "C:\\My photos\\cat.JPG"}),
        ("item,group\nx,\ny,late\nz,", {"item": "y"}),
        ("group\nlate", {"item": "", "words": "late"}),
        ("name,description,\nlate,slow post,", {"item": "", "words": "slow post"}),
        ("group,words,rank\nlate,slow,1", {"item": "", "words": "slow"}),
        ("label,example\nlate,The Long and Winding Road", {"item": "The Long and Winding Road"}),
        (
            "label,examples\nlate,my card is not here",
            {"item": "", "words": "", "text": "my card is not here"},
        ),
    ],
)
def test_seeds_as_an_analyst_writes_them(content, row):
    assert read(content).table.to_dict("records") == [{"user": "", "group": "late", **row}]
