import json

import pandas as pd
import pytest

from explorer import InputError
from explorer.files import UnknownColumns, Upload, read_answers
from explorer.files.merging import merge_answers

EXPECTED = [["x", "y", "same", "7", 4.0], ["x", "z", "different", "7", 4.0]]
MTURK = "HITId,AssignmentId,WorkerId,AssignmentStatus,WorkTimeInSeconds,"


def as_csv(rows):
    return pd.DataFrame(rows).to_csv(index=False)


def read(*texts, **options):
    return read_answers([Upload(f"file{at}", text) for at, text in enumerate(texts)], **options)


def rows_of(answers):
    return answers.to_frame().to_numpy().tolist()


def annotation(number, word, **more):
    result = [{"from_name": "alike", "type": "choices", "value": {"choices": [word]}}] if word else []
    return {"id": number, "completed_by": {"id": 7, "email": "e"}, "lead_time": 4, "result": result} | more


def classification(number, other, word):
    return {
        "classification_id": number,
        "user_name": "7",
        "metadata": json.dumps(
            {"started_at": "2020-01-01T00:00:00.000Z", "finished_at": "2020-01-01T00:00:04Z"}
        ),
        "annotations": json.dumps([{"task": "T0", "value": word}, {"task": "T1", "value": "Nice birds"}]),
        "subject_data": json.dumps({str(number): {"retired": None, "image1": "x", "image2": other}}),
    }


