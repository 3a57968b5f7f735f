"""Simulated studies over a grid of settings: the one function behind the page, the command and notebooks."""

import math
import pickle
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
from explorer.data.own_methods import Method, check_method, method_names
from explorer.experiments.adaptive import SWEEP_DESIGNS
from explorer.experiments.measures import METRICS, SWEEP_METHODS, Row, measure
from explorer.experiments.pool import run_tasks, with_its_code
from explorer.experiments.scenario import DENSITIES, Scenario, replaced_settings

SETTINGS: dict[str, Any] = {
    field.name: type(field.default) for field in fields(Scenario) if field.default is not None
} | {"budget": int}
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
    methods : those of `explorer.crowd.cluster`, your own functions among them, which are told K; or an
        oracle: "genie", told the model and every other item's cluster, or "recovery", Program 4.1 with
        λ = 1/√n and the true |R|.
    repeats, seed : repeat i is simulated with the seed `seed + i`, at every point.
    zeta_follows_p : set ζ = 1 − p at every point, as the paper does for the one-coin model.
    equal_sizes : lower n to a multiple of K, as in the paper's Figure 5.
    """

    scenario: Scenario
    vary: Mapping[str, Sequence[Any]]
    designs: Sequence[str] = DESIGNS
    methods: Sequence[Method] = ("spectral",)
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
        designs = (check_choice("A design", d, SWEEP_DESIGNS) for d in _distinct("designs", self.designs))
        methods = (check_method("A method", m, SWEEP_METHODS) for m in _distinct("methods", self.methods))
        object.__setattr__(self, "designs", tuple(designs))
        object.__setattr__(self, "methods", tuple(methods))
        check_whole("The number of repeats", self.repeats, 1)
        check_seed(self.seed)
        if idle := sorted(vary.keys() & replaced_settings(self.scenario)):
            raise InputError(f"{idle[0]} has no effect beside the scenario's own sizes or matrices.")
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

    @property
    def method_names(self) -> list[str]:
        """What the table calls the methods."""
        return method_names(self.methods)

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
        A method may be your own `function(answers, k)`, as for `cluster`.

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
    methods = {
        name: with_its_code(method) if callable(method) and jobs != 1 else method
        for name, method in zip(sweep.method_names, sweep.methods, strict=True)
    }
    # Every task carries this, so it has neither cached arrays nor functions.
    bare = replace(sweep, scenario=replace(sweep.scenario), methods=Sweep.methods)
    tasks = (
        partial(_run_cell, bare, methods, index, point, design, repeat)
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
    sweep: Sweep,
    methods: dict[str, Method | bytes],
    index: int,
    point: dict[str, Any],
    design: str,
    repeat: int,
    progress: Progress,
) -> dict[tuple[int, int, int], Row]:
    """The rows of one simulation, by their place in the table."""
    seed = (sweep.seed + repeat) % (MAX_SEED + 1)
    unpickled = [pickle.loads(method) if isinstance(method, bytes) else method for method in methods.values()]
    try:
        scenario = sweep.scenario_at(point)
    except InputError as error:
        measured: list[Row] = [{"problem": str(error)} for _ in methods]
    else:
        measured = measure(scenario, design, unpickled, seed, progress)
    return {
        (index, place, repeat): {**point, "design": design, "method": method, "repeat": repeat}
        | {name: row.get(name, math.nan) for name in ("queries", *METRICS)}
        | {"problem": row.get("problem", "")}
        for place, (method, row) in enumerate(zip(methods, measured, strict=True))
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
