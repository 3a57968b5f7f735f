"""Figures 3, 4 and 5 of Vinayak and Hassibi (NeurIPS 2016), at the paper's sizes."""

from dataclasses import dataclass

from explorer.experiments.scenario import Scenario
from explorer.experiments.sweeps import Sweep

_MODELS = ("one-coin", "tbm", "cbm")
_P = (0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9)


@dataclass(frozen=True)
class PaperFigure:
    """`metric` against `x`, in one panel for each combination of the `facets`."""

    title: str
    sweep: Sweep
    x: str
    metric: str
    facets: tuple[str, ...] = ("model", "r")


FIGURES = {
    3: PaperFigure(
        "Figure 3: wrong entries after Program 4.1 (n = 600, K = 3)",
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
        "Figure 4: spectral clustering against p (n = 450, K = 3)",
        Sweep(Scenario(n=450), {"model": _MODELS, "r": (0.15, 0.3), "p": _P}, zeta_follows_p=True),
        "p",
        "vi",
    ),
    5: PaperFigure(
        "Figure 5: spectral clustering against K (n ≈ 1,200, p = 0.7)",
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
