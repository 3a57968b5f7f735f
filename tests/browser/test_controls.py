import re

import pytest
from playwright.sync_api import expect

from explorer.pages.shell import PAGES

# Text cut short by its box, and anything that pokes out at the side of the window.
CLIPPED = """() => {
  const all = (root) => [...root.querySelectorAll("*")]
    .flatMap((node) => [node, ...(node.shadowRoot ? all(node.shadowRoot) : [])])
  const cut = (node) => node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1
  return all(document)
    .filter((node) => node.checkVisibility() && node.matches("label, button, summary, h2, h3, .card, .field"))
    .filter((node) => cut(node) || node.getBoundingClientRect().right > innerWidth)
}"""
UNNAMED = re.compile(
    r"^ *- (slider|spinbutton|combobox|textbox|switch|checkbox|button|link)(:| \[|$).*", re.M
)


@pytest.mark.parametrize("slug", PAGES)
@pytest.mark.slow
def test_controls_have_names_and_nothing_is_clipped(visitor, slug):
    page = visitor.open(f"page={slug}")
    assert UNNAMED.findall(page.locator("body").aria_snapshot()) == []
    assert page.get_by_role("banner").get_by_text("·").first.is_hidden()
    for width, height in ((1366, 768), (1920, 1080)):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"() => !({CLIPPED})().length")


def test_every_kind_of_control_works_by_keyboard(visitor):
    page = visitor.open("page=curves&n=60&points=2&repeats=2")
    page.get_by_role("combobox", name="Answer model").press("ArrowDown")
    expect(page).to_have_url(re.compile("model=cbm"))
    page.keyboard.press("Tab")
    expect(page.get_by_role("tooltip")).to_contain_text("triangle", ignore_case=True)
    visitor.slider("Clusters, K").press("ArrowRight")
    expect(page.get_by_role("tooltip")).to_have_count(0)
    expect(page).to_have_url(re.compile("k=4"))

    page.locator("summary[aria-label^=Methods]").press("Enter")
    page.get_by_role("checkbox", name="k-means").press("Space")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("methods=[^&]*kmeans"))
    expect(page.get_by_role("checkbox")).to_have_count(0)

    points = page.get_by_role("spinbutton", name="Points")
    points.press("ArrowUp")
    expect(page).to_have_url(re.compile("points=3"))
    points.fill("9999")
    points.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not changed: it must be a whole number from 2 to")
    expect(points).to_have_value("3")


@pytest.mark.slow
def test_an_upload_may_outgrow_a_message_but_not_the_limit(visitor, tmp_path):
    page, file = visitor.open("page=answers&method=spectral&k=2"), tmp_path / "long.csv"
    file.write_text("item_a,item_b,answer,remark\n" + f"a,b,same,{'x' * 9_000}\nb,c,no,y\n" * 2_500)
    visitor.upload("Upload answers", file)
    expect(page.get_by_role("cell", name="5,000", exact=True)).to_be_visible()
    with file.open("r+b") as content:
        content.truncate(210 * 2**20)
    visitor.upload("Upload answers", file)
    expect(page.get_by_role("alert")).to_contain_text("that is 210 MB; an upload may have 200 MB")
    expect(page.get_by_role("cell", name="5,000", exact=True)).to_be_visible()
