import math

import pytest

from explorer.crowd import AnswerModel
from explorer.experiments.measures import detectability_threshold


@pytest.mark.parametrize(
    ("model", "size", "per_item"), [("tbm", 2, 5.33), ("tbm", 3, 0.795), ("cbm", 3, 1.305)]
)
def test_known_thresholds(model, size, per_item):
    assert detectability_threshold(AnswerModel(model), 3, 450, size) / 450 == pytest.approx(
        per_item, rel=1e-3
    )


@pytest.mark.parametrize("zeta", [0, 0.1, 0.4, 0.9])
def test_two_clusters_give_the_censored_block_models_limit(zeta):
    # Saade et al. (2015): the mean degree must pass 1 / (1 - 2ζ)².
    edges = detectability_threshold(AnswerModel("one-coin", zeta=zeta), 2, 1000, 2)
    assert 2 * edges / 1000 == pytest.approx(1 / (1 - 2 * zeta) ** 2)


def test_where_there_is_no_threshold():
    assert detectability_threshold(AnswerModel("cbm", 0.4, 0.4), 3, 450, 3) == math.inf
    assert math.isnan(detectability_threshold(AnswerModel(), 1, 450, 2))
    assert math.isnan(detectability_threshold(AnswerModel(density=((0.7, 0.2), (0.2, 0.6))), 2, 450, 2))
