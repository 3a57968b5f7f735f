"""The served app: routes on ?page= and frames the page."""

import gc
from itertools import starmap
from typing import Any

import panel as pn
import panel_material_ui as mui
from bokeh.settings import settings
from markupsafe import Markup
from panel.io.resources import get_dist_path
from threadpoolctl import threadpool_limits

from explorer.experiments.pool import warm_up_workers
from explorer.pages.answers import AnswersPage
from explorer.pages.collect import CollectPage
from explorer.pages.compare import ComparePage
from explorer.pages.curves import CurvesPage
from explorer.pages.drawer import close_button, start_closed_on_phones
from explorer.pages.lessons.page import LessonsPage
from explorer.pages.page import Page
from explorer.pages.panes import html
from explorer.pages.perception import PerceptionPage
from explorer.pages.plan import PlanPage
from explorer.pages.project_strip import ProjectStrip, opened
from explorer.pages.projects import STEP_LABELS, ProjectsPage
from explorer.pages.recovery import RecoveryPage
from explorer.pages.sorts import SortsPage
from explorer.pages.url import apply_query
from explorer.plots import palette
from explorer.plots.tables import tag
from explorer.projects.project import STEPS
from explorer.server.browsers import own_shelf
from explorer.server.session import scheduler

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

_MENU = {
    "Learn": {
        "lessons": "Lessons",
        "compare": "Pairs or triangles?",
        "recovery": "Convex recovery",
        "curves": "Error curves",
    },
    "Your study": {"projects": "Open a file", **STEP_LABELS},
}

_THEME = {
    "palette": {"primary": {"main": palette.SAME}},
    "mixins": {"toolbar": {"minHeight": 46}},
    "components": {"MuiAppBar": {"styleOverrides": {"root": {"boxShadow": "none"}}}},
}
_NAVIGATION_CSS = """
nav { display: flex; align-items: center; width: calc(100vw - 80px); overflow-x: auto; scrollbar-width: thin;
  font: 500 14px Roboto, sans-serif; white-space: nowrap; }
b { color: #fff; font-size: 16px; margin-right: 10px; }
nav > div { display: flex; align-items: center; padding: 0 3px 0 10px; border-left: 1px solid #ffffff60; }
i { color: #cfe0f5; font: 400 12px Roboto, sans-serif; margin-right: 3px; }
i::after { content: ":"; }
@media (max-width: 1359px) { b { display: none; } }
@media (max-width: 1199px) { nav > div:has([aria-current=page]), a[aria-current=page] { order: -1; } i { order: -2; } }
a { color: #fff; text-decoration: none; padding: 6px 7px; border-radius: 6px; }
a:hover, a[aria-current=page] { background: #ffffff30; }
"""


def app() -> Any:
    """The page that the visitor's address asks for, with the settings that it carries."""
    # Panel sets this when it sends the HTML, and points at a CDN until then. A session has no HTML if its websocket
    # opened it, as when a slow browser connects after the first one was discarded.
    pn.state.curdoc.template_variables["dist_url"] = get_dist_path()
    query = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    slug, problems = query.get("page", ComparePage.slug), []
    if slug == ProjectsPage.slug:
        return frame(slug, ProjectsPage.title, None, ProjectsPage().main)
    if slug not in PAGES:
        problems.append(f"There is no page called {slug[:40]!r}. The pages are {', '.join(PAGES)}.")
        slug = ComparePage.slug
    shelf = own_shelf()
    # A live study has a store of its own.
    is_kept = slug in STEPS and not (slug == CollectPage.slug and query.get("study"))
    keeper, model = opened(shelf, slug, query) if is_kept else (None, PAGES[slug].model_for(query))
    problems += apply_query(model, query)
    page = PAGES[slug](model)
    page.bar.owns_window = True
    if is_kept:
        ProjectStrip(page, keeper, shelf, scheduler(pn.state.curdoc))
    page.report("\n".join(problems))
    return frame(page.slug, page.title, page.sidebar, page.main)


def frame(slug: str, title: str, sidebar: Any, main: Any) -> Any:
    def link(name: str, label: str) -> Markup:
        about, current = PAGES.get(name, ProjectsPage).title, "page" if name == slug else "false"
        return tag("a", label, href=f"?page={name}", title=about, aria_current=current)

    groups = (
        tag("div", tag("i", name), *starmap(link, labels.items()), role="group", aria_label=name)
        for name, labels in _MENU.items()
    )
    navigation = html(tag("nav", tag("b", PRODUCT), *groups), stylesheets=[_NAVIGATION_CSS], align="center")
    earlier = _busy_watchers()
    template = mui.Page(
        title=f"{title} · {PRODUCT}",
        site_url="",
        sx={"& .MuiToolbar-root .title": {"display": "none"}},
        header=[navigation],
        sidebar=[] if sidebar is None else [close_button(), sidebar],
        main=[main],
        sidebar_width=300,
        sidebar_resizable=False,
        theme_config=_THEME,
        theme_toggle=False,
        busy_indicator=None,
    )
    start_closed_on_phones(template)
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
