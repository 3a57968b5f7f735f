"""The manual's public server, with a real proxy on loopback and a stand-in for the platform."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests
from playwright.sync_api import expect

from explorer.collect.records import Item, Setup
from explorer.collect.store import Store
from explorer.server.access import secret_url
from tests.browser.harness import Visitor, free_port, serving
from tests.browser.participant import Participant
from tests.server.recipe import public_server

ANIMALS = [Item(f"id{i}", f"{kind} {i}") for i, kind in enumerate(["cat", "dog"] * 3)]


@pytest.fixture
def public(tmp_path):
    stand_in = f"http://127.0.0.1:{free_port()}"
    platform = f'{stand_in} {{\nrespond "Recorded {{query.cc}} for {{query.id}}"\n}}\n'
    with public_server(tmp_path, platform) as server:
        yield server.url, stand_in, server.key


@pytest.mark.slow
def test_from_a_plan_to_an_approved_participant_behind_a_proxy(browser, public, tmp_path):
    url, platform, key = public
    host = Visitor(browser, url, ignore_https_errors=True)
    page = host.open("page=plan")
    page.get_by_role("link", name="Set up this study for Prolific").click()
    expect(page.get_by_role("button", name="Start the study")).to_have_count(0)
    page.get_by_role("link", name="Host a study").click()
    page.get_by_label("key", exact=False).fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Reward, $")).not_to_have_value("0")
    host.choose("What to sort", "Shapes")
    host.choose("People come from", "Another")
    settings = {
        "Consent (optional)": "May we <b>ask</b>?",
        "Questions a person": "3",
        "Stop after people": "1",
    }
    settings |= {"Id's name in the link": "PROLIFIC_PID", "Return address": platform + "/?cc={code}&id={id}"}
    for label, text in (settings | {"Completion code": "C0DE"}).items():
        page.get_by_label(label).fill(text)
        page.keyboard.press("Tab")
    page.get_by_role("button", name="Start the study").click()
    page.get_by_role("button", name="Posting and people").click()
    address = page.locator("p", has_text="Study URL").locator("span").inner_text()
    assert address.startswith(f"{url}/join/") and "?PROLIFIC_PID={{%PROLIFIC_PID%}}&" in address

    def arrive(who):
        phone = Visitor(browser, url, 390, 760, ignore_https_errors=True).page
        code = address.partition("?")[0].rpartition("/")[2]
        phone.goto(f"{url}/join/{code.upper()}/?PROLIFIC_PID={who}&STUDY_ID=s1&SESSION_ID=x1")
        return phone

    refuser = arrive("no1")
    refuser.get_by_role("button", name="I do not agree").click()
    expect(refuser.get_by_text("You are not taking part")).to_be_visible()
    phone = arrive("yes1")
    expect(phone.get_by_text("May we <b>ask</b>?")).to_be_visible()
    phone.get_by_role("button", name="I agree").click()
    for step in ["Practice"] * 3 + [f"{done} of 5" for done in range(5)]:
        expect(phone.locator("#count")).to_have_text(step)
        assert "C0DE" not in phone.content()
        phone.locator("body[data-state=ready] #answers button").first.click()
        if step == "Practice":
            phone.get_by_role("button", name="Continue").click()
    expect(phone.locator("code")).to_have_text("C0DE")
    phone.get_by_role("link", name="Finish and return").click()
    expect(phone.get_by_text("Recorded C0DE for yes1")).to_be_visible()
    expect(page.get_by_text("The study has reached a limit")).to_be_visible()
    for person in (arrive("replacement"), arrive("no1")):
        expect(person.get_by_role("button", name="I agree")).to_be_visible()

    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_role("row", name="yes1")).to_contain_text("finished")
    expect(page.get_by_role("row", name="yes1")).to_contain_text("0 of 2: may be rejected")
    page.get_by_label("Participant", exact=True).fill("yes1")
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text("Left out: 1 person whom the host rejected.").first).to_be_visible()
    assert b"yes1" not in host.download("Answers")
    page.get_by_role("button", name="Count again").click()
    expect(page.get_by_text("The study has reached a limit")).to_be_visible()
    page.get_by_label("Stop after people").fill("7")
    page.get_by_role("button", name="Change the limits").click()
    expect(page.locator("p", has_text="Participants:")).to_contain_text("7")
    expect(page.get_by_text("The study has reached a limit")).to_have_count(0)
    assert b"yes1" in host.download("Answers")
    page.locator("summary", has_text="Share").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save as one HTML file").click()
    words = re.sub(r'"data:[^"]*"', "", saved.value.path().read_text(encoding="utf-8"))
    assert "triangles" in words and not re.search("yes1|C0DE|/join/", words)
    page.get_by_role("button", name="Delete this person").click()
    page.get_by_role("button", name="Delete yes1 for good").click()
    expect(page.get_by_role("row", name="yes1")).to_have_count(0)
    assert host.problems == []


@pytest.mark.slow
def test_a_sort_by_tap_drag_and_keyboard_survives_a_reload_and_grows_on_sorts(browser, tmp_path):
    store = Store(tmp_path)
    study = store.create(Setup(kind="sort"), ANIMALS)
    with serving(env={"EXPLORER_DATA_DIR": str(tmp_path)}) as server:
        phone = Visitor(browser, server.url, 390, 760).page
        # The reply to the first join is lost.
        phone.route(
            "**/enter", lambda route: (route.fetch(), phone.context.clear_cookies(), route.abort()), times=1
        )
        phone.goto(f"{server.url}/join/{study.join_code}")

        def card(name):
            return phone.get_by_role("button", name=name, exact=True)

        card("cat 0").click()
        card("cat 2").click()
        card("+ New pile").click()
        card("dog 1").press("n")
        card("dog 3").press("2")
        with phone.expect_response(lambda reply: "Cats" in (reply.request.post_data or "")):
            phone.get_by_label("Name of pile 1").fill("Cats")
        phone.reload()
        expect(phone.get_by_label("Name of pile 1")).to_have_value("Cats")
        expect(card("Finish")).to_be_disabled()
        card("cat 4").drag_to(phone.locator(".pile").first)
        card("dog 5").click()
        card("Put in pile 2").click()
        card("Finish").click()
        card("Send my piles").click()
        expect(phone.get_by_text("That was all")).to_be_visible()
        assert store.collected(study.id).people == 1

        host = Visitor(browser, server.url)
        host.page.goto(secret_url(study, server.url.split("/")[2]))
        host.page.get_by_role("link", name="Analyse the sorts").click()
        expect(host.headline).to_contain_text("1 person")
        other = Participant(server.url, study)
        piles = [int(item["text"].startswith("dog")) for item in other.turn["items"]]
        other.move("sort", question=other.turn["id"], piles=piles, names=["Cats", "Dogs"]).raise_for_status()
        expect(host.headline).to_contain_text("2 people")
        host.page.goto("about:blank")
        store.reject(study.id, "participant_1")
        host.open("page=sorts")  # by a link that names no study
        expect(host.headline).to_contain_text("1 person")
        assert host.problems == [] and "Traceback" not in server.log()


@pytest.mark.slow
def test_no_acknowledged_answer_of_200_people_is_lost_in_a_kill(tmp_path):
    store = Store(tmp_path)
    study = store.create(Setup(), [Item(f"id{i}", str(i)) for i in range(40)])
    acknowledged, enough = [], threading.Event()

    def take_part(person):
        with suppress(requests.RequestException):
            while True:
                question = person.turn["id"]
                if person.answer().ok:
                    acknowledged.append(question)
                if len(acknowledged) > 600:
                    enough.set()

    with serving(env={"EXPLORER_DATA_DIR": str(tmp_path)}) as server, ThreadPoolExecutor(200) as pool:
        pool.map(take_part, [Participant(server.url, study) for _ in range(200)])
        enough.wait(60)
        server.kill()
    with store.database.transaction(write=False) as db:
        stored = {key for (key,) in db.execute("SELECT id FROM questions WHERE status = 'answered'")}
    assert enough.is_set() and set(acknowledged) <= stored


@pytest.mark.slow
def test_a_second_tab_adds_to_a_half_finished_sort(browser, tmp_path):
    study = Store(tmp_path).create(Setup(kind="sort"), ANIMALS)
    with serving(env={"EXPLORER_DATA_DIR": str(tmp_path)}) as server:
        context = browser.new_context()
        tabs = context.new_page(), context.new_page()
        for tab in tabs:
            tab.goto(f"{server.url}/join/{study.join_code}")
            expect(tab.locator("#tray .card")).to_have_count(len(ANIMALS))
        for tab, card in zip(tabs, ("cat 0", "dog 1"), strict=True):
            with tab.expect_response("**/draft"):
                tab.get_by_role("button", name=card, exact=True).press("n")
        tabs[0].reload()
        expect(tabs[0].locator(".pile .card")).to_have_text(["cat 0", "dog 1"])
        context.close()


@pytest.mark.slow
def test_a_project_is_kept_behind_a_proxy(browser, public):
    visitor = Visitor(browser, public[0], ignore_https_errors=True)
    page = visitor.open("page=projects")
    page.get_by_role("button", name="New project").click()
    expect(page.get_by_label("Open project")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Open project")).to_be_visible()
    (cookie,) = visitor.context.cookies()
    assert cookie["httpOnly"] and cookie["secure"] and cookie["path"] == "/apps"
    assert visitor.problems == []
