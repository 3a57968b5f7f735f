import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.cli import main
from explorer.collect.asking import QuestionPicker
from explorer.collect.participation import Participation
from explorer.collect.records import Item, LiveStudy, NotStored, Refused, Setup
from explorer.collect.store import Store
from explorer.crowd import cluster
from explorer.data import Items
from explorer.datasets.study_items import items_from_uploads, make_digit_items, make_shape_items
from explorer.files import read_answers

SPELLING = {
    (0, 0): "ll",
    (0, 1): "lm",
    (0, 0, 0): "lll",
    (0, 0, 2): "llm",
    (0, 1, 0): "lml",
    (0, 1, 1): "mll",
    (0, 1, 2): "lmj",
}


def right_answer(turn):
    kinds = [item["text"][0] for item in turn.items]
    return SPELLING[tuple(map(kinds.index, kinds))]


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    yield store
    store.database.close()


def start(store, n=12, **setup):
    study = store.create(
        Setup(**setup), [Item(f"id{i}", "abc"[i % 3] + str(i), label="abc"[i % 3]) for i in range(n)]
    )
    room = Participation(store)
    return study, room, room.join(study.join_code)


def play(room, token, count):
    turn = room.turn(token)
    for _ in range(count):
        turn = room.answer(token, turn.id, right_answer(turn), 2.0)
    return turn


def test_answers_come_back_in_the_right_clusters_after_reopening(store, tmp_path, monkeypatch):
    study, room, token = start(store)
    play(room, token, 80)
    store.database.close()
    got = Store(tmp_path).collected(study.id)
    assert np.bincount(got.answers.sizes).tolist() == [0, 0, 48, 32]
    assert cluster(got.answers, 3).score(got.truth).vi == 0

    monkeypatch.setenv("EXPLORER_DATA_DIR", str(tmp_path))
    with pytest.raises(SystemExit):
        main(["studies", study.id, "--out", str(tmp_path / "answers.csv")])
    pd.testing.assert_frame_equal(read_answers(tmp_path / "answers.csv").to_frame(), got.answers.to_frame())


def test_repeated_taps_count_once_and_undo_asks_again(store):
    study, room, token = start(store, kind="triangles")
    first = room.turn(token)
    assert room.turn(token) == first and not first.can_undo
    with ThreadPoolExecutor(4) as pool:
        seconds = set(pool.map(lambda _: room.answer(token, first.id, "lll").id, range(8)))
    assert len(seconds) == 1 and len(store.collected(study.id).answers) == 1

    third = room.answer(token, seconds.pop(), None)
    assert store.collected(study.id).skipped == 1
    again = room.undo(token, third.id)
    assert room.undo(token, third.id).id == again.id and again.answered == 1
    assert room.undo(token, again.id).items == first.items
    room.answer(token, first.id, "lll")  # a late retry of the answer that was undone
    assert len(store.collected(study.id).answers) == 0


def test_only_possible_answers_to_ones_own_question_are_taken(store):
    study, room, token = start(store, kind="pairs")
    turn = room.turn(token)
    with pytest.raises(InputError, match="ll, lm"):
        room.answer(token, turn.id, "lll")
    room.answer(room.join(study.join_code), turn.id, "ll")
    assert len(store.collected(study.id).answers) == 0


def test_pause_finish_and_delete(store):
    study, room, token = start(store, n=3)
    turn = room.turn(token)
    store.pause(study.id)
    assert room.answer(token, turn.id, right_answer(turn)).paused
    store.pause(study.id, False)
    assert play(room, token, 3).finished
    store.delete(study.id)
    with pytest.raises(Refused):
        room.turn(token)
    assert all(
        study.secret.encode() not in file.read_bytes() for file in store.database.path.parent.iterdir()
    )


def test_a_full_database_refuses_and_keeps_what_it_acknowledged(store):
    study, room, token = start(store, n=60)
    with store.database.transaction() as db:
        db.execute("PRAGMA max_page_count = 1")
    acknowledged = 0
    with pytest.raises(NotStored, match="disk is full"):
        while acknowledged < 1000:
            acknowledged = play(room, token, 1).answered
    assert len(store.collected(study.id).answers) == acknowledged > 0


def test_a_newer_schema_is_left_alone(store):
    connection = sqlite3.connect(store.database.path)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = store.database.path.read_bytes()
    with pytest.raises(NotStored, match="newer"):
        store.studies()
    assert store.database.path.read_bytes() == before


def test_adaptive_questions_go_to_the_item_that_was_hardly_seen(store):
    study, room, token = start(store, kind="triangles", k=3, n=30)
    turn = room.turn(token)
    for _ in range(150):
        turn = room.answer(token, turn.id, None if {"text": "a0"} in turn.items else right_answer(turn))
    asker = QuestionPicker(store)
    asker.prepare(study)
    assert sum(0 in query for query in asker._prepared[study.id, 3]) >= 8


@pytest.mark.parametrize("make", [make_digit_items, make_shape_items])
def test_built_in_items_are_balanced_repeatable_and_unrevealing(make):
    items = make(12, 4, seed=1)
    assert items == make(12, 4, seed=1) and len({item.image for item in items}) == 12
    assert pd.Series([item.label for item in items]).value_counts().tolist() == [3] * 4
    assert all(item.label.encode() not in item.image for item in items)


def test_uploads_become_items_or_say_what_is_missing():
    images = {"cat1.jpg": b"1", "dog1.jpg": b"2"}
    labelled = items_from_uploads(images, truth=pd.Series({"cat1": "cat"}))
    assert labelled == [Item("cat1", "", b"1", "cat"), Item("dog1", "", b"2")]
    assert items_from_uploads(table=pd.DataFrame(index=["red"])) == [Item("red", "red")]
    assert items_from_uploads(images, pd.DataFrame({"image": ["x/dog1.jpg"]}, index=["a"]))[0].image == b"2"
    with pytest.raises(InputError, match="such as 'bird'"):
        items_from_uploads(images, pd.DataFrame(index=["cat1", "bird"]))


def test_pictures_take_the_truths_spelling_of_their_accents():
    for name in ("caf\u00e9", "caf\u00e9.png"):
        items = items_from_uploads({"cafe\u0301.png": b"1"}, truth=pd.Series({name: "drink"}))
        assert items == [Item(name, "", b"1", "drink")]


def test_items_are_stored_in_either_form_and_come_back_as_both(store):
    rows = [Item("a", "one"), Item("b", image=b"2"), Item("c", "three")]
    for given in (rows, Items("abc", ["one", "", "three"], [None, b"2", None])):
        study = store.create(Setup(), given)
        items = store.items(study.id)
        assert items == rows and items[1:] == rows[1:] and items.picture("b") == b"2"
    assert type(study) is LiveStudy
