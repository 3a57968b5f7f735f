"""A studies.sqlite that a release wrote opens whole, and its links and cookies work on today's routes."""

import hmac
import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from explorer.collect.store import Store
from tests.browser.harness import serving
from tests.browser.participant import client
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
