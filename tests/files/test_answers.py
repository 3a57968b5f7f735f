import io

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.files import Upload, read_answers, read_items, read_truth

PAIRS, TRIANGLES = "item_a,item_b,answer\n", "item_a,item_b,item_c,answer\n"


def read(text):
    return read_answers(Upload("a.csv", text))


def rows(answers):
    return [" ".join(filter(None, row)) for row in answers.to_frame().to_numpy()]


@pytest.mark.parametrize(
    "spelling",
    ["1 0", "+1 -1", "1.0 0.0", "1 −1", "Yes NO", "y n", "TRUE false", "same Different.", "ll lm", "AA BA"],
)
def test_pair_spellings(spelling):
    same, different = spelling.split()
    assert rows(read(f"{PAIRS}a,b,{same}\na,c,{different}\n")) == ["a b same", "a c different"]


def test_mixed_sizes():
    text = "item1,item2,item3,item4,answer\na,b,,,no\na,b,c,,xyx\na,b,c,d,BBAC\nb,c,d,,A B B\n"
    assert rows(read(text)) == ["a b different", "a b c lml", "a b c d AABC", "b c d mll"]


@pytest.mark.parametrize("word", ["", "nan", "NA", "n/a", "skip", "None", "unsure", "idk", "null"])
@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_a_skipping_word_is_never_a_grouping(word, size):
    items = ",".join("pqrstu"[:size])
    header = ",".join(f"item_{letter}" for letter in "abcdef"[:size])
    answers = read(f"{header},answer\n{items},{word}\n{items},{'A' * size}\n")
    assert len(answers) == 1
    assert "Left out 1 row" in answers.notes[0] and "(row 2)" in answers.notes[0]


def test_zero_beside_both_signs_is_not_asked():
    answers = read(PAIRS + "a,b,1\na,c,-1\na,d,0\n")
    assert rows(answers) == ["a b same", "a c different"]
    assert answers.times_shown.tolist() == [2, 1, 1, 0]
    assert "not asked" in answers.notes[0]


def test_self_pairs_and_negative_times_are_counted():
    answers = read("item_a,item_b,answer,seconds\na,a,1,2\na,b,1,-3\na,c,0,4\n")
    np.testing.assert_array_equal(answers.seconds, [np.nan, 4])
    assert "same item twice (row 2)" in answers.notes[0] and "1 negative time" in answers.notes[1]


@pytest.mark.parametrize("text", ["1,2,NA,1\n1,2,3,llm\n", "1,2,,1\n1,2,3.0,llm\n"])
def test_padding_by_r_and_pandas_makes_no_new_item(text):
    answers = read(TRIANGLES + text)
    assert rows(answers) == ["1 2 same", "1 2 3 llm"]
    assert answers.n_items == 3 and answers.notes


