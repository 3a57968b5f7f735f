"""A studies.sqlite that a release wrote opens whole, and its links and cookies work on today's routes."""

import hmac
import json
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

from explorer.analysis.approval import approval_table, listing
from explorer.collect.participation import Participation
from explorer.collect.store import Store
from tests.browser.harness import serving
from tests.browser.participant import client
from tests.collect.taking_part import attentive, finish
from tests.release.record import study_contents

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/studies.sqlite"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    shutil.copy(request.param / "studies.sqlite", tmp_path)
    return json.loads((request.param / "studies.json").read_text(encoding="utf-8"))


def test_stored_studies_open_whole(stored, tmp_path):
    store = Store(tmp_path)
    assert {study.id for study in store.studies()} == set(stored)
    for key, released in stored.items():
        assert study_contents(store, key) | {"tokens": released["tokens"]} == released


def second_release(folder, title, *statements):
    """One of its studies, brought by `statements` to another state that the release could have left."""
    released = Path(__file__).parent / "62c74de"
    shutil.copy(released / "studies.sqlite", folder)
    with closing(sqlite3.connect(folder / "studies.sqlite")) as db:
        db.executescript(";".join(["UPDATE studies SET paused = 0", *statements]))
    studies = json.loads((released / "studies.json").read_text(encoding="utf-8")).values()
    (study,) = (each for each in studies if each["setup"]["title"].startswith(title))
    store = Store(folder)
    return store, store.study(study["id"]), Participation(store), study["tokens"]


def with_settings(**settings):
    changes = ", ".join(f"'$.{name}', {value!r}" for name, value in settings.items())
    return f"UPDATE studies SET setup = json_set(setup, {changes}) WHERE id = 'c014c3d1'"


def test_old_checks_are_reported_but_mark_nobody_and_an_old_preview_is_left_out(tmp_path):
    store, study, _, _ = second_release(
        tmp_path,
        "Paid",
        with_settings(id_parameter="PROLIFIC_PID", minutes=2, return_url="https://a.test/?survey_code=XXXX"),
        "UPDATE questions SET answer = 'll' WHERE participant = 5 AND role = 'check'",
        "UPDATE questions SET status = 'skipped', answer = NULL WHERE participant = 6 AND role = 'check'",
        "UPDATE participants SET platform_id = 'host-preview-0123456789' WHERE id = 6",
    )
    table = approval_table(store, study.id)[["checks_passed", "checks", "may_reject", "left_out"]]
    assert table.to_numpy().tolist() == [[0, 1, False, ""], [1, 1, False, ""], [0, 0, False, "preview"]]
    assert "XXXX" in listing(study, "https://a.test/join")["Warning"]


def test_somebody_halfway_finishes_and_somebody_locked_out_gets_back_in(tmp_path):
    store, study, room, tokens = second_release(
        tmp_path,
        "Paid",
        with_settings(checks=2),
        "UPDATE participants SET stage = 'asking', finished = NULL WHERE id = 4",
        "UPDATE questions SET status = 'open', answer = NULL WHERE participant = 4 AND role = 'check'",
        "DELETE FROM questions WHERE participant = 4 AND id > (SELECT id FROM questions WHERE participant = 4 "
        "AND role = 'check')",
        "UPDATE participants SET stage = 'declined', finished = NULL WHERE id = 5",
        "DELETE FROM questions WHERE participant = 5",
    )
    assert (
        finish(room, tokens[0], lambda turn: attentive(turn) if turn.instruction else "ll")[-1].code == "C0DE"
    )
    assert store.people(study.id).loc[0, ["checks_passed", "checks"]].tolist() == [2, 2]
    assert room.turn(room.join(study.join_code, "person1")).stage == "consent"


def test_a_half_done_sort_with_a_repeated_card_is_finished(tmp_path):
    draft = json.dumps({"0": {"piles": [0, 0, 1, 1, 1, -1, 0], "names": ["x", "y"]}})
    store, study, room, tokens = second_release(
        tmp_path,
        "=1+1",
        f"UPDATE questions SET cards = '[2, 5, 3, 1, 4, 0, 2]', answer = '{draft}' WHERE participant = 12",
    )
    turn = room.turn(tokens[2])
    assert turn.draft["names"] == ["x", "y"]
    assert room.sort(tokens[2], turn.id, [0, 0, 1, 1, 1, 1, 0], ["x", "y"], True).finished
    assert store.collected(study.id).answers.sizes.tolist() == [6, 6, 6]
    assert store.people(study.id)["checks_passed"].tolist() == [0, 0, 1]


@pytest.mark.slow
def test_routes_links_and_cookies_still_work(stored, tmp_path):
    (study,) = (each for each in stored.values() if not each["paused"])
    with serving(env={"EXPLORER_DATA_DIR": str(tmp_path), "EXPLORER_HOST_KEY": "a key"}) as server:
        join, phone = f"{server.url}/join/{study['join_code']}", client()
        assert phone.get(server.url).ok and phone.get(join).ok and phone.get(f"{join}/").ok
        assert all(phone.get(f"{server.url}/assets/{name}").ok for name in ("join.js", "join.css"))
        assert phone.post(f"{join}/enter", json={}).json()["answered"] == 0

        (cookie,) = (each for each in phone.cookies if each.name == "explorer_participant")
        cookie.value = study["tokens"][0]
        turn = phone.post(f"{join}/turn", json={}).json()
        assert turn["answered"] == 3
        picture = phone.get(f"{server.url}/image/{turn['items'][0]['image']}").content
        assert sha256(picture).hexdigest() in [item[3] for item in study["items"]]
        answer = {"question": turn["id"], "answer": "l" * len(turn["items"]), "seconds": 2}
        turn = phone.post(f"{join}/answer", json=answer).json()
        assert turn["answered"] == 4
        assert phone.post(f"{join}/undo", json={"question": turn["id"]}).json()["answered"] == 3

        host, link = client(), {"study": study["id"], "secret": study["secret"]}
        opened = host.get(f"{server.url}/open", params=link, allow_redirects=False)
        assert opened.headers["Location"].endswith(f"?page=collect&study={study['id']}")
        released_cookie = hmac.new(study["secret"].encode(), b"open", "sha256").hexdigest()[:32]
        assert host.cookies[f"explorer_study_{study['id']}"] == released_cookie
        host.post(f"{server.url}/host", data={"key": "a key"}, allow_redirects=False)
        assert "explorer_host" in host.cookies
        assert host.get(f"{server.url}/apps/host", allow_redirects=False).is_redirect
