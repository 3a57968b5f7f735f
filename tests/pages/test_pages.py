from urllib.parse import parse_qsl

import pandas as pd
import pytest

from explorer.crowd import Answers
from explorer.models import CompareModel
from explorer.pages import AnswersPage, ComparePage
from explorer.pages.url import apply_query, to_query


def test_a_query_string_round_trips():
    model, copy = CompareModel(budget=777, model="cbm", cost="1.5", order="result", seed=9), CompareModel()
    query = to_query("compare", model)
    assert "budget" not in query
    assert apply_query(copy, dict(parse_qsl(query))) == []
    assert (copy.shareable(), copy.budget) == (model.shareable(), 777)


@pytest.mark.parametrize("bad", ["p=nan", "p=-1", "n=99999", "k=2.5", "seed=-1", "model=x", "r=", "wage=inf"])
def test_a_bad_value_in_a_link_spoils_only_itself(bad):
    model = CompareModel()
    problems = apply_query(model, dict(parse_qsl(f"{bad}&q=0.1", keep_blank_values=True)))
    assert len(problems) == 1 and bad in problems[0]
    assert model.inputs() == CompareModel(q=0.1).inputs()


@pytest.mark.parametrize("order", ["truth", "result", "shuffled"])
def test_compare_shows_a_result_or_a_message_at_every_extreme(order):
    page = ComparePage(n=30, order=order)
    defaults = page.model.inputs()
    extremes = [
        {"k": 1},
        {"r": 0},
        {"r": 1},
        {"r": 0.01},
        {"p": 0, "q": 0},
        {"p": 1, "q": 1},
        {"p": 0, "q": 1},
    ]
    extremes += [
        {"k": 1, "p": 1},
        {"outliers": 10, "imbalance": 0.9},
        {"k": 15},
        {"model": "one-coin", "zeta": 1},
    ]
    for extreme in extremes:
        page.model.param.update(**defaults | extreme)
        assert (page.bar.state, page.bar.problem) == ("ready", ""), extreme
        assert "nan" not in (page._outcomes.object + page._cards.object).lower()
    page.model.param.update(**defaults | {"model": "cbm", "p": 0, "q": 1})
    assert page.bar.state == "outdated" and "CBM is undefined" in page.bar.problem


def test_answers_with_a_foreign_truth_and_unasked_items_still_cluster():
    page = AnswersPage(k=2)
    page.model.use(Answers.from_groupings(["ab", "bc", "cd"], ["ll", "lm", "ll"]))
    page.model.param.update(truth=pd.Series({"x": "1"}), items=pd.DataFrame(index=["new"]))
    assert page.bar.state == "ready"
    assert page.result.clustering.to_frame()["cluster"].tolist() == ["", "1", "1", "2", "2"]
    assert any("truth was not used" in note for note in page.result.analyses[0].notes)
    assert all(make() for _, make in page.downloads(page.result).values())