def test_row_order_does_not_change_the_order_of_items():
    lines = ["img10,img2,1\n", "7,007,0\n", "img2,Img1,0\n"]
    for order in (lines, lines[::-1]):
        assert read(PAIRS + "".join(order)).items == ("007", "7", "Img1", "img2", "img10")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRIANGLES + "a,b,c,yes\n", "row 2, column 'answer': 'yes' is not an answer about this row's 3"),
        (TRIANGLES + "a,b,c,101\n", "'101' is not an answer"),
        (TRIANGLES + "a,b,c,odd\n", "'odd' is not an answer"),
        (PAIRS + "a,b,1\n\na,c,0.5\n", "a.csv, row 4, column 'answer'"),
        (PAIRS + "a,b,lml\n", "2 items"),
        (PAIRS + "a,,1\n", "column 'item_b': the empty cell needs an item"),
        (PAIRS + "a,b,-1\na,c,0\n", "row 3.*may mean"),
        (PAIRS + "a,b,skip\n", "no answers.*Left out 1 row"),
        (PAIRS, "no answers"),
        ("x,y,1\nx,z,0\n", "no header.*item_a,item_b,answer"),
        ("item_a,item_b\nx,y\n", "no column 'answer'"),
        ("item_a,item_b,label,vote\nx,y,1,0\n", "could each be 'answer'"),
        (",".join(f"item{i}" for i in range(1, 14)) + ",answer\n", "at most 12"),
        (",p,q,r\np,,1,7\nq,,,0\nr,,,\n", "row 2, column 'r': '7'"),
    ],
)
def test_what_is_wrong_or_ambiguous_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("seed", range(4))
def test_every_layout_of_a_matrix_gives_its_pairs(seed):
    rng = np.random.default_rng(seed)
    upper = rng.choice([1, 0, np.nan], (6, 6))
    upper[np.tril_indices(6)] = np.nan
    full = pd.DataFrame(np.fmax(upper, upper.T))
    signed = (2 * full - 1).fillna(0)
    expected = [f"{i} {j} {'same' if upper[i, j] else 'different'}" for i, j in np.argwhere(upper >= 0)]
    saved = io.StringIO()
    np.savetxt(saved, signed, delimiter=",")
    for text in (
        full.to_csv(),
        full.to_csv(index=False),
        full.iloc[rng.permutation(6)].to_csv(index_label="item"),
        full.rename_axis("item").reset_index().to_csv(),
        pd.DataFrame(upper).to_csv(),
        pd.DataFrame(upper).to_csv(index=False),
        full.to_csv(index=False, header=False, na_rep="nan"),
        saved.getvalue(),
    ):
        assert rows(read(text)) == expected, text
    assert rows(read_answers(full)) == expected


def test_halves_that_disagree_are_two_answers():
    answers = read(",a,b,c\na,1,1,\nb,0,1,\nc,,,1\n")
    assert rows(answers) == ["a b same", "a b different"]
    assert "disagree on 1 pair" in answers.notes[1]


def test_truth():
    truth = read_truth(Upload("t", "ID;Class\n007;cat\n7;1\n8;\n007;cat\n9;NA\n"))
    assert truth.to_dict() == {"007": "cat", "7": "1"}
    assert [note[:14] for note in truth.attrs["notes"]] == ["Left out 2 row", "Left out 1 row"]
    assert read_truth(Upload("t", ",label\nx,cat\n")).to_dict() == {"x": "cat"}
    with pytest.raises(InputError, match=r"row 3.*'dog' here but 'cat' in row 2"):
        read_truth(Upload("t", "item,label\na,cat\na,dog\n"))


def test_items():
    items = read_items(Upload("i", 'id,URL,caption\nb,b.png,"Hi, you"\na,a.png,\n'))
    assert items.reset_index().to_numpy().tolist() == [["b", "b.png", "Hi, you"], ["a", "a.png", ""]]
    assert list(items) == ["image", "text"]
    for text in ("item\nb\n007\n", "b\n\n007\nb\n", '["b", "007"]', "image\nb\n007"):
        assert list(read_items(Upload("i", text)).index) == ["b", "007"]


def test_every_real_set_loads_whole(real_data):
    folders = [path.parent for path in real_data.glob("crowd/*/answers.csv")]
    assert folders
    for folder in folders:
        answers, plain = read_answers(folder / "answers.csv"), pd.read_csv(folder / "answers.csv", dtype=str)
        frame = answers.to_frame().replace({"answer": {"same": "1", "different": "0"}})
        for column in set(plain) - {"seconds"}:
            assert frame[column].tolist() == plain[column].tolist()
        assert set(answers.items) <= set(read_truth(folder / "truth.csv").index)


@pytest.mark.parametrize("rows", ["x,y,same\ny,z,different\n", "a,b,1\nb,c,0\n"])
def test_a_row_of_data_is_not_taken_for_the_header(rows):
    with pytest.raises(InputError) as error:
        read_answers(Upload("odd.csv", "foo,bar,baz\n" + rows))
    assert error.value.header == ("foo", "bar", "baz")
