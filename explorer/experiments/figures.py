"""Figures 3, 4 and 5 of Vinayak and Hassibi (NeurIPS 2016), at the paper's sizes, and whether their claim holds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explorer.core import InputError, check_choice
from explorer.experiments.measures import METRICS
from explorer.experiments.scenario import Scenario
from explorer.experiments.sweeps import SETTINGS, Sweep

_MODELS = ("one-coin", "tbm", "cbm")
_P = (0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9)


@dataclass(frozen=True)
class PaperFigure:
    """`metric` against `x`, in one panel for each combination of the `facets`."""

    number: int
    subject: str
    sweep: Sweep
    x: str
    metric: str
    facets: tuple[str, ...] = ("model", "r")

    @property
    def title(self) -> str:
        return f"Figure {self.number}: {self.subject}"

    @property
    def settings(self) -> list[tuple[str, str]]:
        """What is simulated, as names and values to read."""

        def values(name: str) -> str:
            given = self.sweep.vary.get(name, [getattr(self.sweep.scenario, name)])
            return f"{given[0]:g} to {given[-1]:g}" if name == self.x else ", ".join(f"{v:g}" for v in given)

        return [
            ("Answer models", "One-coin, TBM, CBM"),
            ("Items, n", f"{'up to ' if self.sweep.equal_sizes else ''}{values('n')}"),
            ("Equal clusters, K", values("k")),
            ("Same inside, p", values("p")),
            ("Same across, q", values("q")),
            ("Wrong answers, ζ", "1 − p"),
            ("Pairs asked, r", values("r")),
            ("Triangle cost", self.sweep.scenario.cost),
        ]


FIGURES = {
    3: PaperFigure(
        3,
        "wrong entries after Program 4.1 (n = 600, K = 3)",
        Sweep(
            Scenario(n=600),
            {"model": _MODELS, "r": (0.2, 0.3), "p": _P[2:]},
            methods=("recovery",),
            zeta_follows_p=True,
        ),
        "p",
        "recovery_error",
    ),
    4: PaperFigure(
        4,
        "spectral clustering against p (n = 450, K = 3)",
        Sweep(Scenario(n=450), {"model": _MODELS, "r": (0.15, 0.3), "p": _P}, zeta_follows_p=True),
        "p",
        "vi",
    ),
    5: PaperFigure(
        5,
        "spectral clustering against K (n ≈ 1,200, p = 0.7)",
        Sweep(
            Scenario(n=1200),
            {"model": _MODELS, "r": (0.2, 0.3), "k": range(2, 13)},
            zeta_follows_p=True,
            equal_sizes=True,
        ),
        "k",
        "vi",
    ),
}


def against_edges(table: pd.DataFrame, metric: str = "vi") -> pd.DataFrame:
    """For each point, method and triangle design: its mean `gain` over E, and a `verdict`.

    The verdict is "better" or "worse" if the gain's 95% t interval over the repeats excludes 0, and
    "no clear difference" otherwise. Over many points, one true tie in twenty gets a verdict by chance.
    """
    check_choice("The metric", metric, METRICS)
    point = [*(name for name in table.columns if name in SETTINGS), "method"]
    is_edges = table["design"] == "E"
    if not is_edges.any():
        raise InputError("A comparison with edges needs the design E in the sweep.")
    both = table[~is_edges].merge(table[is_edges], on=[*point, "repeat"], suffixes=("", "_edges"))
    both["gain"] = (both[metric] - both[f"{metric}_edges"]) * (1 if metric == "ari" else -1)
    gains = both.dropna(subset="gain").groupby([*point, "design"], sort=False)["gain"]
    gain, margin = gains.mean(), gains.sem() * stdtrit(np.maximum(gains.count() - 1, 1), 0.975)
    verdict = np.select([gain > margin, gain < -margin], ["better", "worse"], "no clear difference")
    return pd.DataFrame({"gain": gain, "margin": margin, "verdict": verdict}).reset_index()
