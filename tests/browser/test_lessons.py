import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from explorer.pages.lessons.catalogue import built_in


@pytest.mark.slow
def test_all_lessons_and_on_to_a_full_page(visitor, tmp_path):
    page = visitor.open("page=lessons&present=1")
    verdict = page.locator(".verdict")
    for number, (name, lesson) in enumerate(built_in().items()):
        if number:
            page.get_by_role("link", name="Next:").click()
        expect(visitor.headline).to_contain_text(lesson.title)
        expect(verdict).to_have_count(0)
        found = lesson().result
        page.get_by_role("button", name=lesson.choices[found.answer], exact=True).press("Enter")
        expect(verdict).to_have_text(f"Your prediction holds. {found.headline}")
        expect(page).to_have_url(re.compile(f"lesson={name}&guess={found.answer}"))
        expect(page.locator(".steps")).to_be_in_viewport(ratio=1)

    assert Image.open(io.BytesIO(visitor.download("Whole picture as PNG"))).width == 2560

    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator(".formula").first).to_be_visible()
    assert page.locator("section.card").bounding_box()["width"] > 300
    page.set_viewport_size({"width": 1366, "height": 768})
    page.reload()
    page.get_by_role("link", name="Edges or triangles?").click()
    page.get_by_role("button", name="Triangles", exact=True).click()
    page.get_by_role("button", name="Where triangles lose").click()
    expect(verdict).to_contain_text("The answer is “Edges”")
    shown = verdict.inner_text().partition("”. ")[2]
    page.locator("summary", has_text="Share").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as one HTML file").click()
    download.value.save_as(tmp_path / "lesson.html")
    saved = visitor.context.new_page()
    saved.goto((tmp_path / "lesson.html").as_uri())
    expect(saved.locator(".verdict")).to_contain_text(shown)
    saved.get_by_role("slider", name="Share of pairs").press("End")
    expect(saved.locator(".verdict")).not_to_contain_text(shown)
    saved.close()
    page.get_by_role("link", name="Open the full page").click()
    expect(visitor.headline).to_contain_text(shown)
