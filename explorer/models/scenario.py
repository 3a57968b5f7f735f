"""The inputs that every simulation page shares."""

import math
from copy import deepcopy
from dataclasses import fields
from typing import Any, ClassVar

import param

from explorer.core import check_choice, check_whole
from explorer.crowd.answer_models import checked_confusions, checked_density
from explorer.crowd.designs import edge_budget
from explorer.crowd.population import checked_sizes
from explorer.experiments import Scenario
from explorer.experiments.scenario import DOGS3, MOST_REVEALED, replaced_settings
from explorer.models.base import Model, without
from explorer.models.open_selector import NumbersSelector

MAX_SIMULATED_ITEMS, MAX_SIMULATED_CLUSTERS = 1500, 15
CUSTOM = "Your own settings"


def _share(default: float, label: str, doc: str, most: float = 1.0) -> Any:
    return param.Number(default, bounds=(0, most), step=0.01, label=label, doc=doc)


def unused_by(answer_model: str) -> set[str]:
    return {"p", "q"} if answer_model == "one-coin" else {"zeta"}


MIRRORS = ("budget", "preset")
"""Parameters that only restate the settings."""


class _Sizes(NumbersSelector):
    __slots__ = ()

    def checked(self, value: Any) -> Any:
        if value is None:
            return None
        sizes = checked_sizes(value)
        check_whole("The number of clusters", len(sizes), 1, MAX_SIMULATED_CLUSTERS)
        check_whole("The sum of the sizes", sum(sizes), 3, MAX_SIMULATED_ITEMS)
        return sizes

    def from_rows(self, rows: list[list[float]]) -> Any:
        return self.checked([int(size) if size.is_integer() else size for row in rows for size in row])


class _Densities(NumbersSelector):
    __slots__ = ()

    def checked(self, value: Any) -> Any:
        if isinstance(value, str):
            return value
        matrix = checked_density(value)
        check_whole("The number of clusters", len(matrix), 1, MAX_SIMULATED_CLUSTERS)
        return matrix


class _AnswerModels(NumbersSelector):
    __slots__ = ()

    def checked(self, value: Any) -> Any:
        return value if isinstance(value, str) else checked_confusions(value)

    def from_rows(self, rows: list[list[float]]) -> Any:
        return self.checked([rows[:2], rows[2:]])


