"""The served app: routes on ?page= and frames the page."""

import gc
from typing import Any

import panel as pn
import panel_material_ui as mui
from bokeh.settings import settings
from threadpoolctl import threadpool_limits

from explorer.experiments.pool import warm_up_workers
from explorer.pages.answers import AnswersPage
from explorer.pages.collect import CollectPage
from explorer.pages.compare import ComparePage
from explorer.pages.curves import CurvesPage
from explorer.pages.lessons.page import LessonsPage
from explorer.pages.page import Page
from explorer.pages.panes import html
from explorer.pages.perception import PerceptionPage
from explorer.pages.plan import PlanPage
from explorer.pages.recovery import RecoveryPage
from explorer.pages.sorts import SortsPage
from explorer.pages.url import apply_query
from explorer.plots import palette
from explorer.plots.tables import tag

PRODUCT = "Cluster Explorer"
PAGES: dict[str, type[Page]] = {
    page.slug: page
    for page in (
        ComparePage,
        RecoveryPage,
        CurvesPage,
        AnswersPage,
        SortsPage,
        PlanPage,
        CollectPage,
        PerceptionPage,
        LessonsPage,
    )
}

_THEME = {
    "palette": {"primary": {"main": palette.SAME}},
    "mixins": {"toolbar": {"minHeight": 46}},
    "components": {"MuiAppBar": {"styleOverrides": {"root": {"boxShadow": "none"}}}},
}
_NAVIGATION_CSS = """
nav { display: flex; flex-wrap: wrap; align-items: center; gap: 2px; font: 500 15px Roboto, sans-serif; }
b { color: #fff; font-size: 19px; margin-right: 18px; }
a { color: #fff; text-decoration: none; padding: 6px 12px; border-radius: 6px; }
a:hover, a[aria-current=page] { background: #ffffff30; }
"""


def app() -> Any:
    """The page that the visitor's address asks for, with the settings that it carries."""
    query = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    slug, problems = query.get("page", ComparePage.slug), []
    if slug not in PAGES:
        problems.append(f"There is no page called {slug[:40]!r}. The pages are {', '.join(PAGES)}.")
        slug = ComparePage.slug
    model = PAGES[slug].model_for(query)
    problems += apply_query(model, query)
    page = PAGES[slug](model)
    page.bar.owns_window = True
    page.report("\n".join(problems))
    return frame(page.slug, page.title, page.sidebar, page.main)


def frame(slug: str, title: str, sidebar: Any, main: Any) -> Any:
    links = (
        tag(
            "a",
            name.capitalize(),
            href=f"?page={name}",
            title=page.title,
            aria_current="page" if name == slug else "false",
        )
        for name, page in PAGES.items()
    )
    navigation = html(tag("nav", tag("b", PRODUCT), *links), stylesheets=[_NAVIGATION_CSS], align="center")
    earlier = _busy_watchers()
    template = mui.Page(
        title=f"{title} · {PRODUCT}",
        site_url="",
        sx={"& .MuiToolbar-root .title": {"display": "none"}},
        header=[navigation],
        sidebar=[] if sidebar is None else [sidebar],
        main=[main],
        sidebar_width=300,
        sidebar_resizable=False,
        theme_config=_THEME,
        theme_toggle=False,
        busy_indicator=None,
    )
    # The template follows the whole server's `busy`, so every visitor's click would update every other's page.
    for watcher in _busy_watchers():
        if watcher not in earlier:
            pn.state.param.unwatch(watcher)
    return template


def _busy_watchers() -> list[Any]:
    return list(pn.state.param.watchers.get("busy", {}).get("value", []))


def warm_up() -> None:
    """Pay for imports and first calls before the first visitor comes."""
    for page_type in PAGES.values():
        page = page_type(**page_type.warm_up_inputs)
        frame(page.slug, page.title, page.sidebar, page.main).get_root()
    warm_up_workers()
    if not pn.config.autoreload:
        # Checks for developers, such as of the signature of each callback, would run on every page.
        settings.perform_document_validation.set_value(False)
        settings.perform_error_diagnostics.set_value(False)
    # Visitors' jobs share the cores, and idle BLAS threads would spin on them.
    threadpool_limits(1)
    # Building a page makes many objects that all survive. Bokeh collects them when a session ends.
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
