"""Simulated studies over a grid of settings: the one function behind the page, the command and notebooks."""

import math
import time
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explorer.core import MAX_SEED, InputError, Progress, check_choice, check_seed, check_whole, no_progress
from explorer.crowd.answer_models import MODELS
from explorer.crowd.designs import COST_RULES, DESIGNS
from explorer.experiments.adaptive import SWEEP_DESIGNS
from explorer.experiments.measures import METRICS, SWEEP_METHODS, Row, measure
from explorer.experiments.pool import run_tasks
from explorer.experiments.scenario import DENSITIES, Scenario

SETTINGS: dict[str, Any] = {field.name: field.type for field in fields(Scenario)} | {"budget": int}
"""What a sweep can vary, and its type. The budget is counted in edge queries."""

MAX_SIMULATIONS = 1_000_000
_CHOICES = {"model": MODELS, "densities": DENSITIES, "cost": COST_RULES}
_SECONDS_BETWEEN_TABLES = 0.25


@dataclass(frozen=True)
class Sweep:
    """A scenario at every combination of the values in `vary`, under each design and method.

    Parameters
    ----------
    vary : values for fields of `Scenario`, or for "budget" in edge queries.
    designs : "E", "T_E" and "T_B" ask at random. "E_A" and "T_A" ask as many queries as E and T_B, half at
        random and the rest in four batches from `explorer.crowd.next_queries`.
    methods : those of `explorer.crowd.cluster`, which are told K, or an oracle: "genie", told the model
        and every other item's cluster, or "recovery", Program 4.1 with λ = 1/√n and the true |R|.
    repeats, seed : repeat i is simulated with the seed `seed + i`, at every point.
    zeta_follows_p : set ζ = 1 − p at every point, as the paper does for the one-coin model.
    equal_sizes : lower n to a multiple of K, as in the paper's Figure 5.
    """

    scenario: Scenario
    vary: Mapping[str, Sequence[Any]]
    designs: Sequence[str] = DESIGNS
    methods: Sequence[str] = ("spectral",)
    repeats: int = 5
    seed: int = 0
    zeta_follows_p: bool = False
    equal_sizes: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.vary, Mapping) or not self.vary:
            raise InputError("Name at least one setting to vary, with its values.")
        vary = {
            check_choice("A setting to vary", name, SETTINGS): _distinct(
                name, (checked_setting(name, value) for value in _distinct(name, values))
            )
            for name, values in self.vary.items()
        }
        object.__setattr__(self, "vary", vary)
        for name, choices in (("design", SWEEP_DESIGNS), ("method", SWEEP_METHODS)):
            chosen = _distinct(f"{name}s", getattr(self, f"{name}s"))
            object.__setattr__(self, f"{name}s", tuple(check_choice(f"A {name}", c, choices) for c in chosen))
        check_whole("The number of repeats", self.repeats, 1)
        check_seed(self.seed)
        if "budget" in vary and "r" in vary:
            raise InputError("The budget and r are the same thing in different units: vary only one.")
        if self.zeta_follows_p and "zeta" in vary:
            raise InputError("zeta cannot be varied while it follows p.")
        if self.simulations > MAX_SIMULATIONS:
            raise InputError(
                f"This sweep has {self.simulations:,} simulations; the limit is {MAX_SIMULATIONS:,}."
            )

    @property
    def simulations(self) -> int:
        return math.prod(map(len, self.vary.values())) * len(self.designs) * self.repeats

    def points(self) -> list[dict[str, Any]]:
        return [dict(zip(self.vary, values, strict=True)) for values in product(*self.vary.values())]

    def scenario_at(self, point: Mapping[str, Any]) -> Scenario:
        scenario = replace(self.scenario, **{name: point[name] for name in point if name != "budget"})
        if self.zeta_follows_p:
            scenario = replace(scenario, zeta=round(1 - scenario.p, 12))
        if self.equal_sizes:
            spare = (scenario.n - scenario.outliers) % check_whole("K", scenario.k, 1)
            scenario = replace(scenario, n=scenario.n - spare)
        if "budget" in point:
            pairs = scenario.population.n_pairs
            scenario = replace(scenario, r=check_whole("The budget", point["budget"], 0, pairs) / pairs)
        return scenario


def checked_setting(name: str, value: Any) -> Any:
    """The value in the setting's own type."""
    kind = SETTINGS[name]
    if kind is str:
        return check_choice(name, str(value), _CHOICES[name])
    if not isinstance(value, Real) or not math.isfinite(value) or (kind is int and float(value) % 1):
        raise InputError(f"{name} takes {'whole ' if kind is int else ''}numbers, not {value}.")
    return kind(value)


