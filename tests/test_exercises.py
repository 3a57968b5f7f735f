"""The likely mistakes in each exercise are refused, with a hint. The solved notebook shows that right ones pass."""

import numpy as np
import pytest

from explorer.exercises import check


@pytest.mark.parametrize(
    ("task", "mistake", "hint"),
    [
        (1, lambda p: p**3, "first try"),
        (1, lambda p: p**3 + 3 * p**2 * (1 - p), "TBM"),
        (1, lambda p: "half", "one number"),
        (2, lambda sizes, P: 1, "Count each pair once"),
        (3, lambda haste: (1 - haste) * np.eye(5) + haste * np.eye(5)[0], "transpose"),
        (3, lambda haste: np.eye(5), "two answers"),
        (4, lambda answers, k: np.arange(150) // 50, "not asked"),
        (4, lambda answers, k: [0], "a label for each"),
        (5, lambda X, y: y, "−1 is no group"),
        (5, lambda X, y: y[y >= 0][np.linalg.norm(X[:, None] - X[y >= 0], axis=2).argmin(axis=1)], "mean"),
        (6, lambda X, y, P: X[:, 1] > 0.55, "Fit the map"),
    ],
)
def test_a_mistake_gets_its_hint(task, mistake, hint, capsys):
    assert not check(task, mistake)
    assert hint in capsys.readouterr().out
