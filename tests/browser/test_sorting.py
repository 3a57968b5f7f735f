"""The participant's card sort, on phones and on a laptop."""

import pytest
from playwright.sync_api import expect

from explorer.collect.records import Item, Setup
from explorer.datasets.study_items import make_shape_items

pytestmark = pytest.mark.slow
CARDS = [Item(f"c{i}", f"Card number {i}") for i in range(60)]
SCROLLING_BOXES = """[...document.querySelectorAll("main *:not(.unseen)")].filter((box) =>
  getComputedStyle(box).overflowY === "auto"
  && (box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth)).length"""


def begin(visit, server, items, width=390, height=844, **settings):
    study = server.store.create(Setup(kind="sort", **settings), items)
    page = visit(width=width, height=height, has_touch=width < 900, is_mobile=width < 900).page
    page.goto(f"{server.url}/join/{study.join_code}")
    page.locator("body[data-state=ready] #tray .card").first.focus()
    return study, page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.parametrize(("width", "height", "pictures"), [(360, 640, True), (740, 360, False)])
def test_a_long_sort_fills_a_phone_and_every_pile_is_one_tap_away(visit, server, width, height, pictures):
    _, page = begin(visit, server, make_shape_items(60) if pictures else CARDS, width, height)
    assert page.locator("#dock").bounding_box()["height"] < 60
    assert page.locator("#tray").bounding_box()["height"] > height
    press(page, "n" * 12)
    card = page.locator("#tray .card").nth(30)
    card.tap()
    for each in [card, *page.locator("#places button").all(), button(page, "+ New pile")]:
        expect(each).to_be_in_viewport(ratio=0.99)
        assert each.bounding_box()["height"] >= 44
    assert page.evaluate(SCROLLING_BOXES) == 0 and page.evaluate("document.body.scrollWidth") == width
    known_by = page.locator("#places span").all_text_contents()
    page.locator("#places button").nth(11).tap()
    assert page.locator("#places span").all_text_contents() == known_by
    button(page, "12 piles").tap()
    expect(page.locator(".pile").first).to_be_in_viewport()
    expect(page.locator(".pile").nth(11).locator(".card")).to_have_count(2)
    button(page, "Undo").tap()
    button(page, "48 left").tap()
    expect(page.locator("#tray .card").first).to_be_in_viewport()


@pytest.mark.parametrize("own_piles", [False, True])
def test_the_hosts_categories_stay_as_they_are(visit, server, own_piles):
    categories = ("<b>Fruit</b>", "Tools", "A category that has a long name and is left empty")
    study, page = begin(visit, server, CARDS[:4], categories=categories, own_piles=own_piles)
    page.locator("#tray .card").first.tap()
    expect(button(page, "+ New pile")).to_have_count(int(own_piles))
    page.locator("#places button", has_text="Tools").tap()
    # The only card of a category moves on, and the category stays.
    page.locator(".pile .card").press("1")
    page.locator("#tray .card").first.focus()
    press(page, "n")
    page.locator("#tray .card").first.focus()
    with page.expect_response(lambda reply: "-1" not in (reply.request.post_data or "-1")):
        press(page, "22" if own_piles else "222")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator(".pile h2")).to_have_text(categories)
    expect(page.locator(".pile input")).to_have_count(int(own_piles))
    button(page, "Finish").tap()
    button(page, "Send my piles").tap()
    expect(page.get_by_text("That was all")).to_be_visible()
    names = server.store.collected(study.id).answers.pile_names
    assert sorted(names.ravel()) == sorted([categories[0], "Tools", "Tools", "" if own_piles else "Tools"])


def test_no_stray_key_or_tap_sends_a_sort(visit, server):
    study, page = begin(visit, server, CARDS[:5], 1366, 768)
    other_tab, sent = page.context.new_page(), []
    other_tab.goto(page.url)
    expect(other_tab.locator("#tray .card")).to_have_count(5)
    page.on("request", lambda request: request.url.endswith("/sort") and sent.append(request))
    press(page, ["n", "n", "1", "1", "p", "ArrowRight", "Enter", "Enter", "Enter", "Space"])
    page.get_by_label("Name of pile 1").fill("First")
    press(page, ["Enter", "B", "Enter", "Enter"])
    button(page, "Finish").focus()
    for _ in range(4):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(button(page, "Go back")).to_be_focused()
    press(page, ["Enter"] * 3)
    button(page, "Finish").click()
    expect(page.get_by_role("dialog")).to_contain_text("5 cards in 2 piles")
    page.keyboard.press("Escape")
    assert sent == [] and not len(server.store.collected(study.id).answers)

    expect(other_tab.get_by_label("Name of pile 2")).to_have_value("B")
    press(page, ["Enter", "Tab", "Enter"])
    for tab in (page, other_tab):
        expect(tab.get_by_text("That was all")).to_be_visible()
    names = server.store.collected(study.id).answers.pile_names
    assert sorted(names.ravel()) == ["B", "B", "First", "First", "First"]
