import io
import zipfile
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.datasets import load_sample
from explorer.experiments.planning import Crowd, Study, plan
from explorer.models import PlanModel
from explorer.pages import PlanPage
from explorer.pages.url import apply_query, to_query

SMALL = {"n": 40, "budget": 20, "crowd": "guess", "p": 0.85, "q": 0.1}


@pytest.fixture(scope="module")
def page():
    return PlanPage(**SMALL, wage=10, fee=40, target=10)


def test_the_page_forecasts_as_the_library_does(page):
    expected = plan(Study(40, 3, 20, wage=10, fee=0.4, target=0.1), Crowd.guess(0.85, 0.1, 0.1))
    pd.testing.assert_frame_equal(page.result.table, expected.table)


def test_the_first_batch_is_the_chosen_share_of_the_plan_and_needs_no_new_forecast(page):
    model, forecast = page.model, page.result
    model.param.update(first_share=100, design="advised")
    assert len(model.questions()) == forecast.choice.queries
    for design, size in (("pairs", 2), ("triangles", 3)):
        model.param.update(design=design, first_share=100)
        whole = model.first_count(forecast)
        model.first_share = 50
        assert model.questions().shape == (np.ceil(whole / 2), size) and model.choice(forecast).dollars <= 20
        model.first_share = 1
        assert len(np.unique(model.questions())) == 40
    assert page.result is forecast


def test_downloads_carry_her_items_and_her_question(page):
    ids = [f"dog{i}" for i in range(40)]
    page.model.use_items(pd.DataFrame({"text": [f"about {name}" for name in ids]}, index=ids))
    page.model.question = "Which are one breed?"
    files = {label: make() for label, (_, make) in page.downloads(page.result).items()}
    table = pd.read_csv(io.BytesIO(files["First batch: Plain table"]))
    assert set(table.filter(regex="^item_.$").to_numpy().ravel()) == set(ids)
    archive = zipfile.ZipFile(io.BytesIO(files["First batch: Label Studio"]))
    text = b"".join(map(archive.read, archive.namelist()))
    assert b"Which are one breed?" in text and b"about dog39" in text


def test_a_pilot_is_needed_before_it_is_used_and_stays_out_of_links():
    model = PlanModel(n=90, crowd="pilot", question="Same & alike?")
    with pytest.raises(InputError, match="no pilot yet"):
        model.job()
    with pytest.raises(InputError, match="at least 3 items"):
        model.use_items(pd.DataFrame(index=["a", "b"]))
    model.use_pilot(load_sample("triangles").answers)
    copy = PlanModel()
    assert apply_query(copy, dict(parse_qsl(to_query("plan", model)))) == []
    assert (copy.n, copy.question, copy.crowd) == (90, "Same & alike?", PlanModel().crowd)


def test_no_questions_come_from_an_outdated_forecast(page):
    with pytest.raises(InputError, match="earlier settings"):
        PlanModel(n=41).questions(page.result)
