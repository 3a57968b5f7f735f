"""The two papers' claims, each judged on the numbers of a run.

A claim about the size of an effect holds in a case if we find at least half of what the paper reports.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd
from scipy.stats import binom

from explorer.analysis.misleading_seeds import MisleadingSeeds
from explorer.core import counted
from explorer.crowd.methods import CROWD_METHODS
from explorer.experiments import printed
from explorer.experiments.figures import against_edges
from explorer.perception.method_table import TABLE_1

_EQUAL = {"T_B": "at the same cost", "T_E": "from as many pairs"}
_SHARE_OF_EFFECT = 0.5
_FEWEST_POOR = 5  # a fall from 5 to none is the smallest that a sign test finds at 95%


class Verdict(Enum):
    HOLDS = "Holds"
    IN_PART = "In part"
    FAILS = "Does not hold"
    OPEN = "Cannot tell"

    @classmethod
    def of(cls, cases: Iterable[bool]) -> "Verdict":
        """From whether the claim held in each case that could tell: in all, in at least half, or in fewer."""
        held = list(cases)
        if not held:
            return cls.OPEN
        if all(held):
            return cls.HOLDS
        return cls.IN_PART if 2 * sum(held) >= len(held) else cls.FAILS


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: Verdict
    evidence: str


def of_confusion(cells: pd.DataFrame) -> list[Claim]:
    """Takes the table of `confusion_beside_printed`."""
    agree = np.isclose(cells["paper"], cells["ours"])
    evidence = f"{agree.sum()} of {len(cells)} cells agree."
    for cell in cells[~agree].to_dict("records"):
        evidence += (
            f" Pr({cell['answer']} | {cell['truth']}) is misprinted: its formula gives {cell['paper']:.4f}, and "
            f"the column sums to 1 only with {cell['ours']:.4f}."
        )
    return [Claim("The formulas follow from the model", Verdict.of(agree), evidence)]


def of_sweep(runs: pd.DataFrame, metric: str) -> list[Claim]:
    points, claims = against_edges(runs, metric), []
    for design, equal in _EQUAL.items():
        own = points[points["design"] == design]
        better, worse = (own["gain"] > own["margin"]).sum(), (own["gain"] < -own["margin"]).sum()
        evidence = (
            f"Of {counted(len(own), 'point')}, {design} is better than E at {better}, worse at {worse}, and not "
            f"clearly different at {len(own) - better - worse}."
        )
        # Each point is tested alone at 95%, so some get a verdict where the designs do not differ at all.
        by_chance = better + worse <= binom.ppf(0.95, len(own), 0.05)
        verdict = Verdict.OPEN if by_chance else Verdict.of([True] * better + [False] * worse)
        claims.append(Claim(f"Simulated triangles beat edges {equal}", verdict, evidence))
    return claims


def of_answers(table: pd.DataFrame) -> list[Claim]:
    """Takes Table 3, indexed by data and design."""
    both = table, printed.ANSWERS.loc[table.index]
    ours, theirs = (
        errors[list(_EQUAL)].rsub(errors["E"], axis=0).to_numpy(float).ravel() * 100
        for errors in (each["error"].unstack() for each in both)
    )
    more, printed_more = (
        pairs["T_B"] / pairs["E"] for pairs in (each["distinct_pairs"].unstack() for each in both)
    )
    return [
        Claim(
            "Real triangles give far fewer wrong pairs",
            Verdict.of(ours >= _SHARE_OF_EFFECT * theirs),
            f"The share of wrong pairs falls by {_span(ours, 'z.1f')} percentage points; in the paper by "
            f"{_span(theirs, '.1f')}.",
        ),
        Claim(
            "Real triangles reveal more pairs in the same time",
            Verdict.of(more - 1 >= _SHARE_OF_EFFECT * (printed_more - 1)),
            f"They reveal {_span(more, '.1f')} times as many; in the paper {_span(printed_more, '.1f')} times.",
        ),
    ]


def of_real_scores(table: pd.DataFrame) -> list[Claim]:
    """Takes Table 4 or 5. A gain counts if it exceeds the two spreads, joined as independent errors."""
    rows = table[(table["k"] == "estimated") & table["method"].isin(printed.CROWD_METHODS)]
    vi, spread = (rows.pivot(index="method", columns="design", values=name) for name in ("vi", "vi_sd"))
    claims = []
    for design, equal in _EQUAL.items():
        gain, noise = vi["E"] - vi[design], (spread["E"] ** 2 + spread[design] ** 2).fillna(0) ** 0.5
        outcomes = {"lower": gain > noise, "higher": gain < -noise, "about the same": gain.abs() <= noise}
        parts = (
            f"{outcome} with {', '.join(CROWD_METHODS[method].label for method in vi.index[chosen])}"
            for outcome, chosen in outcomes.items()
            if chosen.any()
        )
        evidence = f"Against E, the VI of {design} is {'; '.join(parts)}."
        claims.append(
            Claim(f"Real triangles give better clusters {equal}", Verdict.of(gain > noise), evidence)
        )
    return claims


def of_misleading_seeds(misled: MisleadingSeeds, fair: MisleadingSeeds) -> list[Claim]:
    plain, _, lpe, npe, trivial = misled.scores["f"]
    well_seeded = fair.scores["f"].iloc[0]
    return [
        Claim(
            "One-sided seeds mislead a seeded method",
            Verdict.of([plain < trivial < well_seeded]),
            f"OKM* scores F = {plain:.2f} from them, and {well_seeded:.2f} from representative ones. Putting "
            f"every item in both groups scores {trivial:.2f}.",
        ),
        Claim(
            "Perception vectors make up for such seeds",
            Verdict.of(f - plain >= _SHARE_OF_EFFECT * (well_seeded - plain) for f in (lpe, npe)),
            f"From the same seeds, F is {lpe:.2f} with LPE, and {npe:.2f} with NPE and its usual RBF kernel.",
        ),
    ]


def poor_scores(spread: pd.DataFrame, over: str) -> pd.DataFrame:
    """How many of Figure 3's scores are poor: a row a data set, and a column for OKM*, LPE and NPE."""
    rows = spread[spread["over"] == over].assign(poor=lambda table: table["f"] <= printed.POOR_F)
    counts = rows.pivot_table("poor", "data", "method", aggfunc="sum", sort=False)
    return counts[["okm*", *printed.FEWER_POOR[over]]]


