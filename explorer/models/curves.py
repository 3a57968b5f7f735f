"""A sweep that follows the sliders: curves, a phase diagram, or one of the paper's figures."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd
import param

from explorer.analysis.sweep_curves import METRIC_NAMES, axis_values, iter_curves, method_label
from explorer.analysis.winners import SYMBOLS
from explorer.core import InputError
from explorer.crowd.designs import DESIGNS
from explorer.crowd.methods import CROWD_METHODS
from explorer.experiments.adaptive import SWEEP_DESIGNS
from explorer.experiments.figures import FIGURES
from explorer.experiments.sweeps import Sweep
from explorer.models.base import Job
from explorer.models.open_selector import MethodListSelector
from explorer.models.scenario import ScenarioModel, unused_by

FIGURE_VIEWS = {f"figure{number}": figure for number, figure in FIGURES.items()}
_ADAPTIVE = {"x": "budget", "designs": ["T_B", "T_A"], "methods": ["likelihood"], "points": 5}


def _ends(
    name: str, first: float, last: float, step: float, bounds: tuple[int, int] = (0, 1)
) -> tuple[Any, Any]:
    kind: Any = param.Integer if isinstance(step, int) else param.Number
    common = {"bounds": bounds, "step": step, "doc": f"One end of the range of {name}."}
    common["softbounds"] = (bounds[0], min(bounds[1], 100_000))
    return kind(first, label=f"{name} from", **common), kind(last, label=f"{name} to", **common)


def _axis(default: str, label: str, doc: str) -> Any:
    return param.Selector(
        default=default, objects={text: name for name, text in SYMBOLS.items()}, label=label, doc=doc
    )


_DESIGN_NAMES = (
    "Edges",
    "Triangles (as many pairs)",
    "Triangles (same budget)",
    "Adaptive edges",
    "Adaptive triangles",
)


def _figure_preset(view: str) -> dict[str, Any]:
    figure = FIGURE_VIEWS[view]
    sweep = figure.sweep
    settings = {"view": view, "x": figure.x, "metric": figure.metric, "repeats": sweep.repeats}
    return asdict(sweep.scenario) | settings


class CurvesModel(ScenarioModel):
    """The model behind the `curves` page.

    Parameters
    ----------
    **values
        The fields of `explorer.experiments.Scenario`, `budget`, `preset` and `seed`, as for CompareModel; the
        `view`; the axes `x` and `y`, with ranges such as `p_from` and `p_to`; and `points`, `repeats`,
        `designs`, `methods` and `metric`. `CurvesModel.param` lists them with their ranges.

    Attributes
    ----------
    result : Curves
        Its `table` has a row a run, `summary` a row a point, and `winners` a row a cell of the phase diagram.

    Examples
    --------
    >>> model = CurvesModel(x="r", r_from=0.1, r_to=0.3, points=3, n=60, repeats=2)
    >>> model.result.summary["r"].unique().tolist()
    [0.1, 0.2, 0.3]
    """

    view = param.Selector(
        objects={"Curves": "curves", "Phase diagram": "phase"}
        | {f"Figure {n}": f"figure{n}" for n in FIGURES},
        label="Show",
        doc="The paper's figures have the paper's settings in place of the sliders.",
    )
    metric = param.Selector(
        objects={label: metric for metric, label in METRIC_NAMES.items()},
        label="Measure",
        doc="VI is 0 and ARI is 1 for a perfect clustering. Recovery error is the share of wrong entries after "
        "Program 4.1, which is told the true size of the clusters' region.",
    )
    x = _axis("p", "Across", "The setting on the horizontal axis. Its slider has no effect.")
    y = _axis("r", "Up", "The setting on the phase diagram's vertical axis.")
    p_from, p_to = _ends("p", 0.3, 0.9, 0.05)
    q_from, q_to = _ends("q", 0.05, 0.65, 0.05)
    zeta_from, zeta_to = _ends("ζ", 0.15, 0.45, 0.05)
    r_from, r_to = _ends("r", 0.02, 0.2, 0.01)
    k_from, k_to = _ends("K", 2, 8, 1, (1, 15))
    budget_from, budget_to = _ends("Budget", 2000, 20000, 1000, (0, 2_000_000))
    reveal_from, reveal_to = _ends("Reveal", 0.0, 0.9, 0.05)
    points = param.Integer(7, bounds=(2, 25), label="Points", doc="Evenly spaced values on each axis.")
    repeats = param.Integer(4, bounds=(2, 50), label="Repeats", doc="Simulated crowds at each point.")
    designs = param.ListSelector(
        list(DESIGNS),
        objects=dict(zip(_DESIGN_NAMES, SWEEP_DESIGNS, strict=True)),
        label="Designs",
        doc="Triangles reveal as many pairs as the edges do, or cost the same. Adaptive designs spend that budget "
        "too, but choose its second half from the answers so far, in four batches.",
    )
    methods = MethodListSelector(
        ["spectral"],
        objects={method_label(method): method for method in (*CROWD_METHODS, "genie")},
        label="Methods",
        doc="A line for each. The headline and the phase diagram use the first. The genie is told the answer "
        "model and every other item's cluster, so it shows the least error that these answers allow.",
    )

    presets = {
        "A quick sweep of p": {},
        "How much budget?": {"x": "budget"},
        "Little to gain: CBM, low p": {"model": "cbm", "q": 0.02, "r": 0.2, "p_from": 0.1, "p_to": 0.4},
        "Phase diagram: p and r": {"view": "phase", "designs": ["E", "T_B"]},
        "Adaptive against random": _ADAPTIVE | {"budget_from": 1500, "budget_to": 5500},
        "Adaptive is no help: too few answers": _ADAPTIVE
        | {"budget_from": 100, "budget_to": 900, "metric": "ari"},
        "What features save": {"x": "reveal", "r": 0.02, "methods": ["likelihood"], "designs": ["E", "T_B"]}
        | {"n": 300, "points": 4, "repeats": 3},
        **{f"Figure {number} of the paper": _figure_preset(f"figure{number}") for number in FIGURES},
    }

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._finished: dict[object, pd.DataFrame] = {}

    @property
    def axes(self) -> list[str]:
        """The settings whose ranges are chosen here; a figure of the paper has its own."""
        return {"curves": [self.x], "phase": [self.x, self.y]}.get(self.view, [])

    @property
    def sweep(self) -> Sweep:
        """What `result` runs. Raises InputError if the inputs describe no sweep."""
        if self.view in FIGURE_VIEWS:
            return replace(FIGURE_VIEWS[self.view].sweep, repeats=self.repeats, seed=self.seed)
        methods = ["recovery"] if self.metric == "recovery_error" else self.methods
        if not methods or not self.designs:
            raise InputError(f"Choose at least one {'design' if methods else 'method'}.")
        if len({"r" if name == "budget" else name for name in self.axes}) < len(self.axes):
            raise InputError(
                "The two axes must be different settings, and r and the budget are the same one."
            )
        if idle := sorted(set(self.axes) & super().ignored()):
            raise InputError(f"{SYMBOLS[idle[0]]} has no effect with this answer model and these densities.")
        return Sweep(
            self.scenario,
            {name: self._values(name) for name in self.axes},
            tuple(name for name in SWEEP_DESIGNS if name in self.designs),
            tuple(methods[:1] if self.view == "phase" else methods),
            self.repeats,
            self.seed,
        )

    def ignored(self) -> set[str]:
        if self.view in FIGURE_VIEWS:
            return {*self.inputs(), "budget"} - {"view", "repeats", "seed"}
        ignored = super().ignored() | set(self.axes)
        ignored |= {"r", "budget"} if ignored & {"r", "budget"} else set()
        return ignored | ({"methods"} if self.metric == "recovery_error" else set())

    def reset(self) -> None:
        """Put the settings back to their defaults, which for a figure of the paper are the paper's."""
        with param.parameterized.batch_call_watchers(self):
            super().reset()
            if self.view in FIGURE_VIEWS:
                self.param.update(_figure_preset(self.view))

    def job(self) -> Job:
        if figure := FIGURE_VIEWS.get(self.view):
            return partial(
                iter_curves, self.sweep, figure.x, None, figure.metric, figure.title, self._finished
            )
        y = self.y if self.view == "phase" else None
        return partial(iter_curves, self.sweep, self.x, y, self.metric, "", self._finished)

    def _values(self, name: str) -> list[Any]:
        ends = getattr(self, f"{name}_from"), getattr(self, f"{name}_to")
        return axis_values(name, ends, self.points, self._n_items)

    @param.depends("x", "y", "model", "view", watch=True)
    def _keep_axes_useful(self) -> None:
        """One choice carries along the one that it needs; several at once, as from a link, stand as they are."""
        changes = [name for name in ("x", "y", "model", "view") if getattr(self, name) != self._inputs[name]]
        if len(changes) != 1:
            return
        (changed,), x, y, model = changes, self.x, self.y, self.model
        if getattr(self, changed) in unused_by(model):
            model = "tbm" if model == "one-coin" else "one-coin"
        unused, noise = unused_by(model), "zeta" if model == "one-coin" else "p"
        x, y = noise if x in unused else x, "r" if y in unused else y
        if self.view == "phase" and (x == y or {x, y} == {"r", "budget"}):
            other = noise if x in ("r", "budget") else "r"
            if changed != "y":
                y = other
            else:
                x = self._inputs["y"] if x == y and self._inputs["y"] not in unused else other
        self.param.update(x=x, y=y, model=model)
