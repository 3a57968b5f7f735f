"""Program 4.1 on edges and on triangles, at one budget."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explorer.core import Progress, progress_between
from explorer.crowd.convex import Recovery, recover, wrong_entries
from explorer.crowd.guarantees import LambdaInterval, design_interval
from explorer.experiments import Scenario, Trial

MOST_ITEMS_FOR_CURVE = 600
_SCALES = np.array([0.1, 0.2, 0.35, 0.55, 0.8, 1.1, 1.6, 2.4, 3.8, 6])
_CURVES: dict[tuple[object, ...], pd.DataFrame] = {}


@dataclass(frozen=True, eq=False)
class Attempt:
    """One design's answers and guarantee. `recovery` and `wrong` (a mask) are None until it is solved."""

    trial: Trial
    interval: LambdaInterval
    recovery: Recovery | None = None
    wrong: np.ndarray | None = None

    @property
    def error(self) -> float:
        """The share of the entries of L that are wrong once rounded; NaN until solved."""
        return np.nan if self.wrong is None else float(self.wrong.mean())


@dataclass(frozen=True, eq=False)
class Recoveries:
    """The edge design and one triangle design, solved with the same λ and |R|; `result["E"]` is an Attempt."""

    scenario: Scenario
    lam: float
    region: float
    attempts: dict[str, Attempt]
    errors_by_lam: pd.DataFrame | None = None
    """A row for each λ and a column for each design, once `with_errors_by_lam` has measured them."""

    def __getitem__(self, design: str) -> Attempt:
        return self.attempts[design]

    @property
    def has_true_region(self) -> bool:
        """The printed conditions hold for no other |R|."""
        return bool(self.region == self.scenario.population.region)

    @property
    def conditions_apply(self) -> bool:
        """They are also stated only for the paper's answer models, with one p and one q."""
        return self.has_true_region and self.scenario.crowd.is_uniform

    @property
    def solved(self) -> dict[str, Recovery]:
        return {name: a.recovery for name, a in self.attempts.items() if a.recovery is not None}

    @property
    def is_partial(self) -> bool:
        return len(self.solved) < len(self.attempts)

    @property
    def headline(self) -> str:
        edges, triangles = self.attempts.values()
        if edges.recovery is None:
            return "Solving…"
        if triangles.recovery is None:
            return f"Edges get {error_text(edges.error)} of the entries wrong; solving for triangles…"
        if not edges.trial.design.count:
            return "With no budget nothing is asked, so there is nothing to recover from."
        text = f"Edges get {error_text(edges.error)} of the entries wrong, triangles {error_text(triangles.error)}"
        if edges.error == triangles.error == 0:
            text = "Both edges and triangles get every entry right"
        certified = edges.recovery.converged and triangles.recovery.converged
        return text + ("." if certified else " (not certified).")

    def to_frame(self) -> pd.DataFrame:
        """One row a design."""
        rows = []
        for name, attempt in self.attempts.items():
            design, interval = attempt.trial.design, attempt.interval
            row = {"design": name, "queries": design.count, "r": design.r, "expected_seen": design.seen}
            row |= {"p": design.p, "q": design.q, "lambda": self.lam, "region": self.region}
            ends = (interval.lowest, interval.highest) if self.conditions_apply else (np.nan, np.nan)
            row |= {"lowest_valid_lambda": ends[0], "highest_valid_lambda": ends[1]}
            row |= {
                "lambda_is_valid": self.conditions_apply and self.lam in interval,
                "wrong_entries": attempt.error,
            }
            if attempt.recovery is not None:
                row |= {
                    n: getattr(attempt.recovery, n) for n in ("objective", "gap", "converged", "iterations")
                }
            rows.append(row)
        return pd.DataFrame(rows)

    def convergence(self) -> pd.DataFrame:
        """One row for each check of the duality gap."""
        histories = {name: recovery.history for name, recovery in self.solved.items()}
        return pd.concat(histories, names=["design"]).reset_index("design").reset_index(drop=True)

    def _repr_html_(self) -> str:
        return f"<p><b>{self.headline}</b> (simulated)</p>{self.to_frame().round(4).to_html(index=False)}"


def error_text(share: float) -> str:
    """A share that is not zero never reads as zero."""
    return "none" if share == 0 else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def iter_recoveries(
    scenario: Scenario,
    designs: tuple[str, ...],
    lam_scale: float,
    region_scale: float,
    backend: str,
    seed: int,
    progress: Progress,
) -> Iterator[Recoveries]:
    """The answers first, then one more design solved each time.

    λ is `lam_scale` / √n, and |R| is `region_scale` times its true value.
    """
    population = scenario.population
    lam, region = lam_scale / population.n**0.5, min(region_scale * population.region, population.n**2)
    attempts = {}
    for name in designs:
        progress(0.0, "Simulating")
        trial = Trial.simulate(scenario, name, seed)
        attempts[name] = Attempt(trial, design_interval(population, trial.design))
    yield Recoveries(scenario, lam, region, attempts)
    for index, name in enumerate(designs):
        # No warm start: the numbers would depend on the way to these settings, and a link would not repeat them.
        recovery = recover(
            attempts[name].trial.adjacency.to_numpy(0),
            lam,
            region,
            backend=backend,
            progress=progress_between(progress, index / len(designs), (index + 1) / len(designs)),
        )
        wrong = wrong_entries(recovery.low_rank, scenario.truth)
        attempts = attempts | {name: replace(attempts[name], recovery=recovery, wrong=wrong)}
        yield Recoveries(scenario, lam, region, attempts)


def with_errors_by_lam(result: Recoveries, progress: Progress) -> Recoveries:
    """Solves the same answers roughly, across the range of λ. Curves are kept, as λ does not change them."""
    scenario, first = result.scenario, next(iter(result.attempts.values())).trial
    if scenario.population.n > MOST_ITEMS_FOR_CURVE:
        return result
    key = scenario, tuple(result.attempts), result.region, first.seed
    if (errors := _CURVES.get(key)) is None:
        errors = pd.DataFrame(
            index=_SCALES / scenario.population.n**0.5, columns=list(result.attempts), dtype=float
        )
        for name, attempt in result.attempts.items():
            matrix = attempt.trial.adjacency.to_numpy(0)
            for lam in errors.index:
                waiting = progress_between(progress, done := errors.notna().to_numpy().mean(), done)
                found = recover(matrix, lam, result.region, tol=0.01, max_iter=60, progress=waiting)
                errors.loc[lam, name] = wrong_entries(found.low_rank, scenario.truth).mean()
        if len(_CURVES) > 16:
            _CURVES.clear()
        _CURVES[key] = errors
    return replace(result, errors_by_lam=errors)
