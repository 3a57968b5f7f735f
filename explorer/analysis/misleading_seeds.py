"""The second paper's Figure 1: what seeds in the wrong place do to OKM* and to PE."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.datasets import make_misleading_seeds
from explorer.perception.methods import perceive
from explorer.perception.problem import Settings

_PLAIN = "okm*, no words"
_METHODS = {
    _PLAIN: "OKM*, seeds only",
    "okm*": "OKM*, vectors appended",
    "lpe+okm*": "LPE+OKM*",
    "npe+okm*": "NPE+OKM*",
}
THINGS_TO_TRY = (
    "Set the kernel to Linear, and NPE finds her groups too. The RBF kernel learns only what lies near a seed.",
    "Set γ to 10, and both lose her groups: with so much smoothing, all items but the seeds look alike.",
    "β matters least here. With the linear kernel, set it to 0.001, and NPE's groups blur.",
    "Drag the high seeds to the top right and the low ones to the bottom left, and LPE is misled too.",
)
"""Each starts from the figure as it opens, where small steps of β and γ change next to nothing."""
_example = lru_cache(maxsize=8)(make_misleading_seeds)


@dataclass(frozen=True, eq=False)
class Subplot:
    title: str
    caption: str
    members: np.ndarray


@dataclass(frozen=True, eq=False)
class MisleadingSeeds:
    """`panels` are the truth and the methods; `scores` has a row for each method and the trivial answer."""

    points: np.ndarray
    groups: list[str]
    seed_rows: list[int]
    seed_groups: list[int]
    panels: list[Subplot]
    scores: pd.DataFrame
    notes: list[str]
    representative: str
    """The `dragged` that puts a seed in every clump."""

    @property
    def headline(self) -> str:
        plain, okm, lpe, npe, _ = self.scores["f"]
        return (
            f"F is {lpe:.2f} with LPE and {npe:.2f} with NPE; for OKM* alone {plain:.2f}, "
            f"or {okm:.2f} with the vectors appended."
        )

    def to_frame(self) -> pd.DataFrame:
        return self.scores.reset_index(names="method")

    def _repr_html_(self) -> str:
        return f"<p><b>{self.headline}</b> (simulated)</p>{self.to_frame().round(3).to_html(index=False)}"

    def moved(self, dragged: str, seed: int, point: list[float]) -> str:
        """`dragged`, with one seed moved to the nearest item that is not another seed."""
        try:
            rows = _rows(dragged, self.seed_rows, len(self.points))
        except InputError:
            rows = list(self.seed_rows)
        distances = np.linalg.norm((self.points - point) / np.ptp(self.points, axis=0), axis=1)
        distances[np.delete(rows, seed)] = np.inf
        rows[seed] = int(distances.argmin())
        return ",".join(map(str, rows))


def misleading_seeds(dragged: str, settings: Settings, count_seeds: bool, seed: int) -> MisleadingSeeds:
    """`dragged` lists a row for each seed, with commas; if it is empty the seeds are the misleading ones."""
    data = _example(seed)
    features, table, names = data.features, data.seeds.table, data.seeds.groups["group"].tolist()
    rows = _rows(dragged, features.positions(table["item"], "The seeds").tolist(), len(features))
    seeds = Seeds(table.assign(item=[features.items[row] for row in rows]))
    found = {_PLAIN: perceive(features, Seeds(seeds.table[MEMBERSHIP]), "okm*", seed=seed)}
    for method in ("okm*", "lpe+okm*", "npe+okm*", "everything"):
        found[method] = perceive(features, seeds, method, settings=settings, seed=seed)
    scores = pd.concat({m: g.score(data.truth, count_seeds) for m, g in found.items()}).droplevel(1)

    true = [np.isin(features.items, data.truth.loc[data.truth["group"] == name, "item"]) for name in names]
    panels = [Subplot("The user's groups", "Squares are her seeds: drag them", np.column_stack(true))]
    for method, title in _METHODS.items():
        caption = "F {f:.2f} · recall {recall:.2f} · prec. {precision:.2f}".format(**scores.loc[method])
        if method == "npe+okm*":
            title += f", {'RBF' if settings.kernel == 'rbf' else settings.kernel}"
        panels.append(Subplot(title, caption, found[method].members))
    notes = [
        f"Seeds are {'counted in' if count_seeds else 'left out of'} the scores. "
        f"Putting every item in both groups scores {scores['f']['everything']:.2f}. "
        "Purple items are in both groups.",
        "Her perception vectors say only which seeds she finds high. Misleading seeds also differ in x₁, and OKM* "
        "splits left from right. LPE's weights cannot be negative, so x₁ cannot explain high seeds on the left, and it "
        "learns that x₂ matters. This is a best case, built to show the idea.",
        data.description.partition(" The seeds")[0],
    ]
    groups, points = seeds.group_of_row.tolist(), np.asarray(features.matrix)
    spread = features.positions(_example(seed, misleading=False).seeds.table["item"], "The seeds")
    return MisleadingSeeds(
        points, names, rows, groups, panels, scores.drop(columns="user"), notes, ",".join(map(str, spread))
    )


def _rows(dragged: str, usual: list[int], n_items: int) -> list[int]:
    if not dragged:
        return list(usual)
    rows = [int(part) if part.isdecimal() and len(part) < 9 else n_items for part in dragged.split(",")]
    if len(rows) != len(usual) or max(rows) >= n_items:
        raise InputError(f"dragged must be {len(usual)} item numbers below {n_items}, with commas.")
    return rows
