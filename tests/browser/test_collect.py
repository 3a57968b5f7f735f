import io
import re
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.collect.records import Item, Setup
from explorer.collect.store import Store
from tests.browser.harness import Visitor, serving
from tests.browser.participant import Participant

SPELLING = {(1,): "ll", (0,): "lm", (1, 1, 1): "lll", (1, 0, 0): "llm", (0, 1, 0): "lml", (0, 0, 1): "mll"}
HTML = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    with serving(env={"EXPLORER_DATA_DIR": str(folder)}) as server:
        server.store = Store(folder)
        yield server
        assert "Traceback" not in server.log()


@pytest.fixture
def window(browser, site):
    opened = []
    yield lambda **options: opened.append(Visitor(browser, site.url, **options)) or opened[-1]
    for visitor in opened:
        visitor.context.close()
    assert [problem for visitor in opened for problem in visitor.problems] == []


def right_answer(store, turn):
    with store.database.transaction(write=False) as db:
        labels = dict(db.execute("SELECT token, label FROM items"))
    kinds = [labels[item["image"]] for item in turn["items"]]
    return SPELLING.get(tuple(int(a == b) for a, b in combinations(kinds, 2)), "lmj")


def start(host):
    host.page.get_by_role("button", name="Start the study").click()
    expect(host.page.get_by_text("Waiting for the first answer.")).to_be_visible()


def as_host(window):
    host = window()
    host.open("page=collect&seed=7").get_by_role("link", name="Host a study").click()
    expect(host.page.get_by_role("button", name="Start the study")).to_be_visible()
    assert "seed=7" in host.page.url
    return host


@pytest.mark.slow
def test_a_class_on_phones_finds_the_clusters(site, window):
    host, frames = as_host(window), []
    page = host.open("page=collect&n=9")
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(str(frame))))
    expect(page.locator(".preview img")).to_have_count(9)
    start(host)
    study, link = site.store.studies()[0], page.locator(".join-link").inner_text()
    assert link.startswith(f"{site.url}/join/")
    expect(page).to_have_url(f"{site.url}?page=collect&study={study.id}")
    expect(page.locator(".picture")).to_have_count(9)
    empty, sent = host.picture(), len(frames)

    phones, turns = [window(width=360, height=640, has_touch=True, is_mobile=True).page for _ in range(3)], {}
    for phone in phones:
        with phone.expect_response("**/enter") as reply:
            phone.goto(link)
        turns[phone] = reply.value.json()
    for phone in phones * 20:
        phone.wait_for_selector("body[data-state=ready]")
        with phone.expect_response("**/answer") as reply:
            phone.locator(f"button[value={right_answer(site.store, turns[phone])}]").tap()
        turns[phone] = reply.value.json()

    expect(page.locator(".answer-count")).to_have_text("60")
    expect(page.locator(".summary h2")).to_have_text("The crowd sees 3 clusters; 0 of 9 items misplaced.")
    expect(page.locator(".verdict")).to_contain_text("triangles")
    truth = {f"picture {at}": item.label for at, item in enumerate(site.store.items(study.id), start=1)}
    shown = page.locator(".clusters .tiles").evaluate_all(
        "(all) => all.map((t) => [...t.children].map((c) => c.title))"
    )
    assert sorted([truth[name] for name in names] for names in shown) == [
        [k] * 3 for k in sorted({*truth.values()})
    ]
    assert host.picture() != empty
    assert frames[sent:] and not any("base64," in frame for frame in frames[sent:])
    assert not any(study.secret in text for text in (page.content(), *frames))

    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".paused")).to_be_visible()
    phones[0].reload()
    expect(phones[0].get_by_role("heading", name="Paused")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    expect(phones[0].locator("#asking")).to_be_visible()
    answers = pd.read_csv(io.BytesIO(host.download("Answers")))
    assert (len(answers), answers["worker"].nunique()) == (60, 3)

    page.get_by_role("link", name="Analyse the answers").click()
    expect(host.headline).to_contain_text("by the truth: 0")
    page.get_by_role("button", name="Clusters", exact=True).click()
    expect(page.locator(".wall img")).to_have_count(9)


@pytest.mark.slow
def test_only_the_secret_link_opens_a_study_elsewhere(site, window, tmp_path):
    (tmp_path / "items.csv").write_text(
        "item,text\n" + "".join(f"{HTML}{i},Private {HTML}{i}\n" for i in range(4))
    )
    other = site.store.create(Setup("Somebody else's"), [Item(name, name) for name in "abc"])
    host = as_host(window)
    host.choose("What to sort", "Your own")
    host.upload("Items", tmp_path / "items.csv")
    expect(host.page.locator(".words")).to_have_count(4)
    host.page.get_by_label("Title").first.fill(f"Private {HTML}")
    start(host)
    study = site.store.studies()[0]
    Participant(site.url, study).answer()
    expect(host.page.locator(".answer-count")).to_have_text("1")
    expect(host.page.locator(".words", has_text=f"Private {HTML}")).to_have_count(4)
    secret_link = re.search(r"http://127\.0\.0\.1\S+", host.download("Secret link").decode())[0]
    tab = host.context.new_page()
    tab.goto(f"{site.url}?page=answers")  # as the menu does
    expect(tab.locator("a.project")).to_have_text(f"Project: Private {HTML}")
    expect(tab.get_by_text(f"Answers: Private {HTML}")).to_be_visible()
    tab.close()

    stranger, frames = window(), []
    stranger.page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: frames.append(str(frame))))
    for name in ("collect", "answers"):
        frames.append(stranger.open(f"page={name}&study={study.id}").content())
        expect(stranger.alert).to_contain_text("cannot open that study")
    assert not any(word in frame for frame in frames for word in ("Private ", study.join_code, study.secret))

    page = stranger.page
    page.goto(secret_link)
    expect(page.locator(".answer-count")).to_have_text("1")
    assert study.secret not in page.url + page.content()
    stranger.open("page=collect")
    expect(page.locator("table a")).to_have_text([f"Private {HTML}"])
    page.locator("table a").click()
    page.get_by_role("button", name="Delete…").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator(".preview")).to_be_visible()
    expect(host.alert).to_contain_text("deleted")
    assert site.store.studies()[0] == other
