import io
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.datasets import sample_path
from explorer.files import Upload, read_features, read_hints
from explorer.perception.methods import perceive
from tests.encoders.material import TICKETS, write_photos
from tests.topics.test_discover import tickets


def _open_view(visitor, name):
    with visitor.recomputing():
        visitor.page.get_by_role("button", name=name, exact=True).click()


def _type_seeds(visitor, name, words, items=None):
    if items:
        visitor.page.get_by_label("Chosen items").fill(items)
    visitor.page.get_by_label("Group name").fill(name)
    visitor.page.get_by_label("Your words").fill(words)
    with visitor.recomputing():
        visitor.page.get_by_role("button", name="Add seeds").click()


@pytest.mark.slow
def test_seeds_picked_on_the_map_and_dragged_in_figure_1_go_into_the_link(visitor):
    page = visitor.open("page=perception")
    expect(visitor.headline).to_contain_text("with F = ")
    expect(page.locator(".seed img")).to_have_count(50)
    with visitor.recomputing():
        visitor.choose("User", "you, from scratch")

    _open_view(visitor, "Map")
    _type_seeds(visitor, "typed", "round", "d001, d002")
    box = page.locator(".bk-Canvas").first.bounding_box()
    for step, (x, y) in enumerate([(0.2, 0.2), (0.55, 0.2), (0.55, 0.55), (0.2, 0.55)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if step == 0:
            page.mouse.down()
    page.mouse.up()
    expect(page.get_by_label("Chosen items")).not_to_have_value("")
    _type_seeds(visitor, "lassoed", "straight")
    expect(visitor.headline).to_contain_text("in 2 groups for you")
    page.wait_for_url("**lassoed**")

    _open_view(visitor, "Figure 1: drag seeds")
    twin = page.get_by_role("button", name="Seed 1,").last
    before = twin.get_attribute("style")
    seed = page.get_by_role("button", name="Seed 1,").first
    box = seed.bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] - 110, box["y"] + 40, steps=3)
    # The same seed in the last panel follows by way of the server, before the button is let go.
    expect(twin).not_to_have_attribute("style", before)
    page.mouse.up()
    page.wait_for_url("**dragged=**")
    dragged = page.url
    for _ in range(4):
        seed.press("ArrowRight")
    expect(page).not_to_have_url(dragged)

    _open_view(visitor, "Map")
    expect(page.locator(".bk-Canvas").first).to_be_visible()
    expect(page.locator("h3", has_text="lassoed")).to_be_visible()


@pytest.mark.slow
def test_files_come_in_any_order_stay_text_and_a_bad_one_changes_nothing(visitor, tmp_path):
    page = visitor.open("page=perception")
    name, seeds, texts = "<img src=x onerror=window.ran=1>", tmp_path / "seeds.csv", tmp_path / "texts.csv"
    table = pd.read_csv(sample_path("perception-seeds.csv")).replace({"soup": name, "sweet": name})
    table.to_csv(seeds, index=False)
    texts.write_text(sample_path("perception-texts.csv").read_text().replace("Red lentils", name))
    visitor.upload("Seeds or constraints", seeds)
    expect(visitor.alert).to_contain_text("Now upload the features")
    page.mouse.move(700, 20)  # the last button's help covers the next one
    visitor.upload("Items to group", texts)
    expect(page.get_by_text("seeds were held out in turn")).to_be_visible()
    expect(page.locator("h3", has_text=name)).to_be_visible()
    expect(page.locator(".text", has_text=name).first).to_be_visible()

    (tmp_path / "other.csv").write_text("group,item\na,nobody\n")
    visitor.upload("Seeds or constraints", tmp_path / "other.csv")
    expect(visitor.alert).to_contain_text("'nobody'")
    downloaded = pd.read_csv(io.BytesIO(visitor.download("Memberships")), keep_default_na=False)
    expected = perceive(read_features(texts), read_hints(seeds)).to_frame(True, True)
    assert downloaded.to_numpy().tolist() == expected.to_numpy().tolist()
    assert visitor.download("Template: truth") == sample_path("perception-truth.csv").read_bytes()

    with visitor.recomputing():
        visitor.upload("Truth (optional)", sample_path("perception-truth.csv"))
    _open_view(visitor, "Comparison")
    expect(page.locator("td.f", has_text=".")).to_have_count(16)
    _open_view(visitor, "Words")
    expect(page.locator("h3", has_text="broth")).to_be_visible()
    assert page.evaluate("window.ran") is None


@pytest.mark.slow
def test_another_encoding_makes_the_seeds_fit_the_features(visitor, tmp_path):
    page = visitor.open("page=perception")
    texts, seeds = tmp_path / "texts.csv", tmp_path / "seeds.csv"
    texts.write_text("item,text\nборщ,горячий суп\nщи,суп\nторт,сладкий крем\nэклер,крем\n", encoding="utf-8")
    seeds.write_text("group,item\nсупы,борщ\nдесерты,торт\n", encoding="cp1251")
    with visitor.recomputing():
        visitor.upload("Items to group", texts)
    visitor.upload("Seeds or constraints", seeds)
    expect(visitor.alert).to_contain_text("without features")
    with visitor.recomputing():
        visitor.choose("Encoding of seeds.csv", "Cyrillic")
    expect(page.locator("h3", has_text="десерты")).to_be_visible()
    expect(visitor.alert).to_be_hidden()
    assert "десерты,эклер" in visitor.download("Memberships").decode("utf-8-sig")
    page.get_by_role("button", name="Forget my files").click()
    expect(page.get_by_label("Encoding of seeds.csv")).to_have_count(0)


