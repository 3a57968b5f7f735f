import io
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.datasets import sample_path


@pytest.mark.slow
def test_map_columns_add_a_batch_and_download_the_next(visitor, tmp_path):
    answers = pd.read_csv(sample_path("pairs.csv"))
    answers[:1200].iloc[:, :3].set_axis(["foo", "bar", "baz"], axis=1).to_csv(
        tmp_path / "odd.csv", index=False
    )
    answers[1200:1800].to_csv(tmp_path / "more.csv", index=False)
    page = visitor.open("page=answers&k=4")
    visitor.upload("Upload answers", tmp_path / "odd.csv")
    for role, column in (("First item", "foo"), ("Second item", "bar"), ("Answer", "baz")):
        visitor.choose(role, column)
    page.get_by_role("button", name="Read with these columns").click()
    expect(page.get_by_role("cell", name="1,200", exact=True)).to_be_visible()
    expect(visitor.alert).to_be_hidden()
    for _ in range(2):
        with visitor.recomputing():
            visitor.upload("Add a batch", tmp_path / "more.csv")
        expect(page.get_by_role("cell", name="1,800", exact=True)).to_be_visible()

    page.get_by_role("button", name="Next batch").click()
    expect(visitor.headline).to_contain_text("this batch should put")
    assert pd.read_csv(io.BytesIO(visitor.download("Next batch"))).shape == (100, 2)
    assert len(zipfile.ZipFile(io.BytesIO(visitor.download("Next batch for Label Studio"))).namelist()) >= 2
