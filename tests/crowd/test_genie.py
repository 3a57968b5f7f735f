import numpy as np
import pytest
from numpy.testing import assert_allclose

from explorer import InputError
from explorer.crowd import AnswerModel, Answers, sample_queries, simulate_answers
from explorer.experiments.measures import genie, genie_probabilities
from explorer.models.compare import CompareModel
from explorer.models.curves import CurvesModel

DENSITY = ((0.8, 0.1, 0.4), (0.1, 0.6, 0.2), (0.4, 0.2, 0.7))
SPELLINGS = ["same", "different"], ["lll", "llm", "lml", "mll", "lmj"]


@pytest.mark.parametrize("outlier", [2, -1])
@pytest.mark.parametrize(
    "model",
    [*map(AnswerModel, ("tbm", "cbm", "one-coin")), AnswerModel(density=DENSITY), AnswerModel(p=1, q=0)],
)
def test_the_genie_equals_bayes_rule_on_the_whole_likelihood(model, outlier):
    truth = np.array([0, 1, 0, 2, 1, 0, outlier, outlier])
    pairs, triangles = (simulate_answers(truth, sample_queries(8, size, 7), model) for size in (2, 3))
    answers = pairs.followed_by(triangles).followed_by(pairs)
    rows = list(zip(answers.queries, answers.sizes, answers.to_frame()["answer"], strict=True))
    expected = np.zeros((8, 4))
    for item, label in np.ndindex(8, 4):
        labels = truth.copy()
        labels[item] = (0, 1, 2, -1)[label]
        expected[item, label] = np.mean(truth == labels[item]) * np.prod(
            [
                model.answer_probabilities(labels[None, query[:size]], 3)[0, SPELLINGS[size - 2].index(said)]
                for query, size, said in rows
            ]
        )
    expected /= expected.sum(axis=1, keepdims=True)
    assert_allclose(genie_probabilities(answers, truth, model), expected, atol=1e-12)
    assert_allclose(genie(answers, truth, model).confidence, expected.max(axis=1))


def test_the_genie_does_not_see_the_item_s_own_cluster():
    truth, model = np.arange(600) % 3, AnswerModel("cbm", 0.5, 0.5)
    found = genie(simulate_answers(truth, sample_queries(600, 3, 5000), model), truth, model)
    assert abs(found.score(dict(enumerate(truth))).ari) < 0.02
    assert found.sizes.min() > 150


def test_outliers_unasked_items_and_bad_input():
    truth, model = np.array([0] * 5 + [1] * 4 + [-1, -1]), AnswerModel(p=1, q=0)
    answers = simulate_answers(truth, sample_queries(10, 2, 45), model)
    assert genie(answers, truth, model).labels.tolist() == [0] * 5 + [1] * 4 + [-1, -2]
    assert genie(answers.take([]), truth, model).k == 0
    with pytest.raises(InputError, match="each of the 11 items"):
        genie(answers, truth[1:], model)
    with pytest.raises(InputError, match="2 or 3 items"):
        genie(Answers.from_groupings(["abcd"], ["llmm"]), truth[:4], model)


def test_curves_offers_the_genie_as_an_oracle_and_it_beats_the_paper_s_method():
    assert CurvesModel.param.methods.names["Genie (oracle)"] == "genie"
    methods = ["spectral", "likelihood", "genie"]
    model = CurvesModel(
        x="r", r_from=0.15, r_to=0.2, points=2, n=150, repeats=2, designs=["T_E"], methods=methods
    )
    vi = model.result.table.groupby("method")["vi"].mean()
    assert 0 < vi["genie"] < vi["spectral"] / 2
    assert vi["likelihood"] == pytest.approx(vi["genie"], rel=0.25)


def test_teaching_presets_keep_the_paper_s_methods():
    assert "likelihood" in CompareModel.param.method.objects
    for preset in CompareModel.presets.values():
        assert CompareModel(**preset).method == "spectral"
    for preset in CurvesModel.presets.values():
        sweep = CurvesModel(**preset).sweep
        adaptive = {"E_A", "T_A"} & set(sweep.designs)  # not the paper's, and built on the likelihood method
        assert (
            adaptive
            or "reveal" in sweep.vary
            or set(sweep.methods) <= {"spectral", "kmeans", "convex", "recovery"}
        )
