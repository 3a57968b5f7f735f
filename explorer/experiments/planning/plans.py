"""A study's budget, the forecasts around it, and what to do."""

import math
from bisect import bisect_left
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
from explorer.data.answers import Answers
from explorer.data.random_streams import random_stream
from explorer.experiments.planning.crowd import Crowd
from explorer.experiments.planning.evolution import SHOWINGS, Behaviour, error_curve, normal_points
from explorer.experiments.planning.sessions import (
    CHECKS,
    FEES,
    LEAST_WAGE,
    PRACTICE,
    Pricing,
    Sessions,
    money,
)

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
    budget : the most that you can still spend, in dollars, fees included.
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
        """Work out what one query costs in a large study.

        Parameters
        ----------
        seconds : the time that a worker takes for it.

        Returns
        -------
        The price in dollars, with the fee and the query's share of the reading, practice and checks.
        """
        return Pricing(seconds, self.wage, self.fee).per_query


@dataclass(frozen=True)
class Choice:
    """What to buy: the `sessions` of people who answer one `design`, and whether their median forecast will do."""

    design: str
    sessions: Sessions
    reaches_target: bool

    @property
    def size(self) -> int:
        return SIZES[self.design]

    @property
    def queries(self) -> int:
        return self.sessions.queries

    @property
    def dollars(self) -> float:
        return self.sessions.total


def pricing(study: Study, crowd: Crowd, design: str) -> Pricing:
    size = SIZES[design]
    return Pricing(crowd.seconds(size), study.wage, study.fee, math.comb(study.n, size))


def _bought_already(study: Study, crowd: Crowd) -> Answers | None:
    """The pilot's answers about the study's items, which are its first n. Forecasts do not cover forced choices."""
    pilot = crowd.pilot
    return pilot and pilot.take((pilot.queries < study.n).all(axis=1) & ~pilot.is_forced)


def _head_start(study: Study, crowd: Crowd, size: int) -> tuple[float, float]:
    """How many queries of this size the pilot is worth, and the share of items that it never showed."""
    if not (answers := _bought_already(study, crowd)):
        return 0, 1
    signal = {
        each: each * gain * Behaviour.of(each, crowd.p, crowd.q, crowd.random_share).worth(study.k) + 1e-12
        for each, gain in zip(SIZES.values(), crowd.gains, strict=True)
    }
    # A larger query counts as one triangle.
    worth = np.where(answers.sizes == 2, signal[2], signal[3]) / signal[size]
    return float(worth.sum()), 1 - np.count_nonzero(answers.times_shown) / study.n


class _Design:
    """One kind of query in one study: what it costs, and what it achieves on top of the pilot."""

    def __init__(self, name: str, study: Study, crowd: Crowd, seed: int) -> None:
        self.name, self._study = name, study
        self.forecast = Forecast(crowd, study.n, study.k, SIZES[name], seed)
        self.pricing = pricing(study, crowd, name)
        self._answered, self._unseen = _head_start(study, crowd, SIZES[name])
        self.affordable = self.pricing.within(study.budget)
        needed = self._queries_needed()
        self.wanted = None if needed is None else Choice(name, self.pricing.cheapest(needed), True)
        if self.wanted and self.wanted.dollars <= study.budget and crowd.informative:
            self.choice = self.wanted
        else:
            self.choice = Choice(name, self.affordable, False)

    def with_pilot(self, queries: int) -> float:
        """The size of study that so many new queries amount to. Items that the pilot never showed gain nothing."""
        together = queries + self._answered
        return min(together, queries / self._unseen) if self._unseen else together

    def outcome(self, queries: int) -> ErrorQuantiles:
        return self.forecast.at(self.with_pilot(queries))

    def misplaced(self, queries: int) -> np.ndarray:
        return self.forecast.misplaced(self.with_pilot(queries))

    def _queries_needed(self) -> int | None:
        def reaches(queries: int) -> bool:
            return bool(np.median(self.misplaced(queries)) <= self._study.target)

        most = _MOST_SHOWINGS * self._study.n
        return bisect_left(range(most), True, key=reaches) if reaches(most) else None


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """The forecast for a study, and the advice that follows from it.

    Parameters
    ----------
    study, crowd : what was planned for.
    table : a row for each design and amount of `dollars`. It has the `queries` that they buy, the median share
        `misplaced` and the median `vi`. Columns ending in `_low` and `_high` give their 90% intervals.
    at_budget : the two rows of `table` that spend the whole budget.
    choice : the design to use, with its `queries`, their price in `dollars`, and the `sessions` to pay for.
        It is the cheapest whose median reaches the target or, failing that, the best use of the budget.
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
    designs, rows = {}, []
    for name, size in SIZES.items():
        progress((size - 2) / 4, f"Forecasting {name}")
        designs[name] = _Design(name, study, crowd, seed)
    offers = [design.wanted for design in designs.values() if design.wanted]
    wanted = min(offers, key=lambda offer: offer.dollars, default=None)
    amounts = _amounts(study.budget, wanted.dollars if wanted else study.budget)
    for name, design in designs.items():
        progress(SIZES[name] / 4, f"Forecasting {name}")
        for dollars in amounts:
            queries = design.pricing.within(dollars).queries
            outcome = asdict(design.outcome(queries))
            rows.append({"design": name, "dollars": dollars, "queries": queries, **outcome})
    table = pd.DataFrame(rows)
    at_budget = table[table.dollars == study.budget].reset_index(drop=True)

    if wanted and designs[wanted.design].choice.reaches_target:
        best = designs[wanted.design]
    else:
        best = min(
            designs.values(),
            key=lambda each: each.forecast.shares(each.with_pilot(each.affordable.queries)).mean(),
        )
    verdict = _verdict(study, crowd, best, wanted)
    if crowd.feature_error is not None and crowd.informative:
        verdict += " " + _saving(study, crowd, (wanted or best.choice).design, seed)
    notes = (*crowd.notes, *_notes(study, crowd, best.choice))
    choices = {name: design.choice for name, design in designs.items()}
    return Plan(study, crowd, table, at_budget, best.choice, verdict, notes, choices)


def _saving(study: Study, crowd: Crowd, design: str, seed: int) -> str:
    """What the target would cost without the items' features."""
    blind = _Design(design, study, replace(crowd, feature_error=None), seed).wanted
    cost = f"cost {money(blind.dollars)}" if blind else "be out of reach"
    return (
        f"This counts on the items' features, which alone should misplace about {crowd.feature_error:.0%}. Without "
        f"them the target would {cost}."
    )


