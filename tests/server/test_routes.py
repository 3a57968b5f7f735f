"""The routes of live studies, on real servers on loopback."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from explorer.collect.records import Item, Setup
from explorer.collect.store import Store
from explorer.core import bundled
from explorer.datasets.study_items import make_shape_items
from explorer.server import access, addresses
from tests.browser.harness import ROOT, serving
from tests.browser.participant import Participant, client

KEY = "a key for the tests"
PICTURES = [Item(f"telling{i}.png", image=s.image, label="truth") for i, s in enumerate(make_shape_items(30))]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The app's own hooks without the slow warm-up, around an empty page."""
    folder = tmp_path_factory.mktemp("light") / "apps"
    folder.mkdir()
    (folder / "main.py").write_text("import panel\npanel.Row('page').servable()")
    hooks = (ROOT / "apps/app_hooks.py").read_text().splitlines()
    (folder / "app_hooks.py").write_text("\n".join(line for line in hooks if "warm_up" not in line))
    return str(folder)


@pytest.fixture(scope="module")
def site(app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("web") / "data"
    with serving(app=app, env={"EXPLORER_DATA_DIR": str(folder), "EXPLORER_HOST_KEY": KEY}) as server:
        assert client().post(f"{server.url}/join/stray/enter", json={}).status_code == 403
        assert client().get(f"{server.url}/open?study=a&secret=b").status_code == 403
        assert not folder.exists()
        server.store = Store(folder)
        yield server
        assert "Traceback" not in server.log()


@pytest.fixture
def study(site):
    return site.store.create(Setup(), PICTURES)


def test_the_link_lets_in_who_declined_and_a_preview_but_no_placeholder(site):
    questions = [f"Question {number}" for number in range(10)]
    setup = Setup(id_parameter="PROLIFIC_PID", quota=1, consent="May we?", background=questions)
    study, phone = site.store.create(setup, PICTURES), client()

    def move(action, **fields):
        return phone.post(f"{site.url}/join/{study.join_code}/{action}", json=fields).json()

    assert "placeholder" in move("enter", query="?PROLIFIC_PID={{%PROLIFIC_PID%}}")["error"]
    assert move("enter", query="?PROLIFIC_PID=p&SESSION_ID=035orbpf1pk3")["stage"] == "consent"
    move("enter", query="?PROLIFIC_PID=p")
    assert move("decline", stage="consent")["stage"] == move("turn")["stage"] == "declined"
    assert move("enter", query="?PROLIFIC_PID=p")["stage"] == "consent"
    assert move("agree", stage="consent")["fields"][0] == {"text": "Question 0", "options": []}
    assert move("about", replies=["茶" * 200] * 10)["items"]
    assert site.store.people(study.id)["left_out"].tolist() == ["preview", ""]


def test_a_join_link_only_lets_one_answer(site, study):
    person = Participant(site.url, study)
    replies = [person.session.get(person.url), *(person.answer() for _ in range(4))]
    replies += [person.session.get(f"{site.url}/image/{item['image']}") for item in person.turn["items"]]
    assert all(reply.ok for reply in replies) and replies[-1].content in {item.image for item in PICTURES}
    seen = b"".join(reply.content + str(reply.headers).encode() for reply in replies)
    assert not any(word.encode() in seen for word in ("telling", "truth", study.id, study.secret))
    (token,) = person.session.cookies.values()
    for guess in (study.join_code, token, "é", ""):
        for query in ({"study": study.id, "secret": guess}, {"ticket": guess}):
            assert person.session.get(f"{site.url}/open", params=query).status_code == 403
        assert not access.may_open({access.study_cookie(study)[0]: guess}, study)
        assert not access.may_host({access.HOST_COOKIE: guess})
    assert {person.move(name).status_code for name in ("export", "delete", "pause")} <= {403, 404, 405}
    assert person.session.cookies.values() == [token] and site.store.study(study.id) == study


def test_a_double_tap_counts_once_and_a_reload_resumes(site, study):
    person = Participant(site.url, study)
    fields = {"question": person.turn["id"], "answer": "l" * len(person.turn["items"])}
    with ThreadPoolExecutor(4) as pool:
        turns = list(pool.map(lambda _: person.move("answer", **fields).json(), range(4)))
    assert turns == [person.move("enter").json()] * 4
    collected = site.store.collected(study.id)
    assert (len(collected.answers), collected.people) == (1, 1)


def test_bad_requests_are_refused(site, study):
    person = Participant(site.url, study)
    good = {"question": person.turn["id"], "answer": "l" * len(person.turn["items"])}
    for bad in (
        {"answer": "lmm"},
        {"answer": []},
        {"question": 10**30},
        {"seconds": "1"},
        {"seconds": 10**400},
    ):
        assert person.move("answer", **good | bad).status_code == 400
    assert person.session.post(f"{person.url}/answer", data=good).status_code == 400
    assert person.move("answer", **good, padding="x" * 3000).status_code == 413
    assert len(site.store.collected(study.id).answers) == 0
    assert any(person.move("turn").status_code == 429 for _ in range(400))


def test_a_class_behind_one_address_joins_at_once(site, study):
    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(lambda _: Participant(site.url, study).answer().ok, range(80)))
    assert site.store.collected(study.id).people == 80


