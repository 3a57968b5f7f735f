"""The sidebar that the simulation pages share."""

from typing import Any

import numpy as np

from explorer.core import InputError
from explorer.models.scenario import ScenarioModel
from explorer.pages.fields import across, button
from explorer.pages.form import Field
from explorer.pages.page import Page


def main_controls(page: Page) -> list[Field]:
    sliders = (page.control(name) for name in ("p", "q", "zeta", "r", "budget", "k"))
    return [page.control("preset"), page.control("model", "cost"), *sliders]


def further_controls(page: Page) -> list[Field]:
    return [
        *(page.control(name) for name in ("n", "outliers", "imbalance")),
        across(page.control("densities"), page.control("seed", typed=True)),
        page.control("edge_seconds", "triangle_seconds", typed=True),
    ]


def cluster_grid(model: ScenarioModel) -> Field:
    """Shows the sizes and P_ij that the sliders give. An edit makes them the model's own."""

    def edit(cells: dict[str, Any]) -> None:
        now = _cells(model)
        changed = {name: cells.get(name) for name in ("sizes", "densities") if cells.get(name) != now[name]}
        checked = {name: model.param[name].checked(value) for name, value in changed.items()}
        if model.densities == "dogs3":  # the rest of it stays as it is shown
            checked = {
                "sizes": now["sizes"],
                "densities": now["densities"] or "uniform",
                "outliers": 0,
            } | checked
        model.param.update(checked)

    def follow(*_: object) -> None:
        is_own = model.sizes is not None or not isinstance(model.densities, str)
        with grid.changing():
            grid.value, back.visible = _cells(model), is_own

    about = 'Each cluster\'s size, and the chance of "same" for each two clusters. What you type replaces the sliders.'
    grid = Field("grid", "Size, and chance of “same”", about, on_edit=edit)
    back = button("Back to the sliders", lambda: model.param.update(sizes=None, densities="uniform"))
    follow()
    model.on_change(follow)
    return Field("fold", "Cluster sizes and P(i, j)", value=back.visible, children=[grid, back])


def _cells(model: ScenarioModel) -> dict[str, Any]:
    """There are no densities for a model that does not use them."""
    try:
        scenario = model.scenario
        sizes, crowd = scenario.population.sizes, scenario.crowd
    except InputError:  # the page says why
        return {"sizes": [], "densities": []}
    densities = crowd.density or np.where(np.eye(len(sizes)), crowd.p, crowd.q)
    is_used = crowd.name != "one-coin" and crowd.confusions is None
    return {"sizes": list(sizes), "densities": np.asarray(densities).tolist() if is_used else []}