def iter_plan(
    study: Study, crowd: Crowd, *, seed: int = 0, progress: Progress = no_progress
) -> Iterator[Plan]:
    """`plan` for callers that show results as they come. It is quick enough to come whole."""
    yield plan(study, crowd, seed=seed, progress=progress)


def _amounts(budget: float, needed: float) -> list[float]:
    """Up to twice the budget, finer where the curves fall, and on to the target if that is near."""
    steps = np.arange(1, _STEPS + 1) / _STEPS
    amounts = np.concatenate([2 * budget * steps, budget * steps**2, min(1.25 * needed, 5 * budget) * steps])
    rounded = {max(round(float(f"{amount:.2g}"), 2), 0.01) for amount in amounts}
    return sorted(rounded | {float(budget)})


def _verdict(study: Study, crowd: Crowd, design: _Design, wanted: Choice | None) -> str:
    choice = design.choice
    outcome, target = design.outcome(choice.queries), f"{study.target * 100:.3g}% misplaced"
    span = f"{outcome.misplaced_low:.0%} to {outcome.misplaced_high:.0%}"
    if not crowd.informative:
        return (
            f"The pilot shows too little structure for a forecast: {money(study.budget)} could leave anything from "
            f"{span} of the items misplaced. Run a denser pilot on fewer items first."
        )
    result = (
        f"about {round(outcome.misplaced * study.n):,} of {study.n:,} items misplaced "
        f"({outcome.misplaced:.0%}; 90% interval {span})"
    )
    if choice.reaches_target and not choice.queries:
        return f"No more answers are needed for {target}: expect {result}."
    if choice.reaches_target:
        chance = np.mean(design.misplaced(design.affordable.queries) <= study.target)
        return (
            f"The cheapest way to {target} is {_bought(choice)}: expect {result}. That is an even chance of "
            f"reaching the target; the whole budget makes it {'over 95%' if chance > 0.95 else f'{chance:.0%}'}."
        )
    if choice.queries:
        best = f"The budget's best use is {_bought(choice)}: expect {result}."
    else:
        best = f"{money(study.budget)} does not pay for one person."
    if wanted:
        return f"This budget cannot be expected to reach {target}, which takes {_bought(wanted)}. {best}"
    floor = design.forecast.at(_MOST_SHOWINGS * study.n).misplaced
    return (
        f"This crowd cannot be expected to reach {target} at any price: about {floor:.1%} of the items would stay "
        f"misplaced. {best}"
    )


def _notes(study: Study, crowd: Crowd, choice: Choice) -> Iterator[str]:
    if study.wage < LEAST_WAGE:
        yield f"Warning: ${study.wage:.2f} an hour is below Prolific's minimum of ${LEAST_WAGE:.0f}."
    pair, triangle = (100 * pricing(study, crowd, design).per_query for design in SIZES)
    yield (
        f"All prices include the fee of {study.fee:.1%} and each person's reading, {PRACTICE} practice questions and "
        f"{CHECKS} attention checks. In a large study a pair then costs {pair:.2f} cents ({crowd.pair_seconds:.1f} s) "
        f"and a triangle {triangle:.2f} cents ({crowd.triangle_seconds:.1f} s)."
    )
    if answers := _bought_already(study, crowd):
        yield (
            f"The forecast counts on {counted(len(answers), 'answer')} from the pilot. Prices and queries are "
            "what you buy on top of it."
        )
    if crowd.varied >= 0.5 and crowd.misleading >= 0.005:
        yield f"As in real studies, about {crowd.misleading:.0%} of the items are expected to mislead every worker."
    if choice.queries > math.comb(study.n, choice.size):
        yield (
            f"There are only {math.comb(study.n, choice.size):,} different {choice.design}, so some would repeat. "
            "A downloaded batch lists each once: give it to several people."
        )
    if choice.queries > MAX_ANSWERS:
        yield f"Cluster Explorer reads at most {MAX_ANSWERS:,} answers."
    if study.k > 10 or study.n < 20 * study.k:
        yield "Forecasts were not checked for more than 10 clusters, or for clusters of under 20 items."


def _bought(choice: Choice) -> str:
    return f"{counted(choice.queries, choice.design[:-1])} for {money(choice.dollars)}"