def test_secrets_become_cookies_and_stay_out_of_the_log(site, study):
    host = client()
    reply = host.get(access.secret_url(study, urlsplit(site.url).netloc))
    assert reply.url == f"{site.url}?page=collect&study={study.id}"
    cookie = reply.history[0].headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and study.secret not in cookie
    assert access.study_cookie(study)[1] in reply.request.headers["Cookie"]
    assert not access.may_open(host.cookies, site.store.create(Setup(), PICTURES))
    assert study.secret not in host.get(f"{site.url}/open?study=wrong&secret={study.secret}").url
    assert host.post(f"{site.url}/open?secret={study.secret}").status_code == 405
    assert host.post(f"{site.url}/host", data={"key": KEY}).url == f"{site.url}?page=collect"
    assert access.HOST_COOKIE in host.cookies
    statuses = [client().post(f"{site.url}/host", data={"key": "wrong"}).status_code for _ in range(14)]
    assert (statuses[0], statuses[-1]) == (403, 429)
    assert "405 POST" in site.log() and study.secret not in site.log() and KEY not in site.log()


def test_proxied_requests_are_not_local(site, monkeypatch):
    def admitted(headers, route="host"):
        reply = client().get(f"{site.url}/{route}", headers=headers)
        return any(access.HOST_COOKIE in step.cookies for step in [*reply.history, reply])

    assert admitted({}) and admitted({}, access.HOST_URL)
    for name in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via"):
        assert not admitted({name: "127.0.0.1"})
    assert not admitted({"Host": "localhost.example"})
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port)) as connection:
        connection.sendall(b"GET /apps/host HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        reply = connection.makefile("rb").read()
    assert b'type="password"' in reply and b"Set-Cookie" not in reply
    assert access.is_own_machine("::1", "[::1]", "HTTP/1.1", [])
    assert not access.is_own_machine("192.0.2.7", "localhost", "HTTP/1.1", [])
    monkeypatch.setenv("EXPLORER_TRUST_LOCAL", "0")
    assert not access.is_own_machine("::1", "[::1]", "HTTP/1.1", [])


def test_a_ticket_works_once_and_not_for_long(study, monkeypatch):
    first, second = (access.ticket_url(study).partition("=")[2] for _ in range(2))
    assert (access.redeem(first), access.redeem(first)) == (study, None)
    monkeypatch.setattr(access, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 61))
    assert access.redeem(second) is None


