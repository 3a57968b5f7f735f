"""A study's budget, the forecasts around it, and what to do."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from html import escape
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr, expit, logit
from scipy.stats import binom

from explorer.core import (
    MAX_ANSWERS,
    MAX_ITEMS,
    InputError,
    Progress,
    check_whole,
    counted,
    from_above,
    no_progress,
)
from explorer.data.random_streams import random_stream
from explorer.experiments.planning.crowd import Crowd
from explorer.experiments.planning.evolution import SHOWINGS, Behaviour, error_curve, normal_points
from explorer.experiments.planning.sessions import FEES, LEAST_WAGE

SIZES = {"pairs": 2, "triangles": 3}
_MOST_SHOWINGS = 100_000  # queries an item; beyond that, a target counts as out of reach
_STEPS = 20
_DRAWS = 1_000
_RUN_LOG_SD = 1.0  # the spread of log signal between runs, times √(items a cluster)
_MISLEADING_LOG_SD, _REPEAT_CORRELATION = 0.6, 0.1
_NO_STRUCTURE = 0.1  # the chance that a pilot showed no structure because there is none
_FEATURE_DOUBT = 0.5 * normal_points(5)  # in the log-odds of the features' own error
_QUANTILES = (0.5, 0.05, 0.95)


@dataclass(frozen=True)
class ErrorQuantiles:
    """The median and the 90% interval of the share misplaced, and the same of VI."""

    misplaced: float
    misplaced_low: float
    misplaced_high: float
    vi: float
    vi_low: float
    vi_high: float


class Forecast:
    """For random queries of one size. Each draw keeps its random numbers at every budget, so the curves are smooth."""

    def __init__(self, crowd: Crowd, n: int, k: int, size: int, seed: int = 0) -> None:
        self._n, self._k, self._size = n, k, size
        rng = random_stream(seed, "forecast")
        quality, floor = (rng.permutation(normal_points(_DRAWS)) for _ in range(2))
        varied, merged, no_structure, self._sampling_quantile, self._scatter_quantile = (
            (rng.permutation(_DRAWS) + 0.5) / _DRAWS for _ in range(5)
        )
        self._varied = varied < crowd.varied
        log_sd = math.hypot(crowd.doubts[size - 2], _RUN_LOG_SD * math.sqrt(k / n))
        self._gain = crowd.gains[size - 2] * np.exp(log_sd * quality)
        if size == 3:
            self._gain[self._varied] *= crowd.varied_triangles
        if not crowd.informative:
            self._gain[no_structure < _NO_STRUCTURE] = 1e-12
        self._floor = np.where(self._varied, crowd.misleading * np.exp(_MISLEADING_LOG_SD * floor), 0.0)
        self._floor += np.where(merged < crowd.merged[1], crowd.merged[0], 0.0)

        behaviour = Behaviour.of(size, crowd.p, crowd.q, crowd.random_share)
        shares, relative_signal = np.array(crowd.clusters or [(1.0, 1.0)]).T
        items = np.exp(crowd.spread * normal_points(7))
        varied_signal = np.outer(relative_signal, items / items.mean()).ravel()
        self._feature_level = rng.integers(len(_FEATURE_DOUBT), size=_DRAWS) * (
            crowd.feature_error is not None
        )
        errors: list[float | None] = [None]
        if crowd.feature_error is not None:
            errors = expit(logit(crowd.feature_error) + _FEATURE_DOUBT).tolist()
            self._floor = np.minimum(self._floor, np.array(errors)[self._feature_level])
        self._curves = [
            (
                error_curve(behaviour, k, shares, relative_signal, error),
                error_curve(behaviour, k, np.repeat(shares / 7, 7), varied_signal, error),
            )
            for error in errors
        ]
        # Even a clustering that knows nothing is matched to the classes in the best way.
        self._chance_error = 1 - max(1 / k, shares.max() if crowd.clusters else 0)
        self._matching_gain = min(math.sqrt(2 * math.log(k) / n), self._chance_error / 2)

    def shares(self, queries: float) -> np.ndarray:
        """Each draw's expected share misplaced."""
        repeats = max(queries * math.comb(self._size, 2) / math.comb(self._n, 2) - 1, 0)
        showings = self._gain * max(queries, 1e-9) * self._size / self._n
        at = np.log(showings / np.where(self._varied, 1 + _REPEAT_CORRELATION * repeats, 1))
        by_level = np.array(
            [[np.interp(at, np.log(SHOWINGS), curve) for curve in both] for both in self._curves]
        )
        error = by_level[self._feature_level, self._varied * 1, np.arange(_DRAWS)]
        error += np.minimum(self._floor, self._chance_error) * np.maximum(1 - error / self._chance_error, 0)
        return np.minimum(error, self._chance_error - self._scatter_quantile * self._matching_gain)

    def misplaced(self, queries: float) -> np.ndarray:
        """Each draw's share misplaced, with the sampling noise of a finite number of items."""
        shares = np.maximum(self.shares(queries), 1e-12)
        return np.minimum(binom.ppf(self._sampling_quantile, self._n, shares) / self._n, 1 - 1 / self._k)

    def at(self, queries: float) -> ErrorQuantiles:
        error, k = self.misplaced(queries), self._k
        # Misplaced items go anywhere if items are alike, but mostly to one neighbour if they vary.
        scatter = np.where(self._varied, self._scatter_quantile, 1 - 0.3 * self._scatter_quantile)
        vi = 2 * (entr(error) + entr(1 - error) + error * math.log(k - 1) * scatter)
        vi *= np.where(self._varied, 0.75 + 0.2 * self._scatter_quantile, 1)
        # With next to no signal the method may give one cluster.
        vi = np.where((error > 0.85 * self._chance_error) & (self._scatter_quantile < 0.3), math.log(k), vi)
        return ErrorQuantiles(*np.quantile(error, _QUANTILES).tolist(), *np.quantile(vi, _QUANTILES).tolist())


