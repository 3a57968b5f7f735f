import io
import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

INPUTS = Path(__file__).parents[1] / "files/inputs"


@pytest.mark.slow
def test_drag_the_cut_name_a_group_and_download(visitor):
    page = visitor.open("page=sorts")
    expect(visitor.headline).to_contain_text("6 groups")
    expect(page.get_by_text("simulated", exact=True)).to_be_visible()
    tree, handle = page.locator("svg.tree").bounding_box(), page.locator(".cut").bounding_box()
    with visitor.recomputing():
        page.mouse.move(handle["x"] + handle["width"] / 2, handle["y"] + 8)
        page.mouse.down()
        page.mouse.move(tree["x"] + tree["width"], handle["y"] + 8)
        page.mouse.up()
    expect(visitor.headline).to_contain_text("1 group.")
    page.locator(".cut").press("ArrowLeft")
    expect(page.locator(".groups li")).to_have_count(2)
    with visitor.recomputing():
        page.get_by_role("button", name="Choose K for me").click()

    page.get_by_role("button", name="Matrix", exact=True).click()
    page.locator(".wide .cells").hover(position={"x": 40, "y": 5})
    expect(page.locator("p.hover")).to_contain_text("Together for")

    page.get_by_role("button", name="Groups", exact=True).click()
    page.get_by_label("Name of group 1").fill("<b>Greens</b>")
    page.get_by_label("Name of group 1").press("Enter")
    page.get_by_role("button", name="Tree", exact=True).click()
    expect(page.locator(".groups")).to_contain_text("<b>Greens</b>")
    assert pd.read_csv(io.BytesIO(visitor.download("Groups (CSV)")))["name"][0] == "<b>Greens</b>"
    assert b"&lt;b&gt;Greens" in visitor.download("Report (HTML)")


@pytest.mark.slow
def test_a_file_without_a_header_is_mapped_by_position(visitor):
    page = visitor.open("page=sorts")
    visitor.upload("Upload sorts", INPUTS / "cardsort-no-header.csv")
    expect(visitor.alert).to_contain_text("no header")
    for role, column in (("Worker", "Column 1"), ("Item", "Column 3"), ("Pile", "Column 4")):
        visitor.choose(role, column)
    page.get_by_role("button", name="Read with these columns").click()
    expect(visitor.headline).to_contain_text("2 people sorted 3 items")

    visitor.upload("Upload sorts", INPUTS / "triplets-ordered-no-header.csv")
    visitor.choose("The file holds", "Odd one out")
    for role, column in (
        ("First item", "Column 1"),
        ("Second item", "Column 2"),
        ("Odd one out", "Column 3"),
    ):
        visitor.choose(role, column)
    page.get_by_role("button", name="Read with these columns").click()
    expect(visitor.headline).to_contain_text("4 triplets about 6 items")
    expect(visitor.alert).to_be_hidden()


def press(visitor, name):
    with visitor.recomputing():
        visitor.page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.slow
def test_work_on_a_sort_and_find_it_again_after_a_reload(visitor):
    page = visitor.open("page=sorts&view=names")
    page.get_by_role("checkbox", name="Veg", exact=True).check()
    page.get_by_label("Find a name").fill("greens")
    expect(page.get_by_role("checkbox")).to_have_count(2)
    page.get_by_role("checkbox", name="Greens").check()
    page.get_by_label("Name after merging").fill("<i>Plants")
    press(visitor, "Merge ticked")
    press(visitor, "Part Veg from <i>Plants")
    press(visitor, "Merge Diary into Dairy")

    page.get_by_role("button", name="People", exact=True).click()
    press(visitor, "Leave out simulated_02")
    expect(visitor.headline).to_contain_text("35 people sorted 30 items (1 person left out)")
    page.get_by_role("button", name="Segments", exact=True).click()
    visitor.choose("Compare by", "cooks")
    expect(page.get_by_text("sort differently, by more than chance")).to_be_visible()
    page.get_by_text("Report", exact=True).click()
    page.get_by_label("Title").fill("Our shop")
    page.get_by_label("Title").press("Enter")
    expect(page.get_by_role("button", name="Undo")).to_have_attribute("title", re.compile("report"))

    page.reload()
    visitor.wait_until_ready()
    report = visitor.download("Report (HTML)").decode()
    assert "<h1>Our shop" in report and "1 person left out" in report and "simulated_" not in report
    names = pd.read_csv(io.BytesIO(visitor.download("Pile names (CSV)")), index_col="name")["spellings"]
    assert names[["<i>Plants", "Veg", "Dairy"]].tolist() == ["Greens", "Veg", "Dairy; Diary; dairy"]
    for _ in range(3):
        page.get_by_role("button", name="Undo").click()
    expect(visitor.headline).to_contain_text("36 people sorted 30 items:")


@pytest.mark.slow
def test_more_files_are_checked_and_listed_and_a_filter_that_leaves_nobody_can_be_lifted(visitor, tmp_path):
    def upload(label, text):
        (path := tmp_path / f"{label}.csv").write_text(text)
        visitor.upload(label, path)

    def tick(field, choice):
        page.locator(f"summary[aria-label^='{field}:']").click()
        page.get_by_role("checkbox", name=choice).click()
        page.keyboard.press("Escape")

    page = visitor.open("page=sorts")
    rows = [f"p{p},c{c},{'ab'[c % 2] if p > 1 else 'all'}\n" for p in range(6) for c in range(8)]
    upload("Upload sorts", "worker,item,group\n" + "".join(rows))
    expect(visitor.headline).to_contain_text("6 people sorted 8 items")
    page.get_by_text("More files", exact=True).click()
    upload("Items", "item,text\nc0,Owl\nc1,Cod\n")
    expect(page.get_by_text("Items.csv, for 2 cards")).to_be_visible()
    upload("Items", "item,text\n1,Hen\n2,Eel\n")
    expect(page.get_by_text("These items are none of the cards")).to_be_visible()
    expect(page.locator("svg.tree")).to_contain_text("Owl")
    upload("People", "worker,role\n" + "".join(f"p{p},{'Cook' if p > 1 else 'Chef'}\n" for p in range(6)))
    tick("Keep", "Cook (4)")
    expect(visitor.headline).to_contain_text("4 people left out")
    tick("Leave out by rule", "One pile")
    expect(page.get_by_text("Nobody is left to count")).to_be_visible()
    page.reload()
    tick("Keep", "Cook (4)")
    expect(visitor.headline).to_contain_text("2 people left out")
    page.get_by_text("More files", exact=True).click()
    page.get_by_role("button", name="Forget the table of people").click()
    expect(page.get_by_label("Filter by")).to_be_hidden()
