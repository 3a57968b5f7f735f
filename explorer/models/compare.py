"""Edges against triangles at one budget."""

from functools import partial
from typing import Any

from explorer.analysis.design_comparison import iter_comparison
from explorer.models.base import Job, without
from explorer.models.choices import method_selector, order_selector
from explorer.models.scenario import ScenarioModel


class CompareModel(ScenarioModel):
    """The model behind the `compare` page.

    Parameters
    ----------
    **values
        The fields of `explorer.experiments.Scenario`; `budget` (in edge queries) in place of `r`; a `preset`
        to start from; the clustering `method`; and `seed`. `CompareModel.param` lists them with their ranges.

    Attributes
    ----------
    result : Comparison
        `result["T_B"]` is a Trial. It also has `headline`, `to_frame()` and `clusters()`.

    Examples
    --------
    >>> model = CompareModel(r=0.3)
    >>> model.p = 0.9
    >>> model.result["T_B"].scores.misplaced
    0
    """

    method = method_selector("spectral")
    order = order_selector()

    presets = {
        "A tight budget": {},
        "Figure 3: n = 600, r = 0.2": {"n": 600, "r": 0.2},
        "Figure 4: r = 0.15": {"r": 0.15},
        "Figure 4: r = 0.3": {"r": 0.3},
        "Figure 4: a poor crowd, CBM": {"r": 0.15, "p": 0.55, "model": "cbm"},
        "Figure 4: one-coin": {"r": 0.15, "model": "one-coin"},
        "Figure 5: K = 8": {"n": 1200, "k": 8, "r": 0.2},
        "Dogs3, simulated": {"densities": "dogs3", "model": "cbm", "r": 0.0773, "cost": "time"},
    }

    def inputs(self) -> dict[str, Any]:
        return without(super().inputs(), "order", "wage")

    def job(self) -> Job:
        return partial(iter_comparison, self.scenario, self.method, self.seed)