@dataclass(frozen=True)
class Study:
    """A study that is yet to be run: its size, its money and its aim.

    Parameters
    ----------
    n : the number of items.
    k : the number of clusters that you expect.
    budget : the most that you can spend, in dollars, fees included.
    wage : the workers' pay, in dollars an hour.
    fee : what the platform adds, as a share of the pay. Prolific's is 0.333 for academics, and 0.428 for companies.
    target : the share of misplaced items that you can accept: 0.1 is 10%.
    """

    n: int
    k: int
    budget: float
    wage: float = 12.0
    fee: float = FEES["academic"]
    target: float = 0.1

    def __post_init__(self) -> None:
        check_whole("The number of items", self.n, 3, MAX_ITEMS)
        check_whole("K", self.k, 2, self.n - 1)
        for name, value, least, most in (
            ("The budget", self.budget, 0.01, 1e9),
            ("The wage", self.wage, 0.01, 10_000),
            ("The fee, a share of the pay (0.2 is 20%),", self.fee, 0, 5),
            ("The target, a share of the items (0.05 is 5%),", self.target, 0, 1),
        ):
            if not isinstance(value, Real) or not least <= value <= most:
                raise InputError(f"{name} must be a number from {least:g} to {most:,.0f}, not {value}.")

    def price(self, seconds: float) -> float:
        """Work out what one query costs.

        Parameters
        ----------
        seconds : the time that a worker takes for it.

        Returns
        -------
        The price in dollars, with the fee.
        """
        return seconds / 3600 * self.wage * (1 + self.fee)


@dataclass(frozen=True)
class Choice:
    """The cheapest design whose median forecast reaches the target within the budget, or else the budget's best use."""

    design: str
    size: int
    queries: int
    dollars: float
    reaches_target: bool


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """The forecast for a study, and the advice that follows from it.

    Parameters
    ----------
    study, crowd : what was planned for.
    table : a row for each design and amount of `dollars`. It has the number of `queries`, the median share
        `misplaced` and the median `vi`. Columns ending in `_low` and `_high` give their 90% intervals.
    at_budget : the two rows of `table` that spend the whole budget.
    choice : the design to use, with its number of queries and its price. It is the cheapest whose median
        reaches the target or, failing that, the best use of the budget.
    verdict : that advice in words.
    notes : sentences on the assumptions and limits of the forecast.
    choices : for each design, the same choice among that design alone.
    """

    study: Study
    crowd: Crowd
    table: pd.DataFrame
    at_budget: pd.DataFrame
    choice: Choice
    verdict: str
    notes: tuple[str, ...]
    choices: Mapping[str, Choice] = field(default_factory=dict)

    def plot(self) -> Any:
        """Draw the forecast of misplaced items against money.

        Returns
        -------
        A HoloViews element.
        """
        return from_above("plots.results:plan_plot")(self)

    def to_frame(self) -> pd.DataFrame:
        """Lay the forecast out as a table.

        Returns
        -------
        `table`, rounded for reading.
        """
        return self.table.round(4).round({"dollars": 2})

    def __repr__(self) -> str:
        return f"<Plan: {self.verdict}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p><b>{escape(self.verdict)}</b></p>{self.at_budget.round(3).to_html(index=False)}{notes}"