def _card(page, name):
    return page.locator(f".card[data-drop='{name}']")


@pytest.mark.slow
def test_clicks_confirm_move_rename_merge_and_undo(visitor):
    page = visitor.open("page=perception")
    question = page.locator(".question").first
    item = question.locator(".tile").get_attribute("data-item")
    expect(question.locator("img")).to_have_attribute("src", re.compile("^data:image"))
    group = question.locator("[data-do=put]").first.get_attribute("data-group")
    question.locator("[data-do=put]").first.click()
    expect(_card(page, group).locator(f".seed[data-item={item}]")).to_be_visible()

    other = "zero" if group != "zero" else "one"
    _card(page, group).locator(f"[data-item={item}]").click()
    page.get_by_label("Move to").select_option(other)
    expect(_card(page, other).locator(f".seed[data-item={item}]")).to_be_visible()
    expect(_card(page, group).locator(f"[data-item={item}]")).to_have_count(0)

    _card(page, "six").get_by_role("button", name="Edit").click()
    page.get_by_role("textbox", name="Name").fill("<b>6</b>")
    page.keyboard.press("Enter")
    _card(page, "<b>6</b>").get_by_role("button", name="Edit").click()
    page.get_by_label("Merge into").select_option("nine")
    expect(visitor.headline).to_contain_text("in 9 groups")
    page.wait_for_url(lambda url: url.count("action") == 4)
    page.reload()
    expect(visitor.headline).to_contain_text("in 9 groups")
    page.get_by_role("button", name="Take back").click()
    expect(page.locator("h3", has_text="<b>6</b>")).to_be_visible()

    page.get_by_label("Search the items").fill("D52")
    expect(page.locator(".match")).to_have_count(10)


@pytest.mark.slow
def test_suggestions_are_split_renamed_merged_and_used_on_new_items(visitor, tmp_path):
    for name, count in (("old", 90), ("new", 10)):
        pd.DataFrame({"text": tickets(count, count)[0]}).to_csv(tmp_path / f"{name}.csv", index=False)
    page = visitor.open("page=perception")
    suggested = page.locator(".suggested")
    visitor.upload("Items to group", tmp_path / "old.csv")
    expect(suggested).to_have_count(3)
    page.get_by_role("button", name="More groups").click()
    expect(suggested).to_have_count(4)
    suggested.first.get_by_role("button", name="Rename").click()
    page.keyboard.type("<b>mine</b>\n")
    expect(_card(page, "<b>mine</b>")).to_be_visible()
    suggested.first.get_by_role("button", name="Merge").click()
    page.get_by_role("listbox").select_option("<b>mine</b>")
    page.get_by_role("button", name="Merge and keep").click()
    expect(suggested).to_have_count(2)
    visitor.upload("Place new items", tmp_path / "new.csv")
    expect(page.get_by_text("10 new items in new.csv")).to_be_visible()
    page.reload()
    expect(page.get_by_text("10 new items in new.csv")).to_be_visible()
    assert b"<b>mine</b>,yours" in visitor.download("New items")


@pytest.mark.encoders
def test_photos_wait_for_the_model_and_texts_are_found_by_their_meaning(visitor, tmp_path):
    page, names = visitor.open("page=perception"), write_photos(tmp_path / "photos")
    visitor.upload("Items to group", shutil.make_archive(tmp_path / "photos", "zip", tmp_path / "photos"))
    expect(visitor.headline).to_contain_text("10 pictures are loaded")
    page.get_by_role("button", name="Use it (88 MB").click()
    for name in (names[0], names[5]):
        page.locator(f".galleries [data-item='{name}']").first.click()
        page.get_by_role("button", name="New group…").click()
        page.get_by_role("textbox", name="Name").fill(name.split("/")[0])
        page.keyboard.press("Enter")
        expect(_card(page, name.split("/")[0])).to_be_visible()
    expect(_card(page, "flower").locator("[data-item^=flower]")).to_have_count(5)

    pd.DataFrame({"text": list(TICKETS)}).to_csv(tmp_path / "tickets.csv", index=False)
    (tmp_path / "words.csv").write_text(
        "group,words\nlate,parcel has not arrived\nlocked,unable to sign in\nmoney,billing"
    )
    visitor.upload("Items to group", tmp_path / "tickets.csv")
    expect(page.get_by_role("button", name="Use it (440 MB")).to_be_visible()
    visitor.upload("Seeds or constraints", tmp_path / "words.csv")
    expect(page.get_by_text("Seeds: words.csv")).to_be_visible()
    visitor.choose("Pretrained model", "English, 5 times")
    expect(_card(page, "locked").get_by_text("I forgot my password")).to_be_visible()
    assert read_features(Upload("f.npz", visitor.download("Encoded items"))).texts == tuple(TICKETS)
