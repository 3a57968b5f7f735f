"""The participant's page at phone size."""

import pytest
from playwright.sync_api import expect

from explorer.collect.records import Item, Setup
from explorer.datasets.study_items import make_shape_items
from tests.browser.harness import Visitor

HTML = "<img src=x onerror=alert(1)><b>bold</b>"


def join(browser, server, study):
    phone = Visitor(browser, server.url, 360, 640, has_touch=True, is_mobile=True)
    phone.page.goto(f"{server.url}/join/{study.join_code}")
    return phone, settled(phone.page, 0)


def settled(page, answered):
    expect(page.locator("body[data-state=ready] #count")).to_have_text(f"{answered} answered")
    return page


def sources(page):
    return [image.screenshot() for image in page.locator("#items img").all()]


@pytest.mark.slow
def test_answering_on_a_phone(browser, server):
    study = server.store.create(Setup(kind="triangles"), make_shape_items(12))
    phone, page = join(browser, server, study)
    buttons = page.locator("#answers button")
    assert [button.get_attribute("value") for button in buttons.all()] == ["lll", "llm", "lml", "mll", "lmj"]
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [360, 640]
    first = sources(page)
    page.get_by_role("button", name="Only A and C").dblclick(delay=40)
    assert sources(settled(page, 1)) != first
    page.keyboard.press("u")
    settled(page, 0).reload()
    assert sources(settled(page, 0)) == first
    page.get_by_role("button", name="Skip").tap()
    settled(page, 0).keyboard.press("2")
    settled(page, 1)
    assert phone.problems == []

    phone.context.set_offline(True)
    page.get_by_role("button", name="All different").tap()
    expect(page.get_by_role("alert")).to_contain_text("may not be stored yet")
    phone.context.set_offline(False)
    settled(page, 2)
    page.route("**/answer", lambda route: route.fulfill(status=507, json={"error": "Disk full."}), times=1)
    buttons.first.tap()
    expect(page.get_by_role("alert")).to_contain_text("Your answer was not stored. Disk full.")

    server.store.pause(study.id)
    buttons.first.tap()
    expect(page.get_by_role("heading", name="Paused")).to_be_visible()
    server.store.pause(study.id, False)
    expect(buttons.first).to_be_visible()
    collected = server.store.collected(study.id)
    assert collected.answers.groups.tolist() == [[0, 0, 1], [0, 1, 2], [0, 0, 0]]
    assert (collected.people, collected.skipped) == (1, 1) and collected.answers.seconds[0] > 0


def test_html_stays_text_until_the_study_is_finished(browser, server):
    items = [Item(f"{HTML}{i}", text=f"{HTML}{i}") for i in range(3)]
    phone, page = join(browser, server, server.store.create(Setup(question=HTML, kind="pairs"), items))
    for answered in range(3):
        expect(page.locator("#question")).to_have_text(HTML)
        expect(page.locator("#items p")).to_contain_text([HTML, HTML])
        assert page.locator("main img, main b").count() == 0
        page.get_by_role("button", name="Different").tap()
        settled(page, answered + 1)
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert phone.problems == []


@pytest.mark.slow
def test_from_a_mistaken_refusal_through_the_first_questions_to_an_attention_check(visit, server):
    background = [f"Do you cook? | {HTML} | Rarely", "Your job?", "Your age? | Under 40 | Older"]
    setup = Setup(kind="pairs", consent="May we?", background=background, quota=2, checks=1)
    study = server.store.create(setup, [Item(f"c{i}", f"text {i}") for i in range(6)])
    page = visit(width=360, height=640, has_touch=True, is_mobile=True).page
    page.goto(f"{server.url}/join/{study.join_code}")

    def tap(name):
        page.locator("body[data-state=ready]").get_by_role("button", name=name).tap()

    tap("I do not agree")
    tap("ask me again")
    tap("I agree")
    page.get_by_role("group", name="Do you cook?").get_by_label(HTML).tap()
    page.get_by_role("group", name="Your age?").get_by_label("Prefer not to say").tap()
    page.get_by_label("Your job?").fill("Baker")
    page.keyboard.press("Enter")
    tap("Continue")
    tap("Same")
    instruction = page.get_by_role("heading", name="attention check")
    expect(instruction).to_be_in_viewport()
    expect(page.get_by_role("button", name="Skip")).to_be_hidden()
    tap(instruction.inner_text().split("“")[1].rstrip("”."))
    expect(page.get_by_role("heading", name=setup.question)).to_be_visible()
    expect(page.get_by_role("button", name="Skip")).to_be_enabled()
    assert server.store.people(study.id)["checks_passed"].tolist() == [1]
    assert server.store.collected(study.id).answers.people.iloc[0].fillna("").tolist() == [HTML, "Baker", ""]