def plan(study: Study, crowd: Crowd, *, seed: int = 0, progress: Progress = no_progress) -> Plan:
    """Forecast the accuracy that money buys with random pairs and with random triangles, and choose between them.

    Parameters
    ----------
    study : the number of items and clusters, the budget and the target.
    crowd : how good and how fast the workers are.
    seed : fixes the random draws.
    progress : called now and then with the share done and a message.

    Returns
    -------
    The forecast. Read its `verdict` first.

    Examples
    --------
    >>> plan(Study(n=500, k=3, budget=500), Crowd.guess(0.9, 0.1, ideal=True)).choice.reaches_target
    True
    """
    forecasts, prices, needed, rows = {}, {}, {}, []
    for design, size in SIZES.items():
        progress((size - 2) / 4, f"Forecasting {design}")
        forecasts[design] = Forecast(crowd, study.n, study.k, size, seed)
        prices[design] = study.price(crowd.seconds(size))
        needed[design] = _queries_needed(forecasts[design], study)
    costs = {design: count * prices[design] for design, count in needed.items() if count is not None}
    amounts = _amounts(study.budget, min(costs.values(), default=study.budget))
    for design, size in SIZES.items():
        progress(size / 4, f"Forecasting {design}")
        for dollars in amounts:
            queries = int(round(dollars / prices[design], 6))
            outcome = asdict(forecasts[design].at(queries))
            rows.append({"design": design, "dollars": dollars, "queries": queries, **outcome})
    table = pd.DataFrame(rows)
    at_budget = table[table.dollars == study.budget].reset_index(drop=True)

    cheapest = min(costs, key=costs.__getitem__, default=None)
    wanted = None
    if cheapest is not None:
        wanted = Choice(cheapest, SIZES[cheapest], needed[cheapest] or 0, costs[cheapest], True)
    bought, choices = dict(zip(at_budget.design, at_budget.queries.tolist(), strict=True)), {}
    for design, size in SIZES.items():
        reaches = costs.get(design, math.inf) <= study.budget and crowd.informative
        queries = (needed[design] or 0) if reaches else bought[design]
        choices[design] = Choice(design, size, queries, queries * prices[design], reaches)
    if wanted and choices[wanted.design].reaches_target:
        choice = wanted
    else:
        choice = choices[min(SIZES, key=lambda design: forecasts[design].shares(bought[design]).mean())]
    verdict = _verdict(study, crowd, choice, wanted, forecasts[choice.design], prices[choice.design])
    if crowd.feature_error is not None and crowd.informative:
        verdict += " " + _saving(study, crowd, wanted or choice, seed)
    return Plan(
        study,
        crowd,
        table,
        at_budget,
        choice,
        verdict,
        (*crowd.notes, *_notes(study, crowd, choice)),
        choices,
    )


def _saving(study: Study, crowd: Crowd, choice: Choice, seed: int) -> str:
    """What the target would cost without the items' features."""
    blind = Forecast(replace(crowd, feature_error=None), study.n, study.k, choice.size, seed)
    queries = _queries_needed(blind, study)
    cost = (
        "be out of reach"
        if queries is None
        else f"cost {_money(queries * study.price(crowd.seconds(choice.size)))}"
    )
    return (
        f"This counts on the items' features, which alone should misplace about {crowd.feature_error:.0%}. Without "
        f"them the target would {cost}."
    )


def iter_plan(
    study: Study, crowd: Crowd, *, seed: int = 0, progress: Progress = no_progress
) -> Iterator[Plan]:
    """`plan` for callers that show results as they come. It is quick enough to come whole."""
    yield plan(study, crowd, seed=seed, progress=progress)


