"""A sweep as it grows: its means, its winners and its headline."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.limits import Limit, detectability_limits
from explorer.analysis.winners import SYMBOLS, verdict, winners
from explorer.core import InputError, Progress, counted
from explorer.crowd.methods import CROWD_METHODS, DEFAULT_METHOD
from explorer.experiments import summarise_sweep
from explorer.experiments.adaptive import ADAPTIVE, BATCHES
from explorer.experiments.sweeps import Sweep, iter_sweep

METRIC_NAMES = {"vi": "VI", "ari": "ARI", "recovery_error": "Recovery error"}
ORACLE_LABELS = {"genie": "Genie (oracle)", "recovery": "Program 4.1, true |R| (oracle)"}

_ORACLES_COST_AS = {"genie": "spectral", "recovery": "convex"}
_MOST_QUICK_ANSWERS = 4e6
_OVERHEAD_IN_ANSWERS = 10_000
_SECONDS_BETWEEN_LONG_RESULTS = 1.0


@dataclass(frozen=True, eq=False)
class Curves:
    """A sweep so far. `table` has a row a run, `summary` a row a point, and `winners` a row a phase diagram's cell."""

    sweep: Sweep
    x: str
    y: str | None
    metric: str
    title: str
    table: pd.DataFrame
    summary: pd.DataFrame
    winners: pd.DataFrame | None
    limits: tuple[Limit, ...]
    headline: str

    @property
    def facets(self) -> list[str]:
        return [name for name in self.sweep.vary if name not in (self.x, self.y)]

    @property
    def shortfall(self) -> str:
        """How much of an unfinished sweep there is; empty for a whole one."""
        done, planned = len(self.table) // len(self.sweep.methods), self.sweep.simulations
        return f"{done:,} of {planned:,} simulations" if done < planned else ""

    @property
    def caption(self) -> str:
        """How the figure was made, and how to read it."""
        sweep = self.sweep
        methods = ", ".join(map(method_label, sweep.method_names))
        text = f"{len(self.table) // len(sweep.methods):,} of {sweep.simulations:,} simulations; {methods}. "
        text += f"A design wins where Welch's test at 95% puts its {METRIC_NAMES[self.metric]} ahead. "
        text += "Beyond its limit, expect only chance." if self.y else "Bands are 95% intervals of the mean."
        return text + (" One-coin has ζ = 1 − p." if sweep.zeta_follows_p else "")

    @property
    def notes(self) -> list[str]:
        problems = self.table["problem"].fillna("")
        return [
            f"{counted(n, 'run')} had a problem: {why}"
            for why, n in problems[problems != ""].value_counts().items()
        ][:3]

    def to_frame(self) -> pd.DataFrame:
        """One row a run."""
        return self.table.copy()

    def _repr_html_(self) -> str:
        table = self.summary.to_html(index=False, max_rows=12, float_format="{:z.3f}".format)
        return f"<p><b>{self.headline}</b> (simulated)</p>{table}"


def method_label(method: str) -> str:
    """The name on menus and legends of anything that a sweep can score."""
    return CROWD_METHODS[method].label if method in CROWD_METHODS else ORACLE_LABELS.get(method, method)


def axis_values(name: str, ends: tuple[float, float], points: int, n_items: int) -> list[Any]:
    """Evenly spaced values of a setting; fewer than `points` where it takes only whole numbers."""
    pairs = math.comb(n_items, 2)
    least, most = np.sort(ends).clip(max=pairs if name == "budget" else np.inf)
    values = np.linspace(least, most, points)
    values = np.unique(values.round().astype(int) if name in ("k", "budget") else values.round(4))
    if len(values) < 2:
        hint = f" {n_items} items have {pairs:,} pairs." if name == "budget" else ""
        raise InputError(f"The range of {SYMBOLS[name]} needs two different ends.{hint}")
    return values.tolist()


def is_quick(sweep: Sweep) -> bool:
    """Whether it takes seconds on one thread, judged by the answers that it simulates and clusters."""
    pairs = sweep.scenario.population.n_pairs
    budgets = sweep.vary.get("budget", [r * pairs for r in sweep.vary.get("r", [sweep.scenario.r])])
    # Nothing is known of what a user's function costs.
    like = (_ORACLES_COST_AS.get(m, m) if isinstance(m, str) else "spectral" for m in sweep.methods)
    scoring = sum(CROWD_METHODS[method].cost for method in like)
    adaptive_share = np.mean([design in ADAPTIVE for design in sweep.designs])
    choosing = adaptive_share * BATCHES * CROWD_METHODS[DEFAULT_METHOD].cost
    runs = sweep.simulations * (scoring + choosing)
    return bool(runs * (np.mean(budgets) + _OVERHEAD_IN_ANSWERS) <= _MOST_QUICK_ANSWERS)


def iter_curves(
    sweep: Sweep,
    x: str,
    y: str | None,
    metric: str,
    title: str,
    finished: dict[object, pd.DataFrame],
    progress: Progress,
    turn: Callable[[Progress], AbstractContextManager[None]] = lambda progress: nullcontext(),
) -> Iterator[Curves]:
    """Ever more complete Curves. Only a figure of the paper has a `title`, and it is drawn without limits.

    `finished` keeps the last whole table, so that another measure of the same runs costs nothing. The
    simulations, if any are needed, run inside `turn`.
    """
    key = repr(sweep), sweep.methods  # a function is told from its namesake by identity
    table, quick, limits = finished.get(key), is_quick(sweep), None
    describe = partial(_describe, sweep, x, y, metric, title)
    if table is None:
        tables = iter_sweep(sweep, jobs=1 if quick else None, progress=progress)
        with turn(progress), closing(tables):
            due = 0.0
            for table in tables:
                if time.monotonic() >= due:
                    yield describe(table, limits or ())
                    limits = detectability_limits(sweep, progress) if limits is None and not title else limits
                    due = time.monotonic() + (0 if quick else _SECONDS_BETWEEN_LONG_RESULTS)
        assert table is not None
        finished.clear()
        finished[key] = table
    if table[metric].isna().all():
        raise InputError(f"No run gave a result. {table['problem'].iloc[0]}")
    yield describe(table, () if title else limits or detectability_limits(sweep, progress))


def _describe(
    sweep: Sweep,
    x: str,
    y: str | None,
    metric: str,
    title: str,
    table: pd.DataFrame,
    limits: tuple[Limit, ...],
) -> Curves:
    first = table[table["method"] == sweep.method_names[0]]
    cells = winners(first, [x, y], metric) if y else None
    headline = verdict(first, list(sweep.vary), metric)
    if headline and len(first) < sweep.simulations:
        headline = f"So far, {headline[0].lower()}{headline[1:]}"
    fallback = f"{METRIC_NAMES[metric]} against {SYMBOLS[x]}."
    summary = summarise_sweep(table, metric)
    return Curves(sweep, x, y, metric, title, table, summary, cells, limits, headline or fallback)
