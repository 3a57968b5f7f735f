"""Program 4.1 on edges and on triangles, at one budget."""

from functools import partial

import param

from explorer.analysis.recoveries import iter_recoveries
from explorer.core import InputError
from explorer.crowd.convex import MAX_CVXPY_ITEMS
from explorer.models.base import Job
from explorer.models.scenario import ScenarioModel


class RecoveryModel(ScenarioModel):
    """The model behind the `recovery` page.

    Parameters
    ----------
    **values
        The fields of `explorer.experiments.Scenario`, `budget`, `preset` and `seed`, as for CompareModel; and
        `lam_scale`, `region_scale`, `triangles` and `backend`. `RecoveryModel.param` lists them with their ranges.

    Attributes
    ----------
    result : Recoveries
        `result["E"]` has that design's `recovery`, `error` and guaranteed `interval` of λ. The result also has
        `headline`, `to_frame()` and `convergence()`.

    Examples
    --------
    >>> RecoveryModel(n=90, r=0.8, p=0.95, q=0.05).result["E"].error
    0.0
    """

    n = param.Integer(300)
    r = param.Number(0.3)
    p = param.Number(0.8)
    lam_scale = param.Number(
        1.0,
        bounds=(0.05, 6),
        step=0.05,
        label="Penalty λ, in units of 1/√n",
        doc="The price of an entry of L that no answer supports. The paper uses 1/√n.",
    )
    region_scale = param.Number(
        1.0,
        bounds=(0, 2),
        step=0.05,
        label="Cluster area |R|, × true value",
        doc="The entries of L must sum to at least |R|, which stops at n². As in the paper, it is taken from "
        "the truth, which a real study does not know.",
    )
    triangles = param.Selector(
        objects={"Same budget": "T_B", "As many pairs": "T_E"},
        label="Triangles",
        doc="T_B triangles cost as much as the edges; T_E triangles reveal as many pairs.",
    )
    backend = param.Selector(
        objects={"ADMM": "admm", "cvxpy": "cvxpy"},
        label="Solver",
        doc="ADMM is fast. cvxpy solves the program as printed, takes seconds, and only for small n.",
    )

    presets = {
        "Triangles recover, edges do not": {},
        "Inside the guarantees": {"k": 2, "r": 0.8, "p": 0.9, "q": 0.1, "lam_scale": 0.35},
        "Figure 3: r = 0.2, p = 0.7": {"n": 600, "r": 0.2, "p": 0.7},
        "Figure 3: r = 0.3, p = 0.7": {"n": 600, "r": 0.3, "p": 0.7},
        "Figure 3: r = 0.2, CBM": {"n": 600, "r": 0.2, "model": "cbm"},
        "Figure 3: r = 0.3, one-coin": {"n": 600, "r": 0.3, "model": "one-coin", "zeta": 0.2},
        "Small enough for cvxpy": {"n": 40, "k": 2, "r": 0.6, "backend": "cvxpy"},
    }

    def ignored(self) -> set[str]:
        unpriced = {"cost", "edge_seconds", "triangle_seconds"} if self.triangles == "T_E" else set()
        return super().ignored() | unpriced | {"reveal"}

    def job(self) -> Job:
        if self.backend == "cvxpy" and self._n_items > MAX_CVXPY_ITEMS:
            raise InputError(
                f"cvxpy takes at most {MAX_CVXPY_ITEMS} items, and there are {self._n_items:,}. "
                "Lower n, or choose the ADMM solver."
            )
        scales = self.lam_scale, self.region_scale
        return partial(
            iter_recoveries, self.scenario, ("E", self.triangles), *scales, self.backend, self.seed
        )
