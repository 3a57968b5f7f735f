import pytest

from explorer.metrics import Scores
from explorer.plots.tables import number


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [(-0.004, ".2f", "0.00"), (-0.006, ".2f", "-0.01"), (-1e-5, ".1%", "0.0%"), (-1000, ",", "-1,000")],
)
def test_only_a_number_that_rounds_to_zero_loses_its_sign(value, spec, text):
    assert number(value, spec) == text


def test_an_ari_just_below_zero_is_printed_as_zero():
    assert "ARI 0.000" in str(Scores(1.0, -1e-4, 5, 10, 1.0))
