import re

import pytest
from playwright.sync_api import expect

from explorer.models import CompareModel


def share(page, action):
    page.locator("summary", has_text="Share").click()
    page.get_by_role("button", name=action).click()


@pytest.mark.slow
def test_copy_present_save_and_reset(visit, tmp_path):
    visitor = visit(permissions=["clipboard-read", "clipboard-write"])
    page = visitor.open("page=compare&p=0.6&n=200&r=0.2")
    shown = visitor.headline.inner_text()
    share(page, "Copy link")
    assert (
        page.evaluate("navigator.clipboard.readText()")
        == f"{visitor.url}?page=compare&seed=0&p=0.6&r=0.2&n=200"
    )
    share(page, "Copy as Python")
    exec(page.evaluate("navigator.clipboard.readText()"), names := {})
    assert names["result"].headline in shown

    with page.expect_download() as download:
        share(page, "Save as one HTML file")
    download.value.save_as(tmp_path / "saved.html")
    reader, requests = visit(offline=True), []
    reader.page.on("request", lambda request: requests.append(request.url))
    reader.page.goto((tmp_path / "saved.html").as_uri())
    assert reader.page.locator("h2").inner_text() == shown
    assert reader.page.locator(".bk-Canvas img").first.evaluate("(image) => image.naturalWidth") > 500
    assert all(url.startswith(("file:", "data:")) for url in requests)

    def type_size():
        return visitor.headline.evaluate("(line) => parseFloat(getComputedStyle(line).fontSize)")

    usual = type_size()
    page.get_by_role("button", name="Present").press("Enter")
    expect(page).to_have_url(re.compile("present=1"))
    assert type_size() >= 1.19 * usual
    page.get_by_role("button", name="Reset").click()
    expect(visitor.headline).to_contain_text(CompareModel().result.headline)
    expect(visitor.slider("cluster, p")).to_have_value("0.7")
