import io
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.datasets import sample_path


@pytest.mark.slow
def test_from_a_list_of_items_to_the_first_batch(visitor, tmp_path):
    page = visitor.open("page=plan")
    assert page.title() == "Plan a study · Cluster Explorer"
    expect(visitor.headline).to_contain_text("forecast")
    expect(page.get_by_text("What $500 buys")).to_be_visible()
    studio = page.get_by_role("button", name="Label Studio", exact=True)
    expect(studio).to_be_in_viewport(ratio=1)

    ids, before = [f"bird{i}" for i in range(60)], visitor.picture()
    pd.DataFrame({"item": ids, "text": ids}).to_csv(tmp_path / "items.csv", index=False)
    with visitor.recomputing():
        visitor.upload("Upload items", tmp_path / "items.csv")
    expect(page.get_by_label("Items, n")).to_have_value("60")
    assert visitor.picture() != before
    table = pd.read_csv(io.BytesIO(visitor.download("First batch: Plain table")))
    assert set(table.filter(regex="^item_.$").to_numpy().ravel()) == set(ids)
    expect(page.get_by_text("Ask first")).to_contain_text(f"({len(table):,} ")

    page.get_by_label("Your question").fill("Which are one species?")
    with page.expect_download() as download:
        studio.click()
    archive = zipfile.ZipFile(download.value.path())
    assert any(b"Which are one species?" in archive.read(name) for name in archive.namelist())


@pytest.mark.slow
def test_a_hopeless_crowd_is_told_so_and_a_pilot_replaces_the_guess(visitor, tmp_path):
    page = visitor.open("page=plan&n=120&budget=100&crowd=guess&p=0.5&q=0.48")
    expect(page.locator("ol")).to_contain_text("misses your target")
    (tmp_path / "other.csv").write_text("colour,size\nred,1\n")
    visitor.upload("Upload a pilot", tmp_path / "other.csv")
    expect(visitor.alert).to_contain_text("other.csv")
    with visitor.recomputing():
        visitor.upload("Upload a pilot", sample_path("triangles.csv"))
    expect(page.get_by_text("Your pilot has 2,070 answers")).to_be_visible()
    expect(page.locator("ol")).not_to_contain_text("misses your target")


@pytest.mark.slow
def test_a_pilot_s_columns_can_be_named_and_a_download_waits_for_the_new_forecast(visitor, tmp_path):
    page = visitor.open("page=plan&n=120&k=4")
    pilot = pd.read_csv(sample_path("pairs.csv"), usecols=["item_a", "item_b", "answer"])
    pilot.set_axis(["foo", "bar", "baz"], axis=1).to_csv(tmp_path / "odd.csv", index=False)
    visitor.upload("Upload a pilot", tmp_path / "odd.csv")
    read = page.get_by_role("button", name="Read with these columns")
    read.click()
    expect(page.get_by_text("Choose a column for this.")).to_be_visible()
    for role, column in (("First item", "foo"), ("Second item", "bar"), ("Answer", "baz")):
        visitor.choose(role, column)
    with visitor.recomputing():
        read.click()
    expect(page.get_by_text(f"Your pilot has {len(pilot):,} answers")).to_be_visible()

    page.get_by_label("Items, n").fill("130")
    with page.expect_download() as download:
        page.get_by_role("button", name="Plain table", exact=True).click()
    asked = set(pd.read_csv(download.value.path()).filter(like="item_").to_numpy().ravel())
    assert {f"new item {number}" for number in range(1, 11)} <= asked