PAGE = "\tp1\t7\tAPPROVED\t2020-01-01T00:00:00.5\t2020-01-01T00:00:08.5\n"
EXPORTS = {
    "mturk-plain": MTURK + "Input.left_1,Input.right_1,Input.left_2,Input.right_2,Answer.comment,Answer.q1,Answer.q2,"
    "Approve,Reject\nh,a,7,Approved,8,x,y,x,z,fun,Yes,No\nh,b,8,Rejected,2,x,y,x,z,,junk,junk\n",
    "mturk-label": MTURK + "Input.image_a_url,Input.image_b_url,Answer.category.label\n"
    "h,a,7,Submitted,4,x,y,Same\ni,b,7,Submitted,4,x,z,Different\n",
    "mturk-radio": MTURK + "Input.bird1,Input.bird2,Answer.pick.no,Answer.pick.yes\n"
    "h,a,7,Approved,4,x,y,false,true\ni,b,7,Approved,4,x,z,true,false\n",
    "mturk-buttons": MTURK + "Input.text1,Input.text2,Answer.no.on,Answer.yes.on\n"
    "h,a,7,Approved,4,x,y,false,true\ni,b,7,Approved,4,x,z,true,false\n",
    "label-studio-json": json.dumps([
        {"data": {"left": "x", "right": "y"}, "annotations": [annotation(1, "Yes")]},
        {"data": {"left": "x", "right": "z"},
         "annotations": [annotation(2, "No"), annotation(3, "Yes", was_cancelled=True)]},
        {"data": {"left": "y", "right": "z"}, "annotations": []},
    ]),
    "label-studio-csv": "alike,annotation_id,annotator,id,image1,image2,lead_time\n"
    "Yes,1,7,1,x,y,4\nNo,2,7,2,x,z,4\n,3,7,2,x,z,1\n",
    "toloka": "INPUT:image_left\tINPUT:image_right\tOUTPUT:result\tGOLDEN:result\tASSIGNMENT:assignment_id\t"
    "ASSIGNMENT:worker_id\tASSIGNMENT:status\tASSIGNMENT:started\tASSIGNMENT:submitted\n"
    f"x\ty\tSAME\tSAME{PAGE}x\tz\tDIFFERENT\t{PAGE}\nx\ty\tSAME\t\tp2\t8\tREJECTED\t\t\n",
    "zooniverse": as_csv([classification(1, "y", "Yes"), classification(2, "z", "No")]),
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_counts_once_however_it_is_loaded(name):
    text = EXPORTS[name]
    once = read(text)
    for answers in (once, read(text, text), read(text + text), merge_answers([once, read(text), once])):
        assert rows_of(answers) == EXPECTED
    assert "Left out 2 answers that had been loaded already." in read(text, text).notes
    assert rows_of(read(text, once.to_frame().to_csv())) == EXPECTED


def test_what_is_left_out_is_counted():
    assert "Left out 2 answers from 1 rejected task (row 3)." in read(EXPORTS["mturk-plain"]).notes
    assert "Left out 1 answer from 1 rejected task (row 5)." in read(EXPORTS["toloka"]).notes
    assert read(EXPORTS["label-studio-json"]).notes[1:] == (
        "Left out 1 answer from 1 cancelled task (row 2).",
        "Left out 1 answer that nobody gave (row 3).",
    )


@pytest.mark.parametrize("field", ["image{slot}_{n}", "image{n}_{slot}", "q{n}_img{slot}"])
def test_answers_sorted_as_text_meet_their_questions(field):
    inputs = {f"Input.{field.format(slot=s, n=n)}": f"{n}-{s}" for n in range(1, 13) for s in (1, 2)}
    outputs = dict(sorted((f"Answer.same{n}", int(n == 10)) for n in range(1, 13)))
    frame = read(as_csv([{"WorkTimeInSeconds": 60} | inputs | outputs])).to_frame()
    assert frame[frame.answer == "same"].to_numpy().tolist() == [["10-1", "10-2", "same", 5.0]]


def test_a_later_rejection_wins_and_other_workers_stay():
    early = EXPORTS["mturk-label"]
    late = early.replace("a,7,Submitted", "a,7,Rejected") + "i,c,8,Approved,4,x,z,Different\n"
    for answers in (
        read(early, late),
        read(late, early),
        read(early + late),
        merge_answers([read(late), read(early)]),
    ):
        assert sorted(rows_of(answers)) == [EXPECTED[1], ["x", "z", "different", "8", 4.0]]
    with pytest.raises(InputError, match=r"no answers to read.*2 rejected tasks"):
        read(early, early.replace("Submitted", "Rejected"))


def test_plain_batches():
    header, rows = "item_a,item_b,answer,worker\n", "".join(f"a,b{at},1,w\n" for at in range(6))
    named = header + rows
    assert len(read(named, named + "a,c,0,w\n")) == len(read(named + named + "a,c,0,w\n")) == 7
    with pytest.raises(InputError, match="pasted twice"):
        read(named + rows)
    pasted = Upload("f.csv", named + rows + "a,c,0,w\n")
    assert [len(read_answers(pasted, repeated=meaning)) for meaning in ("copy", "new")] == [7, 13]
    assert len(read(named, named.replace(",w\n", ",v\n"))) == 12
    assert len(read(header + "a,b,1,w\n" * 12)) == 12
    one, other = "item_a,item_b,answer\na,b,1\na,c,0\n", "item_a,item_b,answer\na,b,1\nb,c,0\n"
    assert len(read(one, other)) == len(read(one, other, one)) == 4
    assert len(merge_answers([read(one, other), read(other)])) == 4


def test_mapping_a_plain_table():
    text = "probe,reference,verdict,answer,who,c\nx,y,yes,12,7,red\n"
    with pytest.raises(UnknownColumns) as raised:
        read(text)
    assert raised.value.header == ("probe", "reference", "verdict", "answer", "who", "c")
    columns = {"item_a": "probe", "item_b": "Reference", "answer": "verdict", "worker": "who"}
    assert rows_of(read(text, columns=columns)) == [["x", "y", "same", "7"]]
    assert len(read(text, EXPORTS["toloka"], columns=columns)) == 3
    with pytest.raises(UnknownColumns, match="no column 'nope'"):
        read(text, columns=columns | {"answer": "nope"})


@pytest.mark.parametrize("prefixes", [("", ""), ("Input.", "Answer.")])
def test_mapping_the_first_question_maps_all(prefixes):
    text = EXPORTS["mturk-plain"].replace("left_", "probe").replace("right_", "ref")
    with pytest.raises(UnknownColumns) as raised:
        read(text)
    assert {"probe1", "ref1", "q1"} <= set(raised.value.header)
    columns = {"item_a": f"{prefixes[0]}probe1", "item_b": f"{prefixes[0]}ref1", "answer": f"{prefixes[1]}q1"}
    assert rows_of(read(text, columns=columns)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EXPORTS["mturk-label"].replace("Different", "Left"), "row 3.*'Left' is not an answer"),
        (EXPORTS["mturk-radio"].replace("false,true", "true,true"), "row 2.*is not an answer"),
        (
            EXPORTS["mturk-radio"] + EXPORTS["mturk-label"].replace("WorkTimeInSeconds", "x"),
            "row 4.*other columns",
        ),
        (EXPORTS["zooniverse"].replace("[{", "[{{"), "row 2, column 'annotations'.*JSON"),
        ('[{"data": {"left": "x", "right": "y"}, "annotations": []}]', "no answers yet"),
    ],
)
def test_bad_exports(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
