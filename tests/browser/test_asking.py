import pytest
from playwright.sync_api import expect

from explorer.datasets import sample_path


@pytest.mark.slow
def test_answer_by_key_take_one_back_reload_and_overrule_a_pair(visitor):
    page = visitor.open("page=answers&view=ask")
    visitor.upload("Items", sample_path("perception-texts.csv"))
    sides = page.locator(".question .sides")
    for key in "sdu":
        shown = sides.text_content()
        page.keyboard.press(key)
        expect(sides).not_to_have_text(shown)
    page.get_by_role("button", name="Take back the last answer").click()
    expect(sides).to_have_text(shown)
    page.reload()
    expect(page.get_by_text("2 answers of yours")).to_be_visible()
    expect(sides).to_have_text(shown)

    page.get_by_role("button", name="Doubtful pairs").click()
    page.locator(".pairs tr", has_text="kept apart").get_by_role("button", name="Same").first.click()
    visitor.choose("Show", "With your verdict")
    expect(page.locator(".pairs tr").nth(1)).to_contain_text("joined")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.get_by_text("2 answers of yours")).to_be_visible()