def of_spread(spread: pd.DataFrame) -> list[Claim]:
    claims = []
    for over, falls in printed.FEWER_POOR.items():
        counts = poor_scores(spread, over)
        plain, lpe, npe = counts.sum()
        scored = ((spread["over"] == over) & (spread["method"] == "okm*")).sum()
        telling = counts[counts.max(axis=1) >= _FEWEST_POOR]
        cases = [
            held
            for method, fall in falls.items()
            for held in telling[method] <= (1 - _SHARE_OF_EFFECT * fall) * telling["okm*"]
        ]
        evidence = (
            f"Of {scored:,} {over}, F is at most {printed.POOR_F} for {plain} with OKM*, {lpe} with LPE and {npe} "
            f"with NPE. In the paper the number falls by {' and '.join(f'{f:.0%}' for f in falls.values())}."
        )
        claims.append(
            Claim(f"LPE and NPE leave far fewer {over} with a poor score", Verdict.of(cases), evidence)
        )
    return claims


def of_comparison(means: pd.DataFrame) -> list[Claim]:
    """Takes Table 1, with a row a method and columns (data, score)."""
    f = means.xs("f", axis=1, level=1).loc[list(TABLE_1)].to_numpy()
    lpe, npe = (f[row::3] / f[::3] - 1 for row in (1, 2))
    gains, (least, most) = np.append(lpe, npe), printed.NPE_GAIN
    return [
        Claim(
            f"NPE raises a baseline's F by {least:.0%} to {most:.0%}",
            Verdict.of((npe >= _SHARE_OF_EFFECT * least).ravel()),
            f"It changes F by {_span(npe, '+z.0%')}, and by {npe.mean():+z.0%} on average.",
        ),
        Claim(
            "LPE and NPE improve every baseline",
            Verdict.of(gains > 0),
            f"F rises in {(gains > 0).sum()} of {gains.size} cases; in the paper, in all 24.",
        ),
    ]


def _span(values: np.ndarray | pd.Series, spec: str) -> str:
    return " to ".join(dict.fromkeys(format(end, spec) for end in (values.min(), values.max())))