class ScenarioModel(Model):
    """A simulated study. `budget` and `r` are two views of one quantity: setting either sets the other."""

    model: Any = _AnswerModels(
        objects={"TBM": "tbm", "CBM": "cbm", "One-coin": "one-coin"},
        label="Answer model",
        doc="TBM: an impossible triangle is corrected to the truth (optimistic). CBM: it is drawn again. "
        "One-coin: every question is equally hard.",
    )
    p = _share(0.7, "Same inside a cluster, p", 'The chance that two items of one cluster are called "same".')
    q = _share(
        0.25, "Same across clusters, q", 'The chance that items of different clusters are called "same".'
    )
    zeta = _share(0.3, "Wrong answers, ζ", "The chance of a wrong answer in the one-coin model.")
    r = param.Number(
        0.1,
        bounds=(0, 1),
        step=0.005,
        label="Share of pairs asked, r",
        doc="The share of all pairs that the budget buys as edge queries.",
    )
    budget = param.Integer(
        0,
        bounds=(0, None),
        step=100,
        label="Budget in edge queries",
        doc="r times the number of pairs. Moving it moves r.",
    )
    k = param.Integer(
        3,
        bounds=(1, MAX_SIMULATED_CLUSTERS),
        label="Clusters, K",
        doc="The number of true clusters; the method is told it.",
    )
    n = param.Integer(
        450, bounds=(10, MAX_SIMULATED_ITEMS), step=10, label="Items, n", doc="All items, outliers included."
    )
    outliers = param.Integer(
        0,
        bounds=(0, 300),
        step=5,
        label="Outliers",
        doc="Items that belong to no cluster, not even with each other.",
    )
    imbalance = _share(
        0.0, "Unequal sizes", "How much smaller the smallest cluster is than the largest.", 0.9
    )
    reveal = _share(
        0.0,
        "Features reveal",
        "How much simulated features show of the clusters: 0 is none, and at 0.99 they alone put nearly every item "
        "right. Only the likelihood method joins them with the answers.",
        MOST_REVEALED,
    )
    densities: Any = _Densities(
        objects={"p and q": "uniform", "Dogs3": "dogs3"},
        label="Densities",
        doc="Dogs3: the 473 dogs' cluster sizes and the two density matrices that the paper measured on them.",
    )
    sizes: Any = _Sizes(
        objects={"From n and K": None},
        label="Cluster sizes",
        doc="Each cluster's exact size, in place of n, K and the inequality. Outliers come on top.",
    )
    cost = param.Selector(
        objects={"Entropy": "entropy", "Time": "time", "1.5 rule": "1.5"},
        label="Triangle cost",
        doc="What a triangle costs in edge queries: the ratio of their entropies, of their times, or 1.5.",
    )
    edge_seconds = param.Number(
        8.4,
        bounds=(0.5, 600),
        softbounds=(0.5, 60),
        step=0.1,
        label="Edge, s",
        doc="Seconds for an edge query; 8.4 on the paper's Dogs3.",
    )
    triangle_seconds = param.Number(
        11.7,
        bounds=(0.5, 600),
        softbounds=(0.5, 60),
        step=0.1,
        label="Triangle, s",
        doc="Seconds for a triangle; 11.7 on Dogs3.",
    )
    wage = param.Number(
        12.0,
        bounds=(0, 1000),
        softbounds=(0, 100),
        step=1,
        label="$ an hour",
        doc="Turns the budget into money.",
    )
    preset = param.Selector(objects=[CUSTOM], precedence=0, label="Preset", doc="Settings from the paper.")

    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    """Each preset gives the inputs in which it differs from the defaults."""

    def __init__(self, **values: Any) -> None:
        budget, preset = values.pop("budget", None), values.pop("preset", None)
        super().__init__(**deepcopy(self.presets.get(preset, {})) | values)
        self.param.preset.objects = [*self.presets, CUSTOM]
        if preset is not None:
            check_choice("The preset", preset, self.param.preset.objects)
        self._follow_own_clusters()
        self._update_mirrors()
        self.param.watch(self._update_mirrors, [*self.inputs(), *MIRRORS])
        if budget is not None:
            self.budget = budget

    @property
    def scenario(self) -> Scenario:
        """The simulated study that the inputs describe."""
        return Scenario(**{field.name: getattr(self, field.name) for field in fields(Scenario)})

    def setting_values(self) -> dict[str, Any]:
        return without(super().setting_values(), *MIRRORS)

    def ignored(self) -> set[str]:
        ignored = unused_by(self.model) | replaced_settings(self)
        if self.densities == "dogs3":
            ignored |= {"p", "q", "n", "k", "outliers", "imbalance"}
        return ignored | ({"imbalance"} if self.k == 1 else set())

    @property
    def _n_items(self) -> int:
        if self.densities == "dogs3":
            return DOGS3.n
        return self.n if self.sizes is None else sum(self.sizes) + self.outliers

    def _preset_inputs(self, name: str) -> dict[str, Any]:
        defaults = {n: type(self).param[n].default for n in self._inputs if n not in ("seed", "wage")}
        return defaults | self.presets[name]

    def _matching_preset(self) -> str:
        inputs = self.inputs().items()
        return next((name for name in self.presets if self._preset_inputs(name).items() <= inputs), CUSTOM)

    @param.depends("preset", watch=True)
    def _apply_preset(self) -> None:
        if self.preset not in (CUSTOM, self._matching_preset()):
            self.param.update(deepcopy(self._preset_inputs(self.preset)))

    @param.depends("sizes", "densities", watch=True)
    def _follow_own_clusters(self) -> None:
        """K shows how many there are. Dogs3 brings its own sizes."""
        if self.densities == "dogs3":
            self.sizes = None
        elif self.sizes is not None or not isinstance(self.densities, str):
            self.k = len(self.sizes or self.densities)

    @param.depends("budget", watch=True)
    def _apply_budget(self) -> None:
        if self.budget != edge_budget(self.r, self._n_items):
            self.r = min(1.0, self.budget / math.comb(self._n_items, 2))

    def _update_mirrors(self, *events: Any) -> None:
        pairs = math.comb(self._n_items, 2)
        if self.param.budget.bounds != (0, pairs):
            self.param.budget.step = max(1, 10 ** (len(str(pairs)) - 4))
            self.param.budget.bounds = (0, pairs)
        mirrors = {"budget": edge_budget(self.r, self._n_items), "preset": self._matching_preset()}
        self.param.update({name: value for name, value in mirrors.items() if value != getattr(self, name)})
