import io

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from explorer.crowd import cluster
from explorer.datasets import sample_path
from explorer.files import read_answers
from tests.browser.harness import free_port


def test_a_good_upload_gives_the_librarys_clusters_and_a_bad_one_leaves_them(visitor, tmp_path):
    page = visitor.open("page=answers&k=4")
    with visitor.recomputing():
        visitor.upload("Upload answers", sample_path("pairs.csv"))
    expect(page.get_by_role("rowheader", name="pairs.csv")).to_be_visible()
    visitor.upload("Truth", sample_path("truth.csv"))
    expect(visitor.headline).to_contain_text("by the truth")
    shown = visitor.headline.inner_text()

    (tmp_path / "bad.csv").write_text("item_a,item_b,answer\na,b,1\na,c,perhaps\n")
    visitor.upload("Upload answers", tmp_path / "bad.csv")
    expect(visitor.alert).to_contain_text("bad.csv, row 3")
    assert visitor.headline.inner_text() == shown

    downloaded = pd.read_csv(io.BytesIO(visitor.download("Clusters")))
    assert (
        downloaded["cluster"].tolist()
        == (cluster(read_answers(sample_path("pairs.csv")), 4).labels + 1).tolist()
    )

    visitor.upload("Upload second answers", sample_path("triangles.csv"))
    expect(visitor.headline).to_contain_text("At equal worker time")


def test_users_text_stays_text(visitor, tmp_path):
    page = visitor.open("page=answers&k=2")
    name = "<img src=x onerror=window.ran=1>"
    (tmp_path / "a.csv").write_text(f"item_a,item_b,answer,worker\n{name},b,1,{name}\nb,c,0,w\nc,d,1,w\n")
    (tmp_path / "t.csv").write_text(f"item,label\n{name},{name}\nb,{name}\nc,y\nd,y\n")
    visitor.upload("Upload answers", tmp_path / "a.csv")
    expect(page.locator(".members", has_text=name)).to_be_visible()
    visitor.upload("Truth", tmp_path / "t.csv")
    expect(page.locator(".clipped", has_text=name)).to_be_visible()
    assert page.evaluate("window.ran") is None


@pytest.mark.slow
def test_a_download_that_fails_says_so_and_keeps_the_result(visitor):
    visitor.open("page=answers")
    shown = visitor.headline.inner_text()
    visitor.choose("Answers", "dogs3-radio-pairs")
    expect(visitor.alert).to_contain_text("Check that you are online")
    assert visitor.headline.inner_text() == shown


@pytest.mark.slow
def test_galleries_names_uncertain_items_and_workers(visitor, tmp_path):
    page = visitor.open("page=answers&k=4&view=clusters&web_images=true")
    expect(page.get_by_label("Load images from the web")).not_to_be_checked()
    items = read_answers(sample_path("triangles.csv")).items
    name = "<img src=x onerror=window.ran=1>"
    for item in items[:3]:
        Image.new("RGB", (300, 200), "teal").save(tmp_path / f"{item}.png")
    visitor.upload("Images", *tmp_path.glob("*.png"))
    expect(page.locator(".photos img")).to_have_count(3)
    (tmp_path / "items.csv").write_text(
        f"item,image,text\n{items[3]},{tmp_path / items[0]}.gif,{name}\n{items[4]},http://127.0.0.1:{free_port()}/a.png,\n"
    )
    visitor.upload("Items", tmp_path / "items.csv")
    expect(page.locator(".photos .text", has_text=name)).to_be_visible()
    expect(page.get_by_text("items.csv, 2 items")).to_be_visible()
    expect(page.locator(".photos img")).to_have_count(3)

    page.get_by_label("Name of cluster 1").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".plain .swatch", has_text=name).first).to_be_attached()
    assert name in set(pd.read_csv(io.BytesIO(visitor.download("Clusters")))["cluster"])
    page.get_by_role("button", name="Workers", exact=True).click()
    expect(page.locator("td .interval").first).to_be_visible()
    page.get_by_role("button", name="Uncertain items", exact=True).click()
    expect(visitor.headline).to_contain_text("80% sure")
    visitor.choose("Method", "Spectral")
    expect(page.get_by_text("Only the likelihood method gives")).to_be_visible()
    assert page.evaluate("window.ran") is None


@pytest.mark.slow
def test_a_picture_is_enlarged_at_a_click(visitor, tmp_path):
    page = visitor.open("page=answers&k=1&view=clusters")
    for item in read_answers(sample_path("triangles.csv")).items[:2]:
        Image.new("RGB", (900, 600), "teal").save(tmp_path / f"{item}.png")
    visitor.upload("Images", *tmp_path.glob("*.png"))
    tiles, large = page.locator(".photos img"), page.get_by_role("dialog").locator("img")
    expect(tiles.first).to_have_js_property("naturalWidth", 128)
    tiles.first.click()
    expect(large).to_have_js_property("naturalWidth", 512)
    page.keyboard.press("ArrowRight")
    expect(large).to_have_attribute("alt", tiles.last.get_attribute("alt"))
    page.keyboard.press("Escape")
    expect(large).to_be_hidden()


@pytest.mark.slow
def test_a_matcher_reads_doubtful_pairs_and_finds_and_names_a_group(visitor, tmp_path):
    page = visitor.open("page=answers&dataset=records&view=pairs")
    expect(visitor.headline).to_contain_text("doubtful pairs")
    first = pd.read_csv(io.BytesIO(visitor.download("Match probabilities"))).iloc[0]
    texts = pd.read_csv(sample_path("records-items.csv"), index_col="item")["text"]
    line = page.locator(".pairs tr").nth(1)
    for shown in (texts[first["item_a"]], texts[first["item_b"]], f"{first['said_same']} same"):
        expect(line).to_contain_text(shown)

    name = "<img src=x onerror=window.ran=1>"
    (tmp_path / "items.csv").write_text(f"item,text\n{first['item_a']},{name}\n{first['item_b']},a src\n")
    visitor.upload("Items", tmp_path / "items.csv")
    expect(line).to_contain_text(name)
    assert page.evaluate("window.ran") is None

    clusters = pd.read_csv(io.BytesIO(visitor.download("Clusters")))
    member = clusters.loc[clusters["cluster"] == 40, "item"].iloc[0]
    page.get_by_role("button", name="Clusters", exact=True).click()
    page.get_by_label("Find an item or a name").fill(member)
    page.keyboard.press("Enter")
    page.get_by_label("Name of cluster 40").fill("kettles")
    page.keyboard.press("Enter")
    named = pd.read_csv(io.BytesIO(visitor.download("Clusters")), index_col="item")["cluster"]
    assert named[member] == "kettles"
