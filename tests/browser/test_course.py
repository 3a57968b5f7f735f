import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from explorer.files.site import write_site
from explorer.models import CompareModel
from explorer.pages.course import compare_page
from explorer.pages.course.document import ONE_AT_A_TIME
from explorer.pages.course.site import Course
from explorer.pages.lessons.catalogue import built_in
from tests.browser.harness import Visitor


@pytest.mark.slow
def test_a_course_opened_from_the_disk_on_a_phone(browser, tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
    (tmp_path / "outliers.py").write_text(re.search(r"```python\n(.*?)```", guide, re.S)[1], encoding="utf-8")
    monkeypatch.setenv("EXPLORER_LESSONS", str(tmp_path))
    few = {
        "model": ["tbm", "one-coin"],
        "p": [0.7],
        "q": [0.25],
        "zeta": [0.2, 0.3],
        "r": [0.05, 0.1],
        "k": [3],
    }
    monkeypatch.setattr(compare_page, "STEPS", few)
    pages = Course(["triangle-answer"], most_states=120).build(lambda *_: None)
    pages |= Course(["triangle-answer", "outliers", "compare"], most_states=6).build(lambda *_: None) | {
        "combined.html": pages["lesson-triangle-answer.html"]
    }
    write_site(pages, tmp_path / "site")
    visitor = Visitor(browser, "", 390, 800, offline=True)
    page, lesson = visitor.page, built_in()["triangle-answer"]
    verdict = page.locator(".verdict")

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= 390

    page.goto((tmp_path / "site/combined.html").as_uri())
    expect(page.locator(".verdict, .formula")).to_have_count(0)
    page.get_by_role("button", name="Half to three quarters").click()
    expect(verdict).to_have_text(f"Your prediction holds. {lesson().result.headline}")
    page.get_by_role("combobox").select_option(label="CBM")
    visitor.slider("cluster, p").press("Home")
    visitor.slider("clusters, q").press("End")
    visitor.slider("Workers").press("End")
    page.get_by_role("button", name="Another random draw").click()
    page.reload()
    found = lesson(model="cbm", p=0.5, q=0.5, draws=1000, seed=1).result
    expect(verdict).to_have_text(f"Not with these settings. The answer is “Under half”. {found.headline}")
    assert fits() and page.locator("section.card").bounding_box()["width"] > 340
    page.get_by_role("button", name="Draw one").click()
    expect(verdict).to_contain_text(" of 1 got it right")
    page.get_by_role("button", name="Reset").click()
    expect(verdict).to_have_count(0)

    page.get_by_role("link", name="All lessons").click()
    expect(page.locator("h1")).to_be_visible()
    assert fits()
    page.get_by_role("link", name=lesson.title).click()
    expect(page.locator("aside")).to_contain_text(ONE_AT_A_TIME)
    visitor.slider("cluster, p").press("End")
    visitor.slider("Workers").press("End")
    expect(page.locator("header")).to_contain_text(lesson(draws=1000).result.story)
    expect(visitor.slider("cluster, p")).to_have_attribute("aria-valuetext", "0.7")
    page.get_by_role("link", name="Next: Items that belong nowhere").click()
    visitor.slider("Outliers").press("End")
    expect(page.locator("header")).to_contain_text("150 are in no cluster")

    page.get_by_role("link", name=compare_page.TITLE).click()
    expect(visitor.headline).to_contain_text(CompareModel().result.headline)
    expect(visitor.slider("ζ")).to_be_disabled()
    page.get_by_role("combobox").select_option(label="One-coin")
    visitor.slider("ζ").press("Home")
    visitor.slider("Budget").press("Home")
    expect(visitor.slider("asked, r")).to_have_attribute("aria-valuetext", "0.05")
    expect(visitor.headline).to_contain_text(CompareModel(model="one-coin", zeta=0.2, r=0.05).result.headline)
    assert fits() and page.locator("img").first.evaluate("(image) => image.naturalWidth") > 100
    visitor.context.close()
    assert visitor.problems == []
