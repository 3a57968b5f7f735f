import json
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from sklearn.metrics import adjusted_rand_score

from explorer import InputError
from explorer.analysis import live_study
from explorer.analysis.approval import approval_table
from explorer.analysis.live_study import Monitor
from explorer.collect.asking import QuestionPicker
from explorer.collect.participation import Participation
from explorer.collect.platforms import preview_id
from explorer.collect.records import Full, Item, NotStored, Refused, Setup
from explorer.collect.store import Store
from explorer.core import no_progress
from explorer.crowd import cluster
from explorer.server import fitting
from explorer.server.follower import Follower
from tests.collect.taking_part import finish, sort_by
from tests.collect.test_store import right_answer

PAID = {
    "id_parameter": "pid",
    "completion_code": "C0DE",
    "return_url": "https://x.test/?cc={code}&who={id}",
    "quota": 6,
}
RELEASED = Path(__file__).parents[1] / "release" / "5aad6be" / "studies.sqlite"


def all_different(turn):
    return "lmj"[: len(turn.items)]


def test_from_consent_to_the_code(begin):
    store, study, room = begin(
        **PAID, consent="May we?", instructions="Look.", practice=2, checks=2, reward=1.5
    )
    token = room.join(study.join_code, "P1")
    assert (turn := room.turn(token)).text == "May we?" and not turn.items
    assert room.agree(token, "consent").text == room.agree(token, "consent").text == "Look."
    room.agree(token, "instructions")
    *turns, last = finish(room, token)
    assert [turn.practice for turn in turns] == [True] * 2 + [False] * 8
    assert [turn.feedback[:5] for turn in turns[1:4]] == ["Right", "Right", ""]
    assert not any("C0DE" in json.dumps(asdict(turn)) for turn in turns)
    assert (last.code, last.return_url, last.answered, last.total) == (
        "C0DE",
        "https://x.test/?cc=C0DE&who=P1",
        8,
        8,
    )
    answers = store.collected(study.id).answers
    assert len(answers) == 6 and answers.worker_ids == ("P1",)
    (person,) = store.people(study.id).to_dict("records")
    assert (person["state"], person["checks_passed"], person["checks"]) == ("finished", 2, 2)
    assert person["hourly_pay"] == pytest.approx(90 / person["minutes"])


def test_neither_skipping_nor_declining_earns_the_code(begin):
    _, study, room = begin(4, **PAID, kind="pairs", consent="May we?")
    token = room.join(study.join_code, "skips")
    turn = room.agree(token, "consent")
    for _ in range(20):
        turn = room.answer(token, turn.id, None)
    assert turn.id and not turn.code and finish(room, token)[-1].code
    token = room.join(study.join_code, "declines")
    assert room.agree(token, "consent", False).stage == room.agree(token, "consent").stage == "declined"
    assert not room.turn(token).code


def test_careless_people_fail_checks_and_show_low_skill(begin):
    store, study, room = begin(labelled=False, **PAID | {"quota": 40}, checks=2, practice=1, k=3)
    for name in "abcd":
        finish(room, room.join(study.join_code, name))
    assert finish(room, room.join(study.join_code, "z"), all_different)[1].feedback.startswith("Not quite")
    table = approval_table(store, study.id).set_index("participant")
    assert table["checks_passed"].tolist() == [2, 2, 2, 2, 0] and table["skill"].idxmin() == "z"
    assert (table["skill_low"] <= table["skill_high"]).all()


def test_one_id_is_one_person_and_reveals_no_answer(begin):
    store, study, room = begin(**PAID)
    first = room.join(study.join_code, "P1")
    turn = room.turn(first)
    said = right_answer(turn)
    room.answer(first, turn.id, said)
    second = room.join(study.join_code.upper(), "p1")
    now = room.turn(second)
    assert second != first and now.answered == 1 and not now.can_undo and room.undo(second, now.id).notice
    assert room.answer(second, turn.id, said).notice == room.answer(second, turn.id, None).notice != ""
    assert finish(room, second)[-1].code and store.collected(study.id).people == 1
    assert room.is_for(first, "P1") and not room.is_for(first, "P2")
    for missing in ("", "{{%PROLIFIC_PID%}}"):
        with pytest.raises(Refused, match="lacks your id"):
            room.join(study.join_code, missing)