def sweep(
    scenario: Scenario,
    vary: Mapping[str, Sequence[Any]],
    *,
    jobs: int | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> pd.DataFrame:
    """Simulate, cluster and score a scenario at every combination of some settings.

    Parameters
    ----------
    scenario : the settings that stay fixed.
    vary : the values to try, by the name of a field of `Scenario`, or "budget" for a number of pairs.
    jobs : the number of processes; 1 stays in this one. `joblib.parallel_config` can choose another backend,
        such as Dask. Neither changes the result.
    progress : called now and then with the share done and a message.
    **options : `designs` (by default "E", "T_E" and "T_B"), `methods` ("spectral"), `repeats` (5), `seed` (0),
        `zeta_follows_p` and `equal_sizes`. `explorer.experiments.sweeps.Sweep` describes them.

    Returns
    -------
    A table with a row for each point, design, method and repeat, and a column for each score. Where the model
    is undefined, the scores are NaN and the column `problem` says why.

    Examples
    --------
    >>> len(sweep(Scenario(n=60), {"p": [0.7, 0.9]}, repeats=2, jobs=1))
    12
    """
    return run_sweep(Sweep(scenario, vary, **options), jobs=jobs, progress=progress)


def run_sweep(sweep: Sweep, *, jobs: int | None = None, progress: Progress = no_progress) -> pd.DataFrame:
    return next(_tables(sweep, jobs, progress, growing=False))


def iter_sweep(
    sweep: Sweep, *, jobs: int | None = None, progress: Progress = no_progress
) -> Generator[pd.DataFrame, None, None]:
    """The table so far, a few times a second: the first repeat of every point first, and complete at last."""
    return _tables(sweep, jobs, progress, growing=True)


def summarise_sweep(table: pd.DataFrame, metric: str = "vi") -> pd.DataFrame:
    """Average one score of a sweep over its repeats.

    Parameters
    ----------
    table : what `sweep` returned.
    metric : "vi", "ari", "misplaced", "edge_error" or "recovery_error".

    Returns
    -------
    A row for each point, design and method, with the `mean` and its 95% t interval from `low` to `high`.
    `repeats` counts the runs that gave a number. With only one, the interval is NaN.
    """
    least, most = METRICS[check_choice("The metric", metric, METRICS)]
    keys = [*(name for name in table.columns if name in SETTINGS), "design", "method"]
    groups = table.groupby(keys, sort=False)[metric]
    mean, repeats = groups.mean(), groups.count()
    margin = groups.sem() * stdtrit(np.maximum(repeats - 1, 1), 0.975)
    low, high = (mean - margin).clip(least, most), (mean + margin).clip(least, most)
    return pd.DataFrame({"mean": mean, "low": low, "high": high, "repeats": repeats}).reset_index()


def _tables(
    sweep: Sweep, jobs: int | None, progress: Progress, growing: bool
) -> Generator[pd.DataFrame, None, None]:
    cells, total = list(product(sweep.points(), sweep.designs)), sweep.simulations
    bare = replace(sweep, scenario=replace(sweep.scenario))  # without cached arrays: every task carries it
    tasks = (
        partial(_run_cell, bare, index, point, design, repeat)
        for repeat in range(sweep.repeats)
        for index, (point, design) in enumerate(cells)
    )
    rows: dict[tuple[int, int, int], Row] = {}

    def report() -> None:
        done = len(rows) // len(sweep.methods)
        progress(done / total, f"Simulated {done:,} of {total:,}")

    shown, due = 0, 0.0
    report()
    with closing(run_tasks(tasks, jobs, report)) as results:
        for result in results:
            rows |= result or {}
            report()
            if growing and shown < len(rows) < total * len(sweep.methods) and time.monotonic() >= due:
                started = time.monotonic()
                table, shown = _table(rows), len(rows)
                due = started + max(_SECONDS_BETWEEN_TABLES, 10 * (time.monotonic() - started))
                yield table
    yield _table(rows)


def _run_cell(
    sweep: Sweep, index: int, point: dict[str, Any], design: str, repeat: int, progress: Progress
) -> dict[tuple[int, int, int], Row]:
    """The rows of one simulation, by their place in the table."""
    seed = (sweep.seed + repeat) % (MAX_SEED + 1)
    try:
        measured = measure(sweep.scenario_at(point), design, sweep.methods, seed, progress)
    except InputError as error:
        measured = [{"problem": str(error)} for _ in sweep.methods]
    return {
        (index, place, repeat): {**point, "design": design, "method": method, "repeat": repeat}
        | {name: row.get(name, math.nan) for name in ("queries", *METRICS)}
        | {"problem": row.get("problem", "")}
        for place, (method, row) in enumerate(zip(sweep.methods, measured, strict=True))
    }


def _table(rows: dict[tuple[int, int, int], Row]) -> pd.DataFrame:
    return pd.DataFrame([rows[place] for place in sorted(rows)])


def _distinct(name: str, values: Iterable[Any]) -> tuple[Any, ...]:
    try:
        distinct = () if isinstance(values, str) else tuple(dict.fromkeys(values))
    except TypeError:
        distinct = ()
    if not distinct:
        raise InputError(f"{name} needs a list of one or more values.")
    return distinct
