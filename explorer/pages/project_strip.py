"""Ties a served page to its project: opens it, keeps the page's settings in it, and says what became of it."""

from contextlib import suppress
from time import monotonic
from typing import Any

import panel as pn

from explorer.models.project_model import ProjectModel
from explorer.pages.page import Page
from explorer.pages.study_access import Guest, catch_up_with_study
from explorer.pages.url import NO_PROJECT, is_link_of
from explorer.projects.keeper import Keeper
from explorer.projects.project import STEPS, Project, chosen_settings, file_names, model_of
from explorer.projects.store import Shelf
from explorer.server.runner import Schedule

_SECONDS_OF_ONE_DRAG = 0.6


def opened(shelf: Shelf, slug: str, query: dict[str, str]) -> tuple[Keeper | None, ProjectModel]:
    """The project that a link means, and the page's model in it. A link to an example has no project."""
    example = STEPS[slug]()
    if query.get("project") == NO_PROJECT:
        return None, example
    keeper = Keeper.opened(shelf, query.get("project", ""), query.get("study", ""))
    model = model_of(keeper.project, slug)
    if not query.get("study"):  # the page loads one that the link names
        catch_up_with_study(model, Guest(served=True))
    is_reload = query.get("project") == keeper.key
    if not is_reload and query.keys() & (example.shareable().keys() - model.shareable().keys()):
        model.leave_project()
        return None, example
    # A link with other settings than the project's shows its own, from the defaults on.
    if "seed" in query and not is_link_of(model, query):
        model.reset()
    if is_reload:
        query.pop("picks", None)  # an address that was gone back to has old ones
        with suppress(KeyError, ValueError):
            model.param.update(dataset=query["dataset"])
    return keeper, model


class ProjectStrip:
    """Without a keeper the page shows a link's example, until a file of the user's begins a project."""

    def __init__(self, page: Page, keeper: Keeper | None, shelf: Shelf, schedule: Schedule) -> None:
        self._page, self._model, self._shelf, self._schedule = page, page.model, shelf, schedule
        self._keeper: Keeper | None = None
        self._watchers: list[Any] = []
        self._notice, self._is_undoing = "", False
        self._last_edit: tuple[set[str], float] = set(), 0.0
        kept = self._model.usual_settings() | self._model.project.about("settings", self._model.page)
        self._from_link = {name for name, value in self._model.kept_settings().items() if value != kept[name]}
        """A link's settings are kept only once the user edits something under them."""
        page.actions |= {"undo": lambda _: self._undo()}
        page.own_files["Project file"] = "project.zip", self._file
        self._model.param.watch(self._on_settings, list(self._model.kept_settings()), precedence=30)
        self._model.param.watch(lambda _: self._begin(), "project", precedence=29)
        pn.state.on_session_destroyed(lambda _: self._stop_watching())
        self._follow(keeper)

    def _follow(self, keeper: Keeper | None) -> None:
        self._stop_watching()
        self._keeper, project = keeper, self._model.project
        self._watchers = [project.param.watch(self._on_news, list(project.param))]
        self._watchers.append(project.param.watch(self._on_operation, "history"))
        if keeper:
            self._watchers.append(keeper.param.watch(self._on_news, ["is_stored", "problem", "warnings"]))
            self._notice, keeper.notice = keeper.notice, ""
        self._noticed = project.last_operation
        self._show()

    def _stop_watching(self) -> None:
        while self._watchers:
            watcher = self._watchers.pop()
            watcher.inst.param.unwatch(watcher)

    def _begin(self) -> None:
        keeper = Keeper(self._shelf, self._model.project)
        if self._keeper and self._keeper.is_stored:
            last = self._keeper.project.name
            keeper.notice = f"This begins a new project. “{last}” is kept under “Open a file”."
        self._model.project.apply(chosen_settings(self._model, self._model.kept_settings()))
        keeper.save()
        self._follow(keeper)

    def _on_news(self, *_: Any) -> None:
        """From any tab or thread."""
        self._schedule(self._show)

    def _show(self) -> None:
        keeper, page, project = self._keeper, self._page, self._model.project
        if keeper is None and project.item_ids:
            self._begin()
            return
        if project.last_operation is not self._noticed:
            self._notice = ""
        name = f"Project: {project.name}" if keeper and keeper.is_stored else "No project yet"
        page.bar.project = {
            "id": NO_PROJECT if keeper is None else keeper.key if keeper.is_stored else "",
            "name": name if keeper else "An example, outside your projects",
            "files": file_names(project),
            "undo": project.last_operation and project.last_operation.label,
            "notice": self._notice,
        }
        problems = [keeper.damage, keeper.problem, *keeper.warnings] if keeper else []
        page.report("\n".join(filter(None, problems)), "project")
        page.list_downloads()

    def _keep_link(self) -> None:
        names, self._from_link = self._from_link, set()
        self._model.project.apply(chosen_settings(self._model, names))

    def _on_operation(self, *_: Any) -> None:
        if self._model.is_editing:  # and so it is not another tab's
            self._schedule(self._keep_link)

    def _on_settings(self, *events: Any) -> None:
        """Looking elsewhere is no edit, and the steps of one drag are one edit."""
        model, names, now = self._model, {event.name for event in events}, monotonic()
        edited = set() if model.is_editing or self._is_undoing else names - {"view"}
        is_drag = edited == self._last_edit[0] and now - self._last_edit[1] < _SECONDS_OF_ONE_DRAG
        is_drag = is_drag and all(type(getattr(model, name)) in (int, float) for name in edited)
        if edited or model.project.contents():
            label = f"a change of a setting on {model.page.capitalize()}" if edited and not is_drag else ""
            model.project.apply(chosen_settings(model, names), label)
        if edited:
            self._keep_link()
        self._last_edit = edited, now

    def _undo(self) -> None:
        model = self._model
        if (operation := model.project.undo()) is None:
            return
        kept, prefix = model.usual_settings() | model.project.about("settings", model.page), f"{model.page}/"
        names = [
            key.removeprefix(prefix)
            for fact, key in operation.before
            if fact == "settings" and key.startswith(prefix)
        ]
        self._is_undoing = True
        try:
            with self._page.one_repaint():
                model.param.update({name: kept[name] for name in names})
        finally:
            self._is_undoing = False
        self._notice, self._noticed = f"Took back {operation.label}.", model.project.last_operation

    def _file(self) -> bytes:
        """With this page as it is on the screen, even if the server could not store it."""
        project = Project.from_state(self._model.project)
        project.apply(chosen_settings(self._model, self._model.kept_settings()))
        return project.to_bytes()