def test_an_anonymous_study_keeps_no_id_and_a_repeated_join_counts_once(begin):
    store, study, room = begin()
    assert room.join(study.join_code, "P1", "try") == room.join(study.join_code, "P1", "try")
    assert store.people(study.id)["participant"].tolist() == ["participant_1"]


@pytest.mark.parametrize("limit", [{"places": 1}, {"total": 6}])
def test_a_full_study_takes_nobody_new_but_lets_people_finish(begin, limit):
    _, study, room = begin(quota=6, completion_code="C0DE", **limit)
    early, late = room.join(study.join_code), room.join(study.join_code)
    finish(room, early)
    with pytest.raises(Full):
        room.join(study.join_code)
    assert finish(room, late)[-1].code == room.turn(early).code == "C0DE"


def test_a_study_closes_at_its_accuracy(begin):
    store, study, room = begin(quota=60, target=0.05, k=3)
    QuestionPicker(store).prepare(study)
    finish(room, room.join(study.join_code))
    QuestionPicker(store).prepare(study)
    with pytest.raises(Full):
        room.join(study.join_code)


def test_moves_that_change_nothing_say_so(begin):
    store, study, room = begin(kind="pairs")
    token = room.join(study.join_code)
    first = room.turn(token)
    second = room.answer(token, first.id, "ll")
    assert (
        not room.answer(token, first.id, "ll").notice
        and "not stored" in room.answer(token, first.id, "lm").notice
    )
    store.pause(study.id)
    assert "paused" in room.undo(token, second.id).notice


def test_one_person_is_deleted_without_a_trace(begin):
    store, study, room = begin(**PAID)
    for name in ("somebody-leaving", "stays"):
        finish(room, room.join(study.join_code, name))
    store.forget(study.id, "somebody-leaving")
    assert set(store.collected(study.id).answers.to_frame()["worker"]) == {"stays"}
    assert not any(b"somebody-leaving" in file.read_bytes() for file in store.database.path.parent.iterdir())
    with pytest.raises(InputError, match="no participant"):
        store.forget(study.id, "somebody-leaving")


def test_sorts_are_balanced_survive_a_reload_and_give_named_groups(begin):
    store, study, room = begin(
        24, kind="sort", cards=12, checks=1, id_parameter="pid", completion_code="C0DE"
    )
    for person in range(8):
        token = room.join(study.join_code, f"p{person}")
        turn = room.turn(token)
        piles, names = sort_by(turn, lambda text: f"{text[0].upper()}s")
        half = [-1] * 6 + piles[6:]
        room.sort(token, turn.id, half, names, False)
        other_device = room.join(study.join_code, f"p{person}")
        assert room.turn(other_device).draft is None
        assert room.sort(other_device, turn.id, [0] * 13, ["All"], False).draft["names"] == ["All"]
        assert room.turn(token).draft == {"piles": half, "names": names}
        with pytest.raises(InputError, match="every card"):
            room.sort(token, turn.id, half, names, True)
        assert room.sort(token, turn.id, piles, names, True, 90).code == "C0DE"
    answers = store.collected(study.id).answers
    assert set(answers.times_shown) == {4} and set(answers.pile_names.ravel()) == {"As", "Bs", "Cs"}
    assert sorted(Counter(cluster(answers).labels).values()) == [8, 8, 8]
    assert approval_table(store, study.id)[["checks_passed", "browsers"]].sum().tolist() == [8, 16]
    assert "3 clusters" in list(Monitor(store, study.id).stages())[-1].headline


