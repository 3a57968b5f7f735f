"""Which design wins where in a sweep's table, and how to say so."""

from collections.abc import Sequence
from itertools import compress, groupby

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explorer.core import counted
from explorer.experiments.adaptive import ADAPTIVE

SYMBOLS = {"p": "p", "q": "q", "zeta": "ζ", "r": "r", "k": "K", "budget": "budget", "reveal": "reveal"}
"""The settings that the curves page can vary, as they are written."""
TIE, ALL_FAIL = "tie", "all fail"
SMALLEST_GAP = {"vi": 0.02, "ari": 0.01, "recovery_error": 0.001}
"""A difference in a metric that is too small to matter, however certain it is."""
CHANCE_ARI = 0.05
_CONTESTS = {
    ("T_A", ADAPTIVE["T_A"]): ("At equal budget", "adaptive triangles", "random ones"),
    ("E_A", ADAPTIVE["E_A"]): ("At equal budget", "adaptive edges", "random ones"),
    ("T_B", "E"): ("At equal budget", "triangles", "edges"),
    ("T_E", "E"): ("At equally many pairs", "triangles", "edges"),
    ("T_A", "E_A"): ("With adaptive queries", "triangles", "edges"),
}
"""The pairs of designs that a headline can be about, most telling first."""


def winners(table: pd.DataFrame, by: Sequence[str], metric: str = "vi") -> pd.DataFrame:
    """One row for each setting of the columns `by`: each design's mean, the `winner` and the `leaders`.

    The leaders are the designs that the best one does not beat, by Welch's test at 95% and by a gap that
    matters; there are none if all are at chance. The winner is their label: their names joined by " = ", "tie"
    if all lead, or "all fail". Settings with fewer than two repeats of some design are left out.
    """
    designs = list(table["design"].unique())
    groups = table.groupby([*by, "design"])
    mean, variance, count, ari = (
        values.unstack("design").reindex(columns=designs)
        for values in (
            groups[metric].mean(),
            groups[metric].var(),
            groups[metric].count(),
            groups["ari"].mean(),
        )
    )
    known = (count >= 2).all(axis=1).to_numpy()
    loss = mean[known].to_numpy(float) * (-1 if metric == "ari" else 1)
    if not loss.size:
        return pd.DataFrame(columns=[*by, *designs, "winner", "leaders"])
    repeats, best = count[known].to_numpy(float), loss.argmin(axis=1)[:, None]
    noise = variance[known].to_numpy(float) / repeats + 1e-30
    joint, parts = noise + np.take_along_axis(noise, best, 1), noise**2 / (repeats - 1)
    margin = stdtrit(joint**2 / (parts + np.take_along_axis(parts, best, 1)), 0.975) * np.sqrt(joint)
    leads = loss - loss.min(axis=1, keepdims=True) <= np.maximum(margin, SMALLEST_GAP.get(metric, 0.0))
    # At chance, VI only rewards putting everything in one cluster.
    leads[(ari[known] < CHANCE_ARI).all(axis=1).to_numpy()] = False
    leaders = [tuple(compress(designs, row)) for row in leads]
    names = [TIE if len(some) == len(designs) else " = ".join(some) or ALL_FAIL for some in leaders]
    cells = mean[known].rename_axis(columns=None).reset_index()
    return cells.assign(winner=names, leaders=pd.Series(leaders))


def verdict(table: pd.DataFrame, varied: Sequence[str], metric: str) -> str:
    """Where adaptive queries beat random ones, or else where triangles beat edges, and where they lose."""
    present = set(table["design"])
    contest = next((pair for pair in _CONTESTS if present.issuperset(pair)), None)
    if contest is None:
        return ""
    found = winners(table[table["design"].isin(contest)], varied, metric)
    if found.empty:
        return ""
    opening, rival, usual = _CONTESTS[contest]
    wins, losses, failures = (found["leaders"].isin([some]) for some in (contest[:1], contest[1:], ()))
    points = counted(len(found), "point")

    def where(chosen: pd.Series) -> str:
        if len(varied) > 1:
            return f"at {chosen.sum()}"
        return _stretches(SYMBOLS[varied[0]], found[varied[0]], chosen)

    if failures.all():
        return f"{opening} {rival} and {usual} both fail at every point."
    end = f"; both fail {where(failures)}." if failures.any() else "."
    if not wins.any() and not losses.any():
        return f"{opening} neither {rival} nor {usual} clearly win at any of {points}{end}"
    if len(varied) > 1:
        rest = f"lose {where(losses)} and tie {where(~(wins | losses | failures))}"
        return f"{opening} {rival} win {where(wins)} of {points}, {rest}{end}"
    return f"{opening} {rival} win {where(wins)} and lose {where(losses)}{end}"


def _stretches(symbol: str, values: pd.Series, chosen: pd.Series) -> str:
    runs = [
        [x for x, _ in run]
        for on, run in groupby(zip(values, chosen, strict=True), lambda pair: pair[1])
        if on
    ]
    if len(runs) > 3:
        return f"at {chosen.sum()} of {len(chosen)} points"
    spans = ("–".join(dict.fromkeys(f"{x:g}" for x in (run[0], run[-1]))) for run in runs)
    return f"at {symbol} = {', '.join(spans)}" if runs else "nowhere"
