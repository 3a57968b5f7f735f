"""Where the detectability limit runs through a sweep of one or two settings."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from contourpy import contour_generator

from explorer.core import InputError, Progress, no_progress
from explorer.experiments.measures import signal_ratio
from explorer.experiments.sweeps import Sweep

_STEPS = {1: 25, 2: 15}


@dataclass(frozen=True, eq=False)
class Limit:
    """One piece of a design's limit: a path through two settings, or a single `x` for one."""

    design: str
    x: np.ndarray
    y: np.ndarray | None = None


def detectability_limits(sweep: Sweep, progress: Progress = no_progress) -> tuple[Limit, ...]:
    """Where `signal_ratio` is 1, interpolated on a fine grid. Nothing where it is undefined."""
    steps = _STEPS[len(sweep.vary)]
    grids = [_finer(name, min(values), max(values), steps) for name, values in sweep.vary.items()]
    ratios = []
    for values in product(*(grid.tolist() for grid in grids)):
        progress(0.0, "Finding the detectability limit")
        try:
            scenario = sweep.scenario_at(dict(zip(sweep.vary, values, strict=True)))
            ratios.append([signal_ratio(scenario, design) for design in sweep.designs])
        except InputError:
            ratios.append([np.nan] * len(sweep.designs))
    # The ratio grows like (p - q)², so its root is close to linear.
    excesses = np.sqrt(np.array(ratios)).T.reshape(-1, *map(len, grids)) - 1
    limits = []
    for design, excess in zip(sweep.designs, excesses, strict=True):
        if len(grids) == 2:
            paths = contour_generator(
                grids[0], grids[1], np.ma.masked_invalid(excess.T), line_type="Separate"
            ).lines(0.0)
            limits += [Limit(design, *np.asarray(path).T) for path in paths]
            continue
        known = np.isfinite(excess[:-1] + excess[1:])
        for i in np.flatnonzero(known & ((excess[:-1] < 0) != (excess[1:] < 0))):
            share = excess[i] / (excess[i] - excess[i + 1])
            limits.append(Limit(design, grids[0][i : i + 1] + share * np.diff(grids[0])[i]))
    return tuple(limits)


def _finer(name: str, least: float, most: float, steps: int) -> np.ndarray:
    if name == "k":
        return np.arange(int(least), int(most) + 1)
    grid = np.linspace(least, most, steps)
    return np.unique(grid.round().astype(int)) if name == "budget" else grid