def test_a_sorters_skill_is_her_mean_agreement_with_the_others(begin):
    store, study, room = begin(kind="sort")
    for groups in [lambda i: i % 3] * 3 + [lambda i: i // 4]:
        turn = room.turn(token := room.join(study.join_code))
        room.sort(token, turn.id, [groups(int(item["text"][1:])) for item in turn.items], ["", "", ""], True)
    table, ari = approval_table(store, study.id), adjusted_rand_score([0, 1, 2] * 4, sorted([0, 1, 2] * 4))
    assert table["skill"].tolist() == pytest.approx([(2 + ari) / 3] * 3 + [ari], abs=0.005)
    assert table["skill_low"][0] == pytest.approx((2 + ari) / 3 - 2.92 * (1 - ari) / 3, abs=0.006)


def test_the_hosts_preview_takes_no_place_and_gives_nobody_the_code(begin):
    _, study, room = begin(**PAID, places=1)
    assert finish(room, room.join(study.join_code, preview_id()))[-1].code
    assert preview_id() != preview_id()
    assert not room.turn(room.join(study.join_code, "host-preview")).code


def test_odd_one_out_takes_only_a_forced_choice(begin):
    store, study, room = begin(kind="odd-one-out", quota=5, practice=1, checks=1)
    token = room.join(study.join_code)
    with pytest.raises(InputError):
        room.answer(token, room.turn(token).id, "lll")
    finish(room, token, lambda _: "llm")
    assert store.collected(study.id).answers.is_forced.all()


@pytest.mark.parametrize(
    "setup",
    [
        {"completion_code": "X"},
        {"quota": 1, "return_url": "javascript:x"},
        {"kind": "sort", "cards": 3},
        {"quota": 999},
    ],
)
def test_a_study_that_could_not_work_is_refused(begin, setup):
    with pytest.raises(InputError):
        begin(**setup)


def test_a_kill_during_the_migration_loses_nothing(tmp_path):
    shutil.copy(RELEASED, tmp_path)
    script = (
        "import os, sqlite3, sys\nfrom explorer.collect.store import Store\nconnect = sqlite3.connect\n"
        "def dying(*arguments, **options):\n"
        "    db = connect(*arguments, **options)\n"
        "    db.set_trace_callback(lambda statement: 'CREATE TABLE devices' in statement and os._exit(9))\n"
        "    return db\nsqlite3.connect = dying\nStore(sys.argv[1]).studies()"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path], check=False).returncode == 9
    with closing(sqlite3.connect(tmp_path / "studies.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        (answered,) = db.execute("SELECT count(*) FROM questions WHERE status = 'answered'").fetchone()
    store = Store(tmp_path)
    assert sum(len(store.collected(study.id).answers) for study in store.studies()) == answered > 0


def test_a_read_only_folder_is_exported_and_left_as_it_is(tmp_path, monkeypatch):
    shutil.copy(RELEASED, tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
    store = Store(tmp_path)
    assert sum(len(store.collected(study.id).answers) for study in store.studies()) > 0
    with pytest.raises(NotStored, match="read-only"):
        store.pause(store.studies()[0].id)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [RELEASED.read_bytes()]


def test_a_refused_answer_shows_on_the_hosts_page_at_once(begin):
    store, study, room = begin()
    token, told = room.join(study.join_code), threading.Event()
    follower = Follower(Monitor(store, study.id), lambda: follower.problem and told.set())
    with store.database.transaction() as db:
        db.execute("PRAGMA max_page_count = 1")  # so the file cannot grow
    follower.start()
    with pytest.raises(NotStored):
        finish(room, token)
    assert told.wait(30) and "disk is full" in follower.problem
    follower.stop()


def test_odd_one_out_can_be_adaptive_and_rates_its_people(begin):
    store, study, room = begin(kind="odd-one-out", quota=30)
    for _ in range(3):
        finish(
            room,
            room.join(study.join_code),
            lambda turn: right_answer(turn).replace("lll", "llm").replace("lmj", "mll"),
        )
    picker = QuestionPicker(store)
    picker.prepare(study)
    assert picker._prepared[study.id, 3] and approval_table(store, study.id)["skill_low"].notna().all()


def test_a_study_that_looks_at_its_texts_places_items_that_were_never_shown(tmp_path, monkeypatch):
    store, words = Store(tmp_path), ("apple fruit", "bus road", "cat fur")
    items = [Item(f"id{i}", f"{words[i % 3]} n{i}", label=words[i % 3]) for i in range(60)]
    study, room = (
        store.create(Setup(kind="triangles", quota=35, k=3, encoder="tfidf"), items),
        Participation(store),
    )
    finish(room, room.join(study.join_code))
    monkeypatch.setattr(live_study, "_CHECKPOINTS", [])
    monkeypatch.setattr(fitting, "run_task", lambda task: pickle.loads(pickle.dumps(task))(no_progress))
    found = list(Monitor(store, study.id, fitting.cluster_apart).stages())[-1].findings
    assert (found.scores.n_items, found.scores.misplaced) == (60, 0)
    assert found.error == pytest.approx(0, abs=1e-9)
