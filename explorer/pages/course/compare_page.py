"""A small `compare` as a static page: the app's model at its default size, method and seed."""

from markupsafe import Markup

from explorer.analysis.design_comparison import Comparison
from explorer.core import Progress
from explorer.experiments import Trial
from explorer.models import CompareModel
from explorer.models.scenario import unused_by
from explorer.pages.compare import ComparePage, scenario_cards
from explorer.pages.course import document as html
from explorer.pages.course.steps import Settings, Steps, combined, one_at_a_time
from explorer.pages.lessons import heatmap
from explorer.plots import palette
from explorer.plots.designs import design_badge, design_outcomes
from explorer.plots.labels import DESIGN_MEANINGS
from explorer.plots.static import static_html
from explorer.plots.tables import answer_legend, headline, swatch, tag

TITLE = "Compare edges and triangles"
STEPS: Steps = {
    "model": ["tbm", "cbm", "one-coin"],
    "p": [0.55, 0.6, 0.7, 0.8, 0.9],
    "q": [0.1, 0.25, 0.4],
    "zeta": [0.1, 0.2, 0.3, 0.4, 0.5],
    "r": [0.02, 0.05, 0.1, 0.15, 0.3],
    "k": [2, 3, 5],
}
_MOST_ITEMS_DRAWN = 150  # there are three heatmaps in each of 525 states


def compare_page(budget: int | None, progress: Progress, above: str = "") -> bytes:
    model = CompareModel()
    opening = {name: getattr(model, name) for name in STEPS}
    wanted = [settings for name in STEPS["model"] for settings in combined(_steps_of(name))]
    is_combined = budget is None or len(wanted) <= budget
    if not is_combined:
        wanted = [settings for name in STEPS["model"] for settings in _around(opening, name)]
    states = []
    for at, settings in enumerate(wanted):
        progress(at / len(wanted), TITLE)
        states.append((settings, _parts(CompareModel(**settings))))
    controls = [html.control(model.param[name], values) for name, values in STEPS.items()]
    budgets = [CompareModel(r=r).budget for r in STEPS["r"]]
    controls.insert(list(STEPS).index("r") + 1, html.control(model.param.budget, budgets, moves="r"))
    fixed = f"There are {model.n} items, the method is {model.method}, and the seed is {model.seed}. "
    fixed += f"Each heatmap shows {_MOST_ITEMS_DRAWN} of them, with the clusters found in a strip beside it."
    controls.append(tag("p", fixed, "" if is_combined else f" {html.ONE_AT_A_TIME}", class_="muted"))
    page = html.layout(tag("p", ComparePage.intro, class_="muted"), controls, html.slot("designs"))
    return html.document(TITLE, above, page, html.states_script(STEPS, states, opening))


def _steps_of(answer_model: str) -> Steps:
    used = {name: values for name, values in STEPS.items() if name not in unused_by(answer_model)}
    return used | {"model": [answer_model]}


def _around(opening: Settings, answer_model: str) -> list[Settings]:
    steps = _steps_of(answer_model)
    return one_at_a_time(steps, {name: opening[name] for name in steps} | {"model": answer_model})


def _parts(model: CompareModel) -> html.Parts:
    result: Comparison = model.result
    designs = tag("div", *map(_design, result.trials.values()), class_="designs")
    legend = answer_legend(swatch(palette.WRONG, "misplaced"))
    return {
        "story": headline(result.headline, simulated=True),
        "designs": legend + designs + scenario_cards(result.scenario, model.wage),
    }


def _design(trial: Trial) -> Markup:
    name = trial.design.name
    title = tag("h3", design_badge(name), f"{trial.design.count:,} {DESIGN_MEANINGS[name]}")
    picture = static_html(heatmap(trial, found=True), most=_MOST_ITEMS_DRAWN)
    return tag("section", title, picture, design_outcomes([trial]))