def _queries_needed(forecast: Forecast, study: Study) -> int | None:
    def reaches(queries: int) -> bool:
        return bool(np.median(forecast.misplaced(queries)) <= study.target)

    low, high = 0, _MOST_SHOWINGS * study.n
    if not reaches(high):
        return None
    while high - low > max(1, high // 500):
        middle = max(low + 1, round(math.sqrt(max(low, 1) * high)))
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def _amounts(budget: float, needed: float) -> list[float]:
    """Up to twice the budget, finer where the curves fall, and on to the target if that is near."""
    steps = np.arange(1, _STEPS + 1) / _STEPS
    amounts = np.concatenate([2 * budget * steps, budget * steps**2, min(1.25 * needed, 5 * budget) * steps])
    rounded = {max(round(float(f"{amount:.2g}"), 2), 0.01) for amount in amounts}
    return sorted(rounded | {float(budget)})


def _verdict(
    study: Study, crowd: Crowd, choice: Choice, wanted: Choice | None, forecast: Forecast, price: float
) -> str:
    outcome, target = forecast.at(choice.queries), f"{study.target * 100:.3g}% misplaced"
    span = f"{outcome.misplaced_low:.0%} to {outcome.misplaced_high:.0%}"
    if not crowd.informative:
        return (
            f"The pilot shows too little structure for a forecast: {_money(study.budget)} could leave anything from "
            f"{span} of the items misplaced. Run a denser pilot on fewer items first."
        )
    if not choice.queries:
        return f"This budget cannot reach {target}: {_money(study.budget)} does not pay for one query."
    result = (
        f"about {round(outcome.misplaced * study.n):,} of {study.n:,} items misplaced "
        f"({outcome.misplaced:.0%}; 90% interval {span})"
    )
    if choice.reaches_target:
        chance = np.mean(forecast.misplaced(study.budget / price) <= study.target)
        return (
            f"The cheapest way to {target} is {_bought(choice)}: expect {result}. That is an even chance of "
            f"reaching the target; the whole budget makes it {'over 95%' if chance > 0.95 else f'{chance:.0%}'}."
        )
    best = f"The budget's best use is {_bought(choice)}: expect {result}."
    if wanted:
        return (
            f"This budget cannot be expected to reach {target}, which takes about {_bought(wanted)}. {best}"
        )
    floor = forecast.at(_MOST_SHOWINGS * study.n).misplaced
    return (
        f"This crowd cannot be expected to reach {target} at any price: about {floor:.1%} of the items would stay "
        f"misplaced. {best}"
    )


def _notes(study: Study, crowd: Crowd, choice: Choice) -> Iterator[str]:
    if study.wage < LEAST_WAGE:
        yield f"Warning: ${study.wage:.2f} an hour is below Prolific's minimum of ${LEAST_WAGE:.0f}."
    yield (
        f"A pair costs {study.price(crowd.pair_seconds) * 100:.2f} cents ({crowd.pair_seconds:.1f} s) and a triangle "
        f"{study.price(crowd.triangle_seconds) * 100:.2f} cents ({crowd.triangle_seconds:.1f} s), "
        f"with the fee of {study.fee:.1%}. Reading, practice and checks come on top."
    )
    if crowd.varied >= 0.5 and crowd.misleading >= 0.005:
        yield f"As in real studies, about {crowd.misleading:.0%} of the items are expected to mislead every worker."
    if choice.queries > math.comb(study.n, choice.size):
        yield f"There are only {math.comb(study.n, choice.size):,} different {choice.design}, so some would repeat."
    if choice.queries > MAX_ANSWERS:
        yield f"Cluster Explorer reads at most {MAX_ANSWERS:,} answers."
    if study.k > 10 or study.n < 20 * study.k:
        yield "Forecasts were not checked for more than 10 clusters, or for clusters of under 20 items."


def _bought(choice: Choice) -> str:
    return f"{counted(choice.queries, choice.design[:-1])} for {_money(choice.dollars)}"


def _money(dollars: float) -> str:
    return f"${dollars:,.0f}" if dollars >= 20 else f"${dollars:.2f}"