def test_the_join_link_names_an_address_that_others_reach(study, monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.5"}
    entries = {name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in cards.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(cards, SimpleNamespace(isup=True)))
    path = f"/apps/join/{study.join_code}"
    assert access.join_url(study, "localhost:5006") == f"http://192.168.1.5:5006{path}"
    assert access.join_url(study, "lab.example", secure=True) == f"https://lab.example{path}"
    monkeypatch.setattr(addresses.mount, "listening", ("127.0.0.1",))
    assert access.join_url(study, "localhost:5006") == f"http://localhost:5006{path}"
    for public in ("https://lab.example", "https://lab.example/apps/"):
        monkeypatch.setenv("EXPLORER_PUBLIC_URL", public)
        assert access.join_url(study, "localhost:5006") == f"https://lab.example{path}"


@pytest.mark.skipif(not psutil.LINUX, reason="limits the file size of a running process")
def test_a_full_disk_is_reported(site, study):
    person, process = Participant(site.url, study), psutil.Process(site.pid)
    assert person.answer().ok
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (len(site.log().encode()) + 1000, usual[1]))
    try:
        reply = person.answer()
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert reply.status_code == 507 and "disk is full" in reply.json()["error"]
    assert len(site.store.collected(study.id).answers) == 1
    assert person.answer().json()["answered"] == 2


@pytest.mark.slow
def test_a_killed_server_keeps_every_answer_and_returns_behind_a_prefix_and_a_login(app, tmp_path):
    store, env = Store(tmp_path), {"EXPLORER_DATA_DIR": str(tmp_path)}
    study, acknowledged = store.create(Setup(), PICTURES), []
    store.database.close()

    def keep_answering(number):
        for step in range(1, 50):
            people[number].answer(seconds=number + step / 64).raise_for_status()
            acknowledged.append(number + step / 64)
            if len(acknowledged) >= 40:
                server.kill()

    with serving(app=app, env=env) as server, ThreadPoolExecutor(4) as pool:
        people = [Participant(server.url, study) for _ in range(4)]
        assert all(job.exception() for job in [pool.submit(keep_answering, number) for number in range(4)])
    options = "--prefix", "lab", "--basic-auth", "word", "--cookie-secret", "for the tests"
    with serving(*options, app=app, env=env) as server:
        person, (token,) = people[0], people[0].session.cookies.values()
        person.url = f"{server.url}/join/{study.join_code}"
        person.session.cookies.set("explorer_participant", token)
        refusal = person.move("enter")
        assert (refusal.status_code, refusal.headers["Connection"]) == (401, "close")
        for route in (person.url, f"{server.url}/host", f"{server.url}/open?secret={study.secret}"):
            login = person.session.get(route).url
            assert urlsplit(login).path == "/lab/login" and study.secret not in login
        login = person.session.get(person.url).url
        assert person.session.post(login, data={"username": "a", "password": "word"}).url == person.url
        assert person.move("enter").ok and person.answer().ok
        key = server.log().partition("another machine: ")[2].split()[0]
        assert (
            person.session.post(f"{server.url}/host", data={"key": key}).url == f"{server.url}?page=collect"
        )
    collected = store.collected(study.id)
    assert len(acknowledged) >= 40 and set(acknowledged) <= set(collected.answers.seconds)
    assert collected.people == 4


SHOWS_ITS_ADDRESS = """
import panel
from explorer.server.addresses import app_url
panel.Row("page").servable(title=app_url(panel.state.headers["Host"], secure=False, for_others=True))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "options"), [("apps", ("--prefix", "lab/apps")), ("copy", ())])
def test_copied_hooks_serve_the_routes_and_links_name_the_real_address(folder, options, tmp_path):
    app = tmp_path / folder
    app.mkdir()
    (app / "app_hooks.py").write_bytes(bundled("apps/app_hooks.py").read_bytes())
    (app / "main.py").write_text(SHOWS_ITS_ADDRESS)
    study = Store(tmp_path).create(Setup(), PICTURES)
    with serving(*options, app=str(app), env={"EXPLORER_DATA_DIR": str(tmp_path)}) as server:
        for url in (server.url, f"{server.url}/"):
            assert f"<title>{server.url}</title>" in client().get(url).text
        assert Participant(server.url, study).answer().ok
        assert "another machine" in server.log() and "Traceback" not in server.log()
